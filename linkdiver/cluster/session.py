"""A worker's part in one run: it takes tasks from the consumer group, and holds a lease on each until it answers."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import Any

from linkdiver.cluster.cipher import Cipher
from linkdiver.cluster.keys import BEATS_PER_LEASE, DELIVERIES, GROUP, Keys
from linkdiver.cluster.messages import Briefing, NoReply, Note, Task, TaskResult
from linkdiver.cluster.together import end, until_one_ends
from linkdiver.model import Reason

logger = logging.getLogger(__name__)

BATCH = 8  # small, so that the first worker to ask does not get all there is

RunTask = Callable[[Task], Awaitable[TaskResult]]


def tell(redis: Any, keys: Keys, worker: str, note: Note, **fields: str | bytes) -> Any:
    """Sends the coordinator a note. Redis answers None if the run is over."""
    return redis.xadd(keys.inbox, {"note": note.value, "worker": worker, **fields}, nomkstream=True)


class WorkerSession:
    def __init__(self, redis: Any, keys: Keys, worker: str, briefing: Briefing, most: int) -> None:
        self._redis, self._keys, self._worker, self._most = redis, keys, worker, most
        self._cipher, self._lease_ms = Cipher(briefing.key), int(briefing.lease * 1000)
        self._beat = briefing.lease / BEATS_PER_LEASE
        self._held: dict[bytes, asyncio.Task[None]] = {}
        self._answers: dict[bytes, bytes] = {}
        self._has_answers, self._released = asyncio.Event(), asyncio.Event()
        self.answered = 0

    async def work(self, run_task: RunTask, leaving: asyncio.Event) -> None:
        """Works until the run is over, or the worker leaves. Raises RedisError."""
        self._run_task = run_task
        try:
            await until_one_ends(self._take(), self._deliver(), self._renew(), leaving.wait())
        finally:
            await end(self._held.values())
        if leaving.is_set():
            await self._hand_back()

    async def _hand_back(self) -> None:
        """Lets other workers take our tasks at once, without counting that as a failed delivery."""
        ours = await self._redis.xpending_range(self._keys.tasks, GROUP, "-", "+", self._most, self._worker)
        if ids := [entry["message_id"] for entry in ours]:
            await self._claim(ids, 0, idle=self._lease_ms, retrycount=0, justid=True)

    def _claim(self, ids: list[bytes], silent_ms: int, **how: Any) -> Any:
        return self._redis.xclaim(self._keys.tasks, GROUP, self._worker, silent_ms, ids, **how)

    async def _hold_at_most(self, count: int) -> None:
        while len(self._held) > count:
            self._released.clear()
            await self._released.wait()

    async def _take(self) -> None:
        next_search = 0.0
        while True:
            await self._hold_at_most(self._most - 1)
            room = min(BATCH, self._most - len(self._held))
            if time.monotonic() >= next_search:
                if await self._reclaim(room):
                    continue
                next_search = time.monotonic() + self._beat
            new, block = {self._keys.tasks: ">"}, int(self._beat * 1000) + 1
            for _, entries in await self._redis.xreadgroup(GROUP, self._worker, new, room, block):
                self._start(entries)

    async def _reclaim(self, room: int) -> bool:
        """Takes over tasks whose worker has fallen silent. False if there are none."""
        orphans = await self._redis.xpending_range(self._keys.tasks, GROUP, "-", "+", room, idle=self._lease_ms)
        deaths = {id: each["times_delivered"] for each in orphans if (id := each["message_id"]) not in self._held}
        if ids := [entry for entry, count in deaths.items() if count < DELIVERIES - 1]:
            self._start(await self._claim(ids, self._lease_ms))
        elif ids := [entry for entry, count in deaths.items() if count == DELIVERIES - 1]:
            # The last try runs alone, or a task that kills its worker would use up the tries of others too.
            await self._hold_at_most(0)
            self._start(await self._claim(ids[:1], self._lease_ms))
            await self._hold_at_most(0)
        return bool(ids)

    def _start(self, entries: list[tuple[bytes, dict[bytes, bytes]]]) -> None:
        for id, fields in entries:
            if fields:  # Redis 6 lists the entries that are gone too
                self._held[id] = asyncio.create_task(self._answer(id, self._cipher.unpack(fields[b"encrypted"], Task)))

    async def _answer(self, id: bytes, task: Task) -> None:
        try:
            self._answers[id] = self._cipher.pack(await self._run_task(task))
        except Exception as error:  # without an answer, we would hold the task for ever
            logger.exception("could not request %s", task.url)
            fault = NoReply(Reason.OFFLINE, f"{type(error).__name__} in linkdiver")
            self._answers[id] = self._cipher.pack(TaskResult(task.id, fault))
        self._has_answers.set()

    async def _deliver(self) -> None:
        while await self._has_answers.wait():
            self._has_answers.clear()
            answers, self._answers = self._answers, {}
            pipeline = self._redis.pipeline()  # one transaction, so a task is either pending or answered
            for encrypted in answers.values():
                tell(pipeline, self._keys, self._worker, Note.ANSWER, encrypted=encrypted)
            await pipeline.xack(self._keys.tasks, GROUP, *answers).xdel(self._keys.tasks, *answers).execute()
            for id in answers:
                del self._held[id]
            self.answered += len(answers)
            self._released.set()

    async def _renew(self) -> None:
        while await tell(self._redis, self._keys, self._worker, Note.ALIVE):
            if self._held:
                await self._claim(list(self._held), 0, justid=True)
            await asyncio.sleep(self._beat)
