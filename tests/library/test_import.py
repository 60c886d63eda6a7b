import subprocess
import sys
from pkgutil import iter_modules

import pytest

import linkdiver
from tests.command import ROOT


def loaded_by(code):
    """The modules that some code adds to a fresh interpreter."""
    script = f"import sys; before = set(sys.modules); {code}; print(*set(sys.modules) - before)"
    return set(subprocess.check_output([sys.executable, "-c", script], text=True).split())


def test_importing_loads_nothing_else():
    assert loaded_by("import linkdiver; dir(linkdiver)") == {"linkdiver"}


def test_no_public_name_loads_scrapy_or_a_browser():
    loaded = loaded_by("from linkdiver import *; extract_links('<a href=a>', 'https://a.test')")
    assert "turbohtml" in loaded
    assert loaded.isdisjoint({"scrapy", "twisted", "playwright", "scrapy_playwright"})


def test_errors_can_be_caught_through_their_module():
    assert "linkdiver.exception" in loaded_by("import linkdiver; linkdiver.exception.TagNotExists")


def test_no_submodule_shadows_a_public_name():
    submodules = {module.name for module in iter_modules(linkdiver.__path__)} | {"spiders", "pipelines", "reports"}
    assert "library" in submodules
    assert submodules.isdisjoint(linkdiver.__all__)


def test_public_names_are_listed_and_others_are_missing():
    assert set(linkdiver.__all__) <= set(dir(linkdiver))
    assert linkdiver.__version__ == linkdiver.version.VERSION
    with pytest.raises(AttributeError, match="no attribute 'extract_url'"):
        _ = linkdiver.extract_url


def test_a_type_checker_sees_every_public_name_and_catches_mistakes(tmp_path):
    pytest.importorskip("mypy")
    mistakes = ["linkdiver.extract_url('')", "linkdiver.extract_urls(7)", "linkdiver.extract_links('')[0].uri"]
    lines = ["import linkdiver", *mistakes, *(f"linkdiver.{name}" for name in linkdiver.__all__)]
    command = [sys.executable, "-m", "mypy", "--config-file=", "--strict", "--follow-imports=silent"]
    result = subprocess.run(
        [*command, "--cache-dir", tmp_path, "-c", "\n".join(lines)], cwd=ROOT, capture_output=True, text=True
    )
    assert [line.split(":")[1] for line in result.stdout.splitlines() if ": error:" in line] == ["2", "3", "4"]
