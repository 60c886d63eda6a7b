"""The fields that a query can filter and group by. These tables drive the parser, the SQL, --help and the docs."""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from linkdiver.model import LinkType, Reason, State, Verdict
from linkdiver.query import conditions as read
from linkdiver.query.addresses import Address
from linkdiver.query.conditions import Condition, Test
from linkdiver.query.health import LinkHealth, PageHealth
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
    read: Callable[[str, Token], Condition | Test | Address]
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
        """The key of a row's group, as text."""
        value = f"CAST({self.column} AS TEXT)"
        if self.read is read.boolean:
            value = f"CASE {self.column} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END"
        value = f"coalesce({value}, '{NO_VALUE}')"
        return f"iif(status_code IS NULL, '{UNCHECKED}', {value})" if self.needs_status else value


class RowKind:
    """What a query asks about, with its fields. Of two fields with one key, the first is the one to group by."""

    def __init__(self, noun: str, command: str, fields: tuple[Field, ...]) -> None:
        self.noun, self.command, self.fields = noun, command, fields
        self.by_modifier = {field.modifier: field for field in fields}
        self.by_key: dict[str, Field] = {}
        for field in fields:
            self.by_key.setdefault(field.key, field)


def _one_of(key: str, meaning: str, words: type[StrEnum]) -> Field:
    return Field(key, f"{key}:V", meaning, REF, read.code, any_of=True, words=tuple(map(str, words)))


def _of_reply(usage: str, meaning: str, condition: Callable[[str, Token], Condition], sql: str = "") -> Field:
    """A field that has no value until the link's target has been requested."""
    return Field(usage.partition(":")[0], usage, meaning, REF, condition, sql, needs_status=True)


def _of_page(usage: str, meaning: str, condition: Callable[[str, Token], Condition], sql: str = "") -> Field:
    return Field(usage.partition(":")[0], usage, meaning, DOCUMENT, condition, sql)


def _health(names: type[StrEnum], scope: FieldScope) -> Field:
    meaning = f"the report's Site health lists it under V: {', '.join(names)}"
    return Field("health", "health:V", meaning, scope, read.among_codes, "health(id)", True, tuple(map(str, names)))


URL = Field("url", "regexp:RE", "RE matches in the absolute URL; RE alone means the same", WHOLE_URL, read.url)
EXACT_URL = Field(
    "url", "url:URL", "the URL is exactly this one, or this path on the own site", WHOLE_URL, read.exact_url
)
OWNER = Field("owner", "owner:V", "the page's owner is V, in any case", DOCUMENT, read.name)
REDIRECTS = "coalesce(json_array_length(chain), iif(status_code IS NULL, NULL, 0))"
STATE = _one_of("state", f"the state is V: {', '.join(State)}", State)
FIELDS = (
    URL,
    EXACT_URL,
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
    Field("final_url", "final_url:RE", "RE matches in the URL at which the redirects, if any, end", REF, read.regexp),
    Field(
        "redirects", "redirects:N", "it leads through N redirects; also >N, >=N, <N, <=N", REF, read.number, REDIRECTS
    ),
    _one_of("verdict", f"the verdict is V: {', '.join(Verdict)}", Verdict),
    _one_of("reason", "the reason code is V, such as not-found or moved", Reason),
    STATE,
    OWNER,
    _health(LinkHealth, REF),
)
PAGE_FIELDS = (
    URL,
    EXACT_URL,
    _of_page("file:RE", "RE matches in its path in a checked folder", read.regexp),
    _of_page("title:S", "its title contains S, in any case", read.words),
    _of_page("depth:N", "it is N clicks from a start page; any N may also be >N, >=N, <N, <=N", read.number),
    _of_page("inlinks:N", "N other pages link to it, directly or through redirects", read.number, "inlinks(target)"),
    _of_page(
        "outlinks:N", "it links to N other addresses, not counting what it loads", read.number, "outlinks(target)"
    ),
    _of_page("broken:N", "N of its links are broken and not ignored", read.number, "broken(id)"),
    _of_page("orphan:B", "no links lead to it from a start page (true)", read.boolean, "orphan(id)"),
    _of_page("noindex:B", "it asks search engines to leave it out (true)", read.boolean),
    _of_page("canonical:RE", "RE matches in its canonical URL", read.regexp),
    _of_page(
        "in_sitemap:B", "an entry of a sitemap that was read leads to it (true)", read.boolean, "in_sitemap(target)"
    ),
    _of_page("size:N", "its HTML has N bytes, as in >100000 or >=1.5MB", read.size),
    _of_page("time:N", "its download took N seconds, as in >2 or >=300ms", read.time, "round(seconds, 3)"),
    OWNER,
    _health(PageHealth, DOCUMENT),
)
LINK_ROWS, PAGE_ROWS = RowKind("link", "query", FIELDS), RowKind("page", "pages", PAGE_FIELDS)
BY_MODIFIER, BY_KEY = LINK_ROWS.by_modifier, LINK_ROWS.by_key
# Pages can be sorted by these.
MEASURES = {field.key: field for field in PAGE_FIELDS if field.read in (read.number, read.size, read.time)}
