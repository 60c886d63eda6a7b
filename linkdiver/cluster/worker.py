"""A worker joins the oldest run that it can serve, and when that is over, the next."""

import asyncio
import logging
import os
import socket
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from uuid import uuid4

import msgspec
from redis import RedisError, ResponseError

from linkdiver.cluster.address import connect, shown
from linkdiver.cluster.cipher import Handshake
from linkdiver.cluster.keys import RUNS, Keys
from linkdiver.cluster.messages import Briefing, Note, Refusal, Welcome
from linkdiver.cluster.options import WorkerOptions
from linkdiver.cluster.session import RunTask, WorkerSession, tell
from linkdiver.errors import InputError
from linkdiver.model.printable import printable
from linkdiver.options.check import Options
from linkdiver.version import VERSION

logger = logging.getLogger(__name__)

POLL_SECONDS = 0.2
WELCOME_SECONDS = 3
SOCKET_SECONDS = 10

OpenRunner = Callable[[Options], AbstractAsyncContextManager[RunTask]]  # It sets up the components for one run.


class Worker:
    def __init__(self, url: str, own: WorkerOptions, open_runner: OpenRunner) -> None:
        self._address, self._own, self._open_runner = shown(url), own, open_runner
        self._redis = connect(url, SOCKET_SECONDS)
        self._declined: set[str] = set()
        self.leaving, self.answered = asyncio.Event(), 0

    async def run(self) -> None:
        """Serves one run after another until `leaving` is set."""
        logger.info("waiting for a run at %s", self._address)
        failing = False
        async with self._redis:
            while not self.leaving.is_set():
                try:
                    runs = [run.decode() for run in await self._redis.zrange(RUNS, 0, -1)]
                    self._declined.intersection_update(runs)
                    if waiting := [run for run in runs if run not in self._declined]:
                        await self._join(Keys(waiting[0]))
                    failing = False
                except RedisError as error:
                    if not failing:
                        logger.warning("waiting for Redis at %s: %s", self._address, error)
                    failing = True
                await asyncio.sleep(POLL_SECONDS)

    async def _join(self, keys: Keys) -> None:
        # A new name each time, since what we held under the old one is no longer being worked on.
        name, handshake = f"worker {socket.gethostname()}:{os.getpid()}:{uuid4().hex[:6]}", Handshake()
        if not await tell(self._redis, keys, name, Note.HELLO, version=VERSION, public=handshake.public):
            await self._redis.zrem(RUNS, keys.run)  # its coordinator was killed
            return
        if not (popped := await self._redis.blpop([keys.welcome(name)], WELCOME_SECONDS)):
            return
        reply: Refusal | Welcome = msgspec.json.decode(popped[1], type=Refusal | Welcome)
        if isinstance(reply, Refusal):
            self._decline(keys, f"the worker has linkdiver {VERSION}, and the coordinator {reply.version}")
            return
        briefing = handshake.cipher(reply.public).unpack(reply.sealed, Briefing)
        try:
            options = briefing.plan.options(self._own)
            await self._serve(WorkerSession(self._redis, keys, name, briefing, self._own.concurrency), options)
        except InputError as error:
            self._decline(keys, str(error))
            await tell(self._redis, keys, name, Note.DECLINED, why=str(error))
        except ResponseError:
            if await self._redis.exists(keys.tasks):  # otherwise the error only means that the run has ended
                raise

    def _decline(self, keys: Keys, why: str) -> None:
        self._declined.add(keys.run)
        logger.error("cannot serve a run: %s", printable(why))

    async def _serve(self, session: WorkerSession, options: Options) -> None:
        site = printable(options.start_urls[0])
        async with self._open_runner(options) as run_task:
            logger.info("serving %s", site)
            try:
                await session.work(run_task, self.leaving)
            finally:
                self.answered += session.answered
                logger.info("left %s after %s targets", site, f"{session.answered:,}")
