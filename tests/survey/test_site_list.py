import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkdiver.errors import InputError
from linkdiver.survey.site_list import Listed, parse, read_site_list

HOSTS = ["bakery.test", "mill.test"]
MAJESTIC = """GlobalRank,TldRank,Domain,TLD,RefSubNets,IDN_Domain,IDN_TLD
1,1,bakery.test,test,500,bakery.test,test
2,2,mill.test,test,400,mill.test,test
"""


@pytest.fixture
def read(tmp_path):
    def run(content, top=None):
        (tmp_path / "list").write_bytes(content if isinstance(content, bytes) else content.encode())
        return [site.hostname for site in read_site_list(tmp_path / "list", top)]

    return run


@pytest.mark.parametrize(
    "content",
    [
        "bakery.test\nmill.test",
        "1,bakery.test\r2,mill.test\r",
        "\ufeff1;bakery.test;;\r\n;;;\r\n\r\n2;mill.test;;\r\n",
        "1\tbakery.test\n2\tmill.test".encode("utf-16"),
        "Meine Bäcker\nbakery.test\nmill.test".encode("cp1252"),
        "#N/A,bakery.test\n#DIV/0!,mill.test",
        "1. bakery.test\n2 mill.test",
        ' "1", "Bakery.TEST" \n"2","mill.test"',
        "sep=;\nOur top sites, 2026\n\nRank;Domain\n1;bakery.test\n2;mill.test",
        "Sites\nbakery.test\n# closed.test\nmill.test\nbakery.test",
        "#,Owner,Web site\n1,ann.lee,bakery.test\n2,bo.ray,mill.test",
        "https://bakery.test/\nHTTP://mill.test",
        "origin,rank\nhttps://bakery.test,1000\nhttps://mill.test,1000",
        MAJESTIC,
        MAJESTIC.partition("\n")[2],
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(read, content):
    assert read(content) == HOSTS


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path.read_bytes()


def test_a_zip_of_one_list_is_unpacked(read, tmp_path):
    content = zipped(tmp_path / "zip", **{"top/": "", "top/top-1m.csv": MAJESTIC, "__MACOSX/._top-1m.csv": "x"})
    assert read(content) == HOSTS
    with pytest.raises(InputError, match="cannot unpack"):
        read(content[:-30])
    with pytest.raises(InputError, match="not of 2 files"):
        read(zipped(tmp_path / "zip", a="a.test", b="b.test"))


@pytest.mark.parametrize(
    ("line", "site"),
    [
        ("bakery.test:8080", Listed("bakery.test:8080", "http://bakery.test:8080/")),
        ("https://bakery.test", Listed("bakery.test", "https://bakery.test/")),
        ("https://bakery.test/a,b?c;d#e", Listed("https://bakery.test/a,b?c;d", "https://bakery.test/a,b?c;d")),
        ("bücher.test", Listed("bücher.test", "http://xn--bcher-kva.test/")),
        ("[::1]:81", Listed("[::1]:81", "http://[::1]:81/")),
        ("bakery.test/./", Listed("bakery.test", "http://bakery.test/")),
        ("localhost", Listed("localhost", "http://localhost/")),
        ("7,net", Listed("net", "http://net/")),
    ],
)
def test_a_site_is_a_host_with_any_port_or_a_url(line, site):
    assert list(parse(line)) == [site]


@pytest.mark.parametrize(
    "line",
    [
        "no host",
        "oops",
        "42",
        "3,1.5",
        "#N/A",
        "a..test",
        "a.test:99999",
        "ann@a.test",
        "file:///a.test",
        "a.test,b.test",
    ],
)
def test_a_line_that_is_no_host_is_named_by_its_number(read, line):
    with pytest.raises(InputError, match="line 3 "):
        read(f"bakery.test\n\n{line}\nmill.test")


def test_a_title_is_named_too_in_case_it_was_meant_as_a_host(read, caplog):
    assert read("bakery test\nmill.test") == ["mill.test"]
    assert "Line 1 is not a host" in caplog.text


def test_a_ranked_line_is_never_a_title(read):
    with pytest.raises(InputError, match="line 1 "):
        read("1,bakery test\n2,mill.test")


def test_top_reads_no_further_than_it_must(read):
    assert read("bakery.test\nbakery.test\nmill.test\nno host", top=2) == HOSTS


def test_a_list_with_no_site_is_refused(read):
    with pytest.raises(InputError, match="lists no site"):
        read("Domain\n\n")


@given(st.lists(st.sampled_from([*',;\t|"\n\r #/:.[]@\0é\u2028', "a.test", "1", "https://", "Domain"])).map("".join))
def test_any_text_gives_web_sites_or_names_a_line(text):
    try:
        sites = list(parse(text))
    except ValueError as error:
        assert str(error).startswith("line ")
    else:
        assert all(site.start.startswith(("http://", "https://")) and site.hostname.isprintable() for site in sites)
