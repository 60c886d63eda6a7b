"""A host's queue against models of servers, on our own clock."""

import heapq
import random
from collections import Counter
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.crawl.host import Host
from linkdiver.model import limits
from linkdiver.model.outcome import reason_for
from linkdiver.model.verdict import Reason

URLS = [f"u{number}" for number in range(300)]


class Played(NamedTuple):
    results: dict  # each URL's last status, or why the host was closed
    seconds: float
    hits: Counter


def play(reply, urls=URLS, own=True, latency=0.05, seed=0, notes_pages=False):
    """`reply` gives the status for a URL at a time. Failures come back sooner than pages, as from a firewall."""
    random.seed(seed)
    host, now, results, hits, under_way = Host(16 if own else 6, own, 2, own), 0.0, {}, Counter(), []
    host.worked("home", is_page=True)
    host.queue.extend(urls)
    while (due := host.next_due()) is not None or under_way or host.missing.waiting:
        if due is None and not under_way:
            host.look_again(now, is_last=True)
            continue
        if due is not None and (not under_way or due <= under_way[0][0]):
            url = host.take(now := max(now, due))
            is_confirmed = url in host.missing.confirmed
            hits[url] += not (host.closed or is_confirmed)
            status = 404 if is_confirmed else host.closed or reply(url, now)
            seconds = 0 if host.closed else latency if status == 200 else latency / 3
            heapq.heappush(under_way, (now + seconds, url, status))
            continue
        now, url, status = heapq.heappop(under_way)
        if status == 200 and url != "home" and notes_pages:
            host.worked("home", is_page=True)
            host.missing.page_worked(now - latency, now)
        reason = None if isinstance(status, Reason) else reason_for(status)
        if not host.settle(url, url == "home", reason, None, None, now) and url != "home":
            results[url] = status
        host.active -= 1
    return Played(results, now, hits)


def ban(after, seconds):
    """Lets so many requests pass, refuses all for a while, and starts anew."""
    count, until = 0, 0.0

    def passes(now):
        nonlocal count, until
        if now >= until and (count := count + 1) > after:
            count, until = 0, now + seconds
        return now >= until

    return passes


def bucket(rate, burst):
    """As nginx's limit_req: some requests pass at any time."""
    tokens, last = burst, 0.0

    def passes(now):
        nonlocal tokens, last
        tokens, last = min(burst, tokens + (now - last) * rate), now
        tokens -= (passed := tokens >= 1)
        return passed

    return passes


def crowd(most, seconds):
    """As nginx's limit_conn: a request that comes alone always passes."""
    ends = []

    def passes(now):
        ends[:] = [end for end in ends if end > now]
        return len(ends) < most and not ends.append(now + seconds)

    return passes


THROTTLES = st.one_of(
    st.builds(ban, st.integers(10, 310), st.floats(0.1, 45)),
    st.builds(bucket, st.floats(1, 200), st.integers(1, 100)),
    st.builds(crowd, st.integers(1, 12), st.just(0.05)),
)


@given(THROTTLES, st.sampled_from([403, 418, 429, 503]), st.floats(0.002, 0.3), st.integers(1, 300))
def test_throttling_costs_no_link(passes, status, latency, count):
    played = play(lambda url, now: 200 if passes(now) else status, URLS[:count], latency=latency)
    assert played.results == dict.fromkeys(URLS[:count], 200)


@given(THROTTLES, st.sampled_from([URLS[:40], URLS[::5], URLS[-40:]]))
def test_what_is_really_forbidden_is_told_from_throttling(passes, forbidden):
    played = play(lambda url, now: 200 if passes(now) and url not in forbidden else 403)
    assert played.results == dict.fromkeys(URLS, 200) | dict.fromkeys(forbidden, 403)


@pytest.mark.parametrize("after", [0, 100, len(URLS) - 1])
@pytest.mark.parametrize(
    ("status", "reason"), [(500, Reason.OUTAGE), (403, Reason.RATE_LIMITED), (401, Reason.NEEDS_LOGIN)]
)
def test_a_site_that_never_recovers_is_given_up_on_and_no_link_is_called_broken(after, status, reason):
    passes = ban(after, 1e9)
    played = play(lambda url, now: 200 if passes(now) else status)
    assert played.results == dict.fromkeys(URLS, reason) | dict.fromkeys(URLS[:after], 200)
    assert limits.PATIENCE_SECONDS / 2 < played.seconds < limits.PATIENCE_SECONDS + 2
    assert played.hits.total() < after + 50


@pytest.mark.parametrize(("status", "tries"), [(403, 2), (500, 3)])
@pytest.mark.parametrize("failing", [URLS, URLS[::3], URLS[-1:]], ids=["all", "some", "one"])
def test_targets_that_fail_on_a_living_site_are_reported_at_little_cost(status, tries, failing):
    played = play(lambda url, now: status if url in failing else 200)
    assert played.results == dict.fromkeys(URLS, 200) | dict.fromkeys(failing, status)
    assert played.hits.pop("home", 0) < 10
    assert played.hits == dict.fromkeys(URLS, 1) | dict.fromkeys(failing, tries)
    assert played.seconds < play(lambda url, now: 200).seconds + 1.5


