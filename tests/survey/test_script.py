import pytest

from linkdiver.errors import InputError
from linkdiver.survey.script import read_result, read_script


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("() => 100 % 7", 2),
        ("\ufeff// The title\r\nasync function title() {\r\n  return document.title;\r\n};\r\n// end", "Rye"),
        ("export default () => document.title; // no more\n", "Rye"),
        ("module.exports = function () { return 1; };", 1),
    ],
)
def test_a_function_is_taken_as_people_write_it(source, result, tab, tmp_path):
    (tmp_path / "script.js").write_bytes(source.encode())
    returned = tab("data:text/html,<title>Rye</title>").evaluate(read_script(tmp_path / "script.js"))
    assert read_result(returned) == {"result": result}


def test_a_syntax_error_names_its_line(tmp_path):
    (tmp_path / "script.js").write_text("() => {\n  return 1 +* 2;\n}")
    with pytest.raises(InputError, match="line 2: SyntaxError"):
        read_script(tmp_path / "script.js")


@pytest.mark.parametrize("returned", [None, "{", "7", "[]"])
def test_an_answer_that_the_page_spoiled_is_an_error(returned):
    assert read_result(returned) == {"error": "the result is not JSON"}
