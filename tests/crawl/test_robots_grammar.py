import pytest
from protego import Protego

from linkdiver.crawl.robots_groups import US, with_agents_named
from linkdiver.model.robots_directives import says_noindex
from tests.command import linkdiver
from tests.server import Reply, links

HIDING = (
    *("none", "NOINDEX", "nofollow,noindex", "noindex nofollow", "nofollow; noindex", "max-snippet:-1, noindex"),
    *("unavailable_after: Fri, 25 Jun 2010 15:00:00 PST, noindex", "unavailable_after: 2020-09-21T15:00, none"),
    *("noindex, otherbot: nofollow", "otherbot: nofollow, linkdiver: noindex", "*: noindex"),
)
SHOWING = (
    *("", "all", "max-image-preview:none", "index, max-image-preview : none", "max-image-preview=none"),
    *("otherbot: noindex", "otherbot:nofollow, noindex", "link: none", "noimageindex", "x-noindex"),
)


def test_directives_are_read_by_their_grammar():
    assert tuple(filter(says_noindex, HIDING + SHOWING)) == HIDING


@pytest.mark.parametrize(
    ("agent", "ours", "others"),
    [
        (
            "linkdiver",
            ["linkdiver", "LinkDiver/0.2 # us", "linkdiver*"],
            ["link", "diver", "linkdiver-news", "us", "/"],
        ),
        ("Mozilla/5.0 (compatible; Oven-Bot/1)", ["oven-bot"], ["oven", "bot", "moz", "linkdiver"]),
        ("Rye Checker", ["rye checker"], ["rye bread", "check"]),
    ],
)
def test_a_group_is_ours_only_if_it_names_a_whole_token(agent, ours, others):
    def applies(name):
        text = f"User-agent: *\rDisallow: /all\r\ruser-agent:{name}\rDisallow: /named"
        rules = Protego.parse(with_agents_named(text, agent))
        assert rules.can_fetch("/all", US) != rules.can_fetch("/named", US)
        return rules.can_fetch("/all", US)

    assert list(filter(applies, ours + others)) == ours


def test_the_sitemap_drops_only_the_pages_that_no_robot_may_index(serve, check):
    def tagged(*values):
        return Reply("<p>Bread", headers={"X-Robots-Tag": "\r\nX-Robots-Tag: ".join(values)})

    pages = {
        "/preview": '<meta name=robots content="max-image-preview:none">',
        "/other": tagged("otherbot: noindex"),
        "/first": tagged("noindex", "noarchive"),
        "/second": tagged("otherbot: nofollow", "noindex"),
    }
    site = serve({"/": links(*pages), "/robots.txt": "User-agent: link\nDisallow: /", **pages})
    sitemap = linkdiver("report", check(site.url).out, "--format", "sitemap-xml").stdout
    assert [path for path in pages if f"{path}<" in sitemap] == ["/preview", "/other"]
