"""A real `linkdiver serve`, and a client for it."""

import json
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode

from tests.command import LINKDIVER, environment

PATIENCE = 120


def eventually(look):
    """The first true value that `look` gives."""
    deadline = time.monotonic() + PATIENCE
    while not (found := look()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


@dataclass
class Answer:
    status: int
    headers: dict
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def json(self):
        return json.loads(self.body)


class App:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.address = process.stdout.readline().split()[-1]
        self.host = self.address.split("/")[2]
        self.origin = f"http://{self.host}"

    def request(self, method, path, body=None, headers=None):
        connection = HTTPConnection(self.host, timeout=PATIENCE)
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        answer = Answer(reply.status, {name.lower(): value for name, value in reply.getheaders()}, reply.read())
        connection.close()
        return answer

    def get(self, path, headers=None, **query):
        return self.request("GET", f"{path}?{urlencode(query)}" if query else path, headers=headers)

    def post(self, path, headers=None, **body):
        return self.request("POST", path, json.dumps(body), {"Content-Type": "application/json", **(headers or {})})

    def ended(self, run_id, headers=None):
        def over():
            run = self.get(f"/api/runs/{run_id}", headers).json
            return run["stage"] not in ("queued", "running") and run

        return eventually(over)

    def run(self, path="/api/runs", headers=None, **options):
        started = self.post(path, headers, **options)
        assert started.status == 202, started.text
        return self.ended(started.json["id"], headers)


@contextmanager
def started(folder, *command, **env):
    with subprocess.Popen(
        command, cwd=folder, env=environment(**env), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            yield App(process, folder)
        finally:
            process.terminate()
            complaints = process.communicate(timeout=PATIENCE)[1]
    assert "Traceback" not in complaints, complaints


def serving(folder, *arguments, **env):
    return started(folder, *LINKDIVER, "serve", "--port", "0", *arguments, **env)
