import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linkdiver.query import QueryError, Results, parse
from linkdiver.query.fields import BY_KEY, BY_MODIFIER
from linkdiver.query.parser import MAX_VALUES
from linkdiver.query.tokens import MAX_LENGTH
from tests.query.stored import UNCHECKED, link, store


@pytest.mark.parametrize(
    ("text", "position", "cause"),
    [
        ("stauts_code:404", 1, "did you mean 'status_code:'?"),
        ("tag:a not:verdit:ok", 11, "did you mean 'verdict:'?"),
        ("status-code:404", 1, "did you mean 'status_code:'?"),
        ("status:404", 1, "did you mean 'status_code:'?"),
        ("url:shop", 5, "write regexp:shop"),
        ("orphan:true", 1, "`linkdiver pages`"),
        ("{ title }", 3, "`linkdiver pages`"),
        ("min:2", 1, "inside a grouping"),
        ("{ min:2 }", 3, "needs a key"),
        ("{ url min:>2 }", 11, "bad number"),
        ("Tag:a", 1, "did you mean 'tag:'?"),
        ("zzz:1", 1, "write regexp:zzz:1"),
        ("{ hots }", 3, "did you mean 'host'?"),
        ("{zzz}", 2, "it can be url, host"),
        ("{ host sort:size-dsc }", 13, "did you mean 'size-desc'?"),
        ("{ host srot:size }", 8, "did you mean 'sort:'?"),
        ("{ host tag:a }", 8, "filters go outside"),
        ("sort:size", 1, "inside a grouping"),
        ("state:new,fixd", 11, "did you mean 'fixed'?"),
        ("a regexp:b(c", 11, "bad regexp"),
        ('host:"b(c"', 8, "bad regexp"),
        ("*.png", 1, "bad regexp"),
        ("{ regexp:( }", 10, "bad regexp"),
        ("a{99999999999}", 1, "bad regexp"),
        ("(?<=a{4294967294}a{4294967294})", 1, "bad regexp"),
        ("(?a)(?u)", 1, "bad regexp"),
        pytest.param("(" * 3000, 1, "bad regexp", id="deep regexp"),
        ("visible:ture", 9, "did you mean 'true'?"),
        ("internal:yes", 10, "it can be true, false"),
        ("status_code:404,6xx", 17, "bad number"),
        ("status_code:-1", 13, "bad number"),
        ("status_code:٤٠٤", 13, "bad number"),
        ("depth:1,2", 7, "bad number"),
        ("depth:" + "9" * 30, 7, "bad number"),
        ("tag:a,", 5, "a value is missing"),
        ("a text: b", 3, "needs a value"),
        ("not:", 1, "needs a value"),
        ("a { host", 3, "brace is never closed"),
        ("{ host tag:a", 1, "brace is never closed"),
        ("{regexp:a{2}", 1, "brace is never closed"),
        ("host }", 6, "closes nothing"),
        ('text:"read more', 6, "quote is never closed"),
        (r'text:"read\"', 6, "quote is never closed"),
        ('a "b', 3, "quote is never closed"),
        ("{host} {tag}", 8, "only one grouping"),
        ("{none} {tag}", 8, "only one grouping"),
        ("{ host { tag } }", 8, "only one grouping"),
        ("{ host tag }", 8, "only one key"),
        ("{ host sort:asc sort:desc }", 17, "only one 'sort:'"),
        ("approx:a approx:b", 10, "only one 'approx:'"),
        ("not:approx:a", 5, "not a filter"),
        ("{ host rewrite:$1 }", 8, "needs a 'regexp:'"),
        ("a\udcff", 2, "not a character"),
        pytest.param("a" * (MAX_LENGTH + 1), MAX_LENGTH + 1, "at most 10,000 characters", id="too long"),
        pytest.param("a " * (MAX_VALUES + 1), 2 * MAX_VALUES + 1, "at most 500 values", id="too many filters"),
    ],
)
def test_a_mistake_is_named_with_its_position(text, position, cause):
    with pytest.raises(QueryError) as caught:
        parse(text)
    assert caught.value.position == position
    assert f"position {position}:" in str(caught.value)
    assert cause in str(caught.value)


def test_an_error_is_one_harmless_line_and_can_cross_to_another_process():
    with pytest.raises(QueryError) as caught:
        parse('a visible:"\x1b[2J\n"')
    assert str(caught.value).isprintable()
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "text",
    ["https://a.test", "http:", "ftp:x", "mailto:a", "tel:1", "data:image", "javascript:", "localhost:80", "ws://a"],
)
def test_a_url_is_a_regexp_and_not_a_modifier(text):
    assert parse(text).marks(f" {text} ") == [(1, len(text) + 1)]


def test_a_word_that_no_link_can_have_is_doubted_but_valid():
    (doubt,) = parse("type:IMAGE verdict:ok,borken").doubts
    assert (doubt.position, doubt.cause) == (23, "unknown verdict 'borken'; did you mean 'broken'?")


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("cake", [(10, 14), (15, 19)]),
        ("regexp:cak ake/", [(10, 18)]),
        ("x*", []),
        ("not:cake host:cake page:cake { regexp:cake }", []),
    ],
)
def test_only_url_filters_that_keep_mark_their_matches(text, spans):
    assert parse(text).marks("http://a./cake/cake") == spans


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return store(tmp_path_factory.mktemp("out"), [link("/a", text="a"), link("mailto:a", **UNCHECKED)])


@pytest.mark.parametrize("text", ["a " * MAX_VALUES, "tag:" + ",".join("a" * MAX_VALUES), "not:" * 2000 + "a"], ids=len)
def test_the_largest_queries_run(run, text):
    assert len(list(Results(run, parse(text)))) == 2


PIECES = [*(f"{word}:" for word in (*BY_MODIFIER, "not", "approx", "sort", "rewrite")), *BY_KEY, "size", "$1", "4xx"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from([*PIECES, *"{}  \"\\,[]()|*?<>'%;a1\0é"])).map("".join))
def test_any_text_is_either_refused_or_answered(run, text):
    try:
        results = Results(run, parse(text))
    except QueryError as error:
        assert 1 <= error.position <= len(text)
    else:
        assert len(list(results)) == results.count
