import pytest

from linkdiver.options.values import web_url
from tests.server import Reply, redirect

LOGINS = ["ann:{}s4lt", "ann:12{}s4lt", "ann:s4lt{}", "ann.lee:12{}s4lt", "ann:p@ss{}s4lt", "ann@a.com:12{}s4lt"]


@pytest.mark.parametrize("login", LOGINS)
def test_a_password_with_a_bare_delimiter_is_refused_and_not_shown(login):
    for scheme in ("https://", "HTTP://", ""):
        for delimiter in "/?#\\":
            for rest in ("a.test", "127.0.0.1:8000/a", "wiki/", "[::1]:80/", "a.co.uk/@ann", "a.test/?to=b@c.test"):
                with pytest.raises(ValueError, match="percent-encode") as refusal:
                    web_url(f"{scheme}{login.format(delimiter)}@{rest}")
                assert "s4lt" not in str(refusal.value)


@pytest.mark.parametrize(
    "url",
    [
        "https://host/@user",
        "https://host/people/ann@a.com",
        "https://host:8080/@user",
        "https://host:8080/a?b=c@d",
        "https://host:8080/a?mail=ann@a.com",
        "https://host:8080/@scope/name@1.2/logo@2x.png",
        "https://a.com:8443/people/ann@b.com#c@d",
        "https://wiki.internal:8443/ann@b.com",
        "http://127.0.0.1:8000/ann@b.com",
        "http://[::1]/ann@b.com",
        "http://localhost:8000/?ann@b.com",
        "https://ann:s%2Flt@a.test/people/ann@b.com",
        "https://token@a.test/people/ann@b.com",
        "https://ann:salt@wiki/@ann",
    ],
)
def test_an_at_sign_in_a_path_or_query_is_no_password(url):
    assert web_url(url) == url


def test_a_missing_login_is_told_from_a_refused_one(serve, check):
    closed = serve({"*": Reply(status=401)})
    elsewhere = serve({"/": redirect(closed.url)})
    for arguments, advice in (
        ([closed.url, "-H", "Accept-Language: de"], "none was given. Pass -H or --cookies."),
        ([closed.url.replace("//", "//ann:wrong@")], "refused the login that was given"),
        ([elsewhere.url, "-H", "Cookie: a=b"], f"the one for {elsewhere.origin} is not sent to {closed.origin}"),
    ):
        checked = check(*arguments)
        assert (checked.status, advice in checked.stderr) == (3, True), checked.stderr
