from datetime import date

import polars as pl
import pytest

import report


@pytest.mark.parametrize("term", ["I(day - $start)", "I(day - first)"])
def test_the_slope_of_a_count_of_days_is_its_marginal_effect(term):
    days = [date(2020, 1, each) for each in range(1, 20)]
    frame = pl.DataFrame({"day": days, "first": days[0], "y": [float(i * i % 7) for i in range(19)]})
    m = report.fit(f"y ~ {term}", frame, params={"start": "2020-01-01"})
    [row] = m.output("marginal_effects").elements[0].rows
    effect = next(cell for cell in getattr(row, "cells", row) if isinstance(cell, report.Number))
    assert effect.value == pytest.approx(m.tidy()["estimate"][1])
