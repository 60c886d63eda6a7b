"""The fields that a query can filter and group by. This table drives the parser, the SQL, --help and the docs."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from linkdiver.model import LinkType, Reason, State, Verdict
from linkdiver.query import conditions as read
from linkdiver.query.conditions import Condition, Test
from linkdiver.query.tokens import Token


class FieldScope(StrEnum):
    """What a field is a fact about. Documents and refs are far fewer than links, so most filters run on those."""

    DOCUMENT = "document"
    REF = "ref"
    WHOLE_URL = "url"
    TEXT = "text"


DOCUMENT, REF, WHOLE_URL, TEXT = FieldScope
NO_VALUE, UNCHECKED = "(none)", "(unchecked)"


class Field(NamedTuple):
    key: str  # its name in a grouping
    usage: str  # its filter
    meaning: str
    scope: FieldScope
    read: Callable[[str, Token], Condition | Test]
    sql: str = ""  # if not the column named as the key
    any_of: bool = False  # whether commas separate several values
    words: tuple[str, ...] = ()  # every value that it can have, if they are few
    needs_status: bool = False

    @property
    def modifier(self) -> str:
        return self.usage.partition(":")[0]

    @property
    def column(self) -> str:
        return self.sql or self.key

    @property
    def key_sql(self) -> str:
        """The key of a link's group, as text."""
        value = f"CAST({self.column} AS TEXT)"
        if self.read is read.boolean:
            value = f"CASE {self.column} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"
        value = f"coalesce({value}, '{NO_VALUE}')"
        return f"iif(status_code IS NULL, '{UNCHECKED}', {value})" if self.needs_status else value


def _one_of(key: str, meaning: str, words: type[StrEnum]) -> Field:
    return Field(key, f"{key}:V", meaning, REF, read.code, any_of=True, words=tuple(map(str, words)))


def _of_reply(usage: str, meaning: str, condition: Callable[[str, Token], Condition], sql: str = "") -> Field:
    """A field that has no value until the link's target has been requested."""
    return Field(usage.partition(":")[0], usage, meaning, REF, condition, sql, needs_status=True)


URL = Field("url", "regexp:RE", "RE matches in the absolute URL; RE alone means the same", WHOLE_URL, read.url)
STATE = _one_of("state", f"the state is V: {', '.join(State)}", State)
FIELDS = (
    URL,
    Field("host", "host:RE", "RE matches in the host, which includes an unusual port", REF, read.regexp),
    Field("page", "page:RE", "RE matches in the URL of the page that holds the link", DOCUMENT, read.regexp, "url"),
    Field("text", "text:S", "the link's text contains S, in any case", TEXT, read.text),
    Field(
        "tag", "tag:NAME[/REL]", "the element is NAME, and REL is its rel or a word of it", REF, read.tag, any_of=True
    ),
    _one_of("type", f"the type is V: {', '.join(LinkType)}", LinkType),
    Field("visible", "visible:B", "the link is shown (true) or hidden (false)", REF, read.boolean),
    Field("internal", "internal:B", "the target is on the own site (true) or not (false)", REF, read.boolean),
    Field("depth", "depth:N", "its page is N clicks from a start page; also >N, >=N, <N, <=N", DOCUMENT, read.number),
    _of_reply(
        "status_code:N", "the status after redirects is N, or in a class such as 4xx; 0 is no reply", read.status
    )._replace(any_of=True),
    _of_reply("status_ok:B", "the status is 2xx (true) or another (false)", read.boolean, "status_code / 100 = 2"),
    _of_reply("content_type:S", "the media type contains S; it is none if the reply named no type", read.substring),
    _one_of("verdict", f"the verdict is V: {', '.join(Verdict)}", Verdict),
    _one_of("reason", "the reason code is V, such as not-found or moved", Reason),
    STATE,
    Field("owner", "owner:V", "the page's owner is V, in any case", DOCUMENT, read.name),
)
BY_MODIFIER = {field.modifier: field for field in FIELDS}
BY_KEY = {field.key: field for field in FIELDS}
