"""The coordinator's end of Redis: it posts tasks, admits workers and collects their answers.

It relies on nothing that Redis holds. After any trouble it posts the unanswered tasks anew, under new keys.
"""

import asyncio
import logging
import time
from typing import Any
from uuid import uuid4

import msgspec
from redis import RedisError

from linkdiver.cluster.address import connect, shown
from linkdiver.cluster.cipher import Cipher, Handshake
from linkdiver.cluster.keys import BEATS_PER_LEASE, DELIVERIES, GROUP, RUNS, Keys
from linkdiver.cluster.messages import Briefing, NoReply, Note, Refusal, Task, TaskResult, Welcome
from linkdiver.cluster.plan import Plan
from linkdiver.cluster.together import until_one_ends
from linkdiver.model import Reason
from linkdiver.model.printable import printable
from linkdiver.version import VERSION

logger = logging.getLogger(__name__)

BATCH = 64
LEASE_SECONDS = 10  # also how long the run of a killed coordinator keeps its workers
FIRST_WORKER_SECONDS = 2  # before we say that we are waiting


class RedisGone(Exception):
    pass


class Coordinator:
    def __init__(self, url: str, patience: float, plan: Plan) -> None:
        self._address, self._patience, self._lease = shown(url), patience, min(LEASE_SECONDS, patience / 3)
        self._beat = self._lease / BEATS_PER_LEASE
        self._redis = connect(url, self._lease)
        self._cipher, self._handshake = Cipher(), Handshake()
        self._briefing = Briefing(self._cipher.key, self._lease, plan)
        self._began, self._keys = time.time(), Keys("")
        self._unanswered: dict[int, tuple[bytes, asyncio.Future[TaskResult]]] = {}
        self._unposted: list[bytes] = []
        self._has_unposted, self.over = asyncio.Event(), asyncio.Event()
        self._failing_since: float | None = None
        self._warn_at: float | None = None  # when to say that there is no worker, unless one is heard first

    def ask(self, task: Task) -> asyncio.Future[TaskResult]:
        encrypted, answer = self._cipher.pack(task), asyncio.get_running_loop().create_future()
        self._unanswered[task.id] = encrypted, answer
        self._unposted.append(encrypted)
        self._has_unposted.set()
        return answer

    def _settle(self, answer: TaskResult) -> None:
        # A worker that was taken for dead may answer after all.
        if (asked := self._unanswered.pop(answer.id, None)) and not asked[1].done():
            asked[1].set_result(answer)

    async def run(self) -> None:
        """Runs until `over` is set. Raises RedisGone."""
        async with self._redis:
            while not self.over.is_set():
                try:
                    await self._open()
                    await until_one_ends(self._post(), self._listen(), self._monitor(), self.over.wait())
                    await self._withdraw().execute()
                except RedisError as error:
                    await self._wait_out(error)

    async def _wait_out(self, error: RedisError) -> None:
        if not self._failing_since:
            self._failing_since = time.monotonic()
            logger.error("waiting for Redis at %s: %s", self._address, error)
        if time.monotonic() - self._failing_since > self._patience:
            raise RedisGone(f"Redis at {self._address} could not be used for {self._patience:g} s")
        await asyncio.sleep(self._beat)

    def _withdraw(self) -> Any:
        return self._redis.pipeline().zrem(RUNS, self._keys.run).delete(self._keys.tasks, self._keys.inbox)

    def _renew(self, pipeline: Any) -> Any:
        pipeline.zadd(RUNS, {self._keys.run: self._began})
        for key in (RUNS, self._keys.tasks, self._keys.inbox):
            pipeline.pexpire(key, int(self._lease * 1000))
        return pipeline

    async def _open(self) -> None:
        await self._withdraw().execute()
        self._keys, pipeline = Keys(uuid4().hex), self._redis.pipeline()
        for stream in (self._keys.tasks, self._keys.inbox):  # nobody else creates them, so they stay gone once deleted
            pipeline.xgroup_create(stream, GROUP, mkstream=True)
        await self._renew(pipeline).execute()
        self._unposted = [encrypted for encrypted, _ in self._unanswered.values()]
        self._has_unposted.set()
        self._warn_at = time.monotonic() + FIRST_WORKER_SECONDS

    async def _post(self) -> None:
        while await self._has_unposted.wait():
            self._has_unposted.clear()
            pipeline, batch, self._unposted = self._redis.pipeline(transaction=False), self._unposted, []
            for encrypted in batch:
                pipeline.xadd(self._keys.tasks, {"encrypted": encrypted}, nomkstream=True)
            await pipeline.execute()

    async def _listen(self) -> None:
        inbox, read = self._keys.inbox, list[bytes]()
        while True:
            pipeline = self._redis.pipeline(transaction=False)
            if read:
                pipeline.xdel(inbox, *read)
            pipeline.xread({inbox: 0}, BATCH, block=int(self._beat * 1000) + 1)
            entries = [entry for _, entries in (await pipeline.execute())[-1] for entry in entries]
            for _, fields in entries:
                await self._receive(fields)
            read = [id for id, _ in entries]

    async def _receive(self, fields: dict[bytes, bytes]) -> None:
        note, worker = fields[b"note"].decode(), fields[b"worker"].decode()
        if note == Note.HELLO:
            await self._greet(worker, fields)
        elif note == Note.DECLINED:
            logger.error("%s cannot serve this run: %s", printable(worker), printable(fields[b"why"].decode()))
        else:
            self._warn_at = time.monotonic() + self._lease
            if note == Note.ANSWER:
                self._settle(self._cipher.unpack(fields[b"encrypted"], TaskResult))

    async def _greet(self, worker: str, fields: dict[bytes, bytes]) -> None:
        reply: Refusal | Welcome = Refusal(VERSION)
        if (version := fields[b"version"].decode()) == VERSION:
            reply = Welcome(self._handshake.public, self._handshake.cipher(fields[b"public"]).pack(self._briefing))
        else:
            logger.error("refused %s: it has linkdiver %s, not %s", printable(worker), printable(version), VERSION)
        key = self._keys.welcome(worker)
        await self._redis.pipeline().rpush(key, msgspec.json.encode(reply)).expire(key, 5).execute()

    async def _monitor(self) -> None:
        tasks = self._keys.tasks
        while True:
            await asyncio.sleep(self._beat)
            pipeline = self._renew(self._redis.pipeline())
            pipeline.xpending_range(tasks, GROUP, "-", "+", len(self._unanswered) + 1, idle=int(self._lease * 1000))
            for orphan in (await pipeline.execute())[-1]:
                if orphan["times_delivered"] >= DELIVERIES:
                    await self._give_up(orphan["message_id"])
            self._failing_since = None
            if self._warn_at and time.monotonic() > self._warn_at:
                self._warn_at = None
                logger.error("waiting for a worker: start `linkdiver worker --redis URL` for %s", self._address)

    async def _give_up(self, id: bytes) -> None:
        tasks = self._keys.tasks
        pipeline = self._redis.pipeline().xrange(tasks, id, id).xack(tasks, GROUP, id).xdel(tasks, id)
        entries, *_ = await pipeline.execute()
        for _, fields in entries:
            task = self._cipher.unpack(fields[b"encrypted"], Task)
            self._settle(TaskResult(task.id, NoReply(Reason.WORKERS_DIED)))
