"""False alerts and caught shifts, by seeded simulation of a slope that is estimated each month."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from report.records.alerts import alerts
from report.records.results import (
    Coefficient,
    ColumnSummary,
    DatasetSummary,
    ModelResults,
    Provenance,
    Results,
)

ROWS_A_MONTH, FIRST, MONTHS = 4, 36, 12
#: The months that the run at the end of a month uses.
DESIGNS = {
    "growing": lambda month: (0, FIRST + month),
    "rolling": lambda month: (month, FIRST + month),
    "fresh": lambda month: (FIRST * month, FIRST * (month + 1)),
}


def results_of(estimate, error, rows=100, span=(), columns=None, date=""):
    p_value = 2 * stats.norm.sf(abs(estimate / error))
    row = Coefficient("price", estimate, error, estimate / error, p_value, None, None)
    model = ModelResults("ols", "y ~ price", "m", "", (row,), (), {"n": rows}, focus=("price",))
    return Results(
        "", DatasetSummary(rows, columns or {}, span), {"m": model}, provenance=Provenance(run_date=date)
    )


def year_of(rng, design, *, has_time=True, shift=lambda month: 0):
    """`shift` moves a month's estimate by some standard errors."""
    x, y = rng.normal(size=(2, FIRST * MONTHS * ROWS_A_MONTH))
    runs = []
    for month in range(MONTHS):
        start, end = DESIGNS[design](month)
        a, b = (each[start * ROWS_A_MONTH : end * ROWS_A_MONTH] for each in (x, y))
        slope = a @ b / (a @ a)
        error = np.sqrt(((b - slope * a) ** 2).sum() / (len(a) - 1) / (a @ a))
        columns = {
            name: ColumnSummary("number", len(a), 0, min=v.min(), max=v.max())
            for name, v in (("x", a), ("y", b))
        }
        span = (start, end - 1) if has_time else ()
        runs.append(
            results_of(slope + shift(month) * error, error, len(a), span, columns, f"2026-{month + 1:02}-01")
        )
    return runs


def months_with_alerts(runs):
    return [month for month in range(1, len(runs)) if alerts(runs[:month], runs[month])]


@pytest.mark.parametrize("design", DESIGNS)
def test_thirty_stable_regions_have_at_most_one_false_month(design):
    rng = np.random.default_rng(2027)
    assert len({month for _ in range(30) for month in months_with_alerts(year_of(rng, design))}) <= 1


@pytest.mark.parametrize("has_time", [True, False])
@pytest.mark.parametrize(("design", "months"), [("growing", 1), ("rolling", 1), ("fresh", 3)])
def test_a_shift_of_four_standard_errors_is_caught_and_told_once(design, months, has_time):
    rng = np.random.default_rng(4)
    years = (year_of(rng, design, has_time=has_time, shift=lambda month: 4 * (month >= 6)) for _ in range(30))
    found = list(map(months_with_alerts, years))
    assert sum(any(6 <= month < 6 + months + (not has_time) for month in each) for each in found) >= 29
    assert sum(len(each) > 1 for each in found) <= 3


def test_slow_drift_is_told_against_the_baseline():
    runs = [
        results_of(1 + 0.02 * month, 0.1, 120 + month, (0, 120 + month), date=f"day {month}")
        for month in range(12)
    ]
    first = months_with_alerts(runs)[0]
    assert first == 5
    assert "drifted up" in (told := str(*alerts(runs[:first], runs[first])))
    assert "since day 0, from 1.000" in told


def test_bad_values_that_swell_the_standard_error_do_not_excuse_the_move():
    [told] = alerts([results_of(1, 0.05, 100, (0, 99))], results_of(1.4, 0.6, 101, (0, 100)))[:1]
    assert "rose by 8.0 standard errors" in str(told)
    assert alerts([results_of(1, 0.05, 100, (0, 99))], results_of(1.4, 0.6, 100, (100, 199))) == ()


def test_a_p_value_that_crosses_the_level_by_a_hair_is_no_news():
    assert alerts([results_of(1.9599, 1, span=(0, 9))], results_of(1.9601, 1, span=(0, 9))) == ()


@pytest.mark.parametrize(
    ("rows", "span", "is_told"),
    [
        (99, (0, 100), True),
        (92, (9, 100), True),
        (97, (1, 100), False),
        (90, (100, 199), False),
        (40, (100, 199), True),
    ],
)
def test_lost_rows_are_news_unless_the_sample_varies_by_itself(rows, span, is_told):
    told = alerts([results_of(1, 1, 100, (0, 99))], results_of(1, 1, rows, span))
    assert [each.key for each in told] == ["changes.rows_removed"] * is_told


def test_lost_groups_and_units_are_news():
    before = results_of(1, 1, span=(0, 9))
    before = replace(before, models={**before.models, "n": replace(before.models["m"], label="North")})
    before = replace(before, dataset=replace(before.dataset, units=10))
    after = results_of(1, 1, span=(0, 10))
    told = " ".join(map(str, alerts([before], replace(after, dataset=replace(after.dataset, units=9)))))
    assert told == "The panel lost one unit, from 10 to 9. No longer among the models: North."
