"""What was found out about the anchors that a page's scripts make, kept for as long as the page is not read again."""

from msgspec import Struct, json

from linkdiver.model.version import Version
from linkdiver.store.batch import as_json
from linkdiver.store.writer import Writer

# A page without an outcome has not been asked for in this run, so it may have changed.
CURRENT = """SELECT url, answer FROM script_answers JOIN anchors USING (target) JOIN outcomes USING (target)
             JOIN targets ON id = target"""


class Answer(Struct, omit_defaults=True):
    inputs: dict[str, Version]  # It holds while the scripts and data at these URLs stay as they were.
    could_make: set[str] = set()  # how the names begin that its scripts could give to elements
    is_rendered: bool = False  # If true, the run's file holds the page's links and anchors as a browser showed them.
    was_in_vain: bool = False  # The browser found none of the anchors that the page was rendered for.


def load_answers(writer: Writer) -> dict[str, Answer]:
    writer.flush()
    return {url: json.decode(answer, type=Answer) for url, answer in writer.db.execute(CURRENT)}


def save_answer(writer: Writer, page: str, answer: Answer) -> None:
    writer.db.execute("INSERT OR REPLACE INTO script_answers VALUES (?, ?)", (writer.targets[page], as_json(answer)))
