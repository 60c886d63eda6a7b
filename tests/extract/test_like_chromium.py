"""Generated URLs and markup mean to us what they mean to Chromium."""

import html
import random

from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver

PAGE = "http://a.test/d/page?q"
READ = """([markup, base]) => {
    const page = new DOMParser().parseFromString(markup, "text/html");
    const links = [...page.querySelectorAll("a[href], img[src]")];
    const hrefs = links.map(link => link.getAttribute(link.localName == "a" ? "href" : "src"));
    return [hrefs.map(href => URL.parse(href, base)?.href), [...page.querySelectorAll("[id]")].map(each => each.id)];
}"""
CHARACTERS = [*map(chr, range(33, 127)), *" \t\n\x01\x7fé日😀\xa0\u200b", "%2e", "%2F", "%zz", "../", "./", "//"]
MARKUP = [
    *("<a href=a>", "</a>", "<A HREF='b c'>", "<img src=i>", "<image src=j>", "<a href=x href=y>", '<a/href="k">'),
    *("<p id=s>", "</p>", "<b id=t>", "</b>", "<table>", "<td>", "</table>", "<select>", "<svg>", "</svg>", "<math>"),
    *("<!--", "-->", "--!>", "<![CDATA[", "]]>", "<script>", "</script>", "<title>", "</title>", "<textarea>"),
    *("<template>", "</template>", "<xmp>", "<iframe>", "</iframe>", "</html>", "<a href=?a&copy=1&lt;>", "<", "\0"),
]


def ours(markup):
    document = read_page(markup, PAGE, None, Resolver())
    return [[link.url for link in document.links], document.anchors]


def test_urls_are_spelled_alike(tab):
    dice = random.Random(1)
    starts = ["x", "./", "?", "#", "/x", "http:x", "HTTP://B.test:80/", "//b.test/"]
    hrefs = [dice.choice(starts) + "".join(dice.choices(CHARACTERS, k=4)) for _ in range(3000)]
    markup = "".join(f'<a href="{html.escape(href)}"></a>' for href in hrefs)
    assert ours(markup) == tab("about:blank").evaluate(READ, [markup, PAGE])


def test_tag_soup_gives_the_same_links_and_anchors(tab):
    dice, page = random.Random(2), tab("about:blank")
    for _ in range(300):
        markup = "<!doctype html>" + "".join(dice.choices(MARKUP, k=10))
        assert ours(markup) == page.evaluate(READ, [markup, PAGE]), markup
