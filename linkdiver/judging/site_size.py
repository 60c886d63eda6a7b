"""Notices that what was crawled is too little to be the site, as a holding page or a failed build is."""

from linkdiver.model import Cause, Coverage, counted
from linkdiver.options.check import Options
from linkdiver.store.output_dir import OutputDir
from linkdiver.store.run import RunInfo
from linkdiver.store.run_history import RunHistory
from linkdiver.store.writable_run import WritableRun

FEWEST_TO_COMPARE = 10  # A smaller site can halve with one ordinary edit.


def note_size(coverage: Coverage, run: WritableRun, options: Options, pages: int) -> None:
    crawled = counted(pages, "page")
    if options.min_pages is not None:
        if pages < options.min_pages:
            coverage.add(Cause.TOO_FEW_PAGES, crawled=crawled, least=options.min_pages)
    elif options.sources:  # A file without links is fine, and each run may name others.
        return
    elif not any(run.writer.uses.values()):
        coverage.add(Cause.NO_LINKS, crawled=crawled, count=pages)
    elif coverage.is_complete:  # Otherwise the cause of the shortfall has been named already.
        before = _usual_pages(run, options)
        if before >= FEWEST_TO_COMPARE and pages < before / 2:
            coverage.add(Cause.HALVED, crawled=crawled, before=before, count=pages)


def _usual_pages(run: WritableRun, options: Options) -> int:
    """The pages of the last complete run with the same options, or 0."""
    for out in filter(None, (options.baseline, options.out)):
        for earlier in RunHistory(OutputDir(out), run.info.start).complete():
            with earlier:
                if _is_comparable(earlier.info, run.info, options):
                    return earlier.info.pages
    return 0


def _is_comparable(earlier: RunInfo, now: RunInfo, options: Options) -> bool:
    is_alike = earlier.crawl | {"version": now.version} == now.crawl and earlier.folder == now.folder
    return is_alike and bool(options.sitemap or not earlier.sitemap)
