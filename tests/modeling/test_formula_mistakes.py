"""Formulas that 0.1.0 fitted to a wrong answer, and their look-alikes that are right."""

import polars as pl
import pytest
from pytest import approx

from report import ReportError
from report.kits.tables import model_remarks
from report.testing import example_data

DATA = example_data()
PANEL = "dataset: {path: data.parquet, time: year, unit: firm}\n"


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("y ~ x + z | iv1 + z", r"write `y ~ z \| x ~ iv1`"),
        ("y ~ x + group | binary + group", r"write `y ~ group \| x ~ binary`"),
        ("y ~ x | iv1", r"ENDOGENOUS ~ iv1(.|\n)*factor\(iv1\)"),
        ("y ~ z + x:z | x ~ iv1", "`z:x` is made from `x`, which is instrumented"),
        ("y ~ I(x^2) | x ~ iv1", r"`I\(x\^2\)` is made from `x`"),
        ("y ~ square | log(x) ~ iv1", r"`square` is made from `log\(x\)`"),
    ],
)
def test_instruments_in_the_wrong_place_are_refused(one_model, formula, said):
    with pytest.raises(ReportError, match=said):
        one_model(DATA, formula, transforms=[{"derive": {"square": "x * x"}}])


@pytest.mark.parametrize(
    "formula",
    [
        "y ~ x + year | firm + year",
        "y ~ lag(x) | x ~ iv1",
        "y ~ lead(x, 2) | lead(x) ~ iv1",
        "y ~ z | x ~ mean(x, by = year)",
        "y ~ I(z / w) | I(x / w) ~ iv1",
        "y ~ z | x + x:z ~ iv1 + iv1:z",
        "y ~ x | factor(round(z) / 2)",
    ],
)
def test_their_look_alikes_are_fitted(results, formula):
    assert results(f"{PANEL}models:\n  m: {formula}", DATA).models["m"].coefficients


@pytest.mark.parametrize("effects", ["| firm + year", "+ factor(firm) + factor(year)"])
def test_the_declared_reference_is_the_level_left_out(one_model, effects):
    data = DATA.filter(pl.col("year") < 2015).with_columns(treat=(pl.col("firm") < "G") * 1.0, when="year")
    model = one_model(
        data, f"y ~ treat:when {effects}", transforms=[{"factor": {"column": "when", "reference": 2012}}]
    )
    means = data.group_by("year").agg(gap=(pl.col("y") * (2 * pl.col("treat") - 1)).sum() / 6)
    gaps = dict(means.iter_rows())
    found = {row.term: row.estimate for row in model.coefficients if row.term.startswith("treat")}
    assert found == approx({f"treat:when{year}": gaps[year] - gaps[2012] for year in (2011, 2013, 2014)})
    assert not model.dropped_terms


def test_a_reference_that_the_sample_lacks_is_pointed_out(one_model):
    reference = [{"factor": {"column": "group", "reference": "west"}}]
    model = one_model(DATA, "y ~ group", transforms=reference, subset="group != 'west'")
    assert "“west”, the declared reference level, so “east” takes its place" in str(model_remarks(model)[0])


def test_the_hint_for_a_one_or_two_outcome_offers_both_codes(one_model):
    with pytest.raises(ReportError, match=r"I\(answer == 1\), or I\(answer == 2\)"):
        one_model(DATA.with_columns(answer=2 - pl.col("binary")), "answer ~ x", estimator="logit")


def test_no_rows_after_a_lag_names_the_period(refusal):
    data = {"month": ["2001-01", "2001-03", "2001-06", "2001-10"], "y": [1, 3, 2, 5], "x": [1, 2, 4, 3]}
    said = refusal("dataset: {path: data.parquet, time: month}\nmodels: {m: y ~ lag(x)}", data)
    assert "`lag(x)` counts periods, and here a period is one month" in said


def test_a_code_for_missing_is_judged_on_the_rows_that_are_used(refusal, results, tmp_path):
    DATA.with_columns(x=pl.when(pl.col("period") % 30 == 0).then(-99.99).otherwise("x")).write_csv(
        tmp_path / "coded.csv"
    )
    assert "-99.99" in refusal("dataset: coded.csv").replace("−", "-")
    assert (
        results("dataset: coded.csv\nmodels: {m: {formula: y ~ x, subset: x > 0}}").models["m"].stats["n"]
        == 116
    )


def test_models_share_their_groups_and_swept_columns_only_where_they_are_the_same(findings):
    keys = [
        "formula: y ~ x | firm + year",
        "formula: z ~ x + w | firm + year",
        "formula: y ~ x + gappy | firm + year",
    ]
    keys += [f"{keys[0]}, weights: w", f"{keys[0]}, subset: z > -1", "formula: y ~ x | firm"]
    entries = [f"m{place}: {{{each}}}" for place, each in enumerate(keys)]
    together = findings(f"models: {{{', '.join(entries)}}}", DATA).models
    assert together[0].sample.effects[0] is together[1].sample.effects[0]
    for model, entry in zip(together, entries, strict=True):
        assert model.coef == approx(findings(f"models: {{{entry}}}", DATA).models[0].coef, rel=1e-10)
