"""One JSON object for each link, a line each."""

import json
from typing import TextIO

from linkdiver.query import Results


def write(results: Results, stream: TextIO) -> None:
    stream.writelines(f"{json.dumps(link._asdict())}\n" for link in results)
