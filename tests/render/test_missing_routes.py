"""Which hash routes count as missing, given what a made-up one shows."""

import pytest

from linkdiver.detect.missing_routes import RouteView, missing_routes
from linkdiver.detect.soft_404 import MADE_UP


def view(text):
    return RouteView(["Bakery", text], ["Bakery", text])


@pytest.mark.parametrize(
    ("made_up", "inbox", "typo", "missing"),
    [
        ("Not found", "Inbox", "Not found", {"/typo"}),
        (f"No such page: /{MADE_UP}", "Inbox", "No such page: /typo", {"/typo"}),
        ("Sivua ei löydy", "Inbox", "Sivua ei löydy", {"/typo"}),
        ("Welcome", "Welcome", "Welcome", set()),
        ("Welcome", "Inbox", "Welcome", set()),
        ("Pick a loaf", "Pick a loaf", "Pick a loaf", set()),
        ("Your inbox", "Your inbox", "Settings", set()),
        (f"Profile of {MADE_UP}", "Inbox", "Profile of typo", set()),
        ("", "Inbox", "", set()),
    ],
)
def test_only_a_view_that_no_working_route_would_show_marks_one_as_missing(made_up, inbox, typo, missing):
    assert missing_routes({"/inbox": view(inbox), "/typo": view(typo)}, view(made_up), [view("Welcome")]) == missing
