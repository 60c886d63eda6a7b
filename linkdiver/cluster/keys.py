"""What a run keeps in Redis. Every key expires unless the coordinator renews it."""

RUNS = "linkdiver:runs"  # a sorted set: the runs that want workers, oldest first
GROUP = "workers"
DELIVERIES = 3  # tries for a task whose workers keep dying; for the last, the worker runs nothing else
BEATS_PER_LEASE = 10


class Keys:
    def __init__(self, run: str) -> None:
        self.run = run
        self.tasks = f"linkdiver:{run}:tasks"  # a stream, which the workers read as one consumer group
        self.inbox = f"linkdiver:{run}:inbox"  # a stream of all that the workers tell the coordinator

    def welcome(self, worker: str) -> str:
        """A list that holds the reply to a worker's hello."""
        return f"linkdiver:{self.run}:welcome:{worker}"
