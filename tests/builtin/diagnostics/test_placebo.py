"""R's values are from tests/references/resampling.R."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import report
from report.builtin.diagnostics.placebo import placebo

R = json.loads((Path(__file__).parents[2] / "references/resampling.json").read_text(encoding="utf-8"))
PANEL = "{path: DATA/investment.csv, unit: firm, time: year}"
POLICY = "as.numeric(firm == 'IBM' & year >= 1948 | firm == 'Chrysler' & year >= 1951)"
EIGHT_FIRMS = [
    {"filter": "year >= 1945 & !(firm %in% c('American Steel', 'Diamond Match', 'Goodyear'))"},
    {"derive": {"y": "log(invest)", "x": "log(value)", "z": "log(capital)", "policy": POLICY}},
]


@pytest.fixture
def tested(one_model):
    """The test's result, and its draws in order of size."""

    def run(data, formula, options, **keys):
        model = one_model(data, formula, tests=[{"placebo": options}], **keys)
        return model.tests[0], np.sort(model.tables["placebo_draws"]["estimate"])

    return run


@pytest.mark.parametrize("case", R["placebo"].values(), ids=R["placebo"])
def test_it_equals_a_refit_under_every_assignment(tested, case):
    test, draws = tested(PANEL, case["formula"], case["term"], transforms=EIGHT_FIRMS, **case["keys"] or {})
    assert (test.statistic, test.p_value) == pytest.approx((case["statistic"], case["p_value"]))
    assert (len(draws), draws[0], draws[-1]) == pytest.approx((8 * 7, *case["range"]))


def test_between_rows_it_is_fishers_test_of_two_means(tested):
    y = np.array([3.0, 9, 4, 7, 1, 2, 6, 2.5])
    gaps = [y[list(c)].mean() - np.delete(y, c).mean() for c in itertools.combinations(range(8), 3)]
    test, draws = tested({"y": y, "arm": list("bbbaaaaa")}, "y ~ arm", "arm")
    assert draws == pytest.approx(sorted(gaps))
    assert test.p_value == pytest.approx(np.mean(np.abs(gaps) >= abs(gaps[0]) - 1e-12))


def test_random_draws_count_the_real_assignment_and_follow_the_seed(tested, monkeypatch):
    test, draws = tested("DATA/wages.csv", "wage ~ education", "education")
    assert (test.p_value, len(draws)) == (1 / 1000, 999)
    assert (tested("DATA/wages.csv", "wage ~ education", {"term": "education", "seed": 1})[1] != draws).any()
    monkeypatch.setattr("report.modeling.resampling._ROWS_FOR_THREADS", 0)
    assert (tested("DATA/wages.csv", "wage ~ education", "education")[1] == draws).all()


def test_a_column_that_was_derived_from_the_treatment_follows_it(tested):
    transforms = [*EIGHT_FIRMS, {"derive": {"both": "policy * z"}}]
    test, _ = tested(PANEL, "y ~ policy + z + both | firm", "policy", transforms=transforms)
    assert test.p_value == pytest.approx(R["placebo"]["interaction_follows"]["p_value"])


def test_treated_times_after_moves_the_units_and_leaves_the_calendar(tested):
    made = {"treat": "as.numeric(firm %in% c('IBM', 'Chrysler'))", "post": "as.numeric(year >= 1950)"}
    transforms = [*EIGHT_FIRMS, {"derive": {**made, "both": "treat * post"}}]
    _, product = tested(PANEL, "y ~ treat:post | firm + year", "treat:post", transforms=transforms)
    _, column = tested(PANEL, "y ~ both | firm + year", "both", transforms=transforms)
    assert len(product) == 28
    assert product == pytest.approx(column)


@pytest.mark.parametrize(
    "formula", ["y ~ policy + lag(policy) | firm", "y ~ policy + offset(z) | firm + year"]
)
def test_the_algebra_gives_what_refitting_gives(tested, monkeypatch, formula):
    _, quick = tested(PANEL, formula, "policy", transforms=EIGHT_FIRMS)
    monkeypatch.setattr("report.kits.stats.projection_of", lambda model: None)
    assert quick == pytest.approx(tested(PANEL, formula, "policy", transforms=EIGHT_FIRMS)[1], abs=1e-7)


def test_a_treatment_given_to_whole_clusters_moves_between_them(tested):
    school = np.repeat(np.arange(6), [3, 4, 5, 3, 4, 6])
    data = {"school": school, "d": (school < 2) * 1, "y": np.random.default_rng(0).normal(size=25)}
    assert len(tested(data, "y ~ d", "d", se={"cluster": "school"})[1]) == 15
    assert len(tested(data, "y ~ d", {"term": "d", "cluster": "school"})[1]) == 15


def test_it_holds_its_size_under_serial_correlation(findings):
    # Random walks, on which permuting rows would reject far too often. Three standard errors are 0.053.
    rng, firm, year = np.random.default_rng(2), np.repeat(np.arange(20), 8), np.tile(np.arange(8), 20)
    data = {"firm": firm, "year": year, "d": (firm < 6) * (year > 3) * 1, "y": rng.normal(size=160)}
    dataset = "dataset: {path: data.parquet, unit: firm, time: year}"
    [model] = findings(dataset + "\nmodels: {m: {formula: y ~ d | firm + year, tests: []}}", data).models
    walks = rng.normal(size=(150, 20, 8)).cumsum(axis=2).reshape(150, -1)
    found = [placebo(model.on(model.sample.changed(y=y)), rng, term="d", draws=19).p_value for y in walks]
    assert 0 < np.mean(np.array(found) <= 0.05) < 0.103
    assert np.mean(found) == pytest.approx(0.525, abs=0.07)


def test_the_chart_counts_every_draw_and_marks_the_real_estimate(document):
    model = {"formula": "y ~ x + policy | firm + year", "tests": [{"placebo": "policy"}]}
    made = document(
        f"dataset: {PANEL}\ntransforms: {json.dumps(EIGHT_FIRMS)}\nmodels: {json.dumps({'m': model})}"
    )
    [chart] = [e for e in made.elements if isinstance(e, report.Chart) and "Placebo" in e.title]
    bars, _, real = (json.loads(layer.data.values) for layer in chart.chart.layer)
    assert sum(bar["y"] for bar in bars) == 56
    assert real[0]["x"] == pytest.approx(R["placebo"]["two_effects"]["statistic"])


@pytest.mark.parametrize(
    ("dataset", "formula", "options", "cause"),
    [
        ("DATA/wages.csv", "wage ~ age", "education", "is not a slope"),
        ("DATA/wages.csv", "wage ~ sector", "sector", "has several coefficients"),
        ("DATA/wages.csv", "wage ~ 1 | education ~ age", "education", "is instrumented"),
        ("DATA/wages.csv", "wage ~ age", "{term: age, cluster: sector}", "varies within the groups"),
        (PANEL, "invest ~ I(year > 1945)", "I(year > 1945)", "only one possible assignment"),
        ("{path: DATA/us_macro.csv, time: quarter}", "unemp ~ gdp", "gdp", "one time series"),
    ],
)
def test_what_was_not_assigned_is_refused(refusal, dataset, formula, options, cause):
    model = f"{{formula: {formula}, tests: [placebo: {options}]}}"
    assert cause in refusal(f"dataset: {dataset}\nmodels: {{m: {model}}}")
