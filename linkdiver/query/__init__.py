"""The query language: `parse` reads a query, and `Results` or `PageResults` answers it for a run."""

from linkdiver.query.groups import Group
from linkdiver.query.order import Order
from linkdiver.query.pages import PageRecord
from linkdiver.query.parser import Query, parse
from linkdiver.query.record import LinkRecord
from linkdiver.query.results import PageResults, Results, Rows
from linkdiver.query.tokens import QueryError

__all__ = [
    "Group",
    "LinkRecord",
    "Order",
    "PageRecord",
    "PageResults",
    "Query",
    "QueryError",
    "Results",
    "Rows",
    "parse",
]
