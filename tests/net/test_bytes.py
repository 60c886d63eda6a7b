"""Bytes whose encoding nobody has named, with Chromium as the judge."""

from tests.server import Reply, links

RUSSIAN = "Свежий хлеб каждое утро из нашей пекарни. Мы печём ржаной хлеб и булочки с корицей."  # noqa: RUF001
JAPANESE = "毎朝、焼きたてのパンをお届けします。私たちの店ではライ麦パンとシナモンロールを焼いています。"
FRENCH = "Le café est très bon à côté de la boulangerie, où l'on vend des crêpes."
XHTML = '<html xmlns="http://www.w3.org/1999/xhtml"><a href="café">café</a></html>'


def undeclared(text, href, encoding, before="", type="text/html"):
    return Reply(f"{before}<p>{text}</p><a href={href}?{href}>link</a>".encode(encoding), type=type)


def test_a_page_without_a_charset_is_decoded_as_by_chromium(serve, check, tab):
    pages = {
        "/utf-8": undeclared(FRENCH, "café", "utf-8"),
        "/made-up": undeclared(FRENCH, "café", "utf-8", type="text/html; charset=made-up"),
        "/bom": undeclared(FRENCH, "café", "utf-8-sig"),
        "/late-meta": undeclared(FRENCH, "café", "utf-8", f"<!--{'x' * 2000}--><meta charset=utf-8>"),
        "/prolog": undeclared(FRENCH, "café", "utf-8", '<?xml version="1.0" encoding="utf-8"?>'),
        "/old-prolog": undeclared(FRENCH, "café", "utf-8", "<?xml version='1.0' encoding='koi8-r'?>"),
        "/xhtml": Reply(XHTML, type="application/xhtml+xml"),
        "/western": undeclared(FRENCH, "café", "cp1252"),
        "/russian": undeclared(RUSSIAN, "хлеб", "cp1251"),
        "/japanese": undeclared(JAPANESE, "パン", "shift_jis"),
    }
    site = serve({"/": links(*pages), **pages})
    page, expected = tab(site.url), {}
    for path in pages:
        page.goto(site.origin + path)
        expected[page.url] = page.evaluate("document.links[0].href")
    assert {link["page"]: link["url"] for link in check(site.url).links if link["depth"]} == expected


def test_cookies_go_back_as_they_came(serve, check, tab):
    cookies = b"latin=caf\xe9", "utf=voilà".encode(), b"odd\xff=\x85\x80 \xa0", b'quoted="a\\b,c"'

    def home(request):
        lines = b"".join(b"Set-Cookie: %b; Path=/\r\n" % cookie for cookie in (*cookies, b"last=1"))
        request.wire.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n%b\r\n<img src=next>" % lines)

    site = serve({"/": home, "/next": "Fine"})
    tab(site.url)
    check(site.url)
    chromiums, ours = (each.headers["cookie"].encode("latin-1") for each in site.requests if each.target == "/next")
    assert ours == chromiums == b"; ".join((*cookies, b"last=1"))
