"""A secret that the site echoes reaches the site, and nothing that linkdiver writes."""

import json
import sqlite3
from contextlib import closing
from urllib.parse import quote, quote_plus

import pytest

from linkdiver.errors import InputError
from linkdiver.model.secrets import Secrets
from linkdiver.options.config import load_options
from linkdiver.options.saved_state import SavedState
from linkdiver.options.secret_values import secrets_of
from linkdiver.store.output_dir import OutputDir
from tests.command import linkdiver, scrapy
from tests.server import Reply, links, redirect

CORE = "Zk3pQ9vTx7Lm"
SECRET = CORE + "+a/b=="


def secrets(start="https://d1x9.bakery.test/", **given):
    options = load_options({"start": start, **given})
    return secrets_of(options, SavedState.read(options.cookies, options.storage_state))


def written(folder):
    return b"".join(file.read_bytes() for file in folder.rglob("*") if file.is_file()).decode("latin-1")


@pytest.mark.parametrize(
    ("header", "secret"),
    [
        (f"Cookie: lang=en; visit={SECRET}; theme=dark", SECRET),
        (f'Cookie: visit="{CORE}"', CORE),
        ("Cookie: session=marzipan", "marzipan"),
        ("Cookie: connect.sid=s%3Arye.bread", "s:rye.bread"),
        ("Authorization: Bearer marzipan", "marzipan"),
        ('Authorization: Token user="ann", key="marzipan"', "marzipan"),
        ("X-Api-Key: 12345678", "12345678"),
        ("X-Preview: s3cr3t-value", "s3cr3t-value"),
    ],
)
def test_a_header_holds_a_secret(header, secret):
    assert secret not in secrets(header=header).mask(f"/a?b={secret}&c")


@pytest.mark.parametrize(
    "header",
    [
        "Accept: text/html",
        "X-Env: production",
        "Host: docs.bakery.test",
        "Host: d1x9.bakery.test",
        "Referer: https://d1x9.bakery.test/docs/",
        "X-Api-Version: 2022-11-28",
        "Cookie: zone=Europe/Berlin; sidebar=expanded; session=short",
        "X-Auth-State: unverified",
    ],
)
def test_a_harmless_header_holds_none(header):
    assert not secrets(header=header)


def test_passwords_cookie_files_and_local_storage_hold_secrets(tmp_path):
    storage = [{"name": "user", "value": json.dumps({"city": "Budapest", "auth": {"accessToken": "third-one"}})}]
    state = {
        "cookies": [{"name": "sid", "value": "second-one", "domain": "a.test"}],
        "origins": [{"origin": "https://a.test", "localStorage": storage}],
    }
    (file := tmp_path / "state.json").write_text(json.dumps(state))
    masked = secrets("https://ann:first%40one@a.test/", storage_state=file).mask(
        "first@one second-one third-one Budapest"
    )
    assert ("one" in masked, "Budapest" in masked) == (False, True)


@pytest.mark.parametrize(
    "spell",
    [
        str,
        quote,
        quote_plus,
        json.dumps,
        lambda text: quote(quote(quote(text))),
        lambda text: "".join(f"%{byte:02x}" for byte in text.encode()),
    ],
)
def test_any_spelling_is_masked_and_restored(spell):
    known = Secrets([("key", secret := f'{CORE} +/"%\\.')])
    masked = known.mask(text := f"/a?b={spell(secret)}&c")
    assert (masked.count("~masked-"), CORE in masked, known.unmask(masked)) == (1, False, text)


@pytest.mark.parametrize(
    "given",
    [
        {"cookies": f"session={SECRET}"},
        {"cookies": CORE},
        {"storage_state": json.dumps({"cookies": [{"value": CORE * 50}]})},
        {"header": ["Cookie:"], "start": ["https://a.test/", f"session={CORE}"]},
    ],
)
def test_a_secret_in_the_wrong_place_is_not_repeated(given):
    with pytest.raises(InputError) as raised:
        secrets(**given)
    assert CORE not in str(raised.value)


