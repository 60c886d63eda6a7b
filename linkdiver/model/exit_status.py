"""What a check tells the script that ran it."""

from enum import IntEnum


class ExitStatus(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    NOT_CHECKED = 3
