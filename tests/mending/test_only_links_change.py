"""Random files in each language, and random addresses from a server: `fix` changes the links and no other byte."""

import json
import random
import re
from urllib.parse import unquote

from linkdiver.model import urls
from tests.mending.test_fix import run_fix
from tests.server import redirect
from tests.source.test_trace import write

# Each @ is a link, and each ¤ is the same address where it is none.
MARKDOWN = [
    *("[é](@)", '[a [b]](<@> "¤")', "<@>", "See @.", "(@)", "> [a](\n> @)", "| a |\n|---|\n| [b](@) |", "- [¤](@)"),
    *("<a title='¤' href='@'>a</a>", "[a][§] [§]\n\n[§]: @ 'b'", "`¤`", "```\n[a](¤)\n```", "<!-- ¤ -->", "# Ü [a](@)"),
]
HTML = [
    '<a href="@">¤</a>',
    "<A\nHREF = '@'>é</A>",
    "<a href=@>a</a>",
    '<!-- <a href="¤"> -->',
    "<script>'<a href=¤>'</script>",
]
RST = ["`é <@>`__", "See @.", ".. _§: @", "``¤``", "Code::\n\n    ¤", ".. ¤"]
LANGUAGES = {"md": MARKDOWN, "ipynb": MARKDOWN, "html": HTML, "rst": RST}
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16"]
PIECES = [*"ab()[]{}<>'\"`*_|,;:!$&=+~^. ", "&amp;", "&copy;", "%0A", "%1B", "%C3%A9", "-->", "/a", "?a"]
FILES = 60


def a_file(chance, suffix):
    """Its text, with the marks still in it, and its encoding."""
    blocks = [chance.choice(LANGUAGES[suffix]).replace("§", f"r{number}") for number in range(chance.randint(1, 12))]
    text = "\n\n".join(blocks) + chance.choice(["", "\n"])
    if suffix == "ipynb":
        cells = [{"cell_type": "code", "source": "[a](¤)"}, {"source": text.splitlines(True), "cell_type": "markdown"}]
        return json.dumps({"cells": cells}, indent=chance.choice([None, 1])).replace("\\u00a4", "¤"), "utf-8"
    return text.replace("\n", chance.choice(["\n", "\r\n"])), chance.choice(ENCODINGS)


def test_nothing_but_the_links_changes(serve, check, tmp_path):
    chance, routes = random.Random(18), {"*": "Bread"}
    mill, files = serve(routes, host="127.0.0.2").url, {}
    for number in range(FILES):
        suffix, new = chance.choice(list(LANGUAGES)), "/new" + "".join(chance.choices(PIECES, k=chance.randint(0, 8)))
        routes[f"/old{number}"] = redirect(new, 301)
        files[f"{number}.{suffix}"] = (*a_file(chance, suffix), f"{mill}old{number}", urls.join(mill, new))
    write(tmp_path, {name: re.sub("[@¤]", old, text).encode(codec) for name, (text, codec, old, _) in files.items()})
    before = check(*files, "--allow-private").links
    assert len(before) == sum(text.count("@") for text, *_ in files.values()) > FILES

    assert run_fix(tmp_path, "--write").stderr.splitlines()[:-1] == []
    for name, (text, codec, old, _) in files.items():
        content = (tmp_path / name).read_bytes()
        around = (re.escape(piece.replace("¤", old)) for piece in text.split("@"))
        assert re.fullmatch(rf"{re.escape(mill)}new[^\s<>\"'`]*".join(around), content.decode(codec)), name
        assert content.decode(codec).encode(codec) == content
    after = [(link["file"], link["line"], unquote(link["url"])) for link in check(*files, "--allow-private").links]
    assert after == [(link["file"], link["line"], unquote(files[link["file"]][3])) for link in before]
