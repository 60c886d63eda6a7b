"""`linkdiver init`"""

import os
from pathlib import Path

import click

from linkdiver.cli._flags import files as complete_files
from linkdiver.cli._output import ANY_PATH
from linkdiver.errors import InputError, prefix_errors
from linkdiver.model.printable import printable

CONFIG = Path("linkdiver.toml")
FROM_HELP = "Take over this file instead: lychee's (.toml), linkinator's (.json), or a list of regexps. Repeatable."


@click.command("init")
@click.argument("start", nargs=-1, metavar="[URL... | PATH...]", shell_complete=complete_files)
@click.option("--from", "named", type=ANY_PATH, multiple=True, metavar="FILE", help=FROM_HELP)
@click.option("--print", "prints", is_flag=True, help="Print the configuration, and write no file.")
def command(start: tuple[str, ...], named: tuple[Path, ...], prints: bool) -> None:
    """Write a linkdiver.toml to start from.

    \b
    linkdiver init
    linkdiver init https://docs.bakery.test/ --from .github/lychee.toml

    It takes over lychee.toml, .lycheeignore and linkinator.config.json, and names the settings that it could not.
    Secrets are not copied, and nothing is overwritten. By default, the file has `check` read this folder.
    """
    from linkdiver.options.config import load_options
    from linkdiver.options.migration import files
    from linkdiver.options.migration.draft import Draft

    if not prints:
        if os.path.lexists(CONFIG):
            raise InputError(f"{CONFIG} is already here; --print shows what would have been written")
        if files.tool_table(files.PYPROJECT, "linkdiver") is not None:
            raise InputError(f"{CONFIG} would hide [tool.linkdiver] in {files.PYPROJECT}; --print shows its text")
    draft = Draft()
    with prefix_errors("what to check"):
        for each in start or ["."]:
            draft.set("start", each)
    load_options({"start": draft.values["start"], "config": os.devnull})  # Some starts cannot be combined.
    files.take_files(draft, taken := named or files.usual_files())
    if prints:
        click.echo(draft.text().encode(), nl=False)
    else:
        try:
            with CONFIG.open("x", encoding="utf-8") as file:
                file.write(draft.text())
        except OSError as error:
            raise InputError(f"cannot write {CONFIG}: {error.strerror}") from None
        origin = f" from {', '.join(map(str, taken))}" if taken else ""
        click.echo(printable(f"Wrote {CONFIG}{origin}. Now run: linkdiver check"))
    for note in draft.notes:
        click.echo(printable(note), err=prints)
