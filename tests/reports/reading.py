"""Reads a report in Chromium as a user would."""

import re
import shlex

from tests.command import linkdiver

# Each word of a heading or a label that lies on more than one line, and each entry of the bar that is not in view.
BROKEN_WORDS = """() =>
  [...document.querySelectorAll("h1, h2, th, dt, figcaption, button, .tree > .row:first-child > *")]
  .flatMap((heading) => [...heading.childNodes].filter((node) => node.nodeType === Node.TEXT_NODE))
  .flatMap((node) => [...node.data.matchAll(/\\w+/g)].filter((word) => {
    const range = new Range();
    range.setStart(node, word.index);
    range.setEnd(node, word.index + word[0].length);
    return range.getClientRects().length > 1;
  }).map(String))"""
HIDDEN_ENTRIES = """() => [...document.querySelectorAll(".bar a")].filter((entry) => {
  const { right, top, height } = entry.getBoundingClientRect();
  return !entry.contains(document.elementFromPoint(right - 3, top + height / 2));
}).map((entry) => entry.textContent)"""


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).filter(visible=True).all_inner_texts()]


def offers(page, selector="main"):
    """Each command that is offered, with the number of rows that it promises, if it names one."""
    said = (text.partition(": linkdiver ") for text in page.locator(f"{selector} .offer").all_text_contents())
    counted = ((command, re.match(r"To list (?:all|the) ([\d,]+) ", words)) for words, _, command in said)
    return [(command, number and int(number[1].replace(",", ""))) for command, number in counted]


def rows_of(command):
    result = linkdiver(*shlex.split(command), "--format", "jsonl")
    assert result.returncode == 0, result.stderr
    return result.stdout.splitlines()


def assert_commands_list_what_they_count(page, selector="main"):
    promised = {offer for offer in offers(page, selector) if offer[1]}
    assert promised
    assert {(command, len(rows_of(command))) for command, _ in promised} == promised
