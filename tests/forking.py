"""Runs `python -m MODULE` in a fork of a Python that has already imported Scrapy, which saves most of a short crawl.

The fork has its own working folder, environment, output and exit status, and imports linkdiver afresh.
"""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

LIBRARIES = """scrapy.crawler scrapy.cmdline scrapy.exporters scrapy_playwright.handler
    click itemadapter jinja2 msgspec protego psutil rapidfuzz sqlite3 uvloop"""


@cache
def _server():
    """The server ends when its input does, so it never outlives the tests."""
    command = [sys.executable, "-P", __file__]
    server = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    atexit.register(server.communicate)
    return server


def run(command, cwd, env, timeout):
    """`command` is the module and its arguments. Only one thread may call this at a time."""
    server = _server()
    with TemporaryDirectory() as folder:
        outputs = [f"{folder}/stdout", f"{folder}/stderr"]
        server.stdin.write(json.dumps([command, str(Path(cwd or ".").resolve()), env, outputs]).encode() + b"\n")
        pid = int(server.stdout.readline())
        ended = False
        try:
            ended = select.select([server.stdout], [], [], timeout)[0]
        finally:
            if not ended:
                os.kill(pid, signal.SIGKILL)
            status = int(server.stdout.readline())
        stdout, stderr = (Path(output).read_text() for output in outputs)
    if not ended:
        raise subprocess.TimeoutExpired(command, timeout, stdout, stderr)
    return subprocess.CompletedProcess(command, status, stdout, stderr)


def _become(command, cwd, env, outputs):
    for number, path in enumerate([os.devnull, *outputs]):
        with Path(path).open("w" if number else "r") as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.path.insert(0, cwd)
    sys.argv = command
    runpy.run_module(command[0], run_name="__main__", alter_sys=True)


def _serve():
    for library in LIBRARIES.split():
        import_module(library)
    gc.freeze()  # Otherwise each fork's collector would touch, and so copy, all the libraries' memory.
    for line in sys.stdin:
        if not (pid := os.fork()):
            _become(*json.loads(line))
            return
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)


if __name__ == "__main__":
    _serve()
