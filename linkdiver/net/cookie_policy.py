"""Where browsers send a cookie, in so far as Python's jar differs."""

from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

from linkdiver.model.urls import is_this_machine


class BrowserPolicy(DefaultCookiePolicy):
    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)  # or a host's cookie would go to its subdomains

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        """A development server on this machine counts as secure."""
        scheme, _, address = request.get_full_url().partition("://")
        return not cookie.secure or scheme == "https" or is_this_machine(address)
