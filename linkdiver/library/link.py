"""One URL, with what its element says about it."""

from dataclasses import InitVar, dataclass, field
from types import NoneType

from linkdiver.library import url_lists
from linkdiver.library.arguments import require
from linkdiver.model import LinkType, media_type_of_path, type_of_media, urls

TYPE_BY_TAG = {tag: LinkType(tag) for tag in ("audio", "video", "script")}
TYPE_BY_TAG |= {"img": LinkType.IMAGE, "iframe": LinkType.PAGE}
HEAD_TAGS = ("link", "script")
WEB_SCHEMES = ("http:", "https:", "ftp:")
SCHEMES_OF_FILES = (*WEB_SCHEMES, "file:")
ANY_BASE = "https://site.invalid/"  # lets the parser find the path of a relative reference


def _guess_type(url: str) -> LinkType | None:
    parsed = urls.parse(urls.join(ANY_BASE, url) or url)
    if not parsed or parsed.protocol not in SCHEMES_OF_FILES:
        return None
    return type_of_media(media_type_of_path(parsed.pathname) or "text/html")


@dataclass(slots=True, unsafe_hash=True)
class Link:
    """A URL and the element that holds it. `strict` forbids judging its kind by its extension."""

    link: str
    tag_name: str
    tag_attr: str | None
    base_link: str | None = None
    type: str | None = None
    rel_attr: str | None = None
    make_absolute: InitVar[bool] = False
    strict: bool = field(default=False, repr=False)

    def __post_init__(self, make_absolute: bool) -> None:
        self.tag_name = self.tag_name.lower()
        if make_absolute:
            self.link = self.get_absolute_link()

    def __str__(self) -> str:
        return self.link

    def get_link(self) -> str:
        return self.link

    def get_absolute_link(self) -> str:
        """The URL resolved against `base_link`; without one, BaseUrlNotExists."""
        return url_lists.make_url_absolute(self.base_link or "", self.link)

    @property
    def absolute_link(self) -> str:
        return self.get_absolute_link()

    def _content_type(self) -> LinkType | None:
        if self.type and (declared := self.type.strip().lower()):
            return LinkType.SCRIPT if declared == "module" else type_of_media(declared)
        if self.rel_attr and "stylesheet" in self.rel_attr.lower().split():
            return LinkType.STYLESHEET
        return TYPE_BY_TAG.get(self.tag_name) or (None if self.strict else _guess_type(self.link))

    def is_valid(self, strict: bool = True) -> bool:
        """Whether `filter_valid_urls` keeps it or, if not `strict`, whether `filter_raw_valid_urls` does."""
        return url_lists.is_valid(self.link) if strict else bool(url_lists.RAW_VALID.fullmatch(self.link))

    def is_linked(self) -> bool:
        return self.tag_name == "link"

    def is_hyperlink(self) -> bool:
        return self.tag_name == "a"

    def is_resource(self) -> bool:
        return (self.tag_attr or "").lower() == "src" or self.tag_name in HEAD_TAGS

    def is_weblink(self) -> bool:
        parsed = urls.parse(urls.join(self.base_link or "", self.link) or self.link)
        return bool(parsed and parsed.protocol in WEB_SCHEMES)

    def is_image(self) -> bool:
        return self._content_type() is LinkType.IMAGE

    def is_audio(self) -> bool:
        return self._content_type() is LinkType.AUDIO

    def is_video(self) -> bool:
        return self._content_type() is LinkType.VIDEO

    def is_stylesheet(self) -> bool:
        return (not self.strict or self.is_linked()) and self._content_type() is LinkType.STYLESHEET

    def is_javascript(self) -> bool:
        return (not self.strict or self.tag_name == "script") and self._content_type() is LinkType.SCRIPT

    def is_script(self) -> bool:
        return self.tag_name == "script" or self.is_javascript()

    def is_html(self) -> bool:
        return self._content_type() is LinkType.PAGE

    def is_webpage(self) -> bool:
        return self.tag_name not in HEAD_TAGS and self.is_html()


def create_link(
    url: str,
    tag_name: str,
    tag_attr: str | None,
    *,
    base_link: str | None = None,
    type: str | None = None,
    rel_attr: str | None = None,
    make_absolute: bool = False,
    strict: bool = False,
) -> Link:
    """The link that `<tag_name tag_attr=url type=type rel=rel_attr>` would give."""
    require("url", url, str)
    require("tag_name", tag_name, str)
    for name, value in {"tag_attr": tag_attr, "base_link": base_link, "type": type, "rel_attr": rel_attr}.items():
        require(name, value, str, NoneType)
    return Link(url, tag_name, tag_attr, base_link, type, rel_attr, make_absolute, strict)