def echoing_site(serve):
    """It puts the visitor's cookie in its URLs, and knows only the URLs that hold the real one."""

    def route(request):
        value = quote(request.headers["cookie"].partition("=")[2], safe="")
        pages = {
            "/": links(f"/a;s={value}", f"/old?s={value}", f"/a;s={value}#top-{value}"),
            f"/a;s={value}": f'<title>{value}</title><a id="top-{value}" href="/gone;s={value}">{value}</a>',
        }
        if request.target not in pages:
            return redirect(f"/a;s={value}", 301) if request.target == f"/old?s={value}" else Reply(status=404)
        is_unchanged = "if-none-match" in request.headers
        return Reply(status=304) if is_unchanged else Reply(pages[request.target], headers={"ETag": '"v1"'})

    return serve({"*": route})


def test_history_and_revalidation_go_on_when_an_echoed_secret_is_renewed(serve, check):
    site, hook = echoing_site(serve), serve({"*": "Fine"})
    for value, state in ((SECRET, "new"), (SECRET + "2", "still")):
        checked = check(site.url, "-H", f"Cookie: s={value}", "--webhook", hook.url)
        assert [link["state"] for link in checked.links if link["verdict"] != "ok"] == [state]
        assert site.hits[f"/gone;s={quote(value, safe='')}"]
        assert CORE not in written(checked.out) + checked.stdout + checked.stderr + str(hook.requests[0].body)
    assert sum("if-none-match" in request.headers for request in site.requests) == 2


def test_a_run_whose_masks_cannot_be_restored_is_not_built_on(serve, check):
    site = echoing_site(serve)
    check(site.url, "-H", f"Cookie: s={SECRET}")
    checked = check(site.url, "-H", f"Cookie: renamed={SECRET}")
    assert (checked.status, [target for target in site.hits if "masked" in target]) == (1, [])


def test_a_resumed_run_requests_the_real_addresses(serve, check):
    site, header = echoing_site(serve), ("-H", f"Cookie: s={SECRET}")
    whole = check(site.url, *header)
    findings = whole.findings
    with closing(sqlite3.connect(OutputDir(whole.out).files()[0])) as db, db:
        db.execute("UPDATE info SET value = 'true' WHERE key = 'resumable'")
        db.execute("DELETE FROM outcomes WHERE status = 404")
    site.hits.clear()
    resumed = check(site.url, *header, "--resume")
    assert (resumed.findings, CORE in written(resumed.out)) == (findings, False)
    assert [target for target in site.hits if "gone" in target or "masked" in target] == [
        f"/gone;s={quote(SECRET, safe='')}"
    ]


def test_a_dive_shows_no_secret_in_the_source_of_a_link(serve, tmp_path):
    arguments = echoing_site(serve).url, "-H", f"Cookie: s={SECRET}", "--render", "never", "--format", "jsonl"
    result = linkdiver("dive", *arguments, cwd=tmp_path)
    assert "/a;s=~masked-" in result.stdout
    assert CORE not in result.stdout + result.stderr + written(tmp_path)


def test_scrapys_feeds_and_log_hold_no_secret(serve, tmp_path):
    arguments = "-a", f"url={echoing_site(serve).url}", "-a", f"header=Cookie: s={SECRET}", "-o", "items.jsonl"
    env = {"SCRAPY_SETTINGS_MODULE": "linkdiver.settings"}
    result = scrapy("crawl", "site", *arguments, "-L", "DEBUG", cwd=tmp_path, env=env)
    assert "/gone;s=~masked-" in result.stderr
    assert "/gone;s=~masked-" in (tmp_path / "items.jsonl").read_text()
    assert CORE not in result.stderr + written(tmp_path)


def test_each_of_a_browser_s_many_cookies_is_masked():
    values = [f"k3/Zp{number}9vTx" + "q" * (number % 7) for number in range(300)]
    secrets = Secrets((f"cookie{number}", value) for number, value in enumerate(values))
    for value in values:
        masked = secrets.mask(text := f"/a;s={value}?next={value.replace('/', '%2F')}")
        assert ("9vTx" in masked, secrets.unmask(masked)) == (False, text)
