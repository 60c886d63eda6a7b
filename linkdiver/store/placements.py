"""Stores the places of a dive's links, and its screenshot."""

from importlib.resources import files

from linkdiver.model.reading import Reading
from linkdiver.store.writer import Writer

NO_BOX = (None,) * 4


def create_tables(writer: Writer) -> None:
    writer.db.executescript(files(__package__).joinpath("dive_schema.sql").read_text("utf-8"))


def store_placements(writer: Writer, reading: Reading) -> None:
    stored = writer.documents[reading.url]
    rows = (
        (link, placement.element, placement.source, *(placement.box or NO_BOX))
        for link, placement in enumerate(reading.placements or (), stored.first_link)
        if placement
    )
    writer.db.executemany("INSERT INTO placements VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    if reading.screenshot:
        writer.db.execute("INSERT INTO screenshots VALUES (?, ?)", (stored.id, reading.screenshot))
