"""What a login looks like: its address, its form, and the links beside it."""

import re
from collections.abc import Callable, Iterable

from linkdiver.model import Detail, Outcome, urls

ADDRESS = re.compile(r"(?<![a-z])((log|sign)[-_]?(in|on)|oauth2?|sso|saml2?|auth|authorize)(?![a-z])", re.IGNORECASE)
TITLE = re.compile(r"\b(log|sign)[ -]?(in|on)\b", re.IGNORECASE)
BESIDE_THE_FORM = re.compile("forgot|reset|password|register|sign-?up", re.IGNORECASE)
MOST_WORDS = 60  # A page with more has content of its own around a login box.


def is_login(url: str) -> bool:
    return ADDRESS.search(url.partition("?")[0]) is not None


def is_about_logging_in(url: str) -> bool:
    """Whether this is the address of the login itself, or of a form beside it. Such a page hides no content.

    >>> [is_about_logging_in(f"https://a.test/{path}") for path in ("wp-login.php?to=1", "register/", "auth/tokens")]
    [True, True, False]
    """
    name = url.partition("?")[0].removeprefix(urls.origin_of(url)).rstrip("/").rpartition("/")[2]
    return bool(ADDRESS.search(name) or BESIDE_THE_FORM.search(name))


def leads_to_login(url: str, location: str) -> bool:
    """
    >>> [leads_to_login("https://a.test/", f"https://a.test/{to}") for to in ("users/sign_in", "authors/", "?login")]
    [True, False, False]
    """
    return is_login(location) and not is_login(url)


def is_login_form(password_fields: int, title: str | None, count_words: Callable[[], int]) -> bool:
    """A form to change a password has several such fields, and a login has one."""
    return password_fields == 1 and (bool(TITLE.search(title or "")) or count_words() < MOST_WORDS)


def shows_login(outcome: Outcome) -> bool:
    """Whether a login form stands in for the page that was asked for."""
    return outcome.detail == Detail.LOGIN_FORM and not is_login(outcome.url)


def is_wall(url: str, has_form: bool, onward: Iterable[str], has_credentials: bool) -> bool:
    """Whether a page keeps its visitor out. Without credentials, a form beside links to public pages does not."""
    is_dead_end = all(link == url or is_login(link) or BESIDE_THE_FORM.search(link) for link in onward)
    return is_login(url) or (has_form and (has_credentials or is_dead_end))
