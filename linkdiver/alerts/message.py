"""The words of an alert: plain text for chat tools, and HTML for mail."""

import re
from collections.abc import Callable, Iterator
from html import escape
from urllib.parse import quote, urlsplit

from linkdiver.model import Reason, counted
from linkdiver.model.printable import printable
from linkdiver.model.readable import readable
from linkdiver.model.source_files import with_file_names
from linkdiver.options.check import DEFAULT_BASE_URL
from linkdiver.store.outbox import Alert, Entry

LISTED_IN_CHAT = 10
LONGEST_WORD, LONGEST_SENTENCE, LONGEST_NAME = 200, 600, 100
# With these, some chat tool begins a mention, a link, emphasis, code, an emoji or an entity. An underscore that
# follows a letter begins nothing, and is too common in URLs to be spelled out.
MARKUP = re.compile(r"[<>@`\[\]{}|*~\\]|(?<![A-Za-z0-9])_|:(?=[\w+-]+:)|&(?=#?\w+;)")

Spelling = Callable[[str], str]


def _clip(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most * 2 // 3]}…{text[-most // 3 + 1 :]}"


def shown(text: str) -> str:
    """A site's text, on one line of bounded length."""
    text = text.replace(DEFAULT_BASE_URL, "/")  # A folder's made-up address would look like a link.
    words = (_clip(with_file_names(readable(word)), LONGEST_WORD) for word in text.split(" ") if word)
    return printable(_clip(" ".join(words), LONGEST_SENTENCE))


def inert(text: str) -> str:
    """As `shown`, but it can mention nobody and format nothing. In a URL, the escaped form means the same.

    >>> inert("https://a.test/_b_c_/*d*?e=1&f=<!channel>@here")
    'https://a.test/%5Fb_c_/%2Ad%2A?e=1&f=%3C!channel%3E%40here'
    """
    return MARKUP.sub(lambda mark: f"%{ord(mark[0]):02X}", shown(text))


def title_of(alert: Alert, spell: Spelling = inert) -> str:
    site = spell(_clip(alert.site, LONGEST_NAME)) + (f" ({spell(alert.owner)})" if alert.owner else "")
    if alert.is_unchecked:
        return f"linkdiver: {site} could not be checked"
    counts = f"{alert.new:,} new, {alert.still:,} still broken, {alert.fixed:,} fixed"
    return f"linkdiver: {site}: {counts}{', not fully checked' * bool(alert.gaps)}"


def _elsewhere(entry: Entry) -> str:
    return f" and {counted(entry.pages - 1, 'more page')}" if entry.pages > 1 else ""


def _listed(entries: list[Entry], count: int, spell: Spelling) -> Iterator[str]:
    for entry in entries:
        fix = f" → try {spell(entry.suggestion)}" if entry.suggestion else ""
        yield f"• {spell(entry.url)} ({entry.reason}) on {spell(entry.place)}{_elsewhere(entry)}{fix}"
    if entries and count > len(entries):
        yield f"… and {count - len(entries):,} more"


def lines_of(
    alert: Alert, fits: Callable[[list[str]], bool], spell: Spelling = inert, most: int = LISTED_IN_CHAT
) -> list[str]:
    """What follows the title: as much as fits. Problems are left out first, and the report's address last."""
    opening = [*alert.remarks, *(f"Incomplete: {spell(gap)}" for gap in alert.gaps)]
    closing = [f"Report: {alert.report_url}"] if alert.report_url else []

    def longest_first() -> Iterator[list[str]]:
        for count in range(min(most, len(alert.new_entries) + len(alert.still_entries)), 0, -1):
            new = alert.new_entries[:count]
            still = list(_listed(alert.still_entries[: count - len(new)], alert.still, spell))
            yield [*opening, *_listed(new, alert.new, spell), *["Still broken:"] * bool(still), *still, *closing]
        for count in range(len(opening), -1, -1):
            yield opening[:count] + closing

    return next(filter(fits, longest_first()), [])


def _link(url: str, text: str) -> str:
    """Only a page that a reader can open becomes a link."""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or (parts.hostname or "").endswith(".invalid"):
        return escape(text)
    return f'<a href="{escape(quote(url, safe="%/:?#[]@!$&()*+,;=~"))}">{escape(text)}</a>'


def _item(entry: Entry) -> str:
    text = f", as “{escape(shown(_clip(entry.text, LONGEST_NAME)))}”" if entry.text else ""
    lines = [
        f"<b>{escape(shown(entry.url))}</b> ({entry.reason})",
        escape(Reason(entry.reason).message),
        f"On {_link(entry.page, shown(entry.place))}{text}{',' * bool(text and entry.pages > 1)}{_elsewhere(entry)}",
        *([f"Try <b>{escape(shown(entry.suggestion))}</b>"] if entry.suggestion else []),
    ]
    return f'<li style="margin-bottom: 12px">{"<br>".join(lines)}</li>'


def html_of(alert: Alert, has_report: bool) -> str:
    """Mail programs drop stylesheets, and choose their own colours in dark mode, so this has next to no style."""
    parts = [f"<h2>{escape(title_of(alert, shown).removeprefix('linkdiver: '))}</h2>"]
    parts += [f"<p>{escape(remark)}</p>" for remark in alert.remarks]
    parts += [f"<p><b>Incomplete:</b> {escape(shown(gap))}</p>" for gap in alert.gaps]
    sections = ("New", alert.new_entries, alert.new), ("Still broken", alert.still_entries, alert.still)
    for name, entries, count in sections:
        if entries:
            parts += [f"<h3>{name}</h3>", f"<ul>{''.join(map(_item, entries))}</ul>"]
            parts += [f"<p>… and {count - len(entries):,} more</p>"] * (count > len(entries))
    if alert.report_url:
        parts.append(f"<p>Report: {_link(alert.report_url, alert.report_url)}</p>")
    parts += ["<p>The latest report is attached.</p>"] * has_report
    style = "font: 14px/1.5 system-ui, sans-serif; max-width: 50em; overflow-wrap: anywhere"
    return f'<div style="{style}">{"".join(parts)}</div>'
