"""The working pages and files of an earlier run, as a list."""

from pathlib import Path

from linkdiver.errors import InputError
from linkdiver.model import urls
from linkdiver.model.source_files import REPOSITORY_URL
from linkdiver.options.lists.url_list import Listed, UrlList
from linkdiver.store.output_dir import OutputDir

WORKING = """
    SELECT url, title, kind IS 'page' FROM outcomes JOIN targets ON targets.id = outcomes.target
    LEFT JOIN documents ON documents.target = outcomes.target AND NOT gone
    WHERE status BETWEEN 200 AND 299 AND location IS NULL AND verdict IN ('ok', 'warning')
      AND reason NOT IN ('soft-404', 'trap')
    ORDER BY rank IS NULL, rank, url"""


def moved(url: str, folder: str, base: str) -> str:
    """A base with a path takes the place of the folder that was crawled. One without changes only the origin.

    >>> [moved("http://a.test/docs/x", "/docs/", f"https://b.test/{path}") for path in ("", "v2/")]
    ['https://b.test/docs/x', 'https://b.test/v2/x']
    """
    path, origin = url.removeprefix(urls.origin_of(url)), urls.origin_of(base)
    return base + path.removeprefix(folder) if base != origin + "/" and path.startswith(folder) else origin + path


def read_run(out: Path, listed: UrlList) -> None:
    with OutputDir(out).open() as run:
        info, found = run.info, run.db.execute(WORKING).fetchall()
    if (start := info.start[0]) == REPOSITORY_URL:
        raise InputError("that run is of source files, which have no addresses; name the run of a site")
    if not listed.base and urls.origin_of(start).endswith(".invalid"):
        raise InputError("that run does not say where its site lies; pass --base-url")
    own = {urls.origin_of(url) for url, _, is_page in found if is_page}
    folder = urls.folder_of(start).removeprefix(urls.origin_of(start))
    rows: dict[str, Listed] = {}
    for old, title, _ in found:
        if urls.origin_of(old) in own and (not info.folder or old.startswith(start)):
            url = moved(old, folder, listed.base) if listed.base else old
            rows.setdefault(url, Listed(len(rows) + 1, old.removeprefix(urls.origin_of(old)), url, title=title or ""))
    listed.is_run, listed.is_partial = True, bool(info.gaps)
    listed.files = {listed.name: list(rows.values())} if rows else {}
