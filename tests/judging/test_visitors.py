"""Links that fail for a plain request, and work for a visitor."""

from tests.server import Reply, links, redirect

LISTING = "<span id=12></span><span id=14></span>" + "word " * 40


def test_a_span_of_lines_is_an_anchor_where_a_script_can_mark_it(serve, check):
    hrefs = "source#12-14", "source#12-15", "plain#12-14"
    site = serve({"/": links(*hrefs), "/source": LISTING + "<script></script>", "/plain": LISTING})
    findings = check(site.url, "--render", "never").findings
    assert list(findings.values()) == ["ok ok", "broken missing-anchor", "broken missing-anchor"]


def test_an_anchor_is_not_looked_for_on_the_login_that_comes_before_its_page(serve, check):
    site = serve({"/": links("account#billing", "login#nothing"), "/account": redirect("/login"), "/login": "Sign in"})
    assert check(site.url).findings == {"account#billing": "ok redirected", "login#nothing": "broken missing-anchor"}


def test_requests_that_no_visitor_makes_are_not_held_against_a_site(serve, check):
    home = """<form action=search><input name=q></form> <a href=drop data-method=DELETE>x</a>
        <a href=like data-turbo-method=post>x</a> <a href=show data-method=get>x</a>"""
    site = serve({"/": home, "/search": Reply(status=500), "/show": "Fine"})
    assert check(site.url).findings == {
        "search": "unverified server-error",
        "drop": "skipped not-a-get",
        "like": "skipped not-a-get",
        "show": "ok ok",
    }
