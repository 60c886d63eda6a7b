from tests.server import links


def test_a_folder_answers_as_a_static_host_would(build, check):
    expected = {
        "d/": "ok ok",
        "d": "ok moved",
        "d/index.html#s": "ok ok",
        "d/#t": "broken missing-anchor",
        "p": "ok ok",
        "/p.html?v=1": "ok ok",
        "p.html/": "broken not-found",
        "P.html": "broken not-found",
        "bare/": "broken not-found",
        "bare": "broken not-found",
        "crème brûlée 100%25.HTML#s": "ok ok",
        "d%2F..%2F..%2Fsecret.html": "broken not-found",
        "../secret.html": "broken not-found",
        "a%00b": "broken not-found",
    }
    files = {"d/index.html": "<p id=s>", "p.html": "", "bare/a.txt": "", "crème brûlée 100%.HTML": "<p id=s>"}
    checked = check(build({"index.html": links(*expected), "../secret.html": "", **files}))
    assert checked.findings == expected
    assert checked.link("P.html")["suggestion"] == "https://site.invalid/p.html"


def test_every_html_file_is_one_page_linked_or_not(build, check):
    files = {"index.html": links("p", "p.html", "./", "index.html"), "p.html": "\r\n" + links("gone")}
    checked = check(build({**files, "a/a/a/a/orphan.htm": links("/lost").encode("utf-8-sig")}))
    broken = [(link["file"], link["line"], link["depth"]) for link in checked.links if link["verdict"] == "broken"]
    assert broken == [("p.html", 2, 1), ("a/a/a/a/orphan.htm", 1, None)]
    assert len(checked.links) == 6


def test_a_page_reads_the_same_however_it_was_saved(build, check):
    page = '<meta charset="{}">\n\n<a href="thé vert.html#é">link</a>'
    saved = {
        "plain.html": page.format("utf-8"),
        "windows.html": page.format("utf-8").replace("\n", "\r\n").encode("utf-8-sig"),
        "notepad.html": page.format("utf-8").encode("utf-16"),
        "latin.htm": page.format("iso-8859-1").encode("latin-1"),
        "SHOUTED.HTML": page.format("UTF-8").replace("<a href", "<A HREF"),
    }
    checked = check(build({**saved, "thé vert.html": "<meta charset=utf-8><p id=é>"}))
    found = {link["file"]: (link["href"], link["line"], link["verdict"]) for link in checked.links}
    assert found == dict.fromkeys(saved, ("thé vert.html#é", 3, "ok"))


def test_a_folder_needs_no_index_but_it_needs_a_page(build, check):
    assert check(build({"a.txt": ""})).status == 3
    assert check(build({"a.html": links("a.txt")})).status == 0


def test_a_symbolic_link_out_of_the_folder_is_never_read(build, check):
    folder = build(
        {"index.html": links("out.html", "up/secret.html", "dangling", "loop"), "../secret.html": links("leak")}
    )
    for name, target in {"out.html": "../secret.html", "up": "..", "dangling": "nothing", "loop": "loop"}.items():
        (folder / name).symlink_to(target)
    assert list(check(folder).findings.values()) == ["ok ok", "ok ok", "broken not-found", "broken not-found"]


def test_base_url_and_remap_bring_absolute_links_into_the_folder(build, check):
    hrefs = ["https://docs.test/v2/p.html", "/v2", "https://old.test/gone.html", "https://old.test/p.html#s", "/about"]
    folder = build({"index.html": links(*hrefs), "p.html": "<p id=s>"})
    checked = check(
        folder,
        "--base-url",
        "https://docs.test/v2",
        "--remap",
        "^https://old.test/(.*) https://docs.test/v2/$1",
        "--no-external",
    )
    assert list(checked.findings.values()) == ["ok ok", "ok moved", "broken not-found", "ok ok", "skipped external"]
    assert checked.link(hrefs[2])["url"] == hrefs[2]


def test_a_folder_reaches_private_addresses_only_when_allowed(build, check, serve):
    other = serve({})
    folder = build({"index.html": links(other.url, f"http://localhost:{other.port}/")})
    assert (set(check(folder).findings.values()), other.requests) == ({"warning localhost-link"}, [])
    assert set(check(folder, "--allow-private").findings.values()) == {"broken not-found"}


def test_our_own_report_is_not_a_page_of_the_site(build, check):
    folder = build({"index.html": links("./")})
    check(folder, out=folder / "out")
    assert len(check(folder, out=folder / "out").links) == 1


def test_an_http_script_on_an_https_page_is_mixed_content(build, check):
    checked = check(build({"index.html": "<script src=http://cdn.test/a.js></script>" + links("./")}), "--no-external")
    link = checked.link("http://cdn.test/a.js")
    assert (link["verdict"], link["reason"], link["suggestion"]) == (
        "broken",
        "mixed-content",
        "https://cdn.test/a.js",
    )
