import json

import pytest

from linkdiver.extract.read import ParseOrder
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.worker import read
from linkdiver.judging.fragment import is_found
from linkdiver.model import Kind
from linkdiver.model.source_files import REPOSITORY_URL


def page(kind, text):
    body = text if isinstance(text, bytes) else text.encode()
    return read(ParseOrder(kind, f"{REPOSITORY_URL}docs/file", body, None, links=True), Resolver())


def placed(kind, text):
    return [(link.line, link.href) for link in page(kind, text).links]


def found(kind, text, names):
    anchors = page(kind, text).anchors
    return " ".join(name for name in names.split() if is_found(name, anchors))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_byte_order_mark_tells_the_encoding(encoding):
    text = "# Crème\r\n[a](é.md)\r\n".encode(encoding)
    assert (placed(Kind.MARKDOWN, text), found(Kind.MARKDOWN, text, "crème")) == ([(2, "é.md")], "crème")


def test_github_s_anchors():
    text = "# A & B\n# A & B\n# Über_x 🎉\n# C {#own}\n<h2>D</h2>\n<p id=E>\n"
    there = "a--b a--b-1 A--B user-content-a--b %C3%BCber_x- own d E L6 L2-L3"
    assert found(Kind.MARKDOWN, text, f"{there} a-b a--b-2 uber_x L7 L0 L2-L9") == there


def test_the_anchors_of_mkdocs():
    text = "# A & B\n# A & B\n#Über\n# C {: #own .wide }\n!!! note\n    ## D\n\n[](){#e}\n"
    there = "a-b a-b_1 uber own d e"
    assert found(Kind.MKDOCS, text, f"{there} a--b a-b-1 A-B c") == there


def test_any_anchor_may_be_in_a_page_that_a_plug_in_fills():
    assert found(Kind.MKDOCS, "::: oven.Heat\n", "oven.Heat.rise") == "oven.Heat.rise"


def test_mdx_has_markdown_inside_components_and_none_in_imports_or_comments():
    text = """import A from 'https://no.test/a'
export const b = 'https://no.test/b'

{/* [no](no.md)

https://no.test/c */}
<Tabs>
    <Tab label="a">
    [a](a.md) <img src={logo} /> `{/*`
    </Tab>
</Tabs>

```js
import [no](no.md)
```
## Title {/* #own */}
<a href="b.md">b</a>
"""
    assert (placed(Kind.MDX, text), found(Kind.MDX, text, "own")) == ([(9, "a.md"), (17, "b.md")], "own")


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_s_links_are_those_of_its_markdown_cells(indent):
    cells = [
        {"cell_type": "code", "source": ["[no](no.md)\n"], "outputs": [{"text": ["https://no.test"]}]},
        {"cell_type": "markdown", "source": ["# My Title\n", "\n", "[a](a.md)\n", "$E[X](t)$ [b](é.md)", " and more"]},
        {"cell_type": "markdown", "source": []},
        {"source": "Text\n\n[c](c.md)", "cell_type": "markdown"},
    ]
    text = json.dumps({"cells": cells}, indent=indent)
    lines, links = text.split("\n"), placed(Kind.NOTEBOOK, text)
    assert [href for _, href in links] == ["a.md", "é.md", "c.md"]
    assert all(f"[{name}](" in lines[line - 1] for name, (line, _) in zip("abc", links, strict=True))
    assert found(Kind.NOTEBOOK, text, "My-Title my-title other") == "My-Title my-title"


def test_the_urls_of_restructured_text():
    text = """`A <https://a.test/>`_, ``https://no.test`` and `B <https://b.test/long/
path>`__. See https://c.test/::

    https://no.test

.. code-block:: sh

   curl https://no.test

.. A comment, with
   https://no.test

.. note::

   https://d.test/.

.. _e: https://e.test/
.. |f| image:: https://f.test/f.svg
"""
    expected = [(1, "a.test/"), (1, "b.test/long/path"), (2, "c.test/"), (15, "d.test/"), (17, "e.test/")]
    assert placed(Kind.RST, text) == [(line, f"https://{url}") for line, url in [*expected, (18, "f.test/f.svg")]]


def test_the_urls_of_asciidoc():
    text = """https://a.test/[A] link:https://b.test/b[B], https://c.test/{version}/[C] \\https://no.test
// https://no.test

[source]
----
https://no.test
----
(https://d.test/).
"""
    assert placed(Kind.ASCIIDOC, text) == [(1, "https://a.test/"), (1, "https://b.test/b"), (8, "https://d.test/")]


def test_the_urls_of_plain_text():
    text = "See https://a.test/b_(c).\nx = f('https://d.test/',1) [e](https://e.test/)and https://{{ f }}/ other.md git+https://g.test/h@v1\n"
    assert placed(Kind.PLAIN_TEXT, text) == [
        (1, "https://a.test/b_(c)"),
        (2, "https://d.test/"),
        (2, "https://e.test/"),
    ]
