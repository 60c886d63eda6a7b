"""A dive into a page of a stored check, which keeps no picture of its own, for the explorer to highlight a link in."""

from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.options.check import Options
from linkdiver.store.run import Run
from linkdiver.web.templating import reports

PAGE = "SELECT 1 FROM documents JOIN targets ON targets.id = target WHERE url = ? AND kind = 'page' AND NOT gone"


def preview_of(run: Run, url: str) -> tuple[Options, tuple[Path, str] | None]:
    """The dive's options, and the checked folder with its base URL if the page is to come from there.

    Only the run names the folder, and only its own pages can be asked for.
    """
    info = run.info
    if not run.db.execute(PAGE, (url,)).fetchone():
        raise InputError("this run has no such page")
    options = Options((url,), no_external=info.crawl["no-external"], ignore_robots=info.crawl["ignore-robots"])
    if info.folder and Path(info.folder).is_dir():
        return options, (Path(info.folder), info.start[0])
    if reports("wording").is_placeholder(url):
        raise InputError(f"there is no folder {info.folder} here; start linkdiver serve where the check was made")
    return options, None
