"""What a run keeps in Redis. Every key expires unless the coordinator renews it."""

from dataclasses import dataclass

RUNS = "linkdiver:runs"  # a sorted set: the runs that want workers, oldest first
GROUP = "workers"
DELIVERIES = 3  # of a task whose workers keep dying; the last has its worker to itself
BEATS_PER_LEASE = 10


@dataclass(frozen=True)
class Keys:
    run: str

    @property
    def tasks(self) -> str:
        """A stream, which the workers read as one consumer group."""
        return f"linkdiver:{self.run}:tasks"

    @property
    def inbox(self) -> str:
        """A stream of all that the workers tell the coordinator."""
        return f"linkdiver:{self.run}:inbox"

    def welcome(self, worker: str) -> str:
        """A list that holds the reply to a worker's hello."""
        return f"linkdiver:{self.run}:welcome:{worker}"
