"""A run's workbook, as `linkdiver report --format xlsx` writes it. It is made in the QueryPool."""

from io import BytesIO
from pathlib import Path

from linkdiver.store.run import Run
from linkdiver.web.templating import reports

XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


def workbook_of(file: Path) -> bytes:
    with Run(file) as run:
        reports("xlsx").write(run, content := BytesIO())
    return content.getvalue()
