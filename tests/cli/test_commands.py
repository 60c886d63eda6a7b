import re

import pytest

from linkdiver.cli._flags import flags
from linkdiver.options.check import Options
from tests.command import linkdiver


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["chek", "."], "unknown command 'chek'; did you mean 'check'?"),
        (["https://ann:salt@a.invalid/"], "`linkdiver check URL`"),
        (["query"], "Usage: linkdiver query [OPTIONS] OUT"),
        (["query", "verdict:broken"], "OUT comes first"),
        (["query", "line\nbreak"], r"no run is stored in line\nbreak"),
    ],
)
def test_a_slip_gets_one_line_that_says_what_to_type(tmp_path, arguments, message):
    result = linkdiver(*arguments, cwd=tmp_path)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert message in result.stderr and "salt" not in result.stderr


def test_no_summary_of_a_command_is_cut_short():
    commands = linkdiver("--help", env={"COLUMNS": "80"}).stdout.split("Commands:\n")[1].split("\n\n")[0]
    assert "survey-report" in commands and "..." not in commands


def test_the_sections_of_check_s_help_hold_every_flag():
    shown = re.findall(r"^  (?:-\w, )?(--[\w-]+)", linkdiver("check", "--help").stdout, re.MULTILINE)
    assert shown == [*(flag.opts[0] for flag in flags(Options)), "--all", "--site", "--scrapyd", "--no-store", "--help"]
