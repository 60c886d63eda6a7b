"""The addresses are read before the crawl, and never repeated."""

import subprocess
import sys

import pytest

from linkdiver.alerts.receivers import receivers_of
from linkdiver.errors import InputError
from linkdiver.options.addresses import Service, webhook
from linkdiver.options.config import load_options
from linkdiver.web.runs.request_options import FOR_A_SITE, options_of


@pytest.fixture
def load(tmp_path):
    def options(text):
        (tmp_path / "c.toml").write_text(text)
        return load_options({"start": "https://a.test/", "config": tmp_path / "c.toml"})

    return options


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('webhook = "${UNSET_NAME}"', "UNSET_NAME is not set"),
        ('webhook = ["slack://a/b/s4lt"]', "go in notify"),
        ('webhook = "https://a.test/s4lt\\nb"', "line break"),
        ("notify = 3", "expected text"),
        ('notify = "s4lt@a.test"', "names its server"),
        ('notify = "smtp://ann:s4lt@a.test"', "mailtos://USER"),
        ('notify = "mailto://ann:s4lt@a.test?to=@"', "whole mail addresses"),
        ('notify = "s4lt://a.test"', "no service with this scheme"),
        ('notify = "discord://s4lt"', "cannot use this discord:// address"),
        ('notify = "https://a.test/s4lt"', "use webhook"),
        ('[notify-owners]\napi = ["json://a.test", "s4lt"]', "notify-owners: api: expected"),
        ('[owners]\n"/" = "web"\nnotify = "json://a.test/s4lt"', "notify is inside [owners]"),
        ('[notify-owners]\nreport-url = "https://a.test/"', "report-url is inside [notify-owners]"),
        ('report-url = "https://ann:s4lt@a.test/"', "cannot hold a password"),
        ('report-url = "https://a.test/{name}"', "only {site} and {run}"),
        ('report-url = "out/report.html"', "http or https"),
    ],
)
def test_a_bad_address_is_named_but_not_quoted(load, caplog, text, words):
    caplog.set_level("DEBUG")
    with pytest.raises(InputError) as error:
        load(text)
    assert words in str(error.value) and "s4lt" not in str(error.value) + caplog.text


def test_an_unknown_owner_stops_the_check_before_any_request(serve, check, tmp_path):
    site = serve({})
    (tmp_path / "linkdiver.toml").write_text(f'[owners]\n"/" = "shop"\n[notify-owners]\nshopp = "{site.url}"')
    checked = check(site.url)
    assert (checked.status, "did you mean 'shop'" in checked.stderr, site.requests) == (2, True, [])


def test_only_a_service_s_own_host_counts_as_that_service():
    services = {
        "https://ptb.discord.com/api/v10/webhooks/1/a": Service.DISCORD,
        "https://prod-1.westeurope.logic.azure.com:443/workflows/1/triggers/manual/paths/invoke?sig=a": Service.TEAMS,
        "https://bakery.webhook.office.com/webhookb2/1": Service.TEAMS,
        "https://hooks.slack.com/triggers/T1/2/a": Service.SLACK_WORKFLOW,
        "https://a.test/hooks.slack.com/services/1": Service.JSON,
        "https://hooks.slack.com.a.test/services/1": Service.JSON,
        "https://api.zoom.us/other": Service.JSON,
    }
    assert {url: webhook(url).service for url in services} == services


def test_a_receiver_stays_the_same_when_its_secret_is_renewed(load, monkeypatch):
    def keys(password, hook):
        monkeypatch.setenv("HOOK", hook)
        options = load(f'webhook = ["${{HOOK}}", "{hook}", "http://u:{password}@a.test/", "http://u:other@a.test/"]')
        assert hook not in repr(options)
        return [receiver.key for receiver in receivers_of(options)]

    assert keys("old", "https://a.test/1") == (renewed := keys("n@w", "https://a.test/2"))
    assert len(set(renewed)) == len(renewed) == 3


@pytest.mark.parametrize("name", ["notify", "webhook", "notify-owners", "notify_always", "report-url", "site"])
def test_a_request_to_the_web_app_cannot_name_a_receiver(name):
    with pytest.raises(InputError, match="cannot set"):
        options_of({"url": "https://a.test/", name: "https://b.test/"}, FOR_A_SITE)


def test_plain_webhooks_do_not_import_apprise():
    code = """
import sys, linkdiver.alerts.announcer
from linkdiver.options.addresses import notify, webhook
webhook("https://a.test/"), notify("https://hooks.slack.com/services/T/B/c")
sys.exit("apprise" in sys.modules)"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
