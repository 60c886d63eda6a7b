"""Puts linkdiver's messages in the screen's terms. They are written for the command line, and stored that way."""

import re

from linkdiver.options.check import Options
from linkdiver.options.declaration import as_flag, as_key, declarations
from linkdiver.query.addresses import spelled_within
from linkdiver.store.run import COMMAND_LINE

# The label of each option's control. The forms take their labels from here, so a message names what the user sees.
LABELS = {
    "scope": "Crawl",
    "max_pages": "Page limit",
    "no_external": "Skip external links",
    "ignore_robots": "Ignore robots.txt",
    "header": "Login",
    "cookies": "Login",
    "exclude": "Leave out",
    "include": "Keep to",
    "strip_param": "Drop parameters",
    "sitemap": "Sitemap",
    "min_pages": "Minimum pages",
    "max_depth": "Depth limit",
    "max_time": "Time limit",
    "concurrency": "Requests at a time",
    "timeout": "Timeout",
    "render": "Run scripts",
    "base_url": "Base address",
    "resume": "Resume",
}
OF_THE_SERVER = ("allow_private",)
NAMES = {flag: name for name, each in declarations(Options).items() for flag in (as_flag(name), each.short) if flag}
# Only an option that stands as a word is one, so an address such as /git/--exclude stays as it is.
MENTION = re.compile(
    rf"(?<![^\s(])(?:(?P<verb>[Pp]ass|add) )?(?P<flag>{'|'.join(NAMES)})(?![\w-])"
    r"(?(verb)(?: (?!(?:or|to|and)\b)(?P<value>'[^']*'(?:\"'\"'[^']*')*|\S*[^\s,.]))?)"
)
TWICE = re.compile(r"(“[^”]+”) or \1")


def on_screen(message: str, set_in: str | None = None) -> str:
    """Names each option by its control, or says where it lives if it has none. `set_in` is that of `RunInfo`.

    >>> on_screen("If that is right, pass --min-pages 1, or use --remap.")
    "If that is right, set “Minimum pages” to 1, or use the command line's “remap” option."
    """

    def reworded(mention: re.Match[str]) -> str:
        name, verb, value = NAMES[mention["flag"]], mention["verb"], mention["value"]
        if not set_in and name in LABELS:
            control = f"“{LABELS[name]}”"
        else:
            control = f"the {set_in or ('server' if name in OF_THE_SERVER else COMMAND_LINE)}'s “{as_key(name)}” option"
        if not verb:
            return control
        first, rest = ("set", f"{control} to {value}") if value else ("use", control)
        return f"{first.title() if verb.istitle() else first} {rest}"

    return TWICE.sub(r"\1", MENTION.sub(reworded, spelled_within(message)))
