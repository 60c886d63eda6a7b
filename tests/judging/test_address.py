"""Sites that were written for another address than the one they are checked at."""

import re
import shlex

import pytest

from tests.command import linkdiver
from tests.server import links

PATHS = ["menu/", "about.html", "shop/rye"]
FILES = ["index.html", "menu/index.html", "about.html", "shop/rye.html"]


def advice_in(checked):
    found = re.search("pass (--base-url .*|--remap .*)", checked.stdout + checked.stderr)
    return found and shlex.split(found[1])


@pytest.fixture
def build(tmp_path):
    def write(markup):
        for name in FILES:
            (tmp_path / "public" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "public" / name).write_text(markup)
        return "public"

    return write


@pytest.mark.parametrize(
    ("prefix", "status"), [("https://bakery.test/", 3), ("https://bakery.test/blog/", 3), ("/blog/2027/", 1)]
)
def test_a_folder_is_told_the_base_url_that_makes_its_links_lead_into_it(build, check, prefix, status):
    folder = build(links(*(prefix + path for path in [*PATHS, "gone"])))
    checked = check(folder, "--no-external")
    assert checked.status == status
    cured = check(folder, "--no-external", *advice_in(checked))
    assert (cured.status, advice_in(cured)) == (1, None)
    assert [href for href, finding in cured.findings.items() if finding != "ok ok"] == [prefix + "gone"]


@pytest.mark.parametrize(("tag", "is_advised"), [("a", True), ("link rel=canonical", False)])
def test_a_folder_with_a_few_links_to_its_published_self_stays_green(build, check, tag, is_advised):
    published = "".join(f'<{tag} href="https://bakery.test/{path}">' for path in PATHS)
    checked = check(build(published + links(*["/"] * 10)), "--no-external")
    assert (checked.status, bool(advice_in(checked))) == (0, is_advised)


def test_links_to_namesakes_of_a_folder_s_pages_say_nothing_of_its_address(build, check):
    hrefs = [start + path for start in ("/", "https://forge.test/ann/") for path in PATHS]
    checked = check(build(links(*hrefs)), "--no-external")
    assert (checked.status, advice_in(checked)) == (0, None)


@pytest.mark.parametrize(("prefix", "status"), [("https://bakery.test/docs/", 3), ("/", 1)])
def test_a_preview_whose_links_all_lead_to_the_published_site_is_not_green(serve, check, prefix, status):
    home = '<link rel=canonical href="https://bakery.test/docs/">' + links(prefix + "menu", "https://bakery.test/shop")
    site = serve({"/": home, "/menu": links("gone")})
    checked = check(site.url, "--no-external")
    assert (checked.status, bool(advice_in(checked))) == (status, status == 3)
    assert linkdiver("dive", site.url, "--render", "never").returncode == 0
    assert check(site.url, "--no-external", *advice_in(checked) or ()).findings["gone"] == "broken not-found"


def test_a_link_that_forgets_the_base_path_is_a_warning_with_the_right_address(build, check):
    folder = build(links("/menu/#cakes", "/about.html", "/", "/blog/", "/course/menu/", "https://mill.test/menu/"))
    checked = check(folder, "--base-url", "https://bakery.test/course/", "--no-external", "--exclude", "about")
    warned = {link["href"]: link["suggestion"] for link in checked.links if link["verdict"] == "warning"}
    assert (checked.status, warned) == (0, {"/menu/#cakes": "https://bakery.test/course/menu/#cakes"})


def test_it_is_broken_if_the_published_site_has_nothing_there(build, check, serve):
    site = serve({})
    link = check(build(links("/menu/")), "--base-url", site.url + "course/").link("/menu/")
    assert (link["reason"], link["suggestion"]) == ("not-found", site.url + "course/menu/")


@pytest.mark.parametrize(("given", "root"), [((), ""), (("--base-url", "https://bakery.test/"), ""), ((), "/docs/")])
def test_a_folder_is_told_the_base_url_that_its_canonicals_imply(build, check, tmp_path, given, root):
    folder, base = build(""), "https://bakery.test/docs/"
    for name, path in zip(FILES, ["", "menu", "about", "elsewhere.html"], strict=True):
        hrefs = [root + each for each in PATHS] if root else ["#"]
        (tmp_path / folder / name).write_text(f'<link rel=canonical href="{base}{path}">' + links(*hrefs))
    checked = check(folder, "--no-external", *given)
    assert advice_in(checked) == ["--base-url", base]
    assert (checked.stdout + checked.stderr).count("--base-url") == 1
    assert advice_in(check(folder, "--no-external", "--base-url", base)) is None
