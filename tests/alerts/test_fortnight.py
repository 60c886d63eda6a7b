"""A seeded fortnight of 30 sites. Crawls are left out; the outbox, its file and the posts are real."""

import json
import random
from collections import Counter
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

from linkdiver.alerts import delivery
from linkdiver.alerts.announcer import Announcer
from linkdiver.alerts.news import News, heading_of
from linkdiver.options import addresses
from linkdiver.options.check import Options
from linkdiver.store.outbox import Entry, Outbox
from linkdiver.store.run import RunInfo
from tests.server import Reply

DAY = 86400
STEPS = ("crawling", "renaming", "sending", "noting the arrival")


class Site:
    def __init__(self, options):
        self.options, self.url = options, f"https://{options.site}.test/"
        self.broken, self.previous, self.broken_before = set(), None, set()
        self.found = set()  # Each of these was in a run that was judged.
        (options.out / "runs").mkdir(parents=True)

    def check(self, now, killed_while=None, is_partial=False):
        if killed_while == "crawling":
            return
        info = RunInfo(str(now), [self.url], "2027-01-01T02:00:00+00:00", "1")
        heading = heading_of(self.options, info, None, ["It stopped."] * is_partial)
        new = {url: partial(Entry, url, "not-found", self.url, self.url) for url in self.broken - self.broken_before}
        news = News(heading, "site", self.previous and self.previous.info.id, ["OUTAGE"] * is_partial, new)
        news.remembered = set(self.broken)
        announcer = Announcer(self.options, info, self.previous, lambda: now)
        announcer.store_news(lambda _: news)
        self.found |= self.broken
        if killed_while == "renaming":
            return
        self.previous, self.broken_before = SimpleNamespace(info=info), set(self.broken)
        if killed_while == "sending":
            return
        file = Outbox(self.options.out).path
        stored = file.read_bytes()
        announcer.deliver({})
        if killed_while == "noting the arrival":
            file.write_bytes(stored)


def test_no_alert_is_lost(serve, tmp_path, monkeypatch):
    monkeypatch.setattr(delivery, "PAUSES", (0, 0))
    chance, now, killed_while = random.Random(20), 0, None
    taken, repeatable, closed_until, early, troubles = Counter(), set(), {}, [], Counter()
    moods = {name: random.Random(name) for name in ("/sound", "/flaky", "/away", "/throttling")}

    def receive(request):
        name, message, night = request.target, json.loads(request.body), now // DAY
        key = name, message["start"][0]
        early.extend([key] * (now < closed_until.get(key, 0)))
        trouble = None
        if name == "/flaky" and night < 14 and moods[name].random() < 0.6:
            trouble = moods[name].choice([500, 502, 400, 404, 429, "hang up"])
        elif name == "/away" and 3 <= night < 10:
            trouble = 503
        elif name == "/throttling" and night < 13 and not killed_while and moods[name].random() < 0.3:
            closed_until[key], trouble = now + 1.5 * DAY, "wait"
            troubles[trouble] += 1
            return Reply(status=429, headers={"Retry-After": int(1.5 * DAY)})
        if trouble:
            troubles[trouble] += 1
            return None if trouble == "hang up" else Reply(status=trouble)
        told = [(name, problem["url"]) for problem in message["new_problems"]]
        taken.update(told)
        repeatable.update(told if killed_while else ())
        return "ok"

    server = serve({"*": receive})
    options = Options(webhook=tuple(addresses.webhook(server.origin + name) for name in moods))
    sites = [Site(replace(options, site=f"site-{number}", out=tmp_path / str(number))) for number in range(30)]
    for night in range(15):  # On the last, all is well.
        now = night * DAY
        for site in sites:
            killed_while = chance.choice(STEPS) if night < 14 and chance.random() < 0.25 else None
            troubles[killed_while] += 1
            site.broken = {url for url in sorted(site.broken) if chance.random() < 0.8}
            site.broken |= {f"{site.url}{night}-{number}" for number in range(chance.choice([0, 0, 0, 1, 2]))}
            site.check(now, killed_while, is_partial=night < 14 and chance.random() < 0.05)

    assert taken.keys() == {(name, url) for name in moods for site in sites for url in site.found}
    assert {told for told, times in taken.items() if times > 1} <= repeatable
    assert not early
    assert not any(mailbox.unsent for site in sites for mailbox in Outbox(site.options.out).mailboxes.values())
    assert len(taken) > 800 and all(troubles[each] >= 10 for each in (*STEPS, "wait", "hang up", 400, 503))


def test_an_alert_is_dropped_after_90_days_and_says_so(serve, tmp_path, caplog):
    site = Site(Options(webhook=(addresses.webhook(serve({}).url),), site="a", out=tmp_path))
    site.broken = {"https://a.test/gone"}
    for day, waiting in (0, 1), (89, 1), (91, 0):
        site.check(day * DAY)
        assert [len(mailbox.unsent) for mailbox in Outbox(tmp_path).mailboxes.values()] == [waiting]
    assert "dropped 1 alert after 90 days" in caplog.text
