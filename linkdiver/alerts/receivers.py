"""Who is to hear of a site."""

from collections import Counter
from dataclasses import dataclass

from linkdiver.errors import InputError, did_you_mean
from linkdiver.options.addresses import Address
from linkdiver.options.check import Options
from linkdiver.store.outbox import digest


@dataclass(frozen=True)
class Receiver:
    address: Address
    name: str  # for messages, such as "webhook 2 (https://…)"
    key: str  # for the outbox
    owner: str | None = None  # If it is set, the receiver hears only of that owner's pages.
    always: bool = False  # If it is true, the receiver hears of runs without news too.


def receivers_of(options: Options) -> list[Receiver]:
    """An address counts once, and one that hears of the whole site gets no second message as an owner's."""
    lists: list[tuple[str, str | None, tuple[Address, ...]]] = [
        ("notify", None, options.notify),
        ("webhook", None, options.webhook),
        *((f"notify-owners.{owner}", owner, given) for owner, given in (options.notify_owners or {}).items()),
    ]
    receivers: dict[tuple[str, str | None], Receiver] = {}
    alike = Counter[tuple[str, str | None]]()  # Two addresses may differ in nothing but their passwords.
    for option, owner, addresses in lists:
        for number, address in enumerate(addresses, 1):
            if (address.url, None) not in receivers and (address.url, owner) not in receivers:
                alike[address.written, owner] += 1
                key = digest(address.written, owner, alike[address.written, owner])
                name = f"{option}{f' {number}' * (len(addresses) > 1)} ({address.shown})"
                always = options.notify_always and option == "notify"
                receivers[address.url, owner] = Receiver(address, name, key, owner, always)
    return list(receivers.values())


def check_owners(options: Options) -> None:
    """Raises InputError for an owner who has no pages, and so would never hear anything."""
    known = {owner.casefold() for _, owner in options.owners or ()}
    for owner in options.notify_owners or ():
        if owner.casefold() not in known:
            raise InputError(f"notify-owners: no line of [owners] names '{owner}'{did_you_mean(owner, known)}")
