"""A chart's note that depends on whether its bands are drawn."""

from typing import Self


class BandNote(str):
    """A note about a chart's bands. With `bands: false`, `without` takes its place, if it is given."""

    without: str

    def __new__(cls, text: str, without: str = "") -> Self:
        note = super().__new__(cls, text)
        note.without = without
        return note
