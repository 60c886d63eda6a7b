"""`linkdiver pages`"""

from linkdiver.cli.query import query_command
from linkdiver.query import PageResults, formats
from linkdiver.query.fields import MEASURES

HELP = """Filter and group the pages of the latest run in OUT.

\b
linkdiver pages linkdiver-out '{ title min:2 }'
linkdiver pages linkdiver-out 'inlinks:<2' --format csv
linkdiver pages linkdiver-out --sort size --limit 10
"""

command = query_command(PageResults, HELP, formats.PLAIN, tuple(MEASURES))
