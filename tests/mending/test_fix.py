"""`linkdiver fix`, after a check of sources, of a build with --source, and of hand-written pages."""

import json
import shutil
import subprocess
from functools import partial

import pytest

from tests.command import LINKDIVER, environment
from tests.server import Reply, links, redirect
from tests.source.test_trace import page, write

NASTY = "/x)y'`z`*[a]\\?b=<c>&copy;{d}|e."


@pytest.fixture
def mill(serve):
    moves = {"/old": "/new", "/retired": "/", "/private": "/login", "/lost": "/404.html", "/dead": "/gone"}
    moves |= {"/a/b": "/a/", "/nasty": NASTY, "/pic.png": "/new"}
    routes = {old: redirect(new, 301) for old, new in moves.items()}
    routes |= {"/sale": redirect("/new"), "/gone": Reply(status=404), "*": '<p id="s">'}
    return serve(routes, host="127.0.0.2").url


def run_fix(folder, *arguments):
    """A diff has the bytes of its files, which need not be UTF-8."""
    command = [*LINKDIVER, "fix", "out", *arguments]
    result = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, timeout=120)
    result.diff, result.stdout, result.stderr = result.stdout, result.stdout.decode("latin-1"), result.stderr.decode()
    return result


@pytest.fixture
def fix(tmp_path):
    return partial(run_fix, tmp_path)


def contents(root, names):
    return {name: (root / name).read_bytes().decode() for name in names}


def test_only_what_is_sure_is_mended_unless_guesses_are_asked_for(mill, check, fix, tmp_path):
    unsure = "".join(f"[a]({mill}{path})\n" for path in ("sale", "retired", "private", "lost", "dead", "a/b"))
    unsure += f"![b]({mill}pic.png) `{mill}old`\n"
    before = f"[a]({mill}old#s) [b](./Docs/Guide.md#rye) [c](www.mill.test/a) [d][e]\n\n[e]: /docs/guide.MD 'f'\n"
    after = (
        f"[a]({mill}new#s) [b](./docs/guide.md#rye) [c](https://www.mill.test/a) [d][e]\n\n[e]: /docs/guide.md 'f'\n"
    )
    write(tmp_path, {"README.md": before + unsure + "[g](docs/gide.md)", "docs/guide.md": "# Rye"})
    check("README.md", "--allow-private")
    assert "--guess would add near matches for 1 link" in fix().stderr
    assert "+[g](docs/guide.md)" in fix("--guess").stdout
    assert "new#s) [b](./Docs" in fix("reason:moved").stdout
    assert (tmp_path / "README.md").read_text().startswith(before)
    assert fix("--write").stderr.endswith("mended 4 links in 1 file\n")
    assert (tmp_path / "README.md").read_text() == after + unsure + "[g](docs/gide.md)"


@pytest.mark.parametrize("tool", [["git", "apply"], ["patch", "-p1"]])
def test_the_diff_gives_the_same_bytes_as_writing(mill, check, fix, tmp_path, tool):
    cells = {"cells": [{"cell_type": "markdown", "source": ["é\n", f"[a]({mill}old)"]}]}
    before = {
        "a b.md": b"\xef\xbb\xbf" + (f"é <{mill}old>\r\n" + "\r\n" * 9 + f"{mill}old.").encode(),
        'c"é.md': f"[é]({mill}old)\n".encode("latin-1"),
        "d.rst": f"`a <{mill}old>`_\n\n.. _b: {mill}old\n".encode(),
        "e.ipynb": json.dumps(cells, indent=1).replace("/", "\\/").encode(),
        "utf-16.md": f"[a]({mill}old)\n".encode("utf-16"),
        "f.adoc": f"{mill}old[a]\n".encode(),
        "g.mdx": f"<Tab>\n\n    [a]({mill}old)\n\n</Tab>\n".encode(),
    }
    write(tmp_path / "repo", before)
    (tmp_path / "repo/d.rst").chmod(0o754)
    check("repo", "--allow-private")
    diff = fix().diff
    shutil.copytree(tmp_path / "repo", tmp_path / "copy/repo")
    subprocess.run(tool, input=diff, cwd=tmp_path / "copy", check=True)
    fix("--write")
    after = {name: content.replace(b"old", b"new").replace(b"o\0l\0d", b"n\0e\0w") for name, content in before.items()}
    for folder in (tmp_path / "repo", tmp_path / "copy/repo"):
        found = {file.name: file.read_bytes() for file in folder.iterdir()}
        assert found == after
    assert (tmp_path / "repo/d.rst").stat().st_mode & 0o777 == 0o754


def test_a_nasty_address_stays_one_working_link(mill, check, fix, tmp_path):
    url = mill + "nasty"
    markdown = f"[a]({url}) <{url}> {url} <a href='{url}'>b</a>\n\n| [c]({url}) |\n|---|\n"
    write(tmp_path, {"a.md": markdown, "b.rst": f"`a <{url}>`_ {url}\n", "c.html": f"<a href={url}>a</a>"})
    check("a.md", "b.rst", "c.html", "--allow-private")
    assert fix("--write").stderr == "linkdiver: mended 8 links in 3 files\n"
    assert [link["reason"] for link in check("a.md", "b.rst", "c.html", "--allow-private").links] == ["ok"] * 8


