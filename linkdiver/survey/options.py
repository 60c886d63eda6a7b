"""The options of a survey."""

from dataclasses import dataclass
from pathlib import Path

from linkdiver.browser.finder import PROGRAMS
from linkdiver.net.proxy import read_proxies
from linkdiver.options import values
from linkdiver.options.declaration import option


@dataclass(frozen=True)
class SurveyOptions:
    list: Path | None = option(None, values.path)
    out: Path = option(Path("output"), values.path, "DIR", "The folder for the results.")
    format: str = option("text", values.OneOf("text", "json"), "text|json", "Write raw text or direct JSON.")
    resume: bool = option(False, values.switch, help="Add the missing sites to the latest results in --out.")

    top: int | None = option(None, values.number(1), "N", "Survey only the first N sites of the list.")
    max_pages: int = option(100, values.number(1), "N", "Pages of each site, its home page included.")
    max_depth: int = option(1, values.number(0, 10**5), "N", "Follow up to N links from the home page.")
    timeout: float = option(20, values.duration, "S", "Seconds to load a page, and as many to inspect it.")
    concurrency: int = option(8, values.number(1, 200), "N", "Sites at a time; each gets one page at a time.")
    browser: str | None = option(
        None, values.OneOf(*PROGRAMS), "chromium|firefox", "By default Chromium, or Firefox if there is none."
    )
    allow_private: bool = option(False, values.switch, help="Let public sites load from private addresses too.")

    script: Path | None = option(None, values.path, "FILE", "Run this JavaScript function in each page too.")
    frames: bool = option(False, values.switch, help="Also look inside frames.")
    screenshots: bool = option(False, values.switch, help="Save a picture of each visible cross-origin subdocument.")

    def __post_init__(self) -> None:
        read_proxies()  # A proxy variable that cannot be used is reported now, before any file is written.
