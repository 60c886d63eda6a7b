"""A sequence of links, with a getter for each kind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import overload

from linkdiver.library.arguments import list_of
from linkdiver.library.link import Link


def _getter(test: Callable[[Link], bool]) -> Callable[["Links"], list[Link]]:
    """Makes a method that returns the links of one kind."""
    return lambda links: list(filter(test, links))


class Links(Sequence[Link]):
    def __init__(self, links: Iterable[Link]) -> None:
        self._links = list_of("links", links, Link)

    @overload
    def __getitem__(self, index: int) -> Link: ...
    @overload
    def __getitem__(self, index: slice) -> list[Link]: ...
    def __getitem__(self, index: int | slice) -> Link | list[Link]:
        return self._links[index]

    def __iter__(self) -> Iterator[Link]:
        return iter(self._links)

    def __len__(self) -> int:
        return len(self._links)

    def __str__(self) -> str:
        return str(self.get_raw_links())

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    def get_links(self) -> list[Link]:
        return list(self)

    def get_raw_links(self) -> list[str]:
        return [link.link for link in self]

    def get_absolute_links(self) -> list[str]:
        return [link.absolute_link for link in self]

    get_absoulute_links = get_absolute_links  # surflink's spelling

    def get_valid_links(self, strict: bool = True) -> list[Link]:
        return [link for link in self if link.is_valid(strict)]

    get_linked = _getter(Link.is_linked)
    get_hyperlinks = _getter(Link.is_hyperlink)
    get_resources = _getter(Link.is_resource)
    get_weblinks = _getter(Link.is_weblink)
    get_images = _getter(Link.is_image)
    get_audios = _getter(Link.is_audio)
    get_videos = _getter(Link.is_video)
    get_stylesheets = _getter(Link.is_stylesheet)
    get_javascripts = _getter(Link.is_javascript)
    get_scripts = _getter(Link.is_script)
    get_htmls = _getter(Link.is_html)
    get_webpages = _getter(Link.is_webpage)


def create_links(links: Iterable[Link]) -> Links:
    """A `Links` sequence of these links."""
    return Links(links)


def get_urls_from_links(links: Iterable[Link]) -> list[str]:
    """The URL of each link, as a string."""
    return Links(links).get_raw_links()
