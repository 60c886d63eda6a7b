"""Times `linkdiver check` on Markdown, beside lychee.

    python -m benchmarks.markdown [FOLDER]

One file should take at most 0.1 s longer than start-up, which is the check of a folder with one small page. 50 MB
should take no longer than lychee does. They are copies of FOLDER's Markdown files, or else of this project's own.
Times are the median of three. The exit status is 1 if a goal is missed.
"""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measure import BIN, Measure, in_turn, measure

PROJECT = Path(__file__).parent.parent
BYTES, ROUNDS, SLACK_SECONDS = 50 * 10**6, 3, 0.1


def copy_until_large(originals: list[Path], origin: Path, corpus: Path) -> int:
    """Returns the number of files. Any other file is there too, but empty, so that links to it work."""
    markdown = [file for file in originals if file.suffix == ".md"]
    copies = -(-BYTES // sum(file.stat().st_size for file in markdown))
    for number in range(copies):
        for file in originals:
            (copy := corpus / str(number) / file.relative_to(origin)).parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(file.read_bytes() if file.suffix == ".md" else b"")
    return copies * len(markdown)


def check(out: Path, start: Path) -> Measure:
    shutil.rmtree(out, ignore_errors=True)
    return measure(BIN / "linkdiver", "check", start, "--no-external", "--out", out)


def main(folder: str | None = None) -> bool:
    origin = Path(folder or PROJECT).resolve()
    found = (
        origin.rglob("*") if folder else [*origin.glob("*.md"), *origin.glob("docs/**/*"), *origin.glob("examples/*")]
    )
    originals = [file for file in found if file.is_file() and file.suffix not in (".html", ".htm")]
    with tempfile.TemporaryDirectory() as scratch:
        out, site, corpus = (Path(scratch, name) for name in ("out", "site", "corpus"))
        site.mkdir()
        (site / "index.html").write_text('<a href="index.html">Home</a>')
        start_up, one = in_turn(ROUNDS, [partial(check, out, site), partial(check, out, PROJECT / "README.md")])
        print(f"Start-up: {start_up}, {start_up.cpu:.2f} s CPU\nREADME.md: {one}, {one.cpu:.2f} s CPU")

        files = copy_until_large(originals, origin, corpus)
        lychee = partial(measure, BIN / "lychee", "--offline", "--include-fragments", "--root-dir", corpus, corpus)
        ours, theirs = in_turn(ROUNDS, [partial(check, out, corpus), lychee])
        print(f"\n{BYTES // 10**6} MB in {files:,} files")
        for name, result in ("linkdiver", ours), ("lychee", theirs):
            totals = next(
                line for line in reversed(result.output.splitlines()) if " links in " in line or "Total" in line
            )
            print(f"{name}: {result}, {result.cpu:.2f} s CPU\n    {totals}")
    return one.seconds > start_up.seconds + SLACK_SECONDS or ours.seconds > theirs.seconds


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) <= 2 else __doc__)
