from linkdiver import limits
from linkdiver.crawl.host import Host
from linkdiver.verdict import Reason


def play(host, urls, reply):
    """Drains a host on our own clock. `reply` gives a status. Returns the last status of each URL, and the time."""
    host.queue.extend(urls)
    now, results = 0.0, {}
    while (due := host.next_due()) is not None:
        now = max(now, due)
        url = host.take(now)
        canary, again = url == host.canary, False
        status = host.closed or reply(url, now)
        if status == 200:
            host.answered(url, good_page=True)
        elif canary:
            host.canary_failed(now)
        elif status == 429:
            again = host.pushed_back(url, None, now)
        elif status == 500:
            again = host.failed(url, now)
        host.active -= 1
        if not again and not canary:
            results[url] = status
    return results, now


URLS = [f"u{number}" for number in range(100)]


def test_a_short_outage_costs_no_link():
    host = Host(4, True, 2)
    host.answered("home", good_page=True)
    results, _ = play(host, URLS, lambda url, now: 200 if now > 20 else 500)
    assert results == dict.fromkeys(URLS, 200)


def test_a_site_that_stays_down_is_given_up_on_and_no_link_is_called_broken():
    host = Host(4, True, 2)
    host.answered("home", good_page=True)
    results, now = play(host, URLS, lambda url, now: 500)
    assert results == dict.fromkeys(URLS, Reason.OUTAGE)
    assert limits.PATIENCE_SECONDS / 2 < now <= limits.PATIENCE_SECONDS


def test_pages_that_fail_on_a_living_site_are_reported():
    results, now = play(Host(4, True, 2), ["home", *URLS], lambda url, now: 200 if url == "home" else 500)
    assert results == {"home": 200} | dict.fromkeys(URLS, 500)
    assert now < 5


def test_throttling_is_waited_out_for_as_long_as_there_is_progress():
    turns = set()

    def one_in_ten_seconds(url, now):
        return 429 if now // 10 in turns else turns.add(now // 10) or 200

    results, now = play(Host(6, False, 2), URLS[:20], one_in_ten_seconds)
    assert set(results.values()) == {200}
    assert now > limits.PATIENCE_SECONDS


def test_a_host_that_never_relents_is_left_alone():
    results, now = play(Host(6, False, 2), URLS, lambda url, now: 429)
    assert set(results.values()) == {429, Reason.RATE_LIMITED}
    assert now <= limits.PATIENCE_SECONDS


def test_a_host_that_pushes_back_gets_fewer_requests_at_a_time():
    host = Host(6, False, 2)
    host.queue.extend(URLS)
    assert len(list(iter(lambda: host.take(0), None))) == 6
    host.pushed_back("u0", 2, now=0)
    host.active = 0
    assert host.take(1.9) is None
    assert len(list(iter(lambda: host.take(2), None))) == 3
