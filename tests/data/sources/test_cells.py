"""Typed cells become text that loses nothing. The expected values are those that were written."""

import json
from datetime import date

from report.data.sources.values.cells import as_text

FLOATS = [0.1 + 0.2, 1e-5, -1.5e-7, 1.234, 1e16, 5e-324, 1.7976931348623157e308, None]


def test_floats_keep_every_digit_alone_or_beside_marks_and_integers(table):
    columns = {"alone": [*FLOATS, 1.0, 2.0], "mixed": [*FLOATS, "..", 2]}
    assert table(json.dumps(columns), "a.json") == {"alone": columns["alone"], "mixed": [*FLOATS, None, 2]}


def test_each_cell_of_a_mixed_column_is_written_by_its_own_type():
    cells = [2.0, 2**70, True, date(2020, 1, 2), "007", None, -1.234]
    assert as_text(cells).to_list() == ["2", str(2**70), "True", "2020-01-02", "007", None, "-1.2340"]


def test_bare_decimal_commas_read_as_those_beside_thousands_marks_do(table):
    found = table("id;x\n1;-0,125\n2;1.234,5\n3;..\n4;1234,5\n5;7\n")
    assert found["x"] == [-0.125, 1234.5, None, 1234.5, 7]
