"""Tells a generator's output from pages that a person wrote."""

import re

from linkdiver.detect.template import is_template

LEFT_BY_GENERATORS = (".buildinfo", "objects.inv", "_next", "_astro", "_nuxt")  # at the top of their output
GENERATOR = re.compile(rb"""<meta\s[^<>]*\bname=["']?generator\b""", re.IGNORECASE)


def names_a_generator(page: bytes) -> bool:
    """
    >>> names_a_generator(b'<meta name=generator content="Hugo">'), names_a_generator(b"<meta name=generator>{{ a }}")
    (True, False)
    """
    return GENERATOR.search(page) is not None and not is_template(page)
