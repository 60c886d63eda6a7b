"""The details file beside a survey's results.

Programs read the raw text and both JSON shapes, and may refuse what they do not know. So all else that a survey learns
is in a file of its own: a line of direct JSON for each site, with further keys.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.survey import json_shapes
from linkdiver.survey.findings import Site

SUFFIX = ".details"


def line_for(site: Site) -> str:
    """Empty if the results say all there is."""
    has_details = any(page.subdocuments or page.cause for page in site.pages)
    return json.dumps(json_shapes.detailed(site)) + "\n" if has_details else ""


def with_details(sites: Iterable[Site], results: Path) -> Iterator[Site]:
    """Each site as the details file has it, if that is the same visit to it."""
    file = results.with_suffix(SUFFIX)
    known = {site.hostname: site for site in _read(file)} if file.is_file() else {}
    for site in sites:
        detailed = known.get(site.hostname, site)
        yield detailed if json_shapes.direct(detailed) == json_shapes.direct(site) else site


def _read(file: Path) -> list[Site]:
    try:
        with file.open("rb") as lines:
            # A survey that is running, or was killed, may have written half a line.
            return list(json_shapes.read_sites([json.loads(line) for line in lines if line.endswith(b"\n")]))
    except OSError as error:
        raise InputError(f"cannot read {file}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file} is damaged ({error}); move it away to do without it") from None
