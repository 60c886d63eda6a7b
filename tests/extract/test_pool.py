import asyncio
import os
import signal

import pytest

from linkdiver.extract.pool import ParserPool
from linkdiver.extract.read import ParseOrder
from linkdiver.model.document import Kind
from linkdiver.model.urls import Rewrites
from linkdiver.model.verdict import Reason


def page(name):
    return ParseOrder(Kind.PAGE, "https://a.test/", f"<title>{name}</title>".encode(), None, True)


@pytest.mark.parametrize("death", [signal.SIGKILL, signal.SIGALRM])
def test_a_parser_that_dies_costs_only_the_page_that_it_was_reading(death):
    async def run():
        pool = ParserPool(Rewrites())
        await pool.read(page("warm"))
        pid = pool._parsers[0]._process.pid
        os.kill(pid, signal.SIGSTOP)
        answers = [pool.read(page(name)) for name in "abc"]
        os.kill(pid, death)
        os.kill(pid, signal.SIGCONT)
        try:
            return await asyncio.gather(*answers)
        finally:
            pool.close()

    first, *others = asyncio.run(run())
    assert first.reason is Reason.UNREADABLE
    assert [document.title for document in others] == ["b", "c"]
