"""Real servers and workers for the tests, each on loopback and ended by its id."""

import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, suppress

import pytest
import redis

from tests.command import LINKDIVER, environment


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return result


class Process:
    """What it prints goes to a file, so that it can be read while the process runs."""

    def __init__(self, command, log, env=None):
        self._log = log
        with log.open("w") as file:
            self.popen = subprocess.Popen(
                list(map(str, command)), cwd=log.parent, env=environment(**env or {}), stdout=file, stderr=file
            )

    @property
    def said(self):
        text = self._log.read_text()
        assert "Traceback" not in text, text
        return text

    def says(self, words):
        return eventually(lambda: words in self.said)

    def wait(self):
        return self.popen.wait(90)

    def kill(self):
        self.popen.kill()
        self.wait()

    def stop(self):
        self.popen.terminate()
        try:
            return self.wait()
        finally:
            self.popen.kill()


class Cluster:
    """A Redis, and whatever workers and coordinators a test starts on it."""

    PASSWORD = "rye-and-caraway"

    def __init__(self, folder):
        if not shutil.which("redis-server"):
            pytest.skip("needs redis-server")
        self._folder, self._processes, self.port = folder, [], free_port()
        self.url = f"redis://:{self.PASSWORD}@127.0.0.1:{self.port}"
        self.client = redis.Redis.from_url(self.url, protocol=2)
        self.start_redis()

    def _start(self, *command, env=None):
        self._processes.append(Process(command, self._folder / f"{len(self._processes)}.log", env))
        return self._processes[-1]

    def start_redis(self):
        def answers():
            with suppress(redis.ConnectionError):
                return self.client.ping()

        options = "--bind", "127.0.0.1", "--port", self.port, "--requirepass", self.PASSWORD, "--save", ""
        self.server = self._start("redis-server", *options)
        eventually(answers)

    def worker(self, *arguments, env=None, command=LINKDIVER):
        return self._start(*command, "worker", "--redis", self.url, *arguments, env=env)

    def workers(self, count, *arguments, **options):
        """Returns once they are all ready."""
        workers = [self.worker(*arguments, **options) for _ in range(count)]
        return [worker for worker in workers if worker.says("waiting for a run")]

    def coordinator(self, *arguments, env=None):
        return self._start(*LINKDIVER, "check", *arguments, "--redis", self.url, "--out", "shared", env=env)

    def close(self):
        self.client.close()
        with ExitStack() as stack:  # so that one that hangs does not leave the others running
            for process in self._processes:
                stack.callback(process.stop)
