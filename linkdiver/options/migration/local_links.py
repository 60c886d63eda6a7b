"""Other checkers see a link to a local file as `file:///…` or `http://localhost…`, and we as an https URL."""

import re
from pathlib import Path

from linkdiver.options.migration.regexps import unless

SLASH = r"\\?/"
FILE_SCHEME = r"(?<![\w/.-])file\\?:"
# These are the folders in which GitHub Actions puts a repository.
WORKSPACES = (rf"{SLASH}home{SLASH}runner{SLASH}work(?:{SLASH}[\w.\\-]+){{2}}", rf"{SLASH}github{SLASH}workspace")
ANY_HOST = re.compile(rf"http[^:]*:(?:{SLASH}){{2}}(?!(?:\((?:\?:)?)*(?:\w|\\\[))")


class LocalLinks:
    """Makes another checker's regexp treat local links as it did. `theirs` is such a link, as that checker saw it."""

    def __init__(self, base_url: str | None, theirs: str) -> None:
        self._theirs = theirs
        # `top` is a regexp for what a local link begins with, up to the slash.
        if base_url:  # The other checker then saw the same URLs as we do.
            self.top = re.escape(base_url.removesuffix("/")).replace(r"\.", "[.]").replace(r"\-", "-")
            self._ours = []
        else:
            self.top = r"https://\w+[.]invalid"
            self._ours = ["https://site.invalid/a", "https://repository.invalid/a"]

    def from_file_urls(self, pattern: str) -> str:
        """Raises ValueError if the regexp names a folder that is not known to be this one.

        >>> LocalLinks("https://a.test/", "").from_file_urls("^file:///.*/old/")
        '^https://a[.]test.*/old/'
        """
        here = "".join(rf"\\?{re.escape(character)}" for character in Path.cwd().as_uri().removeprefix("file://"))
        root = rf"(?:{SLASH}){{2}}(?:{'|'.join((here, *WORKSPACES))})(?={SLASH}|$)"
        anywhere = rf"(?:{SLASH}){{0,3}}(?=\(?\.[*+]|[|)]|$)"
        pattern = re.sub(rf"{FILE_SCHEME}(?:{root}|{anywhere})|(?<=^\^)file$", lambda _: self.top, pattern)
        if re.search(FILE_SCHEME, pattern):
            raise ValueError("it names a place outside this folder; match the path from this folder's top instead")
        return pattern

    def _matches_ours(self, pattern: str) -> bool:
        return any(re.search(pattern, url) for url in self._ours) and not re.search(pattern, self._theirs)

    def _may_match_ours(self, pattern: str) -> bool:
        return bool(self._ours and ANY_HOST.search(pattern)) or self._matches_ours(pattern)

    def for_exclude(self, pattern: str) -> str:
        r"""Left as it is, `^https://` would skip every local link, and the check would pass without a look at them.

        >>> print(*map(LocalLinks(None, "file:///a").for_exclude, ("^http", "^https://b.test")))
        ^(?!https://\w+[.]invalid/)http ^https://b.test
        """
        if (moved := self.from_file_urls(pattern)) != pattern:
            return moved
        return unless(pattern, f"^{self.top}/") if self._may_match_ours(pattern) else pattern

    def for_remap(self, pattern: str) -> str:
        """The match must cover the same text as before, since that is what gets replaced."""
        if self._may_match_ours(pattern) and self._matches_ours(pattern := f"(?!{self.top}/)(?:{pattern})"):
            raise ValueError(f"it would also match links to local files, which we see as {self._ours[0][:-1]}…")
        return pattern
