import pytest

from linkdiver.model import Cause, Reason
from linkdiver.web.advice import LABELS, on_screen
from linkdiver.web.templating import render
from tests.web.screens import FLAG


def test_no_reason_or_cause_names_a_flag_on_screen():
    for message in [*(reason.message for reason in Reason), *(cause.sentence for cause in Cause)]:
        assert not FLAG.search(on_screen(message) + on_screen(message, "configuration")), message


def test_every_label_is_on_the_first_page():
    home = render("home.html", has_config=False, sites=[], unstored=[], others=[]).decode()
    assert [label for label in LABELS.values() if label not in home] == ["Resume"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Pass -H or --cookies, or skip them with --exclude.", "Use “Login”, or skip them with “Leave out”."),
        ("Pass --exclude '/a --scope$', or set --max-pages", "Set “Leave out” to '/a --scope$', or set “Page limit”"),
        ("Pass --strip-param sid, or", "Set “Drop parameters” to sid, or"),
        ("pass --ignore-robots to check them", "use “Ignore robots.txt” to check them"),
        ("pass --remap '^a b'", "set the command line's “remap” option to '^a b'"),
        ("See --allow-private.", "See the server's “allow-private” option."),
        ("See https://a.test/--exclude and '--scope' --excluded", None),
    ],
)
def test_an_option_is_named_by_its_control(written, shown):
    assert on_screen(written) == (shown or written)


def test_a_folders_advice_names_no_control():
    assert on_screen("pass --min-pages 3", "command line") == "set the command line's “min-pages” option to 3"
