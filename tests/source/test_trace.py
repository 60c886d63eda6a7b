"""`check --source`: each case is a page as a generator would build it, beside the source that it comes from."""

import json

import pytest

from tests import command
from tests.server import links


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def page(*pairs):
    return "\n".join(f'<a href="{href}">{text}</a>' for text, href in pairs)


THEME = [("Imprint", "/imprint/"), ("Forum", "/forum/"), ("Made with", "/maker/"), ("Twice", "/twice/")]
GUIDE = """\
# Guide

```md
[here](lost.md)
```
[here](lost.md) `[here](lost.md)` A note.[^1]

[^1]: [here](lost.md)

[here](lost.md) [one][r] [**two**][r] [part](../index.md#nowhere)

!!! note
    [wrapped
    words](<sp ace.md>)

--8<-- "note.md"

[our imprint](/imprint/) [Made with](/maker/)

[r]: /defined/
"""
OVEN = """\
Oven
====

`Heat <heat.html>`__, Steam_ and `more <Steam_>`_, not ``steam.html``::

    `Heat <heat.html>`__

.. `Heat <heat.html>`__

.. _steam:
   steam.html
"""
SOURCES = {
    "docs/index.md": "# Home\n",
    "docs/guide/intro.md": GUIDE,
    "docs/api/intro.md": "\n[here](lost.md)\n",
    "docs/oven.rst": OVEN,
    "docs/note.md": "\n\n[shared](/shared/)\n",
    "docs/draft.md": "[Made with](/maker/) [Generated](/generated/)\n",
    "docs/posts/2027-01-04-rye.md": '---\nslug: sour\n---\n[Rye]({{< ref "/oven.rst#crust" >}}) [Salt](/salt/)\n',
    "docs/posts/index.md": "# Posts\n",
    "theme/footer.html": '{# <a href="/imprint/">Imprint</a> #}\n<a href="{{ base }}/imprint/">Imprint</a>\n',
    "theme/a.html": '{{ a }}<a href="/twice/">Twice</a>',
    "theme/b.html": '{{ b }}<a href="/twice/">Twice</a>',
    "theme/menu.yml": "# url: /forum/\n- name: Forum\n  url: /forum/\n- from: /generated/\n",
    "theme/node_modules/menu.yml": "url: /forum/\n",
}
PAGES = {
    "index.html": [("Generated", "/generated/")],
    "guide/intro/index.html": [
        *(("here", "../lost/"), ("here", "../lost/"), ("one", "/defined/"), ("two", "/defined/")),
        *(("part", "../../#nowhere"), ("wrapped words", "../sp%20ace/"), ("shared", "/shared/")),
        *(("our imprint", "/imprint/"), ("Made with", "/maker/"), ("here", "../lost/")),
    ],
    "api/intro/index.html": [("here", "lost.md")],
    "oven.html": [("Heat", "heat.html"), ("Steam", "steam.html"), ("more", "steam.html")],
    "2027/sour/index.html": [("Rye", "/oven.html#crust"), ("Salt", "/salt/")],
    "posts/index.html": [("Sour", "/2027/sour"), ("Salt", "/salt/")],
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    root = tmp_path_factory.mktemp("built")
    write(root, SOURCES | {f"site/{name}": page(*pairs, *THEME) for name, pairs in PAGES.items()})
    return command.check("site", "--source", "docs", "--source", "theme", out=root / "out", cwd=root)


def places(checked, file, *texts):
    found = (link for link in checked.links if link["file"] == file and link["text"] in texts)
    return [link["source_file"] and f"{link['source_file']}:{link['source_line']}" for link in found]


def test_equal_links_get_their_lines_in_the_order_of_the_page(built):
    assert places(built, "guide/intro/index.html", "here") == [f"docs/guide/intro.md:{line}" for line in (6, 10, 8)]


def test_a_link_is_where_its_url_is_spelled(built):
    found = places(built, "guide/intro/index.html", "one", "two", "part", "wrapped words", "shared")
    assert found == [*(f"docs/guide/intro.md:{line}" for line in (20, 20, 10, 14)), "docs/note.md:3"]
    assert places(built, "oven.html", "Heat", "Steam", "more") == [f"docs/oven.rst:{line}" for line in (4, 11, 11)]


def test_a_page_is_paired_with_its_file_among_namesakes_and_by_its_slug(built):
    assert places(built, "api/intro/index.html", "here") == ["docs/api/intro.md:2"]
    assert places(built, "2027/sour/index.html", "Rye") == ["docs/posts/2027-01-04-rye.md:4"]


def test_a_list_of_posts_leads_to_the_post_that_it_repeats(built):
    assert places(built, "posts/index.html", "Salt") == ["docs/posts/2027-01-04-rye.md:4"]


def test_a_theme_is_told_from_content_with_the_same_url(built):
    found = places(built, "guide/intro/index.html", "our imprint", "Imprint", "Forum")
    assert found == ["docs/guide/intro.md:18", "theme/footer.html:2", "theme/menu.yml:3"]


def test_a_doubtful_link_gets_no_place(built):
    doubtful = [link for link in built.links if link["text"] in ("Made with", "Twice", "Generated")]
    assert len(doubtful) == 14 and {(link["source_file"], link["source_line"]) for link in doubtful} == {(None, None)}


def test_the_summary_the_report_and_the_formats_name_the_source(built):
    assert "on docs/api/intro.md:2" in built.stdout and built.stdout.count("on theme/menu.yml:3") == 1
    assert "docs/api/intro.md:2" in (built.out / "report.html").read_text()
    for name, shown in {"junit": 'file="docs/api/intro.md" line="2"', "markdown": "`docs/api/intro.md:2`"}.items():
        assert shown in command.linkdiver("query", built.out, "lost.md", "--format", name).stdout
    (row,) = json.loads(command.linkdiver("query", built.out, "lost.md", "--format", "json").stdout)["links"]
    assert (row["file"], row["line"]) == ("api/intro/index.html", 1)


def test_a_live_site_is_traced_anew_each_night_and_past_its_build(serve, check, tmp_path):
    site = serve({"/docs/": links("gone")})
    build = '<meta name="generator" content="Oven">' + links("gone")
    for blank_lines in (0, 2):
        write(tmp_path, {"repo/pages/index.md": "\n" * blank_lines + "[link](gone)", "repo/public/index.html": build})
        link = check(site.url + "docs/", "--source", "repo").link("gone")
        assert (link["source_file"], link["source_line"]) == ("repo/pages/index.md", blank_lines + 1)
    assert check(site.url + "docs/").link("gone")["source_file"] is None


def test_a_missing_source_folder_is_refused(check, tmp_path):
    write(tmp_path, {"site/index.html": links("/")})
    checked = check("site", "--source", "dosc")
    assert (checked.status, checked.stderr) == (2, "linkdiver: --source: there is no folder dosc\n")
