"""How every format that people read spells the facts of a page."""

from linkdiver.query import PageRecord


def size_of(size: int | None) -> str:
    """
    >>> [size_of(size) for size in (999, 12_400, 999_999, None)]
    ['999 B', '12 kB', '1.0 MB', '']
    """
    if size is None:
        return ""
    return f"{size} B" if size < 1000 else f"{size / 1000:.0f} kB" if size < 999_500 else f"{size / 10**6:.1f} MB"


def time_of(seconds: float | None) -> str:
    """
    >>> time_of(0.042), time_of(2.46)
    ('42 ms', '2.5 s')
    """
    if seconds is None:
        return ""
    return f"{seconds * 1000:.0f} ms" if seconds < 0.9995 else f"{seconds:.1f} s"


def measures_of(page: PageRecord) -> tuple[str, str]:
    return size_of(page.size), time_of(page.time)


def notes_on(page: PageRecord) -> list[str]:
    """What sets a page apart from an ordinary one."""
    notes = {
        f"{page.broken} broken": page.broken,
        "orphan": page.orphan,
        "noindex": page.noindex,
        f"canonical {page.canonical}": page.canonical not in (None, page.url),
        "not in the sitemap": page.in_sitemap is False,
    }
    return [note for note, applies in notes.items() if applies]
