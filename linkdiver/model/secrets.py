"""Replaces the user's secrets in a text with masks, and the masks with the secrets again."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any
from urllib.parse import quote, quote_plus, unquote

MASK_BEGINS = "~masked-"
MASK = re.compile(MASK_BEGINS + r"[0-9a-f]+(?:\.[0-9]+)?~")
MANY = 100  # A browser's export has thousands of cookies, which are too many to look for one by one.
MOST_ENCODINGS = 4  # A URL that is passed on as a parameter is encoded once more each time.
# The usual ways to put a value in a URL. A mask holds the place in this list, so new ones go at the end.
SPELLINGS: tuple[Callable[[str], str], ...] = (
    str,
    partial(quote, safe=""),
    quote,
    quote_plus,
    unquote,
    partial(quote, safe="!'()*"),
    partial(quote, safe="!$%&'()*+,/:;=@"),
    lambda value: quote(quote(value, safe="")),
    lambda value: re.sub("%..", lambda escape: escape[0].lower(), quote(value, safe="")),
)


def _decoded(text: str) -> str:
    """The same for all spellings of a text: percent-encoded once or more, or escaped for JSON or a regexp."""
    for _ in range(MOST_ENCODINGS if "%" in text else 0):
        text = unquote(text)
    return text.replace("\\", "").replace("+", " ")


@cache
def _any_spelling(decoded: str) -> re.Pattern[str]:
    def spellings(character: str) -> str:
        escaped = "".join(f"%(?:25)*{byte:02x}" for byte in character.encode(errors="replace"))
        return f"(?i:{escaped})|{re.escape(character)}"

    ways = (f"{spellings(' ')}|{spellings('+')}" if each == " " else spellings(each) for each in decoded)
    return re.compile(r"(?:\\|(?i:%(?:25)*5c))*".join(f"(?:{way})" for way in ways))


class Secrets:
    """A mask stands for a secret's name and spelling, and so stays the same when the secret is renewed.

    >>> secrets = Secrets([("session", "k3/Zp+9vTx")])
    >>> print(masked := secrets.mask("/a;s=k3/Zp+9vTx?next=k3%2FZp%2B9vTx"))
    /a;s=~masked-d5d4~?next=~masked-d5d4.1~
    >>> secrets.unmask(masked), Secrets([("session", "renewed/1")]).unmask(masked)
    ('/a;s=k3/Zp+9vTx?next=k3%2FZp%2B9vTx', '/a;s=renewed/1?next=renewed%2F1')
    """

    def __init__(self, named_values: Iterable[tuple[str, str]] = ()) -> None:
        self._labels: dict[str, str] = {}  # The keys are the decoded secrets.
        self._masks: dict[str, str] = {}  # The keys are the spellings.
        self._spellings: dict[str, str] = {}  # The keys are the masks.
        self._counts: Counter[str] = Counter()
        for name, value in named_values:
            if (decoded := _decoded(value)) and decoded not in self._labels:
                label = f"{zlib.crc32(name.encode(errors='replace')) & 0xFFFF:04x}"
                while label in self._counts:
                    label += "0"
                self._labels[decoded] = label
                for spell in SPELLINGS:
                    self._add(label, spell(value.encode(errors="replace").decode()))
        self._longest_first = sorted(self._labels, key=len, reverse=True)  # One secret may be part of another.
        self._shortest = min(map(len, self._labels), default=0)
        self._by_beginning: dict[str, list[str]] = defaultdict(list)
        for secret in self._labels:
            self._by_beginning[secret[: self._shortest]].append(secret)

    def __bool__(self) -> bool:
        return bool(self._labels)

    def _add(self, label: str, spelling: str) -> str:
        number = self._counts[label]
        self._counts[label] += 1
        mask = f"{MASK_BEGINS}{label}.{number}~" if number else f"{MASK_BEGINS}{label}~"
        self._spellings[mask] = spelling
        return self._masks.setdefault(spelling, mask)

    def _mask_of(self, label: str, found: re.Match[str]) -> str:
        return self._masks.get(found[0]) or self._add(label, found[0])

    def _candidates(self, *texts: str) -> list[str]:
        if len(self._labels) < MANY:
            return self._longest_first
        size, known = self._shortest, self._by_beginning
        pieces = (text[at : at + size] for text in set(texts) for at in range(len(text) - size + 1))
        return sorted({secret for piece in known.keys() & pieces for secret in known[piece]}, key=len, reverse=True)

    def mask(self, text: str) -> str:
        decoded = _decoded(text)
        for secret in self._candidates(text, decoded):
            if secret in decoded or secret in text:
                text = _any_spelling(secret).sub(partial(self._mask_of, self._labels[secret]), text)
        return text

    def mask_within(self, value: Any) -> Any:
        """Masks every string among the values of nested lists, tuples and dictionaries."""
        if isinstance(value, str):
            return self.mask(value)
        if isinstance(value, dict):
            return {key: self.mask_within(each) for key, each in value.items()}
        if isinstance(value, list | tuple):
            return [each if type(each) is int else self.mask_within(each) for each in value]
        return value

    def unmask(self, text: str) -> str:
        """The mask of a secret that is not among these stays as it is."""
        return MASK.sub(lambda mask: self._spellings.get(mask[0], mask[0]), text) if MASK_BEGINS in text else text


NO_SECRETS = Secrets()
