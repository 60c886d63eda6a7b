"""How many sockets a crawl may hold, so that files are left for the run, the parsers and the report."""

import resource

WANTED_FILES = 4096
RESERVED_FILES = 32


def socket_share() -> int:
    """The own site, other sites and idle connections may each hold so many. Lifts the process's limit if it can."""
    files, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= files < WANTED_FILES:
        files = WANTED_FILES if most < 0 else min(WANTED_FILES, most)
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))
    return max(1, ((WANTED_FILES if files < 0 else files) - RESERVED_FILES) // 3)
