"""The two JSON shapes: converted, which `survey-report` prints, and direct, which `survey --format json` writes."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from linkdiver.survey.findings import EFFECTS, Bounds, Load, Sight, Site, Subdocument, SurveyedPage, listed, number

DIRECT_EFFECTS = {"filter": "hasFilter", "mask": "hasMask", "clipPath": "hasClipPath"}
NOT_COMPLETE = "loadNotComplete"
DIRECT_LOADS = {Load.INCOMPLETE: NOT_COMPLETE, Load.TIMEOUT: NOT_COMPLETE}
COUNTED = (Load.TIMEOUT, Load.CRASHED, Load.ERROR, Load.INCOMPLETE)

Json = dict[str, Any]


def converted(site: Site) -> Json:
    loads = Counter(page.load for page in site.pages)
    return {
        "hostname": site.hostname,
        "url": site.url,
        "pages": [_page(page, is_direct=False) for page in site.pages],
        "skipCounts": {load.value: loads[load] for load in COUNTED},
    }


def direct(site: Site) -> Json:
    return {"hostname": site.hostname, "pages": [_page(page, is_direct=True) for page in site.pages]}


def detailed(site: Site) -> Json:
    """Direct JSON with all that is known, for the details file and the viewer."""
    pages = [
        {"url": page.url}
        | ({} if page.load is Load.COMPLETE else {page.load.value: True})
        | ({"cause": page.cause} if page.cause else {})
        | {"subdocs": [_subdocument(subdocument, page, is_direct=True) for subdocument in page.subdocuments]}
        for page in site.pages
    ]
    return {"hostname": site.hostname, "pages": pages}


def _page(page: SurveyedPage, is_direct: bool) -> Json:
    flag = DIRECT_LOADS.get(page.load, page.load.value) if is_direct else page.load.value
    subdocuments = [_subdocument(subdocument, page, is_direct) for subdocument in listed(page.subdocuments)]
    return {"url": page.url, **({} if page.load is Load.COMPLETE else {flag: True}), "subdocs": subdocuments}


def _subdocument(subdocument: Subdocument, page: SurveyedPage, is_direct: bool) -> Json:
    described = {
        "url": subdocument.url,
        "sameOrigin": None if is_direct else subdocument.is_same_origin(page.url),
        "isDisplayNone": subdocument.is_display_none or None,
        "bounds": subdocument.bounds._asdict(),
        "transform": subdocument.transform,
        **{DIRECT_EFFECTS[effect] if is_direct else effect: True for effect in subdocument.effects},
        "sight": subdocument.sight,
        "finalUrl": subdocument.final_url,
    }
    return {key: value for key, value in described.items() if value is not None}


def read_sites(document: Any) -> Iterator[Site]:
    """Reads either shape. Raises ValueError, naming the site, for anything else."""
    sites = document.get("sites") if isinstance(document, dict) else document
    if not isinstance(sites, list):
        raise ValueError('expected a list of sites, bare or under "sites"')
    for place, site in enumerate(sites, 1):
        try:
            yield Site(_text(site["hostname"]), [_read_page(page) for page in site["pages"]])
        except KeyError as error:
            raise ValueError(f"site {place} lacks {error}") from None
        except (TypeError, AttributeError, ValueError):
            raise ValueError(f"site {place} is not as a survey writes it") from None


def _read_page(page: Json) -> SurveyedPage:
    usual = Load.INCOMPLETE if page.get(NOT_COMPLETE) else Load.COMPLETE
    load = next((load for load in COUNTED if page.get(load)), usual)
    subdocuments = [read_subdocument(each) for each in page.get("subdocs") or []]
    return SurveyedPage(_text(page["url"]), load, subdocuments, cause=_text(page.get("cause", "")) or None)


def read_subdocument(described: Json) -> Subdocument:
    return Subdocument(
        _text(described["url"]),
        Bounds(*(number(described["bounds"][side]) for side in Bounds._fields)),
        bool(described.get("isDisplayNone")),
        _text(described.get("transform") or "").replace(" ", "") or None,
        tuple(effect for effect in EFFECTS if described.get(effect) or described.get(DIRECT_EFFECTS[effect])),
        Sight(described["sight"]) if "sight" in described else None,
        _text(described.get("finalUrl", "")) or None,
    )


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError("expected text")
    return value
