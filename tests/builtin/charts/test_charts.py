"""What the charts draw is read back from their specifications, and compared with R or statsmodels."""

import json
import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from pytest import approx

import report
from report.render.charts import draw, specify

WAGES = pl.read_csv(Path(__file__).parents[3] / "specs" / "data" / "wages.csv")
OF_WAGES = "dataset: DATA/wages.csv\n"
CONSUMPTION = "dataset: {path: DATA/consumption.csv, time: year}\n"
INVESTMENT = "dataset: {path: DATA/investment.csv, time: year, unit: firm}\n"


@pytest.fixture
def charts(document):
    return lambda text, data=None: [e for e in document(text, data).elements if isinstance(e, report.Chart)]


@pytest.fixture
def chart(charts):
    def of_one_model(model, output, dataset=OF_WAGES, data=None):
        [found] = charts(f"{dataset}models:\n  m: {{tests: [], {model}}}\noutputs:\n  - {output}\n", data)
        return found

    return of_one_model


def layers(chart, mark):
    """What each layer of this mark shows, with a column for each channel."""
    spec = chart.chart.to_dict(validate=False)
    found = []
    for panel in spec.get("concat") or [spec]:
        for layer in panel["layer"]:
            if mark in (layer["mark"], isinstance(layer["mark"], dict) and layer["mark"]["type"]):
                source = layer.get("data") or panel.get("data") or spec["data"]
                rows = pl.DataFrame(json.loads(spec["datasets"][source["name"]]))
                found.append(rows.select(**{name: each["field"] for name, each in layer["encoding"].items()}))
    return found


def texts(chart):
    return re.findall(r">([^<>]+)</(?:text|tspan)>", draw(specify(chart, "en"), chart.title))


