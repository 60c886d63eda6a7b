"""Each chat service gets a body that it takes, and in which a site's text does nothing."""

import json
import re
from html import escape
from urllib.parse import unquote

from hypothesis import given
from hypothesis import strategies as st

from linkdiver.alerts.message import inert, lines_of
from linkdiver.store.outbox import Alert, Entry
from tests.alerts.stand_ins import DISCORD_MARKUP, SIMPLE_MARKUP, TEAMS_HOST, is_plain_markdown
from tests.server import links

PLAIN = [
    "https://hooks.slack.com/services/T1/B2/s4lt",
    "https://discord.com/api/webhooks/1234/s4lt?thread_id=7",
    "https://chat.googleapis.com/v1/spaces/AAA/messages?key=s4lt&token=t%3D",
    f"https://{TEAMS_HOST}:443/powerautomate/automations/direct/workflows/ab12/triggers/manual/paths/invoke?sig=s4lt",
    f"https://webexapis.com/v1/webhooks/incoming/{'s4lt' * 25}",
]
APPRISE = [
    "slack://T1/B2/s4lt",
    "discord://1234/s4lt",
    "gchat://AAA/s4lt/token",
    f"workflows://{TEAMS_HOST}/ab12/s4lt",
    "matrixs://:s4lt@matrix.test/!room:matrix.test?e2ee=no",
]
MARKS = [
    "http://[<!channel> <@U1> <users/all> <at>ann</at> @everyone @room @ann:matrix.test",
    "http://[ *a* **b** _c_ __d__ ~e~ ~~f~~ ||g|| `h` [i](https://a.test/) :smile: {{DATE(1)}} &lt;\n# j\n> k",
    "/a?b_c=1&d=2",
]


def test_every_service_takes_a_site_with_markup_and_with_more_problems_than_fit(serve, check, chat):
    long = [f"/long-{number}/{'🥖é&' * 60}" for number in range(60)]
    # Problems with more links are listed first.
    site = serve({"/": links(*map(escape, [*MARKS * 2, *["/recipes/sourdogh"] * 3, "/recipes/sourdough", *long]))})
    site.routes["/recipes/sourdough"] = "Fine"
    other = serve({"*": "ok"})
    flags = [word for url in [*PLAIN, other.url] for word in ("--webhook", url)]
    flags += [word for url in APPRISE for word in ("--notify", url)]
    checked = check(site.url, *flags, "--report-url", "https://links.test/{run}/report.html", env=chat.env)
    assert (chat.refused, checked.stderr) == ([], "")
    assert sorted(map(len, chat.shown.values())) == [1, 1, 2, 2, 2, 2]
    summary = json.loads(other.requests[0].body)
    assert list(summary) == ["text", "start", "run", "complete", "new", "still", "fixed", "new_problems"]
    assert (len(summary["new_problems"]), is_plain_markdown(summary["text"])) == (10, True)
    for text in [summary["text"], *(text for texts in chat.shown.values() for text in texts)]:
        assert "64 new, 0 still broken, 0 fixed" in text
        assert f"sourdogh (not-found) on {site.url} line 11 → try {site.url}recipes/sourdough" in text
        assert "/a?b_c=1&d=2 " in text and "channel" in text and "smile" in text
        assert text.count("•") + int(re.search(r"… and (\d+) more", text)[1]) == 64
        assert text.endswith(f"Report: https://links.test/{summary['run']}/report.html")
    [to_discord] = [each for each in chat.requests if each.target.endswith("s4lt?thread_id=7&wait=true")]
    assert json.loads(to_discord.body)["allowed_mentions"] == {"parse": []}
    assert b"s4lt" not in b"".join(file.read_bytes() for file in checked.out.rglob("*.*"))


@given(st.lists(st.text("a1é _*~`|<>@[]()!#:&;\\{}\n-", max_size=25), min_size=1, max_size=3))
def test_no_text_of_a_site_is_markup(texts):
    message = "\n".join(f"• {inert(text)}" for text in texts)
    assert is_plain_markdown(message) and not SIMPLE_MARKUP.search(message) and not DISCORD_MARKUP.search(message)
    assert message.count("\n") == len(texts) - 1 and not set("<@") & set(message)
    assert all(unquote(inert(text)).split() == text.split() for text in texts if text.isprintable())


def test_what_does_not_fit_goes_in_order_of_need():
    entries = [Entry(f"https://a.test/{name}", "not-found", "", "a.md:1") for name in "xy"]
    alert = Alert("a", [], "1", "", report_url="https://r.test/", new=2, new_entries=entries, gaps=["It stopped."])

    def within(room):
        return [line.split()[0] for line in lines_of(alert, lambda lines: len("".join(lines)) <= room)]

    assert within(130) == ["Incomplete:", "•", "•", "Report:"]
    assert within(110) == ["Incomplete:", "•", "…", "Report:"]
    assert (within(60), within(30), within(10)) == (["Incomplete:", "Report:"], ["Report:"], [])
