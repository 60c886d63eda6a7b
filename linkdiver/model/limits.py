"""These limits bound what a site can make us do. Each lies well above real use; docs/verdicts.md states them."""

BODY_BYTES = 50 * 2**20  # This applies after decompression, and is also the sitemap protocol's limit.
HEAD_BYTES = 256 * 2**10  # Chromium allows a reply's headers the same size.
FIRST_BYTES = 1024  # This much of any body is read, to tell what it is.
LINKS_PER_PAGE = 500_000
URL_LENGTH = 2 * 2**20  # Chromium refuses longer URLs too.
URL_BYTES_PER_PAGE = 2 * BODY_BYTES  # This bounds the sum of a page's links once they are made absolute.
TEXT_LENGTH = 200  # A link's text and a page's title are cut to this many characters.
SRCDOC_NESTING = 10
CSS_NESTING = 200  # Both blocks and functions count as levels.
PARSE_SECONDS = 30
PARSE_BYTES = 2 * 2**30  # This bounds the memory of one parser process.
REDIRECTS = 20  # Browsers give up after the same number.
PATIENCE_SECONDS = 60  # We give up on a host that has made no progress for this long.
NIGHT_SECONDS = 12 * 3600  # What a check of many sites has found longer ago is about another night.
