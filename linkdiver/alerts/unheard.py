"""How much of what a run has found is news to one receiver, given what that one has been told."""

from dataclasses import replace
from itertools import islice

from linkdiver.alerts.news import News
from linkdiver.store.outbox import Mailbox, Told, Unsent

MOST_ENTRIES = 50
FIRST_RUN = "This is the first check of the site, so all that is broken counts as new."
RECOVERED = "The site was fully checked again."
RECOVERED_WITHIN_LIMIT = "The site was checked again, up to your limit."


def _no_longer_broken(told: Told, news: News) -> tuple[set[str], set[str]]:
    """Of the problems that a receiver knows of: those that are fixed, and all that it can forget.

    A check without this receiver may have seen one fixed, and an owner's link may be gone while another's is not.
    """
    if told.broken is None:
        return news.fixed, set()
    absent, is_same = told.broken - news.new.keys() - news.still.keys(), news.subject == told.subject
    # With a baseline, a run may not have the memory of the one that the receiver was told of.
    gone = absent - news.remembered if told.started in news.earlier or not is_same else set()
    fixed = absent & news.fixed
    if is_same and not (news.heading.gaps or news.is_limited):
        # A missing anchor whose page goes missing, or the reverse, is another problem at the same address.
        troubled = {key.partition(" ")[0] for key in news.remembered}
        fixed |= {key for key in gone if key.partition(" ")[0] not in troubled}
    return fixed - news.ignored, fixed | gone | absent & news.ignored


def _told_after(told: Told, news: News, over: set[str]) -> Told:
    """A partial run may have missed what an earlier one found, so it takes nothing back."""
    is_repeat = told.compared_with == news.compared_with and bool(news.heading.gaps)
    new = news.new.keys() | (told.new if is_repeat else set())
    broken = (told.broken or set()) - over | news.new.keys() | news.still.keys()
    return Told(news.compared_with, new, broken, news.causes, news.subject, news.heading.started)


def add_alert(mailbox: Mailbox, news: News, always: bool, now: float) -> None:
    """Adds an alert if there is something that this receiver has not been told.

    A run that is resumed, or follows a kill, or has a fixed baseline, finds some of the same news again. A check
    without this receiver may have come between, so a problem that it has never heard of is new to it.
    """
    told = mailbox.told.get(news.site, Told())
    known = told.new if told.compared_with == news.compared_with else set()
    unheard = set() if told.broken is None else news.still.keys() - told.broken - news.new.keys()
    new = [entry for key, entry in news.new.items() if key not in known]
    new += [entry for key, entry in news.still.items() if key in unheard]
    still = [entry for key, entry in news.new.items() if key in known]
    still += [entry for key, entry in news.still.items() if key not in unheard]
    if news.heading.is_unchecked:
        fixed, mailbox.told[news.site] = set[str](), replace(told, causes=news.causes)
    else:
        fixed, over = _no_longer_broken(told, news)
        mailbox.told[news.site] = _told_after(told, news, over)
    has_news = bool(new or fixed or news.causes != told.causes)
    if has_news or always:
        alert = replace(news.heading, new=len(new), still=len(still), fixed=len(fixed))
        alert.new_entries = [entry() for entry in islice(new, MOST_ENTRIES)]
        alert.still_entries = [entry() for entry in islice(still, MOST_ENTRIES if always else 0)]
        alert.remarks = [FIRST_RUN] * bool(new and not news.compared_with)
        if told.causes and not news.causes:
            alert.remarks.append(RECOVERED_WITHIN_LIMIT if news.is_limited else RECOVERED)
        # Word that nothing had changed is worthless once there is a later alert.
        kept = [each for each in mailbox.unsent if each.has_news or each.alert.start != alert.start]
        mailbox.unsent = [*kept, Unsent(alert, now, has_news)]
