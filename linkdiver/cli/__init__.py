"""The `linkdiver` command. Each subcommand is the `command` of the module with its name."""

import os
import sqlite3
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
from pkgutil import iter_modules
from typing import Any

import click

from linkdiver.cli._output import say
from linkdiver.errors import InputError, describe_unexpected, did_you_mean
from linkdiver.model import ExitStatus
from linkdiver.model.urls import as_shown
from linkdiver.project.process import prepare_process
from linkdiver.version import VERSION

EPILOG = """\b
linkdiver check https://docs.bakery.test/
linkdiver query linkdiver-out 'verdict:broken { page }'
linkdiver serve

Each command has its own --help. For Tab completion in bash:

\b
eval "$(_LINKDIVER_COMPLETE=bash_source linkdiver)\""""


class Commands(click.Group):
    """Imports a subcommand only when it is named, so that `query` does not pay for Scrapy."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name.replace("_", "-") for module in iter_modules(__path__) if not module.name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, known = args[0], self.list_commands(ctx)
        if name in known or ctx.resilient_parsing:
            return super().resolve_command(ctx, args)
        hint = did_you_mean(name, known) or "; a site is checked with `linkdiver check URL`, and --help lists the rest"
        raise InputError(f"unknown command '{as_shown(name)}'{hint}")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except BrokenPipeError:  # Click would exit 1 if nobody reads --help.
            ctx.exit()

    def invoke(self, ctx: click.Context) -> Any:
        try:
            status = super().invoke(ctx)
            if sys.stdout:
                sys.stdout.flush()
            return status
        except BrokenPipeError:  # as in `| head`: the reader has what it wanted
            sys.stdout = None
            return 0


@click.group(
    cls=Commands, epilog=EPILOG, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(VERSION, message="linkdiver %(version)s")
def linkdiver() -> None:
    """Crawl a site, judge every link, and question the result."""


def _complain(message: str, status: int = ExitStatus.BAD_INPUT) -> int:
    with suppress(OSError):  # The script still wants the status if standard error cannot be written.
        say(message)
    return status


def _run() -> int:
    try:
        prepare_process()
        return int(linkdiver.main(prog_name="linkdiver", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message(), err=True)
        return ExitStatus.BAD_INPUT
    except click.MissingParameter as error:
        usage = error.ctx.get_usage() if error.ctx else ""
        return _complain(" ".join(f"{error.format_message()} {usage}".split()))
    except click.ClickException as error:
        return _complain(" ".join(error.format_message().split()))
    except InputError as error:
        return _complain(str(error))
    except sqlite3.DatabaseError as error:
        return _complain(f"cannot use the run's file: {error}")
    except (click.Abort, KeyboardInterrupt):
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Otherwise the exit would wait for a reader that has stalled.
        return _complain("interrupted", ExitStatus.NOT_CHECKED)
    except Exception as error:  # Python would exit 1, which means that links are broken.
        from linkdiver.project.masked_log import as_logged

        return _complain(as_logged(describe_unexpected(error)), ExitStatus.NOT_CHECKED)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a site's text need not fit the locale
    if "_LINKDIVER_COMPLETE" in os.environ:
        import_module("linkdiver.cli._bash")
    status = _run()
    for name in ("stdout", "stderr"):
        try:
            if stream := getattr(sys, name):
                stream.flush()
        except OSError:  # Python would try again as it exits, and then replace the status with 120.
            setattr(sys, name, None)
    sys.exit(status)
