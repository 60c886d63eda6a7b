import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import linkdiver
from linkdiver.library.child import ChildCheck
from linkdiver.options.config import load_options
from linkdiver.store.output_dir import OutputDir

SCRIPT = "import linkdiver, sys; linkdiver.check(sys.argv[1], timeout=600)"


def test_a_cancelled_check_leaves_a_run_to_resume(stalled):
    with ChildCheck(load_options({"start": stalled.url, "timeout": 600, "header": "X-Key: hush"})) as child:
        assert stalled.reached.wait(60)
        assert "hush" not in str(child.process.args)
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(0)
        child.cancel()
        child.cancel()
        file = child.wait(60)
    with pytest.warns(linkdiver.NotCheckedWarning):
        assert linkdiver.open_run(file).status is linkdiver.ExitStatus.NOT_CHECKED
    stalled.released.set()
    resumed = linkdiver.check(stalled.url, header="X-Key: hush", resume=True)
    assert (resumed.ok, resumed.path) == (True, file)


def test_a_killed_check_is_an_error_even_with_an_older_run_at_hand(stalled, serve):
    assert linkdiver.check(serve({"/": "<a href=/>Home</a>"}).url)
    with ChildCheck(load_options({"start": stalled.url})) as child:
        assert stalled.reached.wait(60)
        child.process.kill()
        with pytest.raises(linkdiver.CheckError, match="stored no run: it was ended by signal 9"):
            child.wait()


def test_a_crash_is_an_error_that_names_its_cause(tmp_path, monkeypatch, caplog):
    (tmp_path / "scrapy.py").write_text("raise ImportError('a damaged installation')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(linkdiver.CheckError, match=r"stored no run: ImportError: a damaged installation$"):
        linkdiver.check(tmp_path)
    assert "Traceback" in caplog.text


def test_ctrl_c_reaches_the_caller_after_the_child_has_gone(stalled):
    script = f"""
import os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    {SCRIPT}
except KeyboardInterrupt:
    os.wait()
"""
    with subprocess.Popen(
        [sys.executable, "-c", script, stalled.url], stderr=subprocess.PIPE, process_group=0
    ) as caller:
        assert stalled.reached.wait(60)
        os.killpg(caller.pid, signal.SIGINT)  # as a terminal does
        assert b"ChildProcessError" in caller.communicate(timeout=60)[1]
    assert OutputDir("linkdiver-out").open().info.resumable


def test_the_child_stops_when_its_caller_is_killed(stalled):
    with subprocess.Popen([sys.executable, "-c", SCRIPT, stalled.url]) as caller:
        assert stalled.reached.wait(60)
        caller.kill()
    deadline = time.monotonic() + 60
    while not OutputDir("linkdiver-out").files() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert OutputDir("linkdiver-out").open().info.resumable


def test_a_script_needs_no_main_guard(serve):
    Path("script.py").write_text("import linkdiver, sys\nprint(linkdiver.check(sys.argv[1]).ok)")
    result = subprocess.run(
        [sys.executable, "script.py", serve({"/": "<a href=/>Home</a>"}).url], capture_output=True, text=True
    )
    assert (result.stdout, result.stderr) == ("True\n", "")
