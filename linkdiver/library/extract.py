"""The `extract_*` functions, and the `Document` that holds the same links as objects."""

from collections.abc import Callable, Iterable
from typing import Protocol, TypeVar

from linkdiver.library.link import Link
from linkdiver.library.links import Links
from linkdiver.library.markup import Markup

T = TypeVar("T", covariant=True)


class _Extractor(Protocol[T]):
    def __call__(
        self,
        html_markup: str | bytes,
        *,
        base_url: str | None = None,
        attrs: Iterable[str] | None = None,
        start_tag: str | None = None,
        unique: bool = False,
        make_absolute: bool = False,
        strict: bool = False,
    ) -> T: ...


def _function(name: str, doc: str, read: Callable[[Markup, bool, bool, bool], T]) -> _Extractor[T]:
    """Makes a public function with the options that all share. `read` is given the markup and the three switches."""

    def extract(
        html_markup: str | bytes,
        *,
        base_url: str | None = None,
        attrs: Iterable[str] | None = None,
        start_tag: str | None = None,
        unique: bool = False,
        make_absolute: bool = False,
        strict: bool = False,
    ) -> T:
        return read(Markup(html_markup, base_url, attrs, start_tag), unique, make_absolute, strict)

    extract.__name__ = extract.__qualname__ = name
    extract.__doc__ = doc
    return extract


def _extractor(name: str, keep: Callable[[Link], bool] | None, summary: str) -> _Extractor[list[str]]:
    def read(markup: Markup, unique: bool, make_absolute: bool, strict: bool) -> list[str]:
        if keep:
            urls = [link.link for link in markup.links(make_absolute, strict) if keep(link)]
        else:
            urls = [url for url, _, _ in markup.found(make_absolute)]
        # Repeats go last, so that an image is not lost because a hyperlink to it came first.
        return list(dict.fromkeys(urls)) if unique else urls

    return _function(name, f"{summary}, as strings in document order.", read)


extract_urls = _extractor("extract_urls", None, "All the URLs in the markup")
extract_image_urls = _extractor("extract_image_urls", Link.is_image, "The URLs of images")
extract_audio_urls = _extractor("extract_audio_urls", Link.is_audio, "The URLs of audio")
extract_video_urls = _extractor("extract_video_urls", Link.is_video, "The URLs of videos")
extract_stylesheet_urls = _extractor("extract_stylesheet_urls", Link.is_stylesheet, "The URLs of CSS")
extract_javascript_urls = _extractor("extract_javascript_urls", Link.is_javascript, "The URLs of JavaScript")
extract_script_urls = _extractor("extract_script_urls", Link.is_script, "The URLs on <script>, and of JavaScript")
extract_html_urls = _extractor("extract_html_urls", Link.is_html, "The URLs of HTML")
extract_webpage_urls = _extractor("extract_webpage_urls", Link.is_webpage, "The URLs of HTML not on <link> or <script>")
extract_hyperlink_urls = _extractor("extract_hyperlink_urls", Link.is_hyperlink, "The URLs on <a>")
extract_resource_urls = _extractor("extract_resource_urls", Link.is_resource, "The URLs in src, on <link> or <script>")
extract_weblink_urls = _extractor("extract_weblink_urls", Link.is_weblink, "The http, https and ftp URLs")
extract_base_url = _function(
    "extract_base_url",
    "`base_url`, else the first `<base href>`, else None. It takes the other functions' options, to no effect.",
    lambda markup, *_: markup.base.link if markup.base else None,
)


class Document(Links):
    """The links of a piece of markup, under the options of the `extract_*` functions."""

    def __init__(
        self,
        html_markup: str | bytes,
        base_url: str | None = None,
        attrs: Iterable[str] | None = None,
        start_tag: str | None = None,
        unique: bool = False,
        make_absolute: bool = False,
        strict: bool = False,
    ) -> None:
        markup = Markup(html_markup, base_url, attrs, start_tag)
        links: Iterable[Link] = markup.links(make_absolute, strict)
        if unique:
            first: dict[str, Link] = {}
            for link in links:
                first.setdefault(link.link, link)
            links = first.values()
        super().__init__(links)
        self._base = markup.base

    def get_base_link(self) -> Link | None:
        """`base_url`, else the first `<base href>`, else None."""
        return self._base


create_document = Document
