"""What happens once a run is judged: the report, the run's place in OUT, the webhook and the exit status."""

import logging
from pkgutil import resolve_name

from linkdiver.crawl.job import Job
from linkdiver.model.exit_status import ExitStatus
from linkdiver.query.failing import exit_status
from linkdiver.store.output_dir import JUDGED, replacing
from linkdiver.store.run_history import RunHistory

logger = logging.getLogger(__name__)


def close(job: Job) -> ExitStatus:
    with job.lock:
        if not (run := job.run):
            return ExitStatus.NOT_CHECKED
        try:
            if job.options.report:
                with replacing(job.out.report) as file:
                    resolve_name("linkdiver.reports.exporter:ReportExporter")(file, lambda: run).finish_exporting()
            # Last, so that a kill at any earlier moment leaves a run that --resume finishes.
            run.path = job.path.rename(job.path.with_suffix(JUDGED))
        except OSError as error:
            job.stop(f"cannot write {job.out.report}: {error.strerror}; finish the run with --resume")
            return ExitStatus.NOT_CHECKED
        if not run.info.resumable:
            RunHistory(job.out, run.info.start).prune(job.options.keep)
    if job.options.webhook:
        notify = resolve_name("linkdiver.reports.webhook:notify")
        if failure := notify(job.options.webhook, run):
            logger.error("the webhook failed: %s", failure)
    return exit_status(run, job.options.fail_on)
