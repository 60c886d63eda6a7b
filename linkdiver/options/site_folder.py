"""The OUT of a scrapyd job that names none. All jobs share one working folder, and a site's history lives in OUT."""

import re
from hashlib import sha256

from linkdiver.options.check import Options


def site_folder(options: Options) -> str:
    """A name that a person can read, with a digest that tells apart the sites which it makes alike.

    >>> site_folder(Options(("https://ann:salt@docs.bakery.test/v2/",)))
    'docs.bakery.test-v2-fb0bbf51'
    """
    folder = options.sources.tree.root if options.sources else options.folder
    places = [str(folder.resolve())] if folder else sorted(options.identity)
    words = re.findall(r"[\w.]+", places[0].partition("?")[0].split("://")[-1], re.ASCII)
    digest = sha256("\n".join(places).encode(errors="replace")).hexdigest()
    return f"{'-'.join(words).lstrip('.')[:80]}-{digest[:8]}"
