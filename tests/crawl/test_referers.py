"""The Referer of each request, with Chromium as the judge of what it should be."""

import pytest

from linkdiver.model.referrer_policy import referer_for
from tests.server import Reply, links, redirect

IMAGE = Reply('<svg xmlns="http://www.w3.org/2000/svg"/>', type="image/svg+xml")
# Each page's markup and Referrer-Policy header. It shows one image of its own site and one of another.
PAGES = {
    "plain": ("<img src={}>", None),
    "attribute": ("<img src={} referrerPolicy=No-Referrer>", None),
    "old-name": ("<img src={} referrerpolicy=never>", None),
    "made-up": ("<img src={} referrerpolicy=nobody>", "never"),
    "picture": ("<picture><source srcset={}><img referrerpolicy=same-origin></picture>", None),
    "redirected": ("<img src={}?hop referrerpolicy=no-referrer>", None),
    "meta": ("<meta name=referrer content=never><img src={}>", None),
    "header": ("<img src={}>", "no-referrer, same-origin, made-up"),
    "meta-wins": ("<meta name=referrer content=origin><img src={}>", "no-referrer"),
    "attribute-wins": ("<img src={} referrerpolicy=strict-origin>", "no-referrer"),
}


def image(request):
    return redirect(request.target.removesuffix("?hop")) if request.target.endswith("?hop") else IMAGE


def unchanging(html, policy):
    reply = Reply(html, headers={"ETag": '"v1"', "Referrer-Policy": policy})
    return lambda request: Reply(status=304) if "if-none-match" in request.headers else reply


def origins_told(*servers):
    """Takes the requests for images out of the servers' logs."""
    told = {
        (server.port, request.target): "/".join(request.headers.get("referer", "").split("/")[:3])
        for server in servers
        for request in server.requests
        if request.target.startswith("/img/")
    }
    for server in servers:
        server.requests.clear()
    return told


def test_each_server_is_told_what_chromium_tells_it_on_every_night(serve, check, tab):
    site, other = serve({"/": links(*PAGES), "*": image}), serve({"*": image})
    for name, (markup, policy) in PAGES.items():
        html = markup.format(f"/img/{name}") + markup.format(f"{other.url}img/{name}")
        site.routes[f"/{name}"] = unchanging(html, policy)
    page = tab(site.url)
    for name in PAGES:
        page.goto(site.url + name)
    expected = origins_told(site, other)
    assert set(expected.values()) == {"", site.origin} and len(expected) == 2 * len(PAGES) + 2
    for is_unchanged in (False, True):
        check(site.url)
        assert any("if-none-match" in request.headers for request in site.requests) is is_unchanged
        assert origins_told(site, other) == expected


def test_an_image_gets_the_verdict_that_a_visitor_would_give_it(serve, check):
    def wanting(request):
        return IMAGE if "referer" in request.headers else Reply(status=403)

    def guarding(request):
        return Reply(status=403) if "referer" in request.headers else IMAGE

    other = serve({"/wanting": wanting, "*": guarding})
    markup = f"""<img src=/own><img src={other.url}wanting><img src={other.url}hot-linked>
        <img src={other.url}withheld referrerpolicy=no-referrer><a href={other.url}linked rel="noopener noreferrer">"""
    checked = check(serve({"/": markup, "/own": wanting}).url)
    assert [*checked.findings.values()] == ["ok ok", "ok ok", "unverified forbidden", "ok ok", "ok ok"]


def test_another_origin_learns_only_the_origin_that_links_to_it(serve, check):
    other = serve({"*": IMAGE})
    first = serve({"/private/?key=s4lt": Reply(links(other.url + "a"), headers={"Referrer-Policy": "unsafe-url"})})
    second = serve({"/": links(other.url + "b")})
    check(first.url.replace("//", "//ann:s4lt@") + "private/?key=s4lt", second.url)
    assert {each.target: each.headers["referer"] for each in other.requests} == {"/a": first.url, "/b": second.url}
    assert not any("referer" in request.headers for request in first.requests + second.requests)


@pytest.mark.parametrize(
    ("flags", "referer"), [([], None), (["--base-url", "https://bakery.test/shop/"], "https://bakery.test/")]
)
def test_a_folder_has_a_referer_only_if_its_address_is_known(serve, check, tmp_path, flags, referer):
    other = serve({"*": IMAGE})
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text(f"<img src={other.url}>")
    check("site", "--allow-private", *flags)
    assert [request.headers.get("referer") for request in other.requests] == [referer]


def test_an_https_page_is_not_named_to_a_plain_http_site():
    assert referer_for("http://mill.test/", "https://bakery.test/") is None
