from hypothesis import given
from hypothesis import strategies as st

from linkdiver.extract.html import read_page
from linkdiver.extract.resolver import Resolver
from linkdiver.extract.wire import framed, unpack_answer
from linkdiver.model.outcome import FetchError
from linkdiver.model.verdict import Reason

PIECES = ["<a href=a>x</a>", "<a href=a>y</a>", "\n<a href=#b>é</a>", "<img src=a>", "<a href='\0'>\0</a>", "<p id=p>"]
pages = st.tuples(st.sampled_from(["a", "b", "d/a"]), st.lists(st.sampled_from(PIECES), max_size=5).map("".join))


@given(st.lists(pages, max_size=8), st.integers(1, 2000))
def test_documents_arrive_whole_however_little_the_parser_remembers(site, most_bytes):
    reader = Resolver(most_bytes=most_bytes)
    documents = [read_page(markup, f"https://a.test/{path}", None, reader) for path, markup in site]
    arrived = [unpack_answer(framed(document)[1]) for document in documents]
    for (path, markup), document in zip(site, arrived, strict=True):
        alone = read_page(markup, f"https://a.test/{path}", None, Resolver())
        assert (list(document.links), document.outlinks) == (list(alone.links), alone.outlinks)
        assert document.anchors == alone.anchors


def test_a_failure_arrives_with_its_reason():
    error = unpack_answer(framed(FetchError(Reason.TOO_LARGE, "too many"))[1])
    assert (error.reason, error.detail) == (Reason.TOO_LARGE, "too many")
