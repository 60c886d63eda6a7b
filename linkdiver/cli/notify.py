"""`linkdiver notify`"""

from typing import Any

import click

from linkdiver.cli._flags import flags, given_flags
from linkdiver.errors import InputError
from linkdiver.model import ExitStatus
from linkdiver.model.printable import printable
from linkdiver.options.check import Options

FLAGS = ("notify", "webhook", "report_url", "config")


def _sites(given: dict[str, Any]) -> list[Options]:
    """The options of each site whose receivers are to be tried."""
    from linkdiver.options.config import alert_options
    from linkdiver.options.config_file import find_file
    from linkdiver.options.sites import has_sites, sites_in

    top = alert_options(given)
    if not has_sites(file := find_file(top.config)):
        return [top]
    return [alert_options(given | {"site": site.name}) for site in sites_in(file)]


@click.command("notify", params=[flag for flag in flags(Options) if flag.name in FLAGS])
@click.option("--test", is_flag=True, help="Send a sample alert to each address.")
def command(test: bool, **given: Any) -> int:
    """Try the addresses that alerts go to.

    \b
    linkdiver notify --test
    linkdiver notify --test --webhook '${SLACK_WEBHOOK}'

    Takes those of linkdiver.toml, with each site's and owner's. Exits 1 if a sample did not arrive.
    """
    from linkdiver.alerts.receivers import check_owners
    from linkdiver.alerts.sample import send_samples

    if not test:
        raise InputError("pass --test to send a sample to each address; real alerts are sent by `linkdiver check`")
    sites = _sites(given_flags(given))
    for options in sites:
        check_owners(options)
    if not (results := list(send_samples(sites))):
        raise InputError("there is no address to try: pass --notify or --webhook, or set one in linkdiver.toml")
    for name, why in results:
        click.echo(printable(f"{name}: {f'failed: {why}' if why else 'arrived'}"))
    return ExitStatus.FAILED if any(why for _, why in results) else ExitStatus.PASSED