def test_a_link_that_would_no_longer_be_one_is_left_alone(serve, check, fix, tmp_path):
    site = serve({"/a": redirect("/{{b}}", 301), "/c": redirect("/d", 301), "*": ""}, host="127.0.0.2").url
    write(tmp_path, {"a.md": f"[a]({site}a) [c]({site}c)"})
    check("a.md", "--allow-private")
    assert "mend by hand: a.md:1" in fix("--write").stderr
    assert (tmp_path / "a.md").read_text() == f"[a]({site}a) [c]({site}d)"


def test_a_file_that_has_changed_or_now_leads_outside_is_left(check, fix, tmp_path):
    text = "[a](Guide.md)\n"
    write(tmp_path, {"repo/README.md": text, "repo/b.md": text, "repo/c.md": text, "repo/guide.md": "", "b.md": text})
    check("repo")
    write(tmp_path, {"repo/README.md": text + "More.\n"})
    (tmp_path / "repo/b.md").unlink()
    (tmp_path / "repo/b.md").symlink_to(tmp_path / "b.md")
    result = fix("--write")
    assert result.returncode == 1
    assert "left repo/README.md: it has changed since the check" in result.stderr
    assert "it lies outside the sources" in result.stderr
    expected = {"repo/README.md": text + "More.\n", "b.md": text, "repo/c.md": "[a](guide.md)\n"}
    assert contents(tmp_path, expected) == expected


def test_a_build_is_mended_in_its_sources(mill, check, fix, tmp_path):
    sources = {
        "src/index.md": "[Old](old.md#s) [Case](Guide/Rye.md) [Base](/guide/rye/)\n",
        "src/guide/rye.md": "# S\n",
        "src/menu.yml": f"- {{name: Mill, url: '{mill}old'}}\n",
        "src/foot.html": '<a href="{{ base }}/old/">Foot</a> <a href="old/">Near</a>\n',
    }
    theme = [("Mill", f"{mill}old"), ("Foot", "/docs/old/"), ("Near", "old/")]
    home = page(("Old", "old/#s"), ("Case", "Guide/Rye.md"), ("Base", "/guide/rye/"), *theme)
    built = {"site/index.html": home, "site/guide/rye/index.html": '<p id="s">'}
    write(tmp_path, sources | built | {"site/_redirects": "/docs/old/ /docs/guide/rye/ 301\n"})
    check("site", "--source", "src", "--base-url", "https://bakery.test/docs/", "--no-external")
    assert "src/menu.yml" not in fix().stdout
    check("site", "--source", "src", "--base-url", "http://127.0.0.1:1/docs/", "--allow-private")
    result = fix("--write")
    assert contents(tmp_path, sources | built) == sources | built | {
        "src/index.md": "[Old](guide/rye.md#s) [Case](guide/rye.md) [Base](/docs/guide/rye/)\n",
        "src/menu.yml": f"- {{name: Mill, url: '{mill}new'}}\n",
        "src/foot.html": '<a href="{{ base }}/guide/rye/">Foot</a> <a href="old/">Near</a>\n',
    }
    assert "mend by hand: src/foot.html:1 should lead to" in result.stderr


def test_pages_are_mended_if_a_person_wrote_them(check, fix, tmp_path):
    html = '<!-- <a href="B.html"> --><a\nhref=B.html?a&amp;b>b</a><img srcset="c.png, C.png 2x">'
    html += "<link rel=stylesheet href=d.css>"
    write(
        tmp_path / "site", {"index.html": html.encode("utf-16"), "b.html": "", "c.png": "", "d.css": "a{b:url(C.png)}"}
    )
    check("site")
    (tmp_path / ".git").mkdir()
    write(tmp_path, {".gitignore": "site/\n"})
    assert fix("--write").stderr.count("check again with --source") == 2
    write(tmp_path, {".gitignore": "", "site/.buildinfo": ""})
    assert fix("--write").stderr.count("check again with --source") == 2
    (tmp_path / "site/.buildinfo").unlink()
    assert fix("--write").returncode == 0
    mended = html.replace("=B.html", "=b.html").replace("C.png", "c.png")
    assert (tmp_path / "site/index.html").read_bytes() == mended.encode("utf-16")
    assert (tmp_path / "site/d.css").read_text() == "a{b:url(c.png)}"


def test_neither_a_secret_nor_a_remapped_address_is_written(serve, check, fix, tmp_path):
    secret, routes = "k3Zp9vTxQ7wL2mN8", {"/": links("/a", "https://mill.test/b", "/c"), "/e": "E", "/f": "F"}
    routes[f"/d?key={secret}"] = "D"
    moves = {"/a": f"/d?key={secret}", "/b": "/e", "/c": "/f"}
    site = serve(routes | {old: redirect(new, 301) for old, new in moves.items()})
    write(tmp_path, {"src/index.md": "[link](/a) [link](https://mill.test/b) [link](/c)"})
    check(site.url, "--source", "src", "-H", f"X-Api-Key: {secret}", "--remap", f"^https://mill.test/ {site.url}")
    assert fix("--write", "--guess").stderr == "linkdiver: mended 1 link in 1 file\n"
    assert (tmp_path / "src/index.md").read_text() == "[link](/a) [link](https://mill.test/b) [link](/f)"


def test_a_live_site_needs_its_sources(serve, check, fix):
    check(serve({"/": links("/")}).url)
    assert (result := fix()).returncode == 2 and "--source DIR" in result.stderr
