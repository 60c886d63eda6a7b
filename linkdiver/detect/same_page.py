"""Tells when two addresses are variants of one page, which a healthy site has many of."""

import re

from linkdiver.model.urls import origin_of

# These are the codes of ISO 639-1 that sites are translated into, each perhaps with a script and a region.
CODES = """af am ar az be bg bn bs ca cs cy da de el en eo es et eu fa fi fil fr ga gl gu he hi hr hu hy id is it ja ka
           kk km kn ko ky lb lo lt lv mk ml mn mr ms mt my nb ne nl nn no pa pl pt ro ru si sk sl sq sr sv sw ta te th
           tl tr uk ur uz vi zh zu"""
LANGUAGE = rf"(?:{'|'.join(CODES.split())})(?:[-_](?:hans|hant|latn|cyrl))?(?:[-_](?:[a-z]{{2}}|419))?"
IN_PATH = rf"(?i)/{LANGUAGE}(?=/|$)|\.{LANGUAGE}(?=\.html?$)"
IN_HOST = rf"(?<=//)(?:www|{LANGUAGE})\.(?=[^.]+\.)"
IN_QUERY = r"(?i)(?:lang|language|locale|hl|lng)="
INDEX = r"/(?:index\.(?:html?|php))?$|\.html?$"
PAGE_IN_PATH = r"(?i)/(?:(?:page|seite|pagina)[-_/]?[0-9]+|index[-_]?[0-9]+)$|(?<=index)-\w+$"
NUMBERED = r"(?:/|\?p=)[0-9]{1,4}$"
# These parameters choose a part or a view of a page, or say where its visitor came from.
VIEW = r"(?i)(?:\w*page\w*|pg|start|offset|limit|cursor|after|before|sort\w*|order\w*|dir|view|ref|utm_\w+|[CO])="


def _parts(url: str) -> tuple[str, str, list[str]]:
    address, _, query = url.partition("#")[0].partition("?")
    origin = origin_of(address) if address.startswith(("http://", "https://")) else ""
    return origin, address[len(origin) :], query.split("&") if query else []


def _joined(origin: str, path: str, parameters: list[str], dropped: str) -> str:
    return "?".join([origin + path.rstrip("/"), *(each for each in parameters if not re.match(dropped, each))])


def without_language(url: str) -> str:
    """A form to compare addresses in. It has no last slash either."""
    origin, path, parameters = _parts(url)
    return _joined(origin, re.sub(IN_PATH, "", path), parameters, IN_QUERY)


def site_of(url: str) -> str:
    """
    >>> {site_of(url) for url in ("http://a.test/", "https://www.a.test/x", "https://fr.a.test/")}
    {'a.test'}
    """
    return re.sub(IN_HOST, "", _parts(url)[0]).partition("//")[2]


def is_routine_redirect(url: str, location: str) -> bool:
    """Whether a redirect only settles the last slash or the language.

    >>> [is_routine_redirect("https://a.test/docs", f"https://a.test/{to}") for to in ("docs/", "pt-BR/docs/", "doc")]
    [True, True, False]
    """
    if re.sub(rf"(?<=//){LANGUAGE}\.", "", location) != location:
        url, location = (re.sub(IN_HOST, "", each) for each in (url, location))
    return without_language(url) == without_language(location)


def first_page_of(url: str) -> str:
    """A form to compare addresses in, which all pages and views of one list share.

    >>> {first_page_of(f"https://a.test/news{end}") for end in ("", "/index.html", "/page/2/", "?page=3&sort=date")}
    {'https://a.test/news'}
    """
    origin, path, parameters = _parts(url)
    return _joined(origin, re.sub(PAGE_IN_PATH, "", re.sub(INDEX, "", path)), parameters, VIEW)


def subject_of(url: str) -> tuple[str, str]:
    """What the translations, pages and views of one page have in common."""
    origin, path, parameters = _parts(url)
    kept = "&".join(each for each in parameters if not re.match(IN_QUERY, each))
    return site_of(origin), first_page_of(f"{re.sub(IN_PATH, '', path)}?{kept}")


def list_above(subject: tuple[str, str]) -> tuple[str, str] | None:
    """The list that this would be a later page of. A bare number can as well name a product, so it proves nothing.

    >>> list_above(subject_of("https://a.test/news/2/")), list_above(subject_of("https://a.test/news-2/"))
    (('a.test', '/news'), None)
    """
    above, is_numbered = re.subn(NUMBERED, "", subject[1])
    return (subject[0], above) if is_numbered else None


def names_itself(page: str, address: str, is_start: bool = False) -> bool:
    """Whether an address that a page gives for itself is its own, here or where the site is published.

    A staging copy is on another host, and either may have the site in a folder.

    >>> page = "https://staging.test/pr-7/rye/index.html"
    >>> [names_itself(page, f"https://{to}") for to in ("a.test/rye/", "a.test/", "staging.test/rye/")]
    [True, False, False]
    """
    (origin, path, query), (other_origin, other_path, other_query) = _parts(page), _parts(address)
    shorter, longer = sorted((re.sub(INDEX, "", path), re.sub(INDEX, "", other_path)), key=len)
    if origin == other_origin:
        return shorter == longer and sorted(query) == sorted(other_query)
    return is_start or (sorted(query) == sorted(other_query) and (longer.endswith(shorter) if shorter else not longer))