def test_no_canary_is_needed_once_later_requests_are_answered():
    assert "home" not in play(lambda url, now: 403 if url == URLS[0] else 200).hits


def test_throttling_is_waited_out_for_as_long_as_there_is_progress():
    passes = bucket(0.1, 1)
    played = play(lambda url, now: 200 if passes(now) else 429, URLS[:20], own=False)
    assert set(played.results.values()) == {200}
    assert played.seconds > limits.PATIENCE_SECONDS


def test_a_host_that_never_relents_is_left_alone():
    played = play(lambda url, now: 429, own=False)
    assert set(played.results.values()) == {429, Reason.RATE_LIMITED}
    assert played.seconds < limits.PATIENCE_SECONDS + 2


def test_a_host_that_pushes_back_gets_fewer_requests_at_a_time():
    host = Host(6, False, 2)
    host.queue.extend(URLS)
    assert len(list(iter(lambda: host.take(0), None))) == 6
    host.settle("u0", False, Reason.RATE_LIMITED, None, wait=2, now=0)
    host.active = 0
    assert host.take(1.9) is None
    assert len(list(iter(lambda: host.take(2), None))) == 3


@given(st.floats(0, 1), st.floats(0.1, 30), st.sampled_from([[], URLS[::4], URLS[:100]]))
def test_a_deploy_breaks_nothing_and_hides_nothing(began, seconds, dead):
    played = play(lambda url, now: 404 if url in dead or began <= now < began + seconds else 200, notes_pages=True)
    wrong = {url for url, status in played.results.items() if status != (404 if url in dead else 200)}
    assert (wrong, len(played.results)) == (set(), len(URLS))


def test_a_deploy_that_spares_the_start_page_is_waited_for():
    assert set(play(lambda url, now: 404 if url != "home" and 0.5 < now < 2.5 else 200).results.values()) == {200}


def test_a_few_dead_links_cost_one_more_request_each_and_no_wait():
    played = play(lambda url, now: 404 if url in URLS[:5] else 200)
    assert [played.hits[url] for url in URLS[:6]] == [2, 2, 2, 2, 2, 1]
    assert played.seconds < play(lambda url, now: 200).seconds + 0.2


@pytest.mark.parametrize("dead", [URLS[::4], URLS[-80:]], ids=["scattered", "found last"])
def test_many_dead_links_on_a_healthy_site_cost_no_wait(dead):
    played = play(lambda url, now: 404 if url in dead else 200, notes_pages=True)
    assert played.results == dict.fromkeys(URLS, 200) | dict.fromkeys(dead, 404)
    assert played.seconds < play(lambda url, now: 200).seconds + 0.2


@pytest.mark.parametrize(
    ("began", "back"),
    [(0.3, {"home": 0}), (0.7, {"home": 1}), (0.7, {"home": 0} | dict.fromkeys(URLS[:240], 0.75))],
    ids=["most of the site is missing", "the canary is missing", "only the sample shows it"],
)
def test_a_deploy_that_brings_pages_back_one_by_one_is_waited_for(began, back):
    played = play(lambda url, now: 404 if began < now < back.get(url, 2.5) else 200, notes_pages=True)
    assert played.results == dict.fromkeys(URLS, 200)


def test_the_second_look_does_not_wait_for_a_stalled_request():
    host = Host(16, True, 2, True)
    host.worked("home", is_page=True)
    host.queue.extend(["stalled", "gone"])
    assert list(iter(lambda: host.take(0), None)) == ["stalled", "gone"]
    assert host.settle("gone", False, Reason.NOT_FOUND, None, None, now=0)
    host.active -= 1
    assert [host.missing.is_overdue(now, is_idle=True) for now in (1, 3)] == [False, True]
    host.look_again(3, is_last=False)
    assert list(iter(lambda: host.take(3), None)) == ["home"]
    host.settle("home", True, Reason.FINE, None, None, now=3)
    host.active -= 1
    assert host.take(3) == "gone"


def test_of_many_dead_links_only_a_sample_is_requested_again():
    played = play(lambda url, now: 200 if url == "home" else 404)
    assert (played.results, played.hits.total() < 1.2 * len(URLS)) == (dict.fromkeys(URLS, 404), True)


def test_a_site_that_has_vanished_for_good_has_no_broken_link():
    assert set(play(lambda url, now: 404 if now > 0.2 else 200).results.values()) == {200, Reason.OUTAGE}


def test_a_silent_external_host_is_given_up():
    played = play(lambda url, now: 408, own=False)
    assert (len(played.results), played.hits.total() < 20) == (len(URLS), True)


def test_an_external_host_with_some_links_that_hang_is_not():
    played = play(lambda url, now: 408 if url in URLS[:8] else 200, own=False)
    assert played.results == dict.fromkeys(URLS, 200) | dict.fromkeys(URLS[:8], 408)
