"""What a reply's body is, and what an element expects of it. One request serves every element that links to it."""

from enum import StrEnum, auto
from typing import Self

from msgspec import Struct, json

from linkdiver.model.link_type import LinkType, type_of_media

SVG_TYPE = "image/svg+xml"
ALGORITHMS = ("sha256", "sha384", "sha512")  # These are the hashes that `integrity` may name, weakest first.
FILE_TYPES = (LinkType.SCRIPT, LinkType.STYLESHEET, LinkType.FONT, LinkType.AUDIO, LinkType.VIDEO)


class Start(StrEnum):
    """What the first bytes of a body are. Stored runs hold these words."""

    IMAGE = auto()  # in any format but SVG
    SVG = auto()
    BARE_SVG = auto()  # It lacks its namespace, so it is only drawn when it is pasted into a page.
    PAGE = auto()
    MARKUP = auto()  # any other tag
    LFS_POINTER = auto()
    EMPTY = auto()
    OTHER = auto()


class Expects(StrEnum):
    """The words in `Element.expects`, which may also have hashes such as `sha256-…`."""

    MODULE = auto()
    QUIRKS = auto()  # It is a stylesheet of a page in quirks mode.
    HIDDEN = auto()  # It is an image that the markup hides, so it may be there to count visits.
    NOTHING = auto()  # No reply could trouble a visitor, as with an image of one pixel.
    TRANSLATION = auto()  # It is an alternate whose hreflang names a language.


class Content(Struct, frozen=True, omit_defaults=True):
    """An outcome holds this as JSON."""

    start: Start | None = None  # It is None if too little of the body was seen to tell.
    nosniff: bool = False
    is_file: bool = False  # The media type is only our guess from a file's name.
    hashes: tuple[str, ...] = ()  # There is one for each algorithm, if a link has `integrity`.
    ids: tuple[str, ...] | None = None  # These are read if a <use> leads here.

    def stored(self) -> str:
        return json.encode(self).decode()

    @classmethod
    def of(cls, stored: str | None) -> Self:
        return json.decode(stored or "{}", type=cls)

    def is_as_labelled(self, media_type: str) -> bool:
        """Whether it is plainly an image, a script or the like, rather than something in the place of one.

        >>> [Content(start).is_as_labelled("text/css") for start in (Start.OTHER, Start.PAGE)]
        [True, False]
        """
        if self.start is Start.OTHER:
            return type_of_media(media_type) in FILE_TYPES
        return self.start is (Start.SVG if media_type == SVG_TYPE else Start.IMAGE)
