"""What a child Python needs to run the same linkdiver as this process."""

import os
import sys


def child_environment() -> dict[str, str]:
    """Under scrapyd, only `sys.path` knows where the deployed egg is."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
