"""The survey's viewer: one HTML file that opens from disk with no network."""

import json
from collections.abc import Iterable
from typing import BinaryIO

from markupsafe import Markup

from linkdiver.model.readable import readable
from linkdiver.survey.findings import LEAST_SIDE, Site
from linkdiver.survey.json_shapes import Json, detailed

from .rendering import environment, policy_for, source


def _entry(site: Site) -> Json:
    """With the way people write each of its addresses, where that differs."""
    embedded = (url for page in site.pages for each in page.subdocuments for url in (each.url, each.final_url) if url)
    urls = {*(page.url for page in site.pages), *embedded}
    return detailed(site) | {"spellings": {url: text for url in sorted(urls) if (text := readable(url)) != url}}


def write(sites: Iterable[Site], name: str, file: BinaryIO) -> None:
    style = source("style.css") + source("survey/viewer.css")
    script = source("controls.js") + source("survey/viewer.js")
    # With no "<" left in it, a site's text cannot end the element that holds the data.
    entries = (Markup(json.dumps(_entry(site), separators=(",", ":")).replace("<", "\\u003c")) for site in sites)
    page = environment().get_template("survey/viewer.html")
    inlined = {"style": style, "script": script, "policy": policy_for(style, script)}
    for text in page.generate(inlined, name=name, entries=entries, least_side=LEAST_SIDE):
        file.write(text.encode(errors="replace"))  # a file's name need not be valid UTF-8
