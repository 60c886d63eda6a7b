"""How many requests go out at a time, against models of servers, on our own clock."""

import heapq
import random
from statistics import median

import pytest

from linkdiver.crawl.width import Width


def play(costs, workers, most=16, seed=None):
    """Each request takes its cost once one of the workers is free. Returns the seconds of each reply, and of all."""
    width, free, under_way, waits, now = Width(most), [0.0] * workers, [], [], 0.0
    width.replied(-0.01, 0.01, 1, 0)  # The start page is quick.
    costs = list(reversed(costs))
    while costs or under_way:
        crowds = list(range(len(under_way) + 1, width.at_a_time + 1))[: len(costs)]
        if seed is not None:
            random.Random(seed).shuffle(crowds)
        for crowd in crowds:
            end = max(now, heapq.heappop(free)) + costs.pop()
            heapq.heappush(free, end)
            heapq.heappush(under_way, (end, now, crowd))
        now, sent, crowd = heapq.heappop(under_way)
        waits.append(now - sent)
        width.replied(sent, now - sent, crowd, now)
    return waits, now


def mixed(seed, *costs, count=1000):
    return random.Random(seed).choices(costs, k=count)


@pytest.mark.parametrize("most", [8, 16])
@pytest.mark.parametrize("costs", [[0.2] * 80, [0.3] * 400, *(mixed(seed, 0.05, 0.2, 0.4) for seed in range(5))])
def test_a_server_with_one_worker_is_kept_busy_without_a_long_queue(costs, most):
    waits, seconds = play(costs, 1, most)
    assert median(waits) < 1.5
    assert seconds == pytest.approx(sum(costs))


@pytest.mark.parametrize(
    "costs",
    [
        [1] * 1000,
        [0.01] * 300 + [2] * 500 + [0.7] * 1000,
        *(mixed(seed, 0.01, 1, 2) for seed in range(10)),
        *(mixed(seed, 0.02, 0.02, 0.6, 0.8, 5) for seed in range(10)),
    ],
)
def test_a_slow_but_roomy_server_is_kept_busy(costs):
    assert play(costs, 100)[1] < 1.3 * sum(costs) / 16 + max(costs)


def test_a_server_that_is_as_slow_for_the_first_request_as_for_the_last_needs_no_experiment():
    assert play([1] * 96, 100)[1] == 6


def test_the_order_in_which_a_server_takes_the_first_requests_does_not_matter():
    assert max(median(play([0.2] * 80, 1, seed=seed)[0]) for seed in range(100)) < 1


def test_a_server_with_a_few_workers_keeps_them_all_busy():
    waits, seconds = play([0.5] * 1000, 4)
    assert (median(waits) <= 1, seconds < 1.1 * 500 / 4) == (True, True)


def test_quick_replies_are_never_held_back_even_if_they_queue():
    waits, _ = play([0.02] * 500, 1)
    assert min(waits[16:]) == pytest.approx(16 * 0.02)


def test_a_server_that_has_recovered_gets_all_the_requests_again():
    waits, _ = play([0.3] * 100 + [0.005] * 100, 1)
    assert waits[-1] == pytest.approx(16 * 0.005)
