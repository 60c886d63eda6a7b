"""A sequence of links, with a getter for each kind."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import overload

from linkdiver.library.arguments import list_of
from linkdiver.library.link import Link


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

    def _those(self, test: Callable[[Link], bool]) -> list[Link]:
        return list(filter(test, self))

    def get_links(self) -> list[Link]:
        return list(self)

    def get_raw_links(self) -> list[str]:
        return [link.link for link in self]

    def get_absolute_links(self) -> list[str]:
        return [link.absolute_link for link in self]

    get_absoulute_links = get_absolute_links  # surflink's spelling

    def get_valid_links(self, strict: bool = True) -> list[Link]:
        return self._those(lambda link: link.is_valid(strict))

    def get_linked(self) -> list[Link]:
        return self._those(Link.is_linked)

    def get_hyperlinks(self) -> list[Link]:
        return self._those(Link.is_hyperlink)

    def get_resources(self) -> list[Link]:
        return self._those(Link.is_resource)

    def get_weblinks(self) -> list[Link]:
        return self._those(Link.is_weblink)

    def get_images(self) -> list[Link]:
        return self._those(Link.is_image)

    def get_audios(self) -> list[Link]:
        return self._those(Link.is_audio)

    def get_videos(self) -> list[Link]:
        return self._those(Link.is_video)

    def get_stylesheets(self) -> list[Link]:
        return self._those(Link.is_stylesheet)

    def get_javascripts(self) -> list[Link]:
        return self._those(Link.is_javascript)

    def get_scripts(self) -> list[Link]:
        return self._those(Link.is_script)

    def get_htmls(self) -> list[Link]:
        return self._those(Link.is_html)

    def get_webpages(self) -> list[Link]:
        return self._those(Link.is_webpage)


def create_links(links: Iterable[Link]) -> Links:
    """A `Links` sequence of these links."""
    return Links(links)


def get_urls_from_links(links: Iterable[Link]) -> list[str]:
    """The URL of each link, as a string."""
    return Links(links).get_raw_links()
