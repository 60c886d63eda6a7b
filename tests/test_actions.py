"""With credentials, nothing that looks like an action is requested."""

import json

import pytest

from linkdiver.detect.action import is_action
from tests.server import Reply, links, redirect

ACTIONS = """
    /items/7/delete /items/delete/7/ /delete.php?id=3 /deleteUser.do /delete-comment?comment_id=3 /cart/add?sku=a
    /?add-to-cart=5 /cart?remove_item=ab /post.php?action=trash /?task=article.unpublish /?do=deleteAll
    /x?_wpnonce=ab /x?csrfToken=ab /x?sesskey=ab /inbox/mark-all-read /orders/7/Cancel;jsessionid=1 /addToCart/5"""
PAGES = """
    / /docs/sql-delete.html /docs/delete.html /how-to-delete-a-post /2020/05/remove-stains /delete/about /?q=delete
    /?action=view /?action=edit&title=Delete /?tag=trash /deleted /delivery?delivery=1 /icons/delete.svg /users/add
    /app.js?nonce=ab /authorize?client_id=a&nonce=b /?announce=1 /?mode=closed /followers /2024/05"""


@pytest.mark.parametrize("path", (ACTIONS + PAGES).split())
def test_an_address_tells_an_action_from_a_page_about_one(path):
    assert is_action("https://delete.test" + path) == (path in ACTIONS.split())


CONTROLS = """<a href="/act/1" onclick="return confirm('Sure?')">x</a> <a href="/act/2" data-turbo-confirm>x</a>
    <a href="/act/3" hx-post="/x">x</a> <button onclick="location.href='/act/4'">x</button>
    <form action="/act/5"></form> <a href="/act/6/delete">x</a> <a href="/hop">x</a>"""
HARMLESS = """<form action="/"></form> <form action="/search"></form> <a href="#" data-confirm="Sure?">x</a>
    <a href="/post" data-method="delete" data-confirm="Sure?">x</a> <a href="/item" hx-delete="/item" hx-confirm>x</a>
    <a href="/more" hx-get="/more">x</a>"""


def site_with_actions(serve):
    def unchanging(request):
        page = Reply(CONTROLS + HARMLESS + links("/later"), headers={"ETag": '"v1"'})
        return Reply(status=304) if "if-none-match" in request.headers else page

    later = links("/act/1", "/search", "/post", "/item")
    return serve({"/": unchanging, "/later": later, "/hop": redirect("/act/7?action=delete"), "*": Reply(status=404)})


def test_actions_are_skipped_on_every_night_and_pages_beside_them_are_checked(serve, check):
    site = site_with_actions(serve)
    for _ in range(2):
        checked = check(site.url, "-H", "Cookie: a=b")
        skipped = {link["href"] for link in checked.links if link["reason"] == "action"}
        assert skipped == {"/act/1", "/act/2", "/act/3", "/act/4", "/act/5", "/act/6/delete", "/hop"}
        assert {checked.findings[href] for href in ("/search", "/post", "/item", "/more")} == {"broken not-found"}
    assert not [target for target in site.hits if target.startswith("/act")]
    assert any("if-none-match" in request.headers for request in site.requests)


def test_without_credentials_they_are_links_like_any_other(serve, check):
    findings = check(site_with_actions(serve).url).findings
    assert {findings[href] for href in ("/act/1", "/act/3", "/act/5", "/act/6/delete", "/hop")} == {"broken not-found"}


def test_another_host_is_spared_only_if_it_would_get_credentials(serve, check, tmp_path):
    known, stranger = serve({}, "127.0.0.2"), serve({}, "127.0.0.3")
    (tmp_path / "cookies.json").write_text(
        json.dumps([{"domain": "127.0.0.2", "name": "a", "value": "b", "path": "/"}])
    )
    hrefs = known.url + "delete", stranger.url + "delete"
    findings = check(serve({"/": links(*hrefs)}).url, "--cookies", "cookies.json").findings
    assert [findings[href] for href in hrefs] == ["skipped action", "broken not-found"] and not known.requests
