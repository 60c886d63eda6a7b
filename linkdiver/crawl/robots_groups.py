"""Chooses the groups of a robots.txt that are meant for us. Protego would also take a group for `link` as ours."""

import re

AGENT_LINE = re.compile(r"\s*user[- ]?agent\b\s*:?([^#]*)", re.IGNORECASE)
TOKEN = re.compile(r"[\w-]+")
US, OTHERS = "us", "others"


def with_agents_named(text: str, user_agent: str) -> str:
    r"""Renames the robots in the file to US and OTHERS. Ours is the longest name that is a whole token of `user_agent`.

    >>> with_agents_named("User-agent: link\nUser-agent: LinkDiver/1\nUser-agent: *", "linkdiver").splitlines()
    ['User-agent: others', 'User-agent: us', 'User-agent: *']
    """
    lines = text.splitlines()
    names = {
        number: name
        for number, line in enumerate(lines)
        if (found := AGENT_LINE.match(line)) and (name := found[1].partition("/")[0].replace("*", "").strip().lower())
    }
    tokens = _spaced(user_agent.lower())
    ours = max((name for name in names.values() if _spaced(name) in tokens), key=len, default=None)
    for number, name in names.items():
        lines[number] = f"User-agent: {US if name == ours else OTHERS}"
    return "\n".join(lines)


def _spaced(text: str) -> str:
    return f" {' '.join(TOKEN.findall(text))} "
