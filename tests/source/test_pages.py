import pytest

from linkdiver.source.file import SourceFile
from linkdiver.source.pages import files_of_pages

HOME = "https://a.test/base/"


@pytest.mark.parametrize(
    "expected",
    [
        {"": "docs/index.md", "a/": "docs/a.md", "b/": "docs/b/README.md", "b/a/": "docs/b/a.md", "tags/a/": None},
        {
            "a/": "content/en/a.md",
            "de/a/": "content/de/a.md",
            "": "content/en/_index.md",
            "de/": "content/de/_index.md",
        },
        {"a/": "a.md", "de/a/": "a.de.md", "my-post/": "My Post.md"},
        {"one/a": "01-one/a.md", "two/a": "02-two/a.md"},
        {
            "docs/a": "versioned_docs/version-2/a.md",
            "docs/1/a": "versioned_docs/version-1/a.md",
            "docs/next/a": "docs/a.md",
        },
        {"v1/a.html": None, "v2/a.html": None},
    ],
)
def test_each_page_gets_its_own_file_or_none(expected):
    names = list(filter(None, expected.values())) or ["a.rst"]
    paths = {SourceFile(name, b"", is_built=True): name for name in names}
    found = files_of_pages([HOME + page for page in expected], paths, HOME)
    assert {page: (file := found.get(HOME + page)) and file.name for page in expected} == expected
