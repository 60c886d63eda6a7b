"""The error that a user can mend, and the words for one that is our own fault."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A bad option, query, file or folder. The message is one line that names the cause."""


@contextmanager
def prefix_errors(source: object) -> Iterator[None]:
    """Turns a ValueError into an InputError that names the option or file it came from, if one is given.

    >>> with prefix_errors("--keep"):
    ...     raise ValueError("expected a number")
    Traceback (most recent call last):
    linkdiver.errors.InputError: --keep: expected a number
    """
    try:
        yield
    except ValueError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from None


def describe_unexpected(error: Exception) -> str:
    """One line for an error that nothing has handled.

    >>> describe_unexpected(OSError(28, "No space left on device")), describe_unexpected(KeyError("rye"))
    ('cannot go on: [Errno 28] No space left on device', "internal error: KeyError('rye')")
    """
    from traceback import extract_tb

    if isinstance(error, OSError):
        return f"cannot go on: {error}"
    place = "".join(f" at {frame.filename}:{frame.lineno}" for frame in extract_tb(error.__traceback__)[-1:])
    return f"internal error: {error!r}{place}"


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The tail of a message about an unknown word.

    >>> did_you_mean("exlude", ["exclude", "timeout"])
    "; did you mean 'exclude'?"
    >>> did_you_mean("zzz", ["exclude"])
    ''
    """
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), list(known), n=1, cutoff=0.7)
    return f"; did you mean '{close[0]}'?" if close else ""
