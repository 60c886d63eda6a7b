"""Reads `<meta name=robots>` and X-Robots-Tag."""

import re

# A directive that takes a value, as opposed to the name of the robot for which the following directives are meant.
WITH_VALUE = re.compile(r"(?<![\w-])(max-[\w-]+|unavailable_after)\s*[:=]\s*[^\s,;]*")
ROBOT = re.compile(r"(?<![^\s,;])([a-z*][\w.*/-]*)\s*:")
OUR_NAMES = ("*", "robots", "linkdiver")
NOINDEX = re.compile(r"(?<![\w-])(noindex|none)(?![\w-])")


def says_noindex(directives: str) -> bool:
    """Whether one tag or header keeps the page out of every index. A robot's name holds until the next name.

    >>> [says_noindex(text) for text in ("NoIndex, follow", "max-image-preview: none", "otherbot: nofollow, noindex")]
    [True, False, False]
    """
    parts = ["*", *ROBOT.split(WITH_VALUE.sub("", directives.lower()))]
    groups = zip(parts[::2], parts[1::2], strict=True)
    return any(robot.strip() in OUR_NAMES and NOINDEX.search(group) for robot, group in groups)
