"""A host's redirects and rewrites in a built folder."""

import json

import pytest

from linkdiver.crawl.folder import Folder
from linkdiver.crawl.hosting.index import RuleIndex
from linkdiver.crawl.hosting.netlify import redirects_file
from linkdiver.errors import InputError
from linkdiver.model import Coverage
from linkdiver.model.coverage import MINOR
from tests.server import links

BASE = "https://bakery.test/"
PAGES = ("index.html", "menu/index.html", "about.html", "blog/2020/index.html", "app/index.html", "404.html")


@pytest.fixture
def build(tmp_path):
    (tmp_path / ".git").mkdir()

    def write(files, folder="site/public"):
        for name, content in (dict.fromkeys(PAGES, "<h1 id=top>Rye</h1>") | files).items():
            content = json.dumps(content) if isinstance(content, dict) else content
            (file := (tmp_path / folder / name).resolve()).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / folder

    return write


def answers(root, paths, base=BASE):
    """The file that each path gives, or else the status and where it leads."""
    folder, origin, found = Folder(root, base), "/".join(base.split("/")[:3]), {}
    for path in paths:
        status, file, location, *_ = folder.reply_for(origin + path)
        words = status, location and location.removeprefix(origin), status == 404 and folder.doubt_about(origin + path)
        found[path] = file or " ".join(str(word) for word in words if word)
    return found


def notes(root):
    folder = Folder(root, BASE)
    folder.pages(root / "report.html")
    folder.note_rules(coverage := Coverage())
    return " ".join(coverage.sentences(MINOR))


def test_netlify_s_rules(build):
    rules = """
        # Moved
        /old          /menu/   # since spring
        /old          /about   302
        /about        /menu/
        /blog/2020/   /menu/   302!
        /news/:y/:m   /blog/:y/?m=:m
        /news/*       /blog/:splat
        /shop  id=:id /item/:id
        /shop  on=no  /about   302
        /caf%C3%A9    /menu/#caf%C3%A9
        /up/*         /:splat
        /carte        /menu    200
        /lost         /nowhere 200
        /app/*        /app/index.html 200
        /api/*        https://mill.test/v1/:splat 200 Sign=KEY
        /form         /.netlify/functions/form 200
        /closed       /about   410
        /busy         /about   429
        /nz           /menu/   302 Country=nz
        /*            /de/:splat 302 Language=de
        /menu/*       200!     Role=member
        /menu/*       /about   401!
        https://bakery.test/own   /menu/
        https://alias.test/*      https://bakery.test/:splat 301!
        /*            /404.html 404
    """
    expected = {
        "/old": "301 /menu/",
        "/old/?a=1": "301 /menu/?a=1",
        "/Old": "404",
        "/about": "about.html",
        "/blog/2020/": "302 /menu/",
        "/news/2020/05?a=1": "301 /blog/2020/?m=05",
        "/news/a/b/c%20d%3F": "301 /blog/a/b/c%20d%3F",
        "/news": "301 /blog/",
        "/newsy": "404",
        "/shop?id=7": "301 /item/7",
        "/shop?on=no": "302 /about",
        "/shop?on=yes": "404",
        "/caf%c3%a9?a": "301 /menu/?a#caf%C3%A9",
        "/up//mill.test": "301 /mill.test",
        "/carte": "menu/index.html",
        "/lost": "404",
        "/app/basket/7": "app/index.html",
        "/app/logo.png": "404",
        "/api/flour?kg=1": "307 https://mill.test/v1/flour?kg=1",
        "/form": "404 host-path",
        "/closed": "410",
        "/busy": "404",
        "/nz": "404 some-visitors",
        "/impressum": "404 some-visitors",
        "/menu/": "menu/index.html",
        "/menu/gone": "404",
        "/own": "301 /menu/",
        "/About.html?a=1": "404 /about.html?a=1",
    }
    root = build({"_redirects": rules, "de/impressum.html": ""})
    assert (answers(root, expected), notes(root)) == (expected, "")


def test_cloudflare_puts_its_rules_before_its_files_and_minds_the_slash(build):
    rules = "/about /menu/\n/old /old/ 301\n/old/ /menu/ 301\n/p-:n.htm /blog/:n/\n/* /index.html 200"
    expected = {"/about": "302 /menu/", "/old/": "301 /menu/", "/p-7.htm": "302 /blog/7/", "/app/": "app/index.html"}
    assert answers(build({"_redirects": rules}), expected, "https://bakery.pages.dev/") == expected
    assert answers(build({"../wrangler.jsonc": "{}"}), expected) == expected


def test_netlify_toml_comes_after_the_redirects_file(build):
    config = """redirects = [
        {from = "/old", to = "/about"},
        {from = "/about", to = "/menu/", status = 302, force = true},
        {from = "/shop", to = "/item/:n", query = {id = ":n"}},
        {from = "/nz", to = "/menu/", conditions = {Country = ["nz"]}},
    ]"""
    expected = {"/old": "301 /menu/", "/about": "302 /menu/", "/shop?id=7": "301 /item/7", "/nz": "404 some-visitors"}
    assert answers(build({"_redirects": "/old /menu/", "../netlify.toml": config}), expected) == expected


