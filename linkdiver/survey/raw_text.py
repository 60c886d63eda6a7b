"""The raw text format: a `site:` line, its page lines, and under each page its subdocument lines."""

import re
from collections.abc import Iterable, Iterator

from linkdiver.survey.findings import EFFECTS, Bounds, Load, Site, Subdocument, SurveyedPage, listed, number

SITE = "site:"
HIDDEN = "hidden-by-display"
PREFIXES = {
    Load.COMPLETE: "",
    Load.INCOMPLETE: "incomplete:",
    Load.TIMEOUT: "skipping-timeout:",
    Load.CRASHED: "skipping-crashed:",
    Load.ERROR: "skipping-error:",
}
LOADS = {prefix: load for load, prefix in PREFIXES.items()} | {"skipped:": Load.ERROR}
PAGE = re.compile(rf"({'|'.join(filter(None, LOADS))}|(?!skipping-))([a-zA-Z][-+.a-zA-Z0-9]*:.*)", re.DOTALL)
BOUNDS = re.compile(r"bounds\(([^,]*),([^,]*),([^,]*),([^,]*)\)")


def site_text(site: Site) -> str:
    lines = [SITE + site.hostname]
    for page in site.pages:
        lines.append(PREFIXES[page.load] + page.url)
        lines.extend(map(_subdocument_line, listed(page.subdocuments)))
    return "\n".join(lines) + "\n"


def _subdocument_line(subdocument: Subdocument) -> str:
    box = f"bounds({','.join(map(str, subdocument.bounds))})"
    parts = [HIDDEN if subdocument.is_display_none else None, box, subdocument.transform, *subdocument.effects]
    return f"  {';'.join(filter(None, parts))}|{subdocument.url}"


def read_sites(lines: Iterable[str]) -> Iterator[Site]:
    """Raises ValueError, naming the line, for one that does not belong."""
    site = None
    for place, line in enumerate(lines, 1):
        if not (text := line.strip()):
            continue
        if text.startswith(SITE):
            if site:
                yield site
            site = Site(text.removeprefix(SITE))
            continue
        try:
            _add(site, text, is_indented=line[0].isspace())
        except ValueError as error:
            raise ValueError(f"line {place}: {error}") from None
    if site:
        yield site


def _add(site: Site | None, text: str, is_indented: bool) -> None:
    if not site:
        raise ValueError(f"expected `{SITE}HOST`; this is not a survey's output")
    if is_indented:
        if not site.pages:
            raise ValueError("a subdocument comes before any page")
        site.pages[-1].subdocuments.append(_read_subdocument(text))
    elif found := PAGE.fullmatch(text):
        site.pages.append(SurveyedPage(found[2], LOADS[found[1]]))
    else:
        raise ValueError("expected a page's URL")


def _read_subdocument(text: str) -> Subdocument:
    described, bar, url = text.partition("|")
    parts = described.replace(" ", "").split(";")
    box = next(filter(None, map(BOUNDS.fullmatch, parts)), None)
    if not bar or not box:
        raise ValueError("expected `bounds(x,y,w,h)|URL`")
    transform = next((part for part in parts if part.startswith("matrix")), None)
    if unknown := set(parts) - {HIDDEN, box[0], transform, *EFFECTS}:
        raise ValueError(f"unknown part {min(unknown)[:40]!r}")
    effects = tuple(effect for effect in EFFECTS if effect in parts)
    return Subdocument(url, Bounds(*map(number, box.groups())), HIDDEN in parts, transform, effects)
