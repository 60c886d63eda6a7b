"""Numbers with their nouns."""


def counted(number: int, noun: str, grouped: bool = True) -> str:
    """
    >>> counted(1, "page"), counted(9000, "page"), counted(9000, "Match", grouped=False)
    ('1 page', '9,000 pages', '9000 Matches')
    """
    ending = "" if number == 1 else "es" if noun.endswith("ch") else "s"
    return f"{number:{',' * grouped}} {noun}{ending}"
