"""Where browsers send a cookie, in so far as Python's jar differs."""

import re
from http.cookiejar import Cookie, DefaultCookiePolicy
from typing import Any

THIS_MACHINE = re.compile(r"http://(([^/]*\.)?localhost|127(\.[0-9]+){3}|\[::1])(:[0-9]+)?/")


class BrowserPolicy(DefaultCookiePolicy):
    def __init__(self) -> None:
        super().__init__(strict_ns_domain=self.DomainStrictNonDomain)  # or a host's cookie would go to its subdomains

    def return_ok_secure(self, cookie: Cookie, request: Any) -> bool:
        """A development server on this machine counts as secure.

        >>> [bool(THIS_MACHINE.match(f"http://{host}/")) for host in ("a.localhost:80", "[::1]", "localhost.a.test")]
        [True, True, False]
        """
        return not cookie.secure or request.type == "https" or bool(THIS_MACHINE.match(request.get_full_url()))
