"""The manual says what the code does."""

import re

from linkdiver.cli._flags import flags
from linkdiver.cli.check import MANY_SITES, NO_STORE
from linkdiver.model.verdict import Reason
from linkdiver.options.check import Options
from linkdiver.options.config import load_options
from tests.command import ROOT


def test_every_flag_is_described():
    text = (ROOT / "docs/options.md").read_text()
    assert set(re.findall("`(--[a-z-]+)", text)) == {flag.opts[0] for flag in [*flags(Options), *MANY_SITES, NO_STORE]}


def test_the_table_of_reasons_is_the_code_s():
    rows = re.findall(r"^\| (`.*?`) \| .* \| (\w+) \| (\w+) \|$", (ROOT / "docs/verdicts.md").read_text(), re.MULTILINE)
    table = {code: (own, external) for codes, own, external in rows for code in re.findall("`(.*?)`", codes)}
    assert table == {reason: (reason.own, reason.external) for reason in Reason}


def test_the_example_configuration_loads(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCS_TOKEN", "t")
    (tmp_path / "c.toml").write_text((ROOT / "docs/options.md").read_text().split("```toml")[1].split("```")[0])
    assert load_options({"config": tmp_path / "c.toml"}).fail_on == "verdict:broken state:new"


def test_the_examples_of_many_sites_and_of_a_nightly_mail_load(tmp_path, monkeypatch):
    for name in "INTRANET_TOKEN", "SMTP_PASSWORD":
        monkeypatch.setenv(name, "caraway")
    monkeypatch.setenv("LINKS_MAIL", "mailto://localhost?from=links@bakery.test&to=web@bakery.test")
    for page in "sites", "nightly":
        (tmp_path / page).write_text((ROOT / f"docs/{page}.md").read_text().split("```toml")[1].split("```")[0])
    assert load_options({"config": tmp_path / "nightly"}).notify_always
    for file in tmp_path / "sites", ROOT / "examples/sites.toml":
        intranet = load_options({"config": file, "site": "intranet"})
        assert (list(intranet.origin_headers), len(intranet.notify)) == (["https://intranet.bakery.test"], 1)
