"""A real scrapyd on loopback, which knows linkdiver only from the egg that is deployed to it."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.cluster.processes import Process, eventually, free_port
from tests.command import ROOT, environment

DEPLOYED = "linkdiver", "spiders", "pipelines", "reports", "scrapy.cfg", "setup.py", "pyproject.toml", "README.md"
USUAL_PLACE = "127.0.0.1:6800"


def python_without_linkdiver(folder):
    """One that has links to all our libraries but that."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": folder}))
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "linkdiver" not in library.name:
            (packages / library.name).symlink_to(library)
    return folder / "bin/python"


class Scrapyd:
    def __init__(self, folder):
        self.folder, self._place = folder / "daemon", f"127.0.0.1:{(port := free_port())}"
        self.url = f"http://{self._place}/"
        self.folder.mkdir()
        settings = f"bind_address = 127.0.0.1\nhttp_port = {port}\npoll_interval = 0.1\njobs_dir = jobs\n"
        (self.folder / "scrapyd.conf").write_text(f"[scrapyd]\n{settings}jobs_to_keep = 100\n")
        self.python = python_without_linkdiver(folder / "environment")
        self.process = Process([self.python, "-m", "scrapyd"], self.folder / "daemon.log", {"PYTHONPATH": ""})
        self._checkout = folder / "checkout"

    def deploy(self):
        """From a copy, since that leaves files behind."""
        self._checkout.mkdir()
        for name in DEPLOYED:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, self._checkout / name)
        config = self._checkout / "scrapy.cfg"
        assert USUAL_PLACE in config.read_text()
        config.write_text(config.read_text().replace(USUAL_PLACE, self._place))

        def is_up():
            with suppress(OSError):
                return self.get("daemonstatus")

        eventually(is_up)
        command = [Path(sys.executable).with_name("scrapyd-deploy")]
        done = subprocess.run(command, cwd=self._checkout, env=environment(), capture_output=True, text=True)
        assert '"status": "ok"' in done.stdout, done.stdout + done.stderr

    def _call(self, path, form=None):
        with build_opener(ProxyHandler({})).open(self.url + path, form, timeout=90) as response:
            answer = json.load(response)
        assert answer["status"] == "ok", answer
        return answer

    def get(self, service, **fields):
        return self._call(f"{service}.json?{urlencode({'project': 'linkdiver', **fields})}")

    def post(self, service, **fields):
        return self._call(f"{service}.json", urlencode({"project": "linkdiver", **fields}).encode())

    def schedule(self, spider, **arguments):
        return self.post("schedule", spider=spider, **arguments)["jobid"]

    def log_of(self, job):
        """Once it has finished."""
        eventually(lambda: self.get("status", job=job)["currstate"] == "finished")
        log = next(self.folder.glob(f"logs/linkdiver/*/{job}.log")).read_text()
        assert "Traceback" not in log, log
        return log

    def stop(self):
        with suppress(OSError, AssertionError):
            for job in self.get("listjobs")["running"]:
                self.post("cancel", job=job["id"], signal="KILL")
        self.process.stop()
