"""`[[ignore]]` entries that name pages."""

from tests.command import query
from tests.server import links


def test_an_ignore_with_a_page_covers_only_links_on_that_page_night_after_night(serve, check, tmp_path):
    routes = {"/": links("archive", "news", "both"), "/archive": links("both", "old"), "/news": links("both", "old")}
    site = serve(routes)

    def night(*ignores):
        (tmp_path / "linkdiver.toml").write_text("".join(f'[[ignore]]\n{each}\nreason = "why"\n' for each in ignores))
        checked = check(site.url)
        found = query(checked.out, "verdict:broken")
        return checked, {f"{link['page'].removeprefix(site.url)} {link['href']}": link["state"] for link in found}

    ignores = 'page = "/archive"', 'page = "/news"\nurl = "/old$"', 'page = "/shop"\nurl = "both"'
    ignored = dict.fromkeys(["archive both", "archive old", "news old"], "ignored")
    checked, states = night(*ignores)
    assert (checked.status, states) == (1, ignored | {" both": "new", "news both": "new"})
    assert checked.stdout.count("matches nothing") == checked.stdout.count("both on /shop (why) matches nothing") == 1
    still = {" both": "still", "news both": "still"}
    assert night(*ignores)[1] == ignored | still
    assert night()[1] == dict.fromkeys(ignored, "new") | still
    assert night('page = "/archive"', 'url = "both|old"')[0].status == 0
