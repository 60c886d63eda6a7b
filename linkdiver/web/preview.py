"""A check stores no screenshots, so the explorer dives into one of its pages to highlight a link there."""

from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.query.pages import PAGES
from linkdiver.store.run import Run
from linkdiver.web.templating import reports


def preview_of(run: Run, url: str) -> tuple[Options, tuple[Path, str] | None]:
    """The dive's options, and the checked folder with its base URL if the page is to come from there.

    Only the run names the folder, and only its own pages can be asked for.
    """
    info = run.info
    if not run.db.execute(f"SELECT 1 FROM {PAGES} WHERE url = ?", (url,)).fetchone():
        raise InputError("this run has no such page")
    options = Options((url,), no_external=info.crawl["no-external"], ignore_robots=info.crawl["ignore-robots"])
    if info.folder and Path(info.folder).is_dir():
        return options, (Path(info.folder), info.start[0])
    if reports("wording").is_placeholder(url):
        raise InputError(f"there is no folder {info.folder} here; start linkdiver serve where the check was made")
    return options, None
