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


@pytest.mark.parametrize("deaths", [[signal.SIGKILL], [signal.SIGKILL, signal.SIGALRM]])
def test_a_page_gets_one_more_try_and_a_second_death_costs_only_that_page(deaths):
    async def run():
        pool = ParserPool(Rewrites())
        await pool.read(page("warm"))
        os.kill(pool._parsers[0]._process.pid, signal.SIGSTOP)
        answers = [pool.read(page(name)) for name in "abc"]
        for death in deaths:
            parser = pool._parsers[0]
            os.kill(parser._process.pid, death)
            os.kill(parser._process.pid, signal.SIGCONT)
            while parser in pool._parsers:  # Its successor is caught while it still loads.
                await asyncio.sleep(0)
        try:
            return await asyncio.gather(*answers)
        finally:
            pool.close()

    first, *others = asyncio.run(run())
    assert first.title == "a" if len(deaths) == 1 else first.reason is Reason.UNREADABLE
    assert [document.title for document in others] == ["b", "c"]
