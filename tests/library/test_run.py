import asyncio
import re
from datetime import date
from pathlib import Path

import pytest

import linkdiver
from linkdiver import ExitStatus, InputError, NotCheckedWarning, QueryError, open_run
from linkdiver.store.output_dir import OutputDir
from tests import command
from tests.server import Reply, links

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    root = tmp_path_factory.mktemp("checked")
    (site := root / "site").mkdir()
    (site / "index.html").write_text(links("menu.html", "gone.html", "also-gone.png"))
    (site / "menu.html").write_text(links("gone.html"))
    with linkdiver.check(site, out=root / "out") as run:
        yield run


def test_a_broken_link_makes_the_run_false(run):
    assert (run.status, run.ok, bool(run), run.gaps) == (ExitStatus.FAILED, False, False, [])
    assert repr(run) == "<Run FAILED https://site.invalid/ pages=2 links=4>"


def test_a_query_gives_what_the_command_prints(run):
    found = [link._asdict() for link in run.query("verdict:broken { page }")]
    assert [link["href"] for link in found] == ["gone.html", "also-gone.png", "gone.html"]
    assert found == command.query(run.path, "verdict:broken { page }")
    assert run.query("type:font") == []


def test_results_can_be_sorted_cut_and_counted(run):
    assert [link.href for link in run.query(sort="a-z", limit=2)] == ["also-gone.png", "gone.html"]
    results = run.results("{ verdict sort:size-desc }")
    assert (results.count, [(group.key, group.count) for group in results.groups()]) == (4, [("broken", 3), ("ok", 1)])


def test_a_bad_query_says_where(run):
    with pytest.raises(QueryError, match="did you mean"):
        run.query("stauts_code:404")
    with pytest.raises(TypeError, match="query must be str"):
        run.query(404)


def test_a_misspelt_value_does_not_pass_for_an_empty_answer(run):
    with pytest.warns(UserWarning, match="did you mean"):
        assert run.query("verdict:borken") == []


def test_a_stored_run_opens_by_folder_id_or_file(run):
    out = run.path.parent.parent
    for opened in (open_run(out), open_run(str(out), run.info.id), open_run(run.path)):
        assert (opened.query(), opened.status) == (run.query(), ExitStatus.FAILED)
    assert open_run(out, fail_on="type:font").ok
    with pytest.raises(InputError, match="has no run 'other'"):
        open_run(out, "other")
    with pytest.raises(InputError, match="no run is stored in linkdiver-out"):
        open_run()


def test_check_works_again_in_a_running_loop_and_in_threads(serve, capfd):
    fine, broken = serve({"/": "<a href=/>Home</a>"}), serve({"/": links("/gone")})

    async def notebook():
        others = (asyncio.to_thread(linkdiver.check, site.url, out=f"out-{site.port}") for site in (fine, broken))
        return [linkdiver.check(fine.url), *await asyncio.gather(*others)]

    assert [run.status for run in asyncio.run(notebook())] == [0, 0, 1]
    assert capfd.readouterr() == ("", "")


def test_keywords_join_the_configuration_file_and_win(serve):
    site = serve({"/": links("/a", "/b", "/c")})
    Path("linkdiver.toml").write_text('exclude = ["/a"]\nuser-agent = "FromFile"')
    ignore = {"url": "/c", "reason": "moving", "until": date(2999, 1, 1)}
    run = linkdiver.check([site.url], exclude=[re.compile("/B", re.I)], header="X-Key: k", ignore=[ignore], keep=None)
    assert [(link.verdict, link.state) for link in run.query()][1:] == [("skipped", None), ("broken", "ignored")]
    assert {(request.headers["user-agent"], request.headers["x-key"]) for request in site.requests} == {
        ("FromFile", "k")
    }
    assert site.hits["/a"] == 2


def test_a_site_that_was_not_checked_is_not_green(serve):
    site = serve({"/": Reply("Sign in", 401)})
    for get_run in (lambda: linkdiver.check(site.url), open_run):
        with pytest.warns(NotCheckedWarning, match="401") as caught:
            run = get_run()
        assert caught[0].filename == __file__
        assert (run.status, bool(run), run.query("verdict:broken")) == (ExitStatus.NOT_CHECKED, False, [])
        assert site.url in run.gaps[0]


def test_a_run_that_a_later_check_deleted_says_so(serve):
    site = serve({"/": "<a href=/>Home</a>"})
    first, _ = (linkdiver.check(site.url, keep=1) for _ in range(2))
    with pytest.raises(InputError, match="has been deleted"):
        first.query()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_page": 5}, "unknown option 'max_page'; did you mean 'max_pages'"),
        ({"max_pages": 0}, "max_pages: expected a whole number"),
        ({"fail_on": "{"}, "fail_on: "),
        ({"cookies": "missing.txt"}, "cannot read missing.txt"),
    ],
)
def test_a_bad_option_is_raised_in_the_caller(options, message, caplog):
    with pytest.raises(InputError, match=message):
        linkdiver.check(".", **options)
    assert not caplog.text


def test_a_busy_folder_is_refused():
    with OutputDir("out").lock(), pytest.raises(InputError, match="another run is writing"):
        linkdiver.check(".", out="out")


@pytest.mark.parametrize("function", [linkdiver.check, open_run])
def test_a_place_of_the_wrong_type_is_refused(function):
    with pytest.raises(TypeError, match="must be str or PathLike"):
        function(None)
