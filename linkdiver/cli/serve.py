"""`linkdiver serve`"""

from pathlib import Path

import click

from linkdiver.cli._output import ANY_PATH
from linkdiver.options.check import Options

JOBS = 2
TOKEN_HELP = "Answer only those who know this secret."


@click.command("serve", context_settings={"show_default": True})
@click.argument("out", type=click.Path(file_okay=False, path_type=Path), required=False)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="P", help="0 takes a free one.")
@click.option("--host", metavar="ADDRESS", default="127.0.0.1", help="Listen here. Beyond loopback, a token is needed.")
@click.option("--token", metavar="SECRET", envvar="LINKDIVER_TOKEN", show_envvar=True, help=TOKEN_HELP)
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="Answer under this name too. Repeatable.")
@click.option("--allow-private", is_flag=True, help="Let requests start crawls of loopback and private addresses.")
@click.option("--config", type=ANY_PATH, metavar="FILE", help="Watch the [[site]] tables of this file.")
@click.option(
    "--jobs", type=click.IntRange(1, 64), metavar="N", help=f"Crawls at a time. By default, the file's or {JOBS}."
)
def command(
    out: Path | None,
    port: int,
    host: str,
    token: str | None,
    names: tuple[str, ...],
    allow_private: bool,
    config: Path | None,
    jobs: int | None,
) -> None:
    """Serve the web app: check form, link explorer, graph, API.

    It shows the runs in OUT, and keeps its own there. By default that is the `out` of --config, or linkdiver-out.
    """
    from linkdiver.options.many_sites import ManySites
    from linkdiver.web.access import Access
    from linkdiver.web.server import Server

    if config:
        sites = ManySites.load({"config": config})
        out, jobs = out or sites.out.path, jobs or sites.jobs
    Server(out or Options.out, Access(host, token, names, allow_private), port, jobs or JOBS, config).run()