def test_vercel_s_rules(build):
    config = {
        "redirects": [
            {"source": "/about.html", "destination": "/menu/?from=about", "permanent": False},
            {"source": "/news/:path*", "destination": "/blog/:path*"},
            {"source": "/post/:id(\\d{1,4})", "destination": "/blog/:id/", "statusCode": 301},
            {"source": "/(en|de)/(.*)", "destination": "/$2"},
            {"source": "/shop", "has": [{"type": "query", "key": "id", "value": "(?<n>\\d+)"}], "destination": "/:n"},
            {"source": "/shop", "missing": [{"type": "query", "key": "id"}], "destination": "/menu/"},
            {"source": "/vip", "has": [{"type": "cookie", "key": "vip"}], "destination": "/menu/"},
            {"source": "/(.*)", "has": [{"type": "host", "value": "alias.test"}], "destination": "/"},
        ],
        "rewrites": [
            {"source": "/menu/", "destination": "/index.html"},
            {"source": "/carte", "destination": "/karte"},
            {"source": "/karte", "destination": "/menu/index.html"},
            {"source": "/order", "destination": "/api/order"},
            {"source": "/((?!api/).*)", "destination": "/index.html"},
        ],
    }
    expected = {
        "/about.html?a=1&from=x": "307 /menu/?from=about&a=1",
        "/news/a/b": "308 /blog/a/b",
        "/news": "308 /blog/",
        "/news/a/": "404",
        "/post/2020": "301 /blog/2020/",
        "/post/20200": "404",
        "/de/menu/": "308 /menu/",
        "/shop?id=7": "308 /7?id=7",
        "/shop": "308 /menu/",
        "/shop?id=x": "404",
        "/vip": "404 some-visitors",
        "/menu/": "menu/index.html",
        "/carte": "menu/index.html",
        "/order": "404 host-path",
    }
    assert answers(build({"../vercel.json": config, "../api/order.js": ""}), expected) == expected


def test_vercel_s_older_routes(build):
    routes = [
        {"src": "/(.*)", "headers": {"X-Frame-Options": "DENY"}, "continue": True},
        {"src": "/about.html", "status": 301, "headers": {"Location": "/menu/"}},
        {"handle": "filesystem"},
        {"src": "/year/(?<y>[0-9]+)", "dest": "/blog/$y/index.html"},
        {"src": "/.*", "dest": "/404.html", "status": 404},
    ]
    expected = {"/about.html": "301 /menu/", "/year/2020": "blog/2020/index.html", "/": "index.html", "/gone": "404"}
    assert answers(build({"vercel.json": {"routes": routes}}), expected) == expected


@pytest.mark.parametrize(
    ("config", "about", "menu", "expected"),
    [
        ({"cleanUrls": True}, "about", "menu/", {"/about.html": "308 /about", "/index.html": "308 /"}),
        ({"cleanUrls": True, "trailingSlash": True}, "about/", "menu/", {"/about": "308 /about/", "/index": "308 /"}),
        ({"cleanUrls": True, "trailingSlash": False}, "about", "menu", {"/menu/": "308 /menu"}),
        ({"cleanUrls": False}, "about.html", "menu/", {"/about": "404"}),
    ],
)
def test_each_page_is_read_at_the_address_that_vercel_gives_it(build, config, about, menu, expected):
    folder = Folder(root := build({"vercel.json": config}), BASE)
    assert {BASE, BASE + about, BASE + menu} < set(pages := folder.pages(root / "report.html"))
    assert [folder.reply_for(page)[:3:2] for page in pages] == [(200, None)] * len(PAGES)
    assert answers(root, expected) == expected


@pytest.mark.parametrize("path", ["", "/docs"])
def test_rules_below_a_base_path_may_name_it_or_not(build, path):
    rules = f"{path}/old/* {path}/menu/:splat\n{path}/* {path}/index.html 200"
    root = build({"_redirects": rules, "vercel.json": {"trailingSlash": False}})
    expected = {"/docs/old/a": "301 /docs/menu/a", "/docs/": "index.html", "/docs/gone": "404"}
    assert answers(root, expected, BASE + "docs/") == expected