def near(column):
    return approx(np.asarray(column), rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("hover", [False, True])
def test_every_chart_is_valid_with_alternative_text_and_hovers_only_if_asked(charts, hover):
    spec = """
        dataset: {path: DATA/investment.csv, time: year, unit: firm}
        transforms: [filter: year < 1940, derive: {large: value > 500}]
        models:
          a: {formula: invest ~ value + capital, tests: []}
          b: {formula: log(invest) ~ log(value), predict: [{value: 6000}], by: large, tests: []}
          c: {formula: I(invest > 50) ~ capital, estimator: logit, tests: []}
        outputs:
          - fit_plot: {models: [b, c], bands: both}
          - residual_plot: {model: c}
          - residual_plot: {model: a}
          - qq_plot: {model: a}
          - scale_location_plot: {model: a}
          - leverage_plot: {model: a}
          - acf_plot: {model: a}
          - coef_plot: {models: [a, b]}
          - partial_plot: {model: a}
          - series_plot: {columns: [invest], by: large}
          - scatter_plot: {columns: [invest, value], by: large, line: true}
          - histogram: {columns: [invest, large]}
    """
    found = charts(re.sub(r"(- \w+: {)(?=model|columns)", r"\1hover: true, ", spec) if hover else spec)
    assert len(found) == 13
    for each in found:
        each.chart.to_dict(validate=True)
        assert each.description
        svg = draw(specify(each, "en"), each.title)
        assert ("<title>" in svg) == hover
        assert "aria-" not in svg


def test_both_bands_are_statsmodels_intervals_on_the_datas_scale(chart):
    drawn = chart("formula: log(wage) ~ log(age)", "fit_plot: {scale: data}")
    (new, mean), [line] = layers(drawn, "area"), layers(drawn, "line")
    fit = sm.OLS(np.log(WAGES["wage"].to_numpy()), sm.add_constant(np.log(WAGES["age"].to_numpy()))).fit()
    expected = fit.get_prediction(sm.add_constant(np.log(line["x"].to_numpy())))
    assert np.exp(expected.predicted_mean) == near(line["y"])
    assert np.exp(expected.conf_int()) == near(mean["y", "y2"])
    assert np.exp(expected.conf_int(obs=True)) == near(new["y", "y2"])
    assert layers(drawn, "point")[0]["y"].to_numpy() == near(WAGES["wage"])
    assert "median" in " ".join(drawn.notes)


def test_a_square_moves_with_its_variable_while_the_others_are_held(chart, tiny_blocks):
    drawn = chart("formula: wage ~ education + age + I(age^2) + gender", "fit_plot: {x: age}")

    def design(education, age, male):
        return np.column_stack(np.broadcast_arrays(1, education, age, age**2, male))

    education, age, wage = WAGES["education", "age", "wage"].to_numpy().T
    fit = sm.OLS(wage, design(education, age, (WAGES["gender"] == "male").to_numpy())).fit()
    [line], [points] = layers(drawn, "line"), layers(drawn, "point")
    assert fit.predict(design(education.mean(), line["x"].to_numpy(), 1)) == near(line["y"])
    assert fit.predict(design(education.mean(), age, 1)) + fit.resid == near(points["y"])
    assert "education = 13.02 and gender = male" in " ".join(drawn.notes)


def test_a_logits_curve_is_statsmodels_probability(chart):
    [line] = layers(chart("formula: union ~ wage, estimator: logit", "fit_plot"), "line")
    fit = sm.Logit((WAGES["union"] == "yes").to_numpy(), sm.add_constant(WAGES["wage"].to_numpy())).fit(
        disp=0
    )
    assert fit.predict(sm.add_constant(line["x"].to_numpy())) == near(line["y"])


def test_a_prediction_is_marked_and_the_curve_reaches_it(chart, results):
    model = "formula: consumption ~ income, predict: [{income: 1100}]"
    drawn = chart(model, "fit_plot", CONSUMPTION)
    [prediction] = results(f"{CONSUMPTION}models: {{m: {{{model}}}}}").models["m"].predictions
    assert layers(drawn, "point")[1]["x", "y"].row(0) == approx((1100, prediction.fit))
    assert layers(drawn, "line")[0]["x"].max() == 1100


def test_only_models_of_one_outcome_and_regressor_are_overlaid(charts):
    models = "models: {a: wage ~ age, b: log(wage) ~ log(age), c: wage ~ education}\n"
    overlaid, alone = charts(f"{OF_WAGES}{models}outputs: [fit_plot]")
    assert set(layers(overlaid, "line")[0]["color"]) == {"a", "b"}
    assert alone.title.endswith("(model: c)")


def test_weighted_residuals_are_drawn_weighted(chart, tiny_blocks):
    [points] = layers(
        chart("formula: wage ~ education, weights: age", "residual_plot: {against: age}"), "point"
    )
    wage, education, age = WAGES["wage", "education", "age"].to_numpy().T
    assert sm.WLS(wage, sm.add_constant(education), age).fit().wresid == near(points["y"])
    assert age == near(points["x"])


def test_the_quantile_plot_is_rs(chart):
    # qnorm(ppoints(10))[1], and range(rstandard(lm(consumption ~ income)))
    [points] = layers(chart("formula: consumption ~ income", "qq_plot: {hover: true}", CONSUMPTION), "point")
    assert (points["x"][0], points["y"][0], points["y"][-1]) == approx(
        (-1.5466352714, -1.45527425268, 1.4985660701)
    )
    assert points["description"][0].startswith("1973")


def test_leverage_and_spread_are_statsmodels(chart):
    fit = (
        sm.OLS(WAGES["wage"].to_numpy(), sm.add_constant(WAGES["education"].to_numpy())).fit().get_influence()
    )
    leverage, spread = (
        chart("formula: wage ~ education", each) for each in ("leverage_plot", "scale_location_plot")
    )
    assert fit.hat_matrix_diag == near(layers(leverage, "point")[0]["x"])
    assert np.sqrt(np.abs(fit.resid_studentized_internal)) == near(layers(spread, "point")[0]["y"])
    assert layers(leverage, "text")[0]["text"][0] == f"Row {fit.cooks_distance[0].argmax() + 1}"


def test_autocorrelations_are_rs(chart):
    # acf(resid(lm(consumption ~ income)), 3)
    _, bars = layers(chart("formula: consumption ~ income", "acf_plot: {lags: 3}", CONSUMPTION), "rect")
    assert bars["y"].to_list() == approx([0.204019846706, -0.12167856797, -0.551144728807])


def test_autocorrelations_pair_no_rows_across_gaps_or_units(chart):
    data = {"u": list("aaabbb"), "t": [1, 2, 4, 1, 2, 3], "y": [1, 2, 3, -1, -2, -3.0]}
    dataset = "dataset: {path: data.parquet, time: t, unit: u}\n"
    _, bars = layers(chart("formula: y ~ 1", "acf_plot: {lags: 1}", dataset, data), "rect")
    assert bars["y"][0] == approx((1 * 2 + 1 * 2 + 2 * 3) / 28)


@pytest.mark.parametrize("formula", ["wage ~ education + age + sector", "wage ~ education + age | sector"])
def test_added_variables_are_residuals_on_the_other_terms(chart, formula):
    [points] = layers(chart(f"formula: {formula}, weights: age", "partial_plot: {terms: education}"), "point")
    others = WAGES["age", "sector"].to_dummies("sector").to_numpy().astype(float)
    for axis, name in (("x", "education"), ("y", "wage")):
        assert sm.WLS(WAGES[name].to_numpy(), others, WAGES["age"].to_numpy()).fit().resid == near(
            points[axis]
        )


def test_coefficient_intervals_are_the_models_own(chart, results):
    model = "formula: wage ~ education + age, se: hc3"
    intervals, _ = layers(chart(model, "coef_plot"), "rule")
    _, *slopes = results(f"{OF_WAGES}models: {{m: {{{model}}}}}").models["m"].coefficients
    assert intervals["y", "x", "x2"].rows() == [(each.term, each.conf_low, each.conf_high) for each in slopes]


def test_a_large_sample_is_counted_whole_in_a_chart_that_does_not_grow(charts):
    sizes = []
    for n in (20_000, 200_000):
        x, noise = np.random.default_rng(n).uniform(size=(2, n))
        outputs = "[residual_plot, fit_plot, leverage_plot, scatter_plot, partial_plot, qq_plot, histogram]"
        found = charts(
            f"models: {{m: {{formula: y ~ x, tests: []}}}}\noutputs: {outputs}", {"x": x, "y": x + noise}
        )
        assert [layers(each, "rect")[0]["fill"].sum() for each in found[:5]] == [n] * 5
        sizes.append(sum(len(specify(each, "en")) for each in found))
    assert sizes[1] < 1.3 * sizes[0]
    assert "a random 100,000 of the 200,000" in " ".join(found[5].notes)


def test_histogram_counts_are_numpys_even_on_the_edges(charts):
    tenths = np.arange(101)
    [drawn] = charts("outputs: [histogram: {bins: 10}]", {"x": [*(tenths / 100), None]})
    [bars] = layers(drawn, "rect")
    assert bars["y"].to_list() == np.bincount(tenths // 10).tolist()


def test_scatter_lines_are_each_groups_least_squares(charts):
    [drawn] = charts(f"{OF_WAGES}outputs: [scatter_plot: {{columns: [wage, age], by: gender, line: true}}]")
    line, men = layers(drawn, "line")[0].filter(color="male"), WAGES.filter(gender="male")
    assert np.polyval(np.polyfit(men["age"], men["wage"], 1), line["x"].to_numpy()) == near(line["y"])


def test_a_wide_panel_is_drawn_as_its_mean_and_says_so(charts):
    [drawn] = charts(f"{INVESTMENT}outputs: [series_plot: invest]")
    panel = pl.read_csv(Path(__file__).parents[3] / "specs" / "data" / "investment.csv")
    assert layers(drawn, "line")[0]["y"][0] == approx(panel.filter(year=1935)["invest"].mean())
    assert "mean of each period" in drawn.notes[0]


def test_a_long_series_keeps_its_spikes(charts):
    values = np.zeros(10_000)
    values[4321] = 7
    spec = "dataset: {path: data.parquet, time: t}\noutputs: [series_plot]"
    [band] = layers(charts(spec, {"t": np.arange(10_000), "y": values})[0], "area")
    assert (band["y2"].max(), band.height < 1000) == (7, True)


@pytest.mark.parametrize(
    "output",
    [
        "fit_plot: {bands: mean}",
        "coef_plot",
        "series_plot: {columns: invest, by: size}",
        "scatter_plot: {columns: [invest, value], by: size, line: true}",
    ],
)
def test_groups_are_named_in_one_legend(chart, output):
    dataset = f"{INVESTMENT}transforms:\n  - derive:\n      size: ifelse(value > 500, 'large', 'small')\n"
    shown = texts(chart("formula: invest ~ value, by: size", output, dataset))
    assert (shown.count("large"), shown.count("small")) == (1, 1)


def test_axes_show_labels_units_and_plain_years_whatever_the_columns_are_called(charts):
    spec = """
        dataset: {path: data.parquet, time: year, labels: {"a.b[0]": Output}, units: {"a.b[0]": tonnes}}
        outputs: [series_plot]
    """
    shown = texts(charts(spec, {"year": [1990, 1991, 1992], "a.b[0]": [100, 104, 108.0]})[0])
    assert {"Output (tonnes)", "1991", "104"} <= set(shown)
    assert "0" not in shown


@pytest.mark.parametrize(
    ("model", "output", "cause"),
    [
        ("formula: wage ~ gender", "fit_plot", "no numeric regressor"),
        ("formula: wage ~ age", "fit_plot: {x: agee}", "Did you mean `age`?"),
        ("formula: wage ~ age", "acf_plot", "no time column"),
        ("formula: wage ~ age", "series_plot", "no time column"),
        ("formula: wage ~ age", "residual_plot: {against: sector}", "holds text"),
        ("formula: wage ~ age", "scatter_plot: [wage, sector]", "by: sector"),
        ("formula: wage ~ 1", "coef_plot", "no slope"),
        ("formula: wage ~ 1", "leverage_plot", "the same leverage"),
        ("formula: I(2 * age) ~ age", "residual_plot", "the fit is perfect"),
        ("formula: union ~ age, estimator: logit", "qq_plot", "no error variance"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause(chart, model, output, cause):
    with pytest.raises(report.ReportError, match=re.escape(cause)):
        chart(model, output)


def test_a_bin_of_all_ones_keeps_the_binomial_interval(charts):
    x = np.linspace(-4, 4, 400)
    y = np.random.default_rng(0).random(400) < 1 / (1 + np.exp(-2 * x))
    spec = "models: {m: {formula: y ~ x, estimator: logit}}\noutputs: [residual_plot]"
    [drawn] = charts(spec, {"x": x, "y": y})
    _, low, high = layers(drawn, "rule")[0]["x", "y", "y2"].row(-1)
    assert y[-20:].all()
    assert low < 0 < high


def test_a_fit_along_a_date_is_the_same_line_on_the_models_scale(chart):
    days = np.arange(40)
    logs = days / 4 + np.sin(days)
    data = pl.DataFrame({"day": pl.Series(18_000 + days, dtype=pl.Int32).cast(pl.Date), "y": np.exp(logs)})
    found = chart("formula: log(y) ~ day", "fit_plot: {scale: model}", "dataset: data.parquet\n", data)
    [line] = layers(found, "line")
    assert line["y"].to_numpy()[[0, -1]] == near(np.polyval(np.polyfit(days, logs, 1), [0, 39]))


def test_a_histograms_note_is_about_its_own_column(charts):
    data = pl.DataFrame({"many": [f"v{row}" for row in range(30)], "x": range(30), "side": ["a", "b"] * 15})
    output = "histogram: {columns: [many, x], by: side}"
    many, x = charts(f"dataset: data.parquet\noutputs:\n  - {output}\n", data)
    assert many.notes == ["many has 30 values, of which the 20 commonest are shown."]
    assert not x.notes
