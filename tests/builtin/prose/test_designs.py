"""What is said of event studies, interacted dummies and rival forecasts. R's are from references/rivals.R."""

import json
import math
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import report
from report.kits.text import percent

ROOT = Path(__file__).parents[3]
R = json.loads((ROOT / "tests/references/rivals.json").read_text())
WAGES = pl.read_csv(ROOT / "specs/data/wages.csv")
COUNTIES = "dataset: {path: DATA/minimum_wage.csv, unit: county, time: year}\n"
STUDY = (
    "{formula: 'log(employment) ~ i(year, first > 0, ref = 2005) | county + year',"
    " subset: first == 0 | first == 2006, se: {cluster: county}}"
)
RIVALS = """
dataset: {path: DATA/us_macro.csv, time: quarter}
defaults: {subset: quarter <= "1998Q4", forecast: {steps: 8, backtest: 12}}
models:
  short: unemp ~ lag(unemp)
  long: unemp ~ lag(unemp, 1:2)
  logs: log(unemp) ~ lag(log(unemp))
"""


def text_of(document):
    parts = (each.markdown for each in document.elements if isinstance(each, report.Prose))
    return "\n".join(parts).replace("\\", "").replace("\N{NO-BREAK SPACE}", " ")


def titled(document, start):
    return [each for each in document.elements if str(getattr(each, "title", "")).startswith(start)]


def test_an_event_study_is_read_as_its_mean_effect_and_gets_its_test_and_one_chart(document):
    made = document(f"{COUNTIES}models: {{m: {STUDY}}}")
    text = text_of(made)
    assert f"effect is a decrease of {percent(-math.expm1(R['mean_effect']))}" in text
    assert "mean over the 2 treated periods" in text
    assert "one more unit" not in text
    assert f"2 effects before treatment are not jointly significant (p = {R['pretrend']:.3f})" in text
    assert len(titled(made, "Effects before and after")) == 1


def test_dummies_for_age_are_no_event_study(said):
    assert "treat" not in said("summary", 'log(wage) ~ i(education, gender == "male", ref = 12)', "wages.csv")


def test_several_methods_share_one_event_plot_and_repeat_no_caution(document):
    made = document(
        f"{COUNTIES}defaults: {{subset: first == 0 | county %% 8 == 1}}\nmodels:\n"
        "  a: {formula: log(employment) ~ raised, estimator: did, tests: [pretrend]}\n"
        "  b: {from: a, estimator: {did: imputation}}\n"
    )
    assert made.title == "Treatment effects on employment"
    assert len(titled(made, "Effects before and after")) == 2  # the overlay, and the first model's own


def test_thin_periods_are_tested_apart_and_tests_of_two_kinds_are_named(findings, document):
    rows = pl.read_csv(ROOT / "specs/data/minimum_wage.csv")
    late = rows.filter(first=2007)["county"].unique().sort()[:3].to_list()
    rows = rows.filter((pl.col("first") != 2007) | pl.col("county").is_in(late))
    spec = (
        "dataset: {path: data.parquet, unit: county, time: year}\nmodels:\n"
        "  a: {formula: log(employment) ~ raised, estimator: did}\n"
        "  b: {from: a, estimator: {did: {window: [-3, 3]}}}\n"
        "  c: {from: a, estimator: {did: sun_abraham}}\n"
        "outputs: [compare: {tests: true}]"
    )
    whole, short, _ = (model.tests[0] for model in findings(spec, rows).models)
    assert f"2 periods that have at least 10 treated units, p = {short.p_value:.3f}" in " ".join(
        whole.note.split()
    )
    cells = [str(cell) for row in document(spec, rows).elements[0].rows for cell in row.cells]
    assert {"χ²(3)", "χ²(2)"} <= set(cells)
    assert any(cell.startswith("F(3") for cell in cells)


def test_two_dummies_are_a_difference_in_differences_whatever_their_names(said):
    rows = WAGES.with_columns(d=(pl.col("married") == "yes").cast(int))
    text = said("summary", "log(wage) ~ gender * d", rows)
    assert "difference in differences" in text
    assert "an effect only if" in text


def test_rival_forecasts_are_compared_in_the_units_of_the_data(document):
    made = document(RIVALS)
    [from_end], [one_step] = titled(made, "Forecast errors for unemp"), titled(made, "One-step forecast err")
    rows = [getattr(row, "cells", row) for row in from_end.rows]
    assert [row[2].value for row in rows] == pytest.approx(R["rmse"])
    assert [row[4].value for row in rows] == pytest.approx(R["mape"])
    _, long = (getattr(row, "cells", row) for row in one_step.rows)
    assert long[-1].value == pytest.approx(R["diebold_mariano"])
    best = ["short", "long", "logs"][R["rmse"].index(min(R["rmse"]))]
    assert f"“{best}” forecasts unemp best" in text_of(made)
    assert made.title == "Forecasts of unemp"


def test_forecasts_from_different_dates_are_not_compared(refusal):
    spec = """
dataset: {path: DATA/us_macro.csv, time: quarter}
models:
  early: {formula: unemp ~ lag(unemp), subset: quarter <= "1997Q4", forecast: 8}
  late: {from: early, subset: quarter <= "1998Q4"}
outputs: [compare_forecasts]
"""
    assert "over the same known periods" in refusal(spec)


def test_a_trend_in_dates_is_read_per_year_and_apart_from_its_seasons(said):
    quarters = pl.date_range(date(2000, 1, 1), date(2009, 10, 1), "1q", eager=True)
    sales = [3 * (at // 4) + 10 * (at % 4 == 2) + 0.001 * (at % 3) for at in range(40)]
    rows = pl.DataFrame({"when": quarters, "sales": sales})
    text = said("interpretation", "sales ~ when + factor(quarter(when))", rows, "time: when")
    assert "further year in when is associated with an increase of 3.00" in text
    assert "when is 1970-01-01" in text


def test_the_treatment_stands_for_its_effect_in_focus_and_placebo(findings):
    model = (
        "{formula: log(employment) ~ raised, estimator: did, focus: raised, tests: [placebo: {draws: 19}]}"
    )
    [fitted] = findings(f"{COUNTIES}models: {{m: {model}}}").models
    assert (fitted.focus, fitted.has_default_focus) == (("ATT",), False)
    assert fitted.tests[0].statistic == fitted.coef[0]


def test_rows_lost_to_a_run_of_lags_take_one_line(said):
    text = said("sample", "unemp ~ lag(unemp, 1:8)", "us_macro.csv", "time: quarter")
    assert [line[-3:] for line in text.splitlines() if "Left out" in line] == ["| 8"]


@pytest.mark.parametrize(
    ("keys", "remedy"),
    [
        ("estimator: 'arima(1,1,1)'", "`estimator: {arima: [1,1,1]}`"),
        ("estimator: {arima: {order: '(1，1，1)'}}", "square brackets: [1, 1, 1]"),
        ("estimator: {arima: {order: [0, 1, 1], seasonal: [0, 1, 1, 4]}}", "`period: 4`"),
        ("subset: quarter <= 1984Q4", 'quotes: "1984Q4"'),
        ("estimator: csdid", "Did you mean `did`?"),
    ],
)
def test_habits_from_other_programs_get_the_line_to_write(refusal, keys, remedy):
    dataset = "dataset: {path: DATA/us_macro.csv, time: quarter}"
    assert remedy in refusal(f"{dataset}\nmodels: {{m: {{formula: unemp ~ 1, {keys}}}}}")
