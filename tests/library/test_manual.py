import doctest

import linkdiver
from tests.command import ROOT

MANUAL = ROOT / "docs" / "library.md"


def test_the_examples_give_what_they_show():
    failed, attempted = doctest.testfile(str(MANUAL), module_relative=False, encoding="utf-8", verbose=False)
    assert (failed, attempted) == (0, MANUAL.read_text("utf-8").count("\n>>> "))


def test_every_public_name_is_in_the_manual():
    assert [name for name in linkdiver.__all__ if f"`{name}" not in MANUAL.read_text("utf-8")] == []
