"""A wrong suggestion is worse than none."""

from contextlib import closing

import pytest
from linkdiver.reports.wording import advice

from linkdiver.crawl.scope import Scope
from linkdiver.detect.archive import may_be_archived
from linkdiver.judging.element import for_element
from linkdiver.judging.suggestion import WorkingUrls, for_dead_target
from linkdiver.model import Element, Finding, LinkType, Reason, Verdict
from linkdiver.model.secrets import Secrets
from linkdiver.options.check import Options
from linkdiver.store.masking import connect
from tests.server import links

HOME = "https://bakery.test:8443/"
WORKING = """post-1.html v1/install.html 2019/harvest.html intro.html sourdough.png prices.csv item?id=1 site.css?v=2
    th%C3%A9.html docs/oven.html recipes/rye-2020.html cart.html card.html dist/flour-1.2.tar.gz""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("dead", "meant"),
    [
        *((dead, None) for dead in ("post-15.html", "posts-15.html", "post.html", "dist/flour-1.3.tar.gz")),
        *((dead, None) for dead in ("v2/install.html", "v2/guide/install.html", "2020/harvest.html")),
        *((dead, None) for dead in ("itnro.png", "intro.pdf", "prices.pdf", "intro.bib", "dist/flour-1.2.zip")),
        ("item?id=2", None),
        ("car.html", None),
        ("psot-1.html", "post-1.html"),
        ("recipes/ryee-2020.html", "recipes/rye-2020.html"),
        ("journal/harvest.html", "2019/harvest.html"),
        ("intro.php", "intro.html"),
        *((source, "intro.html") for source in ("intro.md", "intro.rst")),
        *((dead, None) for dead in ("itnro.md", "intro.ipynb", "sourdough.md")),
        ("sourdough.jpg", "sourdough.png"),
        ("itnro.html?from=a/b.png", "intro.html?from=a/b.png"),
        ("oven.html?q=1", "docs/oven.html?q=1"),
        ("Site.css?v=3", "site.css?v=3"),
        ("the%CC%81.html", "th%C3%A9.html"),
        ("TH%C3%89.html", "th%C3%A9.html"),
    ],
)
def test_the_nearest_working_url(dead, meant):
    assert WorkingUrls([HOME + path for path in WORKING]).nearest(HOME + dead) == (meant and HOME + meant)


def test_what_an_archive_can_have():
    public = ["mill.org/", "mill.org/a.pdf", "mill.org/a?keyword=rye&author=ann", "test.mill.org/", "8.8.8.8/a"]
    hosts = ["localhost:8000", "10.0.0.1", "[::1]", "wiki", "nas.local", "a.test", "www.example.com", "web.archive.org"]
    paths = ["a.js", "a.png", "a?token=1", "a?b=1&X-Amz-Signature=1", "a;jsessionid=1", "%7B%7Bslug%7D%7D"]
    others = [*(f"{host}/a" for host in hosts), *(f"mill.org/{path}" for path in paths)]
    assert [address for address in public + others if may_be_archived(f"https://{address}")] == public


def test_an_archived_copy_is_suggested_only_for_a_link_to_a_page_that_needs_no_secret(tmp_path):
    secret, mill = "Zk3pQ9vTx7Lm2Wd8", "https://mill.org/"
    scope = Scope(Options((HOME,)))
    scope.logins[mill + "members"] = "Basic YW5uOnNhbHQ="
    with closing(connect(tmp_path / "run", Secrets([("token", secret)]))) as db:
        found = [for_dead_target(mill + path, WorkingUrls([]), scope, db) for path in ("gone", secret, "members")]
    assert found == [f"https://web.archive.org/web/{mill}gone", None, None]
    finding = Finding(Verdict.BROKEN, Reason.NOT_FOUND, found[0])
    elements = Element("a", "href"), Element("img", "src", LinkType.IMAGE)
    assert [for_element(finding, element, mill + "gone").suggestion for element in elements] == [found[0], None]


def test_a_folder_names_the_normal_form(tmp_path, check):
    (tmp_path / "site/cre\u0300me").mkdir(parents=True)
    (tmp_path / "site/cre\u0300me/a.txt").touch()
    (tmp_path / "site/index.html").write_text(links("cr%C3%A8me/a.txt?v=1", "CRE%CC%80ME/a.txt"))
    found = [(advice(link["suggestion"], link["url"]), link["suggestion"]) for link in check("site").links]
    assert found == [
        ("The Unicode normal form of an accent differs. Use", "https://site.invalid/cre%CC%80me/a.txt?v=1"),
        ("Letter case differs. Use", "https://site.invalid/cre%CC%80me/a.txt"),
    ]
