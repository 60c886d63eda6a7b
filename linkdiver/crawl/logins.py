"""The passwords that a site's own links hold."""


class Logins(dict[str, str]):
    """The Authorization header for each target whose link had a password. It is kept in memory alone."""
