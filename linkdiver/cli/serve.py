"""`linkdiver serve`"""

from pathlib import Path

import click

from linkdiver.options.check import Options

TOKEN_HELP = "Answer only those who know this secret."


@click.command("serve", context_settings={"show_default": True})
@click.argument("out", type=click.Path(file_okay=False, path_type=Path), default=Options.out)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="P", help="0 takes a free one.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Listen here. Beyond loopback, a token is needed.")
@click.option("--token", metavar="SECRET", envvar="LINKDIVER_TOKEN", show_envvar=True, help=TOKEN_HELP)
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Answer under this name too. Repeatable.")
@click.option("--allow-private", is_flag=True, help="Let requests start crawls of loopback and private addresses.")
@click.option("--jobs", type=click.IntRange(1, 64), default=2, metavar="N", help="Crawls at a time.")
def command(
    out: Path, port: int, host: str, token: str | None, names: tuple[str, ...], allow_private: bool, jobs: int
) -> None:
    """Serve the web app: check form, link explorer, graph, API.

    It shows the runs in OUT, which is linkdiver-out by default, and keeps its own there.
    """
    from linkdiver.web.access import Access
    from linkdiver.web.server import Server

    Server(out, Access(host, token, names, allow_private), port, jobs).run()
