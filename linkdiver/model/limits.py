"""Bounds on what a site can make us do. Each lies well above real use; docs/verdicts.md states them."""

BODY_BYTES = 50 * 2**20  # after decompression; also the sitemap protocol's limit
HEAD_BYTES = 256 * 2**10  # of a reply's headers, as in Chromium
LINKS_PER_PAGE = 500_000
URL_LENGTH = 2 * 2**20  # as in Chromium
URL_BYTES_PER_PAGE = 2 * BODY_BYTES  # of all its links, made absolute
TEXT_LENGTH = 200  # of a link's text or a page's title; the rest is cut
SRCDOC_NESTING = 10
CSS_NESTING = 200  # of blocks and functions
PARSE_SECONDS = 30
PARSE_BYTES = 2 * 2**30  # of a parser's memory
REDIRECTS = 20
PATIENCE_SECONDS = 60  # of waiting for a host that makes no progress
