"""The index page's table, from made-up estimates."""

import math

import pytest

from report.batch.entry import Batch, Entry, Estimate, Place
from report.batch.index_table import ReportsTable
from report.records.formatting import MISSING
from report.records.results import Coefficient
from report.text.phrases import Words


@pytest.mark.parametrize("undefined", [math.nan, None], ids=["as built", "as read from results.json"])
def test_an_undefined_estimate_with_a_past_is_a_dash_with_no_trend(tmp_path, undefined):
    row = Coefficient("ratio", undefined, None, None, None, None, None)
    estimate = Estimate("m", row, "ratio", 10, derived=True, is_focus=True, past=(1.0, 2.0))
    entry = Entry(Place("spec", tmp_path), "unchanged", estimates=(estimate,))
    html = ReportsTable(Batch(tmp_path, (entry,)), Words(), "Report", lambda each: each.place.name).html()
    assert f"<b>{MISSING}</b>" in html
    assert "<svg" not in html
