"""Tells which of an app's hash routes show its "not found" view, by what it shows for a made-up one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from linkdiver.detect.soft_404 import MADE_UP, is_same_view

SAYS_SO = re.compile(
    r"\b404\b|not (be )?found|no such|(n.t|not) (exist|find)|unknown (page|route)|nothing (is )?(here|at)"
    r"|nicht gefunden|introuvable|non trouv|no encontrad|não encontrad|non trovat|niet gevonden",
    re.IGNORECASE,
)
WORDS_IN_A_NOTICE = 30


class RouteView(NamedTuple):
    pieces: list[str]  # all that is shown, without digits
    texts: list[str]


def missing_routes(views: Mapping[str, RouteView], made_up: RouteView, homes: list[RouteView]) -> set[str]:
    """None are if the made-up route shows a home view, or anything else that a working route may show as well."""
    if any(home.pieces == made_up.pieces for home in homes):
        return set()
    alike = {route for route, view in views.items() if is_same_view(view.pieces, made_up.pieces)}
    notice = " ".join(text for text in made_up.texts if not any(text in home.texts for home in homes))
    if SAYS_SO.search(notice):
        return alike
    # Without such words it must be a short, fixed notice. A view that repeats its route may serve any name, and one
    # that names a route which shows it, as "Inbox" does #/inbox, is the app's default view.
    is_notice = 0 < len(notice.split()) < WORDS_IN_A_NOTICE and MADE_UP not in notice.lower()
    is_named = {route for route in alike if any(word in notice.lower() for word in re.findall(r"[a-z]{3,}", route))}
    exact = {route for route in alike if views[route].texts == made_up.texts}
    return exact if is_notice and len(alike) < len(views) and not is_named else set()