@pytest.mark.parametrize(
    ("place", "publish", "applies"),
    [
        *((".", "dist", True), ("..", "", True), ("..", "./public/", True), ("../..", "site/public", True)),
        *(("..", "dist", False), ("../..", "", False), ("../..", "public", False)),
    ],
)
def test_a_configuration_counts_for_the_folder_that_it_publishes(build, place, publish, applies):
    toml = f'build.publish = "{publish}"\nredirects = [{{from = "/a", to = "/"}}]'
    vercel = {"outputDirectory": publish, "redirects": [{"source": "/b", "destination": "/"}]}
    found = answers(build({f"{place}/netlify.toml": toml, f"{place}/vercel.json": vercel}), ["/a", "/b"])
    assert list(found.values()) == (["301 /", "308 /"] if applies else ["404", "404"])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_files_read_the_same_however_they_were_saved(build, encoding):
    texts = {
        "_redirects": "# thé\r\n\r\n\t/thé\t\t/menu/\u00a0301 \r\n",
        "netlify.toml": '[[redirects]]\r\nfrom = "/a"\r\nto = "/menu/"\r\nstatus = "301"',
        "vercel.json": '{"redirects":\r\n[{"source": "/b", "destination": "/menu/", "statusCode": 301.0}]}',
    }
    root = build({name: text.encode(encoding) for name, text in texts.items()})
    assert set(answers(root, ["/th%C3%A9", "/a", "/b"]).values()) == {"301 /menu/"}


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("_redirects", "/ok /\n/a menu", "line 2: the new address is missing"),
        ("_redirects", "/a /b c 301\n/ok /", "line 1: only conditions"),
        ("_redirects", "/a /b 30l\n/ok /", "line 1: the status must be"),
        ("_redirects", "/thé /\n/ok /".encode("latin-1"), "line 1: it is not UTF-8"),
        ("netlify.toml", 'redirects = [{from = "/ok", to = "/"}, {to = "/"}]', 'redirect 2: "from" is missing'),
        *(
            ("vercel.json", {"redirects": [{"source": each, "destination": "/"} for each in (source, "/ok")]}, told)
            for source, told in [("/a/*", "no path pattern"), ("/(a", "never closed"), ("/([a)", "redirect 1: unterm")]
        ),
    ],
)
def test_a_bad_rule_is_named_and_the_others_are_used(build, name, content, told):
    root = build({name: content})
    assert told in notes(root)
    assert answers(root, ["/ok"])["/ok"].startswith("30")


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("netlify.toml", "[[redirects]\n", "line 1"),
        ("netlify.toml", '[redirects]\nfrom = "/a"', '"redirects" must be a list'),
        ("vercel.json", '{"redirects": [],}', "line 1"),
        ("vercel.json", "[]", "expected keys with values"),
    ],
)
def test_a_file_that_cannot_be_read_is_an_error(build, name, content, told):
    with pytest.raises(InputError, match=f"{name}: .*{told}"):
        Folder(build({f"../{name}": content}), BASE)


def test_further_up_it_may_be_another_site_s_and_is_only_a_note(build):
    assert "vercel.json: Expecting" in notes(build({"../../vercel.json": "{"}))


def test_rules_that_hide_most_pages_are_told(build):
    assert "6 pages elsewhere" in notes(build({"_redirects": "/* https://mill.test/:splat 301!"}))


@pytest.mark.parametrize(
    "shape", ["/old/{} /", "/old-{}/* /", "/:lang/post-{} /", "/post-{}-* /", "/index.php p={} /", "/old/:y/{}/* /"]
)
def test_a_url_is_tried_against_few_of_many_rules(shape):
    index = RuleIndex(list(redirects_file("\n".join(map(shape.format, range(500))), False, [])))
    path = shape.format(250).split()[0]
    assert index.candidates(path.replace("*", "x"), {"p": "250"}) == {250}


def test_a_check_follows_the_rules(build, check, serve):
    mill = serve({"/flour": "<p>"})
    rules = f"""/old /menu/\n/lost /nowhere/\n/a /b\n/b /a\n/more/* /more/more/:splat\n/carte /menu/ 200
        /mill/* {mill.url}:splat 200\n/closed / 410\n/nz /menu/ 302 Country=nz\n/form /.netlify/functions/form 200
        /nonsense\n/* /index.html 200"""
    expected = {
        "/old#top": "ok moved",
        "/old#bottom": "broken missing-anchor",
        "/lost": "broken not-found",
        "/a": "broken redirect-loop",
        "/more/x": "broken redirect-loop",
        "/carte#top": "ok ok",
        "/mill/flour": "ok redirected",
        "/mill/chaff": "broken not-found",
        "/closed": "broken not-found",
        "/nz": "warning some-visitors",
        "/form": "skipped host-path",
        "/gone": "broken not-found",
    }
    root = build({"_redirects": rules, "index.html": links(*expected)})
    checked = check(root, "--allow-private")
    assert checked.findings == expected
    assert "_redirects, line 11: the new address is missing" in checked.stdout + checked.stderr
    # The next run sees new rules, although no page has changed.
    again = check(build({"_redirects": "/gone /menu/", "index.html": links(*expected)})).findings
    assert (again["/gone"], again["/carte#top"]) == ("ok moved", "broken not-found")


@pytest.mark.parametrize(
    ("rule", "home", "page"),
    [
        ("/* /index.html 200", "<a href=menu/>Menu</a>", "404"),
        ("/* /index.html 200", "<a href=menu/>Menu</a><script src=app.js></script>", "404 soft-404"),
        ("/* /index.html 200", "<div id=root></div><script src=app.js></script>", "404"),  # A browser tries the route.
        ("/* / 301", "", "404"),
        ("/* /about 401", "", "404"),
        ("/:section/* /404.html 200", "", "404"),
    ],
)
def test_a_rule_for_every_path_makes_no_dead_link_fine(build, rule, home, page):
    expected = {"/gone/page": page, "/gone.png": "404", "/about": "about.html"}
    assert answers(build({"_redirects": rule, "index.html": home}), expected) == expected
