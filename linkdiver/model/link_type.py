"""Tells what kind of thing a link leads to, from a media type or a file extension."""

import posixpath
from enum import StrEnum, auto
from functools import cache


class LinkType(StrEnum):
    PAGE = auto()
    IMAGE = auto()
    SCRIPT = auto()
    STYLESHEET = auto()
    FONT = auto()
    AUDIO = auto()
    VIDEO = auto()
    FRAME = auto()
    DOCUMENT = auto()
    FORM = auto()
    CONTACT = auto()
    OTHER = auto()


HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
MEDIA = (LinkType.IMAGE, LinkType.AUDIO, LinkType.VIDEO)
CONTACT_SCHEMES = ("mailto:", "tel:", "sms:", "callto:", "fax:", "sip:", "xmpp:")

# A media type has the type of the first prefix that it starts with.
TYPE_BY_MEDIA_PREFIX = {
    LinkType.PAGE: tuple(HTML_TYPES),
    LinkType.STYLESHEET: ("text/css",),
    LinkType.SCRIPT: (
        *("text/javascript", "text/x-javascript", "application/javascript", "application/x-javascript"),
        *("text/ecmascript", "text/x-ecmascript", "application/ecmascript", "application/x-ecmascript"),
        *("text/jscript", "text/livescript"),
    ),
    LinkType.IMAGE: ("image/",),
    LinkType.AUDIO: ("audio/",),
    LinkType.VIDEO: ("video/",),
    LinkType.FONT: ("font/", "application/font-", "application/x-font-", "application/vnd.ms-fontobject"),
    LinkType.DOCUMENT: (
        *("text/plain", "text/csv", "text/markdown", "application/pdf", "application/rtf", "application/epub"),
        *("application/msword", "application/vnd.ms-", "application/vnd.openxml", "application/vnd.oasis"),
    ),
}

# Python's own table lacks these formats in some of the versions that we support.
NEWER_EXTENSIONS = {
    ".js": "text/javascript",
    ".mjs": "text/javascript",
    ".xhtml": "application/xhtml+xml",
    ".webp": "image/webp",
    ".jxl": "image/jxl",
    ".apng": "image/apng",
    ".woff": "font/woff",
    ".woff2": "font/woff2",
    ".ttf": "font/ttf",
    ".otf": "font/otf",
    ".eot": "application/vnd.ms-fontobject",
    ".ogg": "audio/ogg",
    ".oga": "audio/ogg",
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".ogv": "video/ogg",
    ".m4v": "video/mp4",
    ".mkv": "video/x-matroska",
    ".md": "text/markdown",
    ".rst": "text/x-rst",
    ".rss": "application/rss+xml",
    ".atom": "application/atom+xml",
    ".rtf": "application/rtf",
    ".epub": "application/epub+zip",
    ".docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".pptx": "application/vnd.openxmlformats-officedocument.presentationml.presentation",
    ".odt": "application/vnd.oasis.opendocument.text",
    ".ods": "application/vnd.oasis.opendocument.spreadsheet",
    ".gz": "application/gzip",
    ".tgz": "application/gzip",
    ".bz2": "application/x-bzip2",
    ".xz": "application/x-xz",
    ".7z": "application/x-7z-compressed",
    ".jar": "application/java-archive",
    ".iso": "application/octet-stream",
    ".dmg": "application/octet-stream",
}
# Python's table knows these as source code, but a server runs them and may answer with anything.
SERVER_PAGES = (".php", ".pl")


@cache
def _media_by_extension() -> dict[str, str]:
    import mimetypes

    # A fresh table holds Python's defaults alone, so the answer is the same on every machine.
    table = mimetypes.MimeTypes().types_map[True] | NEWER_EXTENSIONS
    return {extension: media for extension, media in table.items() if extension not in SERVER_PAGES}


def media_type_of_path(path: str) -> str | None:
    """
    >>> media_type_of_path("/img/Logo.PNG"), media_type_of_path("/shop.php")
    ('image/png', None)
    """
    name = path.rpartition("/")[2]
    # Java servers put the session after the name: /logo.png;jsessionid=…
    return _media_by_extension().get(posixpath.splitext(name.partition(";jsessionid=")[0])[1].lower())


def type_of_media(media_type: str) -> LinkType:
    """
    >>> type_of_media("font/woff2")
    <LinkType.FONT: 'font'>
    """
    for link_type, prefixes in TYPE_BY_MEDIA_PREFIX.items():
        if media_type.startswith(prefixes):
            return link_type
    return LinkType.OTHER


def type_of_target(url: str, media_type: str | None = None) -> LinkType:
    """Tells a target's type from the media type of a successful reply, or else from its address.

    >>> [str(type_of_target(url)) for url in ("https://a.test/menu.pdf?v=2", "https://a.test", "mailto:a@a.test")]
    ['document', 'page', 'contact']
    """
    if media_type and (told := type_of_media(media_type)) is not LinkType.OTHER:
        return told
    if not url.startswith(("http://", "https://")):
        return LinkType.CONTACT if url.startswith(CONTACT_SCHEMES) else LinkType.OTHER
    path = url.partition("?")[0].partition("//")[2].partition("/")[2]
    if guessed := media_type_of_path(path):
        return type_of_media(guessed)
    return LinkType.OTHER if media_type else LinkType.PAGE
