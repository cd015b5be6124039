"""Regression discontinuity. The numbers are those of rdrobust and rddensity, from references/rd.py."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import report

ROOT = Path(__file__).parents[3]
EXPECTED = json.loads((ROOT / "tests/references/rd.json").read_text("utf-8"))
WON, YEAR = pl.col("margin") >= 0, pl.col("year")
SENATE = (
    pl.read_csv(ROOT / "specs/data/senate.csv")
    .with_columns(
        w=1 + YEAR % 3,
        rounded=pl.col("margin").floor(),
        took=pl.when(WON).then(YEAR % 10 != 0).otherwise(YEAR % 14 == 0).cast(pl.Int8),
    )
    .with_columns(offered=pl.col("took") * WON)
)
CLUSTERS = {"se": {"cluster": "state"}}
CASES = {
    "default": ("margin", {}, {}),
    "given": ("margin", {"bandwidth": 10}, {}),
    "uniform": ("margin", {"kernel": "uniform"}, {}),
    "quadratic": ("margin", {"degree": 2, "kernel": "epanechnikov"}, {}),
    "shifted": ("margin", {"cutoff": 5}, {}),
    "weights": ("margin", {}, {"weights": "w"}),
    "clusters": ("margin", {}, CLUSTERS),
    "mass_points": ("rounded", {}, {}),
    "covariates": ("margin + president + last_vote", {}, {}),
    "fuzzy": ("margin", {"treatment": "took"}, {}),
    "one_sided": ("margin", {"treatment": "offered"}, {}),
    "everything": ("margin + president", {"treatment": "took"}, {"weights": "w", **CLUSTERS}),
}


@pytest.mark.parametrize("case", CASES)
def test_the_jump_and_its_bandwidths_are_rdrobusts(one_model, case):
    terms, options, keys = CASES[case]
    model = one_model(SENATE, f"vote ~ {terms}", estimator={"rd": {"cutoff": 0, **options}}, **keys)
    row = model.coefficients[0]
    found = [row.estimate, row.std_error, row.conf_low, row.conf_high, row.p_value]
    found += [model.stats["bandwidth"], model.stats["bias_bandwidth"]]
    assert found == pytest.approx(EXPECTED[case], rel=1e-5)
    own = model.tables["bandwidths"].filter(bandwidth=model.stats["bandwidth"])
    assert own.select("estimate", "conf_low").row(0) == pytest.approx((row.estimate, row.conf_low))


@pytest.mark.parametrize(("running", "cutoff"), [("margin", 0), ("margin", 5), ("rounded", 0)])
def test_the_test_of_manipulation_is_rddensitys(one_model, running, cutoff):
    model = one_model(SENATE, f"vote ~ {running}", estimator={"rd": cutoff}, tests=["manipulation"])
    assert model.tests[0].statistic == pytest.approx(EXPECTED[f"density {running} {cutoff}"], rel=1e-4)


def test_sorting_a_jumping_covariate_and_a_weak_first_stage_are_cautions(one_model):
    rng = np.random.default_rng(1)
    x = rng.uniform(-1, 1, 4000)
    x = np.where((x > -0.1) & (rng.random(4000) < 0.6), np.abs(x), x)
    data = {"x": x, "y": rng.normal(size=4000), "z": rng.normal(x >= 0), "d": rng.integers(2, size=4000)}
    estimator = {"rd": {"cutoff": 0, "treatment": "d", "bandwidth": 0.5}}
    told = " ".join(
        map(str, one_model(data, "y ~ x + z", estimator=estimator, tests=["manipulation"]).cautions)
    )
    assert all(each in told for each in ("density of x jumps", "tested: z", "only weakly"))


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("vote ~ margin", "150", "does not cross the cutoff 150"),
        ("vote ~ state", "0", "must be the running variable"),
        ("vote ~ margin", "{cutoff: 0, bandwidth: 0.01}", "wider `bandwidth`"),
    ],
)
def test_a_design_that_cannot_be_fitted_is_refused(refusal, formula, options, message):
    assert message in refusal(f"models: {{m: {{formula: {formula}, estimator: {{rd: {options}}}}}}}", SENATE)


def test_two_lines_lay_out_the_section(document):
    elements = document(
        "models: {m: {formula: vote ~ margin + president, estimator: {rd: 0}}}", SENATE
    ).elements
    figures = [each for each in elements if isinstance(each, report.Chart)]
    assert [each.title for each in figures if each.chart.to_dict()] == [
        "vote on each side of the cutoff",
        "The estimate across bandwidths",
        "margin near the cutoff",
    ]
    assert any(each.title.startswith("Jumps in") for each in elements if isinstance(each, report.Table))
