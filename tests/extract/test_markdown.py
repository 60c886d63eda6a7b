import random

import pytest

from linkdiver.extract.markdown import Scan, written_links

# Each text, with the href and the spelling of each of its links.
CASES = {
    '[a](b.md "c") ![d](<e f.png>)': [("b.md", "b.md"), ("e f.png", "e f.png")],
    "[![a](b.svg)](c.md)": [("b.svg", "b.svg"), ("c.md", "c.md")],
    r"[a\](no)](b\_(c)&amp;.md)": [("b_(c)&.md", r"b\_(c)&amp;.md")],
    "[`](no)`](a.md) [](b.md) [c]()": [("a.md", "a.md"), ("b.md", "b.md")],
    "> [a](\n> b.md\n> )": [("b.md", "b.md")],
    "[a][Ré f] [ré  F][] [ré f] [b][none]\n\n[RÉ F]:\n  <c.md> 't'\n[unused]: d.md": [("c.md", "c.md")],
    "<https://a.test/> <b@c.test>": [("https://a.test/",) * 2, ("mailto:b@c.test", "b@c.test")],
    "(https://a.test/_b_/(c)), **www.d.test/e**.": [
        ("https://a.test/_b_/(c)",) * 2,
        ("http://www.d.test/e", "www.d.test/e"),
    ],
    "“https://a.test/é” https://b.test/。次": [("https://a.test/é",) * 2, ("https://b.test/",) * 2],
    "https://<host>/ xhttps://a.test awww.b.test ftp://c.test": [],
    "[https://a.test](https://b.test)": [("https://b.test",) * 2],
    "|a|b|\n|-|-|\n|https://a.test|[c](d.md)|": [("https://a.test",) * 2, ("d.md", "d.md")],
    "x[^1]\n\n[^1]: See [a](b.md)": [("b.md", "b.md")],
    "`[a](b)` <code>https://c.test</code>\n\n    [d](e)\n\n~~~\n<a href=f>\n~~~\n<!--\n\n[g](h)\n<a href=i>\n-->": [],
    "é <a title='href=no' HREF='a?b&amp;c'>d</a>": [("a?b&c", "a?b&amp;c")],
    "> <img\n> srcset='a.png 1x, a.png.webp 2x' src=b.png>": [("a.png",) * 2, ("a.png.webp",) * 2, ("b.png",) * 2],
    "A <title> or <script> in a sentence <img src=a.png>": [("a.png", "a.png")],
    "[a]({{site.url}}/b) https://c.test/{{ d }} <img src='${e}'> <a href={f}>": [],
    "---\nurl: 'https://a.test/'\nb: '[c](d)'\n---\n[e](f)": [("https://a.test/",) * 2, ("f", "f")],
    "Text\n\n---\nSee: [a](b)\n---\n": [("b", "b")],
    "[$a](b) and [c$](d)": [("b", "b"), ("d", "d")],
    "$$\nE[X](t)\n$$": [],
    "!!! note\n\n    [a](b.md)": [("b.md", "b.md")],
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_each_link_has_its_href_and_the_place_of_its_spelling(line_end):
    for case, expected in CASES.items():
        text = "\ufeff" + case.replace("\n", line_end)
        found = list(written_links(text))
        assert [(link.href, text[link.start : link.end]) for link in found] == expected, case
        assert [link.line for link in found] == [text.count(line_end, 0, link.start) + 1 for link in found], case


def test_a_link_has_the_words_that_a_reader_sees():
    text = "[a *b*\n`c`](1) [![d](2)](3) <a href=4><b>e</b> &amp; f</a> <a href=5><img alt=g src=6></a>"
    assert [link.text for link in written_links(text)] == ["a b c", "d", "d", "e & f", "g", "g"]


def test_headings_are_text_without_images_in_the_order_of_the_page():
    scan = Scan("# A `b` ![c](d) [e![c](d)](f)\n<h2 id=g>H <i>i</i></h2>\n\nJ <a name=k></a>\n---\n```\n# L\n```")
    assert (scan.headings, scan.ids) == (["A b  e", "H i", "J "], ["g", "k"])


def test_changing_one_spelling_changes_only_that_link():
    chance = random.Random(7)
    cases = [case for case in CASES if not case.startswith(("---", "$$")) and "@" not in case and "www" not in case]
    for _ in range(200):
        text = "\n\n𝄞\n\n".join(chance.sample(cases, 4))
        before = list(written_links(text))
        for place, link in enumerate(before):
            after = [each.href for each in written_links(f"{text[: link.start]}https://new.test/{text[link.end :]}")]
            assert after == ["https://new.test/" if n == place else each.href for n, each in enumerate(before)]


def test_no_jumble_of_marks_raises_or_gives_a_place_outside_the_text():
    chance = random.Random(11)
    marks = [
        *"[]()<>!`*\\\"'\n\r\t é#|:&\0",
        "](",
        "<a href=",
        "<img src='",
        "https://a",
        "\n> ",
        "\n- ",
        "[x]: ",
        "<h1>",
    ]
    for _ in range(3000):
        text = "".join(chance.choices(marks, k=30))
        assert all(0 <= link.start <= link.end <= len(text) for link in written_links(text)), text
