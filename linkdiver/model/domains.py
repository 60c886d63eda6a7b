"""The part of a host name that one owner registers."""

from collections.abc import Callable
from functools import cache, lru_cache

UNREGISTERED = ("localhost", "test", "example", "invalid", "local", "internal", "lan", "corp", "home")


@cache
def _public_suffixes() -> Callable[[str], str]:
    from tldextract import TLDExtract

    # The list that comes with the library, so that no request is made. On github.io each user is a site apart.
    extract = TLDExtract(suffix_list_urls=(), cache_dir=None, include_psl_private_domains=True)
    return lambda hostname: extract(hostname).top_domain_under_public_suffix


def has_known_suffix(hostname: str) -> bool:
    """
    >>> [has_known_suffix(name) for name in ("bakery.co.uk", "wiki.lan", "localhost", "ann.baker", "test")]
    [True, True, True, False, False]
    """
    if "." not in hostname:
        return hostname == "localhost"
    return hostname.rpartition(".")[2] in UNREGISTERED or bool(_public_suffixes()(hostname))


@lru_cache(4096)
def domain_of(hostname: str) -> str:
    """
    >>> [domain_of(name) for name in ("docs.bakery.co.uk", "a.ann.github.io", "docs.bakery.test", "127.0.0.1")]
    ['bakery.co.uk', 'ann.github.io', 'bakery.test', '127.0.0.1']
    """
    if hostname[-1].isdigit() or hostname.startswith("["):
        return hostname
    return _public_suffixes()(hostname) or ".".join(hostname.split(".")[-2:])
