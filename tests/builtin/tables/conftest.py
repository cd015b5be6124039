import pytest

import report
from report.kits.tables import Interval, Row


class Sheet:
    """A table, read by the text of its first column."""

    def __init__(self, table):
        self.table = table
        self.rows = [list(row.cells if isinstance(row, Row) else row) for row in table.rows]
        self.rows += map(list, table.foot)
        self.labels = [row[0] for row in self.rows if row[0]]
        self.notes = " ".join(table.notes)

    def cells(self, label, below=0):
        return self.rows[[row[0] for row in self.rows].index(label) + below][1:]

    def values(self, label, below=0):
        """An interval gives its two ends."""
        ends = (
            (cell.low, cell.high) if isinstance(cell, Interval) else (getattr(cell, "value", cell),)
            for cell in self.cells(label, below)
        )
        return [value for each in ends for value in each]


@pytest.fixture
def sheets(document):
    def read(text, data=None):
        return [Sheet(each) for each in document(text, data).elements if isinstance(each, report.Table)]

    return read
