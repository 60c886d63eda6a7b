from datetime import UTC, datetime

from linkdiver.store.output_dir import JUDGED, OutputDir
from linkdiver.store.run import RunInfo
from linkdiver.store.run_history import RunHistory
from linkdiver.store.writable_run import create_file
from linkdiver.web.runs.archive import Archive

SITE, OTHER_SITE = ["https://a.test/"], ["https://b.test/"]


def store(folder, year=2027, start=SITE, keep=1, moment=None, **facts):
    out = OutputDir(folder)
    with out.lock():
        path = out.new_file(moment or datetime(year, 1, 1, tzinfo=UTC))
        create_file(path, RunInfo(path.stem, start, "", "1", **facts), None)
        path.rename(path.with_suffix(JUDGED))
        RunHistory(out, start).prune(keep)
    return path.stem


def ids(folder):
    return [file.stem for file in OutputDir(folder).files()]


def test_runs_keep_their_sequence_whatever_the_clock_says(tmp_path):
    stored = [store(tmp_path, year, keep=3) for year in (2099, 2099, 2099, 2027, 1999)]
    other = store(tmp_path, start=OTHER_SITE)
    assert ids(tmp_path) == [other, *stored[:1:-1]]
    assert RunHistory(OutputDir(tmp_path), SITE).latest().path.stem == stored[-1]


def test_a_run_that_someone_has_renamed_does_not_stay_the_latest(tmp_path):
    (tmp_path / f"runs/{store(tmp_path)}{JUDGED}").rename(tmp_path / f"runs/9-good{JUDGED}")
    latest = store(tmp_path, keep=2)
    assert ids(tmp_path) == [latest, "9-good"]


def test_the_web_app_knows_a_run_s_id_ahead_of_time_after_a_clock_that_was_ahead(tmp_path):
    archive, folder = Archive(tmp_path), tmp_path / "sites/a"
    store(folder, 2099)
    for run_id, moment in [archive.reserve(folder), archive.reserve(folder)]:
        assert (store(folder, moment=moment), ids(folder)) == (run_id, [run_id])


def test_the_last_complete_run_stays_until_there_is_another(tmp_path):
    store(tmp_path)
    complete = store(tmp_path)
    partial = [store(tmp_path, gaps=["down"]) for _ in range(3)]
    assert ids(tmp_path) == [partial[-1], complete]
    assert [store(tmp_path)] == ids(tmp_path)


def test_so_does_the_last_complete_run_with_the_same_options(tmp_path):
    alike, other = store(tmp_path), store(tmp_path, keep=2, crawl={"no-external": True})
    partial = store(tmp_path, gaps=["down"])
    assert ids(tmp_path) == [partial, other, alike]
