"""Difference in differences. R's values are in tests/references/did.json, which did.R writes."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import report

ROOT = Path(__file__).parents[3]
FROM_R = json.loads((ROOT / "tests/references/did.json").read_text("utf-8"))
METHODS = ("callaway_santanna", "sun_abraham", "imputation", "twfe")
PANEL = "dataset: {path: data.parquet, unit: county, time: year}\n"
county, year, first = pl.col("county"), pl.col("year"), pl.col("first")
COUNTIES = pl.read_csv(ROOT / "specs/data/minimum_wage.csv").with_columns(
    y=pl.col("employment").log(),
    size=pl.col("population").log(),
    w=1 + county % 7,
    x=county * year % 13,
    yearly=pl.when(first > 0).then(1).otherwise((county + year) % 3),
)
GAPPY = COUNTIES.filter((county * 7 + year * 3) % 11 != 0)
# R is told the dates of adoption, so the rows that it lacks stay here with no outcome.
MISSING = COUNTIES.with_columns(y=pl.when((county * 7 + year * 3) % 11 != 0).then("y"))
ADOPTERS = COUNTIES.filter(first > 0)
EARLY = COUNTIES.with_columns(raised=pl.when(county % 50 == 1).then(1).otherwise("raised"))


def spec(formula="y ~ raised", options="", keys=""):
    return f"{PANEL}models:\n  m: {{formula: '{formula}', estimator: {{did: {{{options}}}}}, {keys}}}\n"


def said(texts):
    return " ".join(map(report.Words("en").text, texts))


BY_STATE = "weights: w, se: {cluster: state}"
CASES = {
    "plain": (COUNTIES, spec()),
    "adjusted": (COUNTIES, spec("y ~ raised + size + x", "controls: not_yet_treated", "weights: w")),
    "yearly_weights": (COUNTIES, spec("y ~ raised + size", keys="weights: yearly")),
    "no_never_treated": (ADOPTERS, spec()),
    "always_treated": (EARLY, spec()),
    "unbalanced": (MISSING, spec("y ~ raised + size")),
    "sun_abraham": (COUNTIES, spec(options="method: sun_abraham")),
    "sun_abraham_unbalanced": (MISSING, spec("y ~ raised + x", "method: sun_abraham", BY_STATE)),
    "sun_abraham_last_cohort": (ADOPTERS, spec(options="method: sun_abraham")),
    "twfe": (MISSING, spec("y ~ raised + x", "method: twfe, window: [-3, 2]", BY_STATE)),
    "imputation": (MISSING, spec("y ~ raised + x", "method: imputation", "weights: w")),
}


@pytest.mark.parametrize("name", CASES)
def test_the_effects_are_those_of_r(findings, name):
    data, text = CASES[name]
    [model], expected = findings(text, data).models, FROM_R[name]
    att = model.coefficients[0]
    assert [att.estimate, att.std_error][: len(expected["att"])] == pytest.approx(expected["att"], rel=1e-6)
    if "event" in expected:
        path = model.tables["event"].select("time", "estimate", "std_error")
        path = path.filter(pl.col("time") >= 0) if name == "imputation" else path
        assert path.to_numpy() == pytest.approx(np.array(expected["event"]), rel=1e-6)


def test_larger_clusters_have_the_errors_of_r_with_the_usual_factor(findings):
    [model] = findings(spec(keys="se: {cluster: state}"), COUNTIES).models
    assert model.coefficients[0].std_error == pytest.approx(FROM_R["by_state"]["att"][1] * np.sqrt(29 / 28))
    assert "60 treated units are in cohorts of fewer than 5 clusters" in said(model.cautions)


def test_errors_may_not_split_a_unit(findings, refusal):
    assert "would split them" in refusal(spec(keys="se: {cluster: year}"), COUNTIES)
    [model] = findings(spec(keys="se: robust"), COUNTIES).models
    assert model.coefficients[0].std_error == pytest.approx(FROM_R["plain"]["att"][1])
    assert "county" in said([model.covariance.label])


@pytest.mark.parametrize("method", METHODS)
def test_a_whole_number_weight_is_that_many_copies_of_the_unit(findings, method):
    data = GAPPY.with_columns(copies=county % 3)
    copied = data.with_columns(copy=pl.int_ranges("copies")).filter(pl.col("copies") > 0).explode("copy")
    [weighted] = findings(spec("y ~ raised + x", f"method: {method}", "weights: copies"), data).models
    [plain] = findings(
        spec("y ~ raised + x", f"method: {method}"), copied.with_columns(county * 3 + pl.col("copy"))
    ).models
    assert weighted.coef == pytest.approx(plain.coef)


@pytest.mark.parametrize(
    ("data", "text", "message"),
    [
        (
            COUNTIES.with_columns(pl.col("raised") * ((county != 17005) | (year < 2007))),
            spec(),
            "county 17005 is treated, and then untreated in 2007",
        ),
        (COUNTIES, spec("y ~ x"), "must be a treatment that is 0 or 1"),
        (COUNTIES, spec("y ~ I(first > 0)"), "no unit is seen both before and after"),
        (COUNTIES, spec("y ~ raised * x"), "is made from the treatment"),
        (COUNTIES, spec().replace(", unit: county, time: year", ""), "it needs a panel"),
        (COUNTIES, spec(options="window: [1, 3]"), "a period before adoption"),
        (ADOPTERS, spec(options="controls: never_treated"), "every unit is treated in the end"),
        (COUNTIES.filter(first == 2006), spec(), "in no period are there both"),
        (COUNTIES, spec("y ~ raised + first"), "unlike those of any control"),
    ],
)
def test_a_design_that_cannot_be_estimated_is_refused(refusal, data, text, message):
    assert message in refusal(text, data)


@pytest.mark.parametrize("treatment", ["group:post", "I(first > 0):I(year >= 2006)"])
def test_a_product_that_is_written_first_is_the_treatment(findings, treatment):
    data = COUNTIES.filter(first.is_in([0, 2006])).with_columns(
        group=first.sign(), post=(year >= 2006) * 1, other=(year >= 2004 + county % 5) * 1
    )
    product, column = (
        findings(spec(f"y ~ {term} + other", "method: twfe"), data).models[0]
        for term in (treatment, "raised")
    )
    assert product.coef == pytest.approx(column.coef)


@pytest.mark.parametrize("method", METHODS)
def test_a_subset_is_the_same_as_filtered_data(findings, method):
    [chosen] = findings(spec(options=f"method: {method}", keys="subset: w > 2"), COUNTIES).models
    [filtered] = findings(spec(options=f"method: {method}"), COUNTIES.filter(pl.col("w") > 2)).models
    assert chosen.covariance.vcov == pytest.approx(filtered.covariance.vcov)


@pytest.mark.parametrize("method", METHODS[:3])
def test_an_outcome_that_is_zero_until_treatment_has_no_trend_to_test(findings, method):
    data = COUNTIES.with_columns(y=pl.col("raised") * (county % 4 == 1))
    [model] = findings(spec(options=f"method: {method}"), data).models
    assert model.coef[0] == pytest.approx(data.filter(pl.col("raised") == 1)["y"].mean())
    assert (model.tests, model.cautions) == ((), [])


def test_rows_that_cannot_be_compared_are_counted(findings):
    [model] = findings(spec(), EARLY.filter(first > 0)).models
    always = EARLY.filter(first > 0, county % 50 == 1).height
    assert [lost.rows for lost in model.sample.lost] == [always, (ADOPTERS.height - always) // 5]


@pytest.mark.parametrize("formula", ["y ~ raised | county + year", "y ~ x + raised + factor(year) | county"])
def test_a_two_way_regression_of_a_staggered_treatment_is_given_the_robust_estimate(findings, formula):
    text = f"{PANEL}models: {{m: {{formula: '{formula}', tests: []}}}}"
    assert "gives −0.0400 (standard error 0.0120)" in said(findings(text, COUNTIES).models[0].cautions)
    assert findings(text, COUNTIES.filter(first.is_in([0, 2006]))).models[0].cautions == []


def test_event_terms_are_tested_and_drawn_like_an_event_study(findings, document):
    text = (
        f"{PANEL}models: {{m: {{formula: 'y ~ i(year, first > 0, ref = 2006) | county + year', "
        "se: {cluster: county}, tests: [pretrend]}}\noutputs: [event_plot]"
    )
    data = COUNTIES.filter(first.is_in([0, 2007]))
    [test] = findings(text, data).models[0].tests
    assert [test.statistic, test.p_value] == pytest.approx(FROM_R["pretrend"])
    [chart] = (each.chart for each in document(text, data).elements if isinstance(each, report.Chart))
    points, *_, line = (json.loads(layer.data.values) for layer in chart.layer)
    assert [point["x"] for point in points] == [2003, 2004, 2005, 2006, 2007]
    assert (points[3]["y"], points[3]["low"], line) == (0, None, [{"at": 2006.5}])


def test_a_period_with_few_treated_units_casts_doubt_on_the_test_of_trends(findings):
    data = COUNTIES.filter((first != 2007) | (county < 8030))
    notes = [findings(spec(options=each), data).models[0].tests[0].note for each in ("", "window: [-3, 3]")]
    assert ["rejects too often" in note for note in notes] == [True, False]


def test_the_gallery_paper_has_the_estimate_of_r(results):
    text = (ROOT / "specs/minimum_wage.yaml").read_text("utf-8").replace("path: data/", "path: DATA/")
    assert results(text).models["group_time"].coefficients[0].estimate == pytest.approx(
        FROM_R["plain"]["att"][0]
    )


def test_methods_share_a_row_and_a_chart(document):
    models = "".join(f"  {name}: {{formula: y ~ raised, estimator: {{did: {name}}}}}\n" for name in METHODS)
    elements = document(f"{PANEL}models:\n{models}outputs: [compare, event_plot]", COUNTIES).elements
    [table] = (each for each in elements if isinstance(each, report.Table))
    [chart] = (each.chart for each in elements if isinstance(each, report.Chart))
    assert [round(cell.value, 4) for cell in table.rows[0].cells[1:]] == [-0.04, -0.04, -0.0477, -0.0365]
    assert {point["series"] for point in json.loads(chart.layer[0].data.values)} == set(METHODS)


def test_the_automatic_report_has_the_path_and_the_assumptions(document):
    titles = {getattr(each, "title", "") for each in document(spec(), COUNTIES).elements}
    assert {
        "Adoption cohorts",
        "Effects before and after treatment",
        "Effects by period since adoption",
    } < titles


@pytest.mark.parametrize("method", ["callaway_santanna", "imputation"])
def test_intervals_cover_and_the_test_of_trends_holds_its_size_in_an_unbalanced_panel(findings, method):
    rng, draws = np.random.default_rng(1), 200
    rows = GAPPY.filter(county % 4 == 1).with_columns(effect=pl.col("raised") * (1 + year - first))
    [model] = findings(spec(options=f"method: {method}"), rows).models
    columns = model.sample.frame()
    effect, units = columns["effect"].to_numpy(), model.sample.groups("county").codes
    truth, covered, rejected = model.estimator.fit(model.sample.changed(y=effect)).coef[0], 0, 0
    before = [place for place, term in enumerate(model.terms) if "::-" in term.name]
    for _ in range(draws):
        # A level and a slope for each county make its errors serially correlated.
        level, slope = rng.normal(size=(2, units.max() + 1))[:, units]
        noise = level + slope * (columns["year"].to_numpy() - 2005) / 2 + rng.normal(size=len(units))
        drawn = model.on(model.sample.changed(y=effect + noise))
        covered += drawn.coefficients[0].conf_low < truth < drawn.coefficients[0].conf_high
        rejected += drawn.test_zero(before).p_value < 0.05
    assert 0.91 <= covered / draws <= 0.985
    assert 0.015 <= rejected / draws <= 0.09
