"""Sites that turn on the crawl halfway, through the command line. tests/crawl/test_host.py has many more, in model."""

import itertools
import time

import pytest

from tests.server import Reply, links, redirect

PAGES = 60
CHALLENGE = Reply("<title>Just a moment...</title>")


def guarded_site(serve, refusal, after, seconds):
    """From its request number `after` on, it refuses every page for a while."""
    numbers, began = itertools.count(), []

    def page(request):
        if next(numbers) == after:
            began.append(time.monotonic())
        return refusal if began and time.monotonic() < began[0] + seconds else links(*range(PAGES), "private")

    routes = dict.fromkeys(["/", *(f"/{number}" for number in range(PAGES))], page)
    return serve(routes | {"/private": Reply(status=403)})


@pytest.mark.parametrize(
    ("refusal", "after"),
    [(Reply(status=403), 20), (Reply(status=418), PAGES), (Reply(status=503), 2), (CHALLENGE, 20), (None, 20)],
    ids=["403", "418 for the last page", "bare 503", "challenge", "dropped"],
)
def test_a_site_that_throttles_for_a_while_is_checked_whole(serve, check, refusal, after):
    checked = check(guarded_site(serve, refusal, after, 2).url, "--exclude", "private")
    assert (checked.status, len(checked.pages)) == (0, PAGES + 1)
    assert set(checked.findings.values()) == {"ok ok", "skipped excluded"}


@pytest.mark.parametrize("after", [20, PAGES - 4])
@pytest.mark.parametrize("notice", [Reply("Back soon", 503), Reply("Back soon")], ids=["503", "200"])
def test_a_site_that_redirects_to_a_notice_for_a_while_is_checked_whole(serve, check, notice, after):
    site = guarded_site(serve, redirect("/maintenance?from=somewhere"), after, 3)
    site.routes["/maintenance?from=somewhere"] = notice
    checked = check(site.url, "--exclude", "private", "--concurrency", 2)
    assert (checked.status, set(checked.findings.values())) == (0, {"ok ok", "skipped excluded"})
    assert len(checked.pages) == PAGES + 1


def test_pages_that_redirect_to_their_own_translation_once_it_is_chosen_are_not_down(serve, check):
    def page(request):
        path, _, query = request.target.partition("?")
        if path not in ("/a", "/b", "/c", "/choose"):
            return Reply(status=404)
        if path == "/choose":
            return redirect(f"/{query[0]}?lang=de", **{"Set-Cookie": "lang=de"})
        if "cookie" in request.headers and not query:
            return redirect(path + "?lang=de")
        return path + links(*(f"/choose?{page}{n}" for page in "abc" for n in range(6)))

    site = serve({"/": links("a", "b", "c"), "*": page})
    checked = check(site.url, "--concurrency", 1)
    assert (checked.status, set(checked.findings.values())) == (0, {"ok ok", "ok redirected"})


def test_many_redirects_to_one_page_of_a_living_site_cost_a_few_canaries(serve, check):
    site = serve({"/": links(*range(100)), "/new": "Fine"} | {f"/{n}": redirect("/new") for n in range(100)})
    assert set(check(site.url).findings.values()) == {"ok redirected"}
    assert ({site.hits[f"/{n}"] for n in range(100)}, site.hits["/new"], site.hits["/"] < 8) == ({1}, 1, True)


def test_what_is_really_forbidden_stays_broken_on_a_site_that_throttles(serve, check):
    findings = check(guarded_site(serve, Reply(status=403), 20, 1).url).findings
    assert {href: finding for href, finding in findings.items() if finding != "ok ok"} == {
        "private": "broken forbidden"
    }


@pytest.mark.parametrize(
    ("status", "reason", "said"), [(403, "rate-limited", "throttled"), (401, "needs-login", "login")]
)
def test_a_site_that_shuts_us_out_for_good_is_not_green_and_has_no_broken_link(serve, check, status, reason, said):
    refusal = Reply(status=status, headers={"Retry-After": 3600})  # which spares the test a minute's wait
    checked = check(guarded_site(serve, refusal, PAGES - 2, 3600).url, "--exclude", "private")
    assert set(checked.findings.values()) == {"ok ok", f"unverified {reason}", "skipped excluded"}
    assert (checked.status, said in checked.stderr) == (3, True)


@pytest.mark.parametrize("status", [403, 500])
def test_a_page_that_works_only_once_does_not_make_the_site_look_down(serve, check, status):
    def once(request):
        return links("failing") if request.count == 1 else Reply(status=status)

    site = serve({"/": links("once"), "/once": once, "/failing": Reply(status=500)})
    checked = check(site.url)
    assert (checked.status, checked.findings) == (1, {"once": "ok ok", "failing": "broken server-error"})
    assert site.hits["/once"] == 2


def test_a_page_that_needed_another_try_is_no_canary(serve, check):
    def flaky(request):
        return links("failing") if request.count == 2 else Reply(status=500)

    site = serve({"/": links("flaky"), "/flaky": flaky, "/failing": Reply(status=500)})
    assert check(site.url).findings == {"flaky": "ok ok", "failing": "broken server-error"}
    assert site.hits["/flaky"] == 2


def test_an_object_store_s_missing_files_stay_broken_for_one_more_request_each(serve, check):
    other = serve({"*": Reply(status=403)}, "127.0.0.2")
    site = serve({"/": links(*range(200), other.url), "*": Reply(status=403)})
    findings = check(site.url).findings
    assert (findings.pop(other.url), other.hits.total()) == ("unverified forbidden", 1)
    assert set(findings.values()) == {"broken forbidden"}
    assert {site.hits[f"/{number}"] for number in range(200)} == {2}
    assert site.hits["/"] < 10


def test_a_server_that_closes_each_idle_connection_as_we_use_it_costs_no_try(serve, check):
    used = []

    def once(request):
        return None if request.wire in used else used.append(request.wire) or links(*range(20))

    site = serve(dict.fromkeys(["/", *(f"/{number}" for number in range(20))], once))
    assert set(check(site.url, "--retries", 0, "--concurrency", 2).findings.values()) == {"ok ok"}
    assert max(site.hits.values()) == 2
