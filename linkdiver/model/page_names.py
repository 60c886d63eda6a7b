"""How the files of a site's pages are named."""

import re

HTML_EXTENSIONS = (".html", ".htm", ".xhtml")
INDEXES = ("index.html", "index.htm")
PAGE_ENDING = re.compile(r"(/index\.html?|\.html?|/)$")  # A server may find the page without this.
