"""The address of a Redis server. It may hold a password, so no message quotes it."""

from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from linkdiver.errors import InputError


def shown(url: str) -> str:
    """
    >>> shown("redis://:salt@cache.test:6379/2?password=salt"), shown("unix://:salt@/run/redis.sock")
    ('cache.test:6379/2', '/run/redis.sock')
    """
    parts = urlsplit(url)
    return parts.netloc.rpartition("@")[2] + parts.path


def _client_options(seconds: float) -> dict[str, Any]:
    return {"protocol": 2, "socket_timeout": seconds, "socket_connect_timeout": seconds}


def connect(url: str, seconds: float) -> Any:
    """A client that does not try again: after an error, nobody knows what Redis still holds."""
    from redis.asyncio import Redis

    return Redis.from_url(url, **_client_options(seconds))


def check_access(url: str) -> None:
    """Raises InputError for what waiting will not mend. A server that is down may yet come up."""
    if not find_spec("redis"):
        raise InputError("sharing a crawl needs more libraries: pip install 'linkdiver[cluster]'")
    import redis

    try:
        with redis.Redis.from_url(url, **_client_options(2)) as client:
            client.ping()
    except redis.AuthenticationError:
        raise InputError(f"Redis at {shown(url)} wants another user name or password") from None
    except (redis.ConnectionError, redis.TimeoutError):
        pass
    except redis.ResponseError as error:
        raise InputError(f"Redis at {shown(url)} says: {error}") from None
    except redis.RedisError:
        raise InputError(f"the server at {shown(url)} does not answer as Redis does") from None
    except (TypeError, ValueError):
        raise InputError("the Redis URL has a port or a parameter that cannot be used") from None
