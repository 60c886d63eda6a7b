import pytest

from linkdiver.detect.successor import successors

OTHERS = {"/a": "A | Bakery", "/b": "B | Bakery", "/c": "C | Bakery"}


@pytest.mark.parametrize(
    ("old", "new", "meant"),
    [
        ({"/jobs": "Jobs | Bakery"}, {"/careers": "Jobs - Bakery"}, "/careers"),
        ({"/node/7": "Rye | Bakery"}, {"/posts/12": "Rye | Bakery"}, "/posts/12"),
        ({"/rye.php": "Rye | Bakery"}, {"/shop/rye/": "Our rye bread | Bakery"}, "/shop/rye/"),
        ({"/files/menu.pdf": ""}, {"/media/menu.pdf": ""}, "/media/menu.pdf"),
        ({"/jobs": "Bakery"}, {"/cart": "Bakery"}, None),
        ({"/jobs": "Jobs"}, {"/x": "Jobs", "/y": "Jobs"}, None),
        ({"/rye/faq": "FAQ", "/oat/faq": "FAQ"}, {"/grain/oat/faq": "FAQ"}, None),
        ({"/shop/overview": "Shop overview"}, {"/team/overview": "Team overview"}, None),
        ({"/2025/report": "Report"}, {"/2026/report": "Report"}, None),
        ({"/bread": "Bread"}, {"/beads": "Beads"}, None),
        ({"/old/a": ""}, {}, None),
        ({"/rye": "Rye"}, {"/x": "Rye", "/shop/rye": "Rye flour"}, None),
    ],
)
def test_a_successor_is_named_only_if_nothing_else_could_be_meant(old, new, meant):
    old, new = ({f"https://a.test{path}": title for path, title in (each | OTHERS).items()} for each in (old, new))
    lost = next(iter(old))
    assert successors([lost], old, new).get(lost) == (meant and f"https://a.test{meant}")
