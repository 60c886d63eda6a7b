"""Fragments that are meant for scripts, and the anchors that are suggested for missing ones."""

import pytest

from linkdiver.judging.fragment import MOST_COMPARED, Anchors, nearest
from tests.server import links

PLAIN = '<p id="usage">Use it<p id="line-0-1">One<p id="git/add">Add'
SCRIPTED = PLAIN + "<script>document.title = location.hash</script>"
STATE = "zoom=12&lat=52.5", "code/cnll", "12/52.5/13.4", "line-0-1:2", "%7B%22tab%22:1%7D"
SLIPS = "usage/", "usage?from=mail", "git/ad", "line-0-9:12", "usag"


@pytest.mark.parametrize("others", [0, MOST_COMPARED * 2])
def test_a_slip_at_either_end_is_mended_but_no_other_number_is_suggested(others):
    anchors = Anchors.fromkeys(["Opening-Hours", *(f"{word}-{n}" for word in "apz" for n in range(others)), "index-1"])
    slips = "xopening-hours", "opening-hourz", "opning-hours", "index-19", "Index-2"
    assert [nearest(slip, anchors) for slip in slips] == [*["Opening-Hours"] * 3, None, None]


@pytest.mark.parametrize(
    ("missing", "meant"),
    [
        ("installing-on-linux", None),
        ("price_table_imag", None),
        ("installing-on-windos", "installing-on-windows"),
        ("installing-on-win", "installing-on-windows"),
        ("instaling-on-windows", "installing-on-windows"),
        ("price_table", "price_table_arg"),
    ],
)
def test_words_that_two_anchors_begin_with_do_not_make_them_alike(missing, meant):
    assert nearest(missing, Anchors.fromkeys(["installing-on-windows", "price_table_arg"])) == meant


def test_a_script_s_state_is_no_missing_anchor_and_another_site_s_scripts_may_make_one(serve, check):
    other = serve({"/plain": PLAIN, "/scripted": SCRIPTED}, "127.0.0.2").url
    expected = {
        **{f"scripted#{each}": "ok ok" for each in STATE},
        **{f"scripted#{each}": "broken missing-anchor" for each in SLIPS},
        **{f"plain#{each}": "broken missing-anchor" for each in STATE},
        f"{other}scripted#zoom=12": "ok ok",
        f"{other}scripted#made": "unverified missing-anchor",
        f"{other}plain#made": "warning missing-anchor",
    }
    site = serve({"/": links(*expected), "/plain": PLAIN, "/scripted": SCRIPTED})
    assert check(site.url, "--render", "never").findings == expected
