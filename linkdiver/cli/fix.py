"""`linkdiver fix`"""

import os
import sys
from itertools import islice
from typing import TYPE_CHECKING

import click

from linkdiver.cli._flags import files, queries
from linkdiver.cli._output import say
from linkdiver.model import ExitStatus, counted
from linkdiver.model.printable import printable
from linkdiver.model.source_files import with_file_names
from linkdiver.query import Results, parse
from linkdiver.store.output_dir import OutputDir

if TYPE_CHECKING:
    from linkdiver.mending.mender import Change, Leftovers

MOST_LISTED = 20
COLOURS = {"-": "red", "+": "green", "@": "cyan"}


def _show(change: "Change") -> None:
    """A program gets the exact bytes, and a terminal only what cannot steer it."""
    from linkdiver.mending.diff import unified_diff

    diff = b"".join(unified_diff(change.name, change.before, change.after))
    if not sys.stdout.isatty():
        sys.stdout.buffer.write(diff)
        return
    for line in diff.decode(errors="replace").removesuffix("\n").split("\n"):
        colour = None if os.environ.get("NO_COLOR") else COLOURS.get(line[:1])
        click.secho(printable(line.removesuffix("\r").expandtabs()), fg=colour)


def _tell(left: "Leftovers") -> None:
    lines = [f"left {name}: {why}" for name, why in left.files.items()]
    for place, url in left.by_hand:  # CI runners obey `##[` anywhere in a line.
        lines.append(with_file_names(f"mend by hand: {place} should lead to {url.replace('##', '#%23')}"))
    for line in islice(lines, MOST_LISTED):
        say(line)
    if len(lines) > MOST_LISTED:
        say(f"… and {len(lines) - MOST_LISTED:,} more")
    if left.guesses:
        say(f"--guess would add near matches for {counted(len(left.guesses), 'link')}")


@click.command("fix")
@click.argument("out", shell_complete=files)
@click.argument("words", metavar="[QUERY]...", nargs=-1, shell_complete=queries)
@click.option("--write", is_flag=True, help="Change the files, instead of only printing the diff.")
@click.option("--guess", is_flag=True, help="Also mend a broken link with its nearest match. Review these.")
@click.option("--run", "run_id", metavar="ID", help="Use this run instead of the latest.")
def command(out: str, words: tuple[str, ...], write: bool, guess: bool, run_id: str | None) -> int:
    """Mend a run's links in their sources, and print the diff.

    \b
    linkdiver fix linkdiver-out
    linkdiver fix linkdiver-out reason:moved --write

    Mends what is sure: a permanent redirect to a working page, letter case, a missing or mistyped scheme, and a
    forgotten base path. Run it in the folder where the check ran. Exits 1 if a file had to be left as it is.
    """
    from linkdiver.mending.edit import replace_file
    from linkdiver.mending.mender import Mender

    query = parse(" ".join(words))
    for doubt in query.doubts:
        say(f"warning: {doubt}")
    with OutputDir(out).open(run_id) as run:
        mender, done = Mender(run, Results(run, query).ids() if words else None, guess), []
        for change in mender.changes():
            try:
                if write:
                    replace_file(change.path, change.after)
            except OSError as error:
                mender.left.files[change.name] = f"it cannot be written ({error.strerror})"
            else:
                done.append(change)
    # The diff comes last, so that a reader who stops early, as `| head` does, stops no writing.
    for change in done:
        _show(change)
    sys.stdout.flush()
    _tell(mender.left)
    total = f"{counted(sum(change.links for change in done), 'link')} in {counted(len(done), 'file')}"
    say("no link can be mended" if not done else f"mended {total}" if write else f"--write would mend {total}")
    return ExitStatus.FAILED if mender.left.files else ExitStatus.PASSED
