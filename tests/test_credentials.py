import base64
import json

import pytest

from linkdiver.errors import InputError
from linkdiver.options.cookie_file import SavedCookie, read_cookies
from tests.server import Reply, links, redirect

BASIC = base64.b64encode(b"ann:s4lt").decode()


@pytest.mark.parametrize("way", ["header", "cookie header", "cookie file", "url"])
def test_a_secret_goes_to_its_own_origin_and_nowhere_else(serve, check, tmp_path, way):
    def guarded(page):
        return lambda request: (
            page if "s4lt" in str(request.headers) or BASIC in str(request.headers) else Reply(status=401)
        )

    other = serve({"*": "Fine"}, "127.0.0.2")
    site = serve(
        {
            "/": guarded(links("p", "out", other.url, "/Log-Out")),
            "/p": guarded("Fine"),
            "/out": redirect(other.url + "x"),
        }
    )
    (tmp_path / "c.txt").write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ts4lt\n")
    arguments = {
        "header": [site.url, "-H", "X-Token: s4lt"],
        "cookie header": [site.url, "-H", "cookie: session=s4lt"],
        "cookie file": [site.url, "--cookies", "c.txt"],
        "url": [site.url.replace("//", "//ann:s4lt@")],
    }
    checked = check(*arguments[way])
    assert list(checked.findings.values()) == ["ok ok", "ok redirected", "ok ok", "skipped logout"]
    written = b"".join(file.read_bytes() for file in checked.out.rglob("*.*")).decode("latin-1")
    for place in (str([request.headers for request in other.requests]), written, checked.stdout, checked.stderr):
        assert "s4lt" not in place
        assert BASIC not in place


def test_a_password_in_a_link_is_used_but_not_stored(serve, check):
    other = serve(
        {"/": lambda request: "Fine" if BASIC in request.headers.get("authorization", "") else Reply(status=401)}
    )
    checked = check(serve({"/": links(other.url.replace("//", "//ann:s4lt@"))}).url)
    assert checked.findings == {other.url: "ok ok"}
    assert b"s4lt" not in b"".join(file.read_bytes() for file in checked.out.rglob("*.*"))


def test_logouts_are_known_by_their_address_or_their_text_on_every_night(serve, check):
    ways_out = {"doLogout": "x", "logoutUser.do": "x", "?do=userSignOff": "x", "session/end": " Log out → "}
    others = {"catalogoutlet": "x", "design-offer": "x", "help": "How to log out", "#": "Log out"}
    page = "".join(f'<a href="{href}">{text}</a>' for href, text in (ways_out | others).items())

    def unchanging(request):
        return Reply(status=304) if "if-none-match" in request.headers else Reply(page, headers={"ETag": '"v1"'})

    site = serve({"/": links("a"), "/a": unchanging} | {f"/{href}": "Fine" for href in others})
    for _ in range(2):
        findings = check(site.url, "-H", "Cookie: a=b").findings
        assert findings == dict.fromkeys(ways_out, "skipped logout") | dict.fromkeys(["a", *others], "ok ok")
    assert any("if-none-match" in request.headers for request in site.requests)


@pytest.mark.parametrize("typed", ["ann:s4lt@127.0.0.1:1", "http://ann:s4lt/x@127.0.0.1:1/", "http://ann:s4lt#@a.test"])
def test_a_mistyped_address_is_refused_without_its_password(check, typed):
    checked = check(typed)
    assert (checked.status, "s4lt" in checked.stderr, "percent-encode" in checked.stderr) == (2, False, True)


def test_logout_links_are_followed_when_there_is_no_login(serve, check):
    assert check(serve({"/": links("logout")}).url).findings == {"logout": "broken not-found"}


def test_the_user_agent_is_sent_everywhere(serve, check):
    other = serve({}, "127.0.0.2")
    site = serve({"/": links(other.url)})
    check(site.url, "--user-agent", "Ours/1")
    assert {request.headers["user-agent"] for request in site.requests + other.requests} == {"Ours/1"}


TXT = "# Netscape HTTP Cookie File\n"
TXT += "#HttpOnly_.a.test\tTRUE\t/\tTRUE\t2000000000\tid\tx y\nb.test\tFALSE\t/d\tFALSE\t0\tempty\t\n"
EXPORT = [
    {"domain": ".a.test", "name": "id", "value": "x y", "secure": True, "httpOnly": True, "expires": 2000000000.5},
    {"domain": "b.test", "path": "/d", "name": "empty", "value": "", "expires": -1},
]


@pytest.mark.parametrize(
    "text",
    [
        TXT,
        "\ufeff" + TXT.replace("\n", "\r\n\r\n").replace("TRUE", "True"),
        TXT.replace("\t", "  "),
        "Cookies of our shop\n\nDomain\tFlag\tPath\tSecure\tExpiry\tName\tValue\n" + TXT,
        TXT.replace("\t0\t", "\t\t"),  # as Python's cookie jar writes a session cookie
        json.dumps(EXPORT),
        json.dumps({"cookies": EXPORT}),
    ],
)
def test_a_cookie_file_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "c").write_bytes(text.encode())
    assert read_cookies(tmp_path / "c") == [
        SavedCookie(".a.test", "/", True, 2000000000, "id", "x y", http_only=True),
        SavedCookie("b.test", "/d", False, None, "empty", ""),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TXT + "id=s4lt", "line 4"),
        ("id=s4lt\n" + TXT, "line 1"),
        ("a.test TRUE / s4lt\n" + TXT, "line 1"),
        ("# Netscape HTTP Cookie File\ns4lt", "holds no cookie"),
        ('[{"name": "s4lt"}]', "a domain"),
        ("[", "line 1"),
        ("", "is empty"),
    ],
)
def test_a_bad_cookie_file_is_named_without_quoting_it(tmp_path, text, message):
    (tmp_path / "c").write_text(text)
    with pytest.raises(InputError, match=message) as raised:
        read_cookies(tmp_path / "c")
    assert "s4lt" not in str(raised.value)
