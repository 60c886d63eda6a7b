"""The query language: `parse` reads a query, and `Results` answers it for a run."""

from linkdiver.query.groups import Group
from linkdiver.query.order import Order
from linkdiver.query.parser import Query, parse
from linkdiver.query.record import LinkRecord
from linkdiver.query.results import Results
from linkdiver.query.tokens import QueryError

__all__ = ["Group", "LinkRecord", "Order", "Query", "QueryError", "Results", "parse"]
