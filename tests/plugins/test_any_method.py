"""What the core gives any estimator, and what it must not assume of one."""

import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from pytest import approx

import report
from report.kits.stats import average_marginal_effects
from report.pipeline.composing import compose
from report.testing import example_data

BUILT_IN = Path(report.__file__).with_name("builtin")
DATA = example_data()
MEAN_GAP = """
    @report.estimator
    def gap(X, y):
        treated = X[:, 1] == 1
        term = "binary" if %s else "ATT"
        meaning = stats.Meaning(is_effect=True) if term == "ATT" else None
        return report.Fit([y[treated].mean() - y[~treated].mean()], [[0.04]], [term], meaning=meaning)
"""


def texts(findings):
    return repr(
        [
            each.chart.to_dict() if isinstance(each, report.Chart) else each
            for each in compose(findings).elements
        ]
    )


@pytest.mark.parametrize("named_after_a_column", [False, True])
def test_one_parameter_is_reported_and_never_used_as_a_line(with_plugins, named_after_a_column):
    code, spec = MEAN_GAP % named_after_a_column, "models: {m: {formula: y ~ binary, estimator: gap%s}}"
    found = with_plugins(spec % "", code, DATA)
    model = found.results.models["m"]
    assert (len(model.coefficients), model.dropped_terms, model.notes) == (1, (), ())
    assert ("The estimated effect is an increase" in texts(found)) != named_after_a_column
    assert not re.search("least squares|Normal errors|Residuals against", texts(found))
    with pytest.raises(report.ReportError, match="gives no predictions"):
        with_plugins(spec % ", predict: {binary: 1}", code, DATA)


def test_cautions_reach_the_summary_and_the_results(with_plugins):
    code = """
        @report.test
        def wary():
            return report.TestResult(1.0, 0.5, caution="Mind the test")

        @report.estimator
        def mine(X):
            return report.Fit([1, 1], np.eye(2), cautions=["Mind the fit"], tests=["wary"])
    """
    found = with_plugins("models: {m: {formula: y ~ x, estimator: mine}}\noutputs: [summary]", code, DATA)
    assert found.results.models["m"].notes == ("Mind the fit", "Mind the test")
    assert compose(found).elements[2].markdown == "Mind the fit Mind the test"


def test_naming_the_sample_does_not_accept_weights(with_plugins):
    code = "@report.estimator\ndef mine(sample):\n    return stats.least_squares(sample)"
    with pytest.raises(report.ReportError, match=r"does not take weights(.|\n)*weights=True"):
        with_plugins("models: {m: {formula: y ~ x, weights: w, estimator: mine}}", code, DATA)


def test_a_plain_function_gives_the_marginal_effects_and_predictions_of_the_link(with_plugins):
    code = """
        @report.estimator
        def mine(X, y):
            import statsmodels.api as sm
            fit = sm.Poisson(y, X).fit(disp=0, tol=1e-12)
            return report.Fit(fit.params, fit.cov_params(), predict=lambda b, X: np.exp(X @ b))
    """
    model = "{formula: count ~ log(x) + z * group, predict: {x: 9, z: 0, group: east}, estimator: %s}"
    own, built_in = with_plugins(
        f"models: {{a: {model % 'mine'}, b: {model % 'poisson'}}}", code, DATA
    ).models
    assert own.predictions[0].fit == approx(built_in.predictions[0].fit)
    for ours, theirs in zip(*map(average_marginal_effects, (own, built_in)), strict=True):
        assert (ours.row.estimate, ours.row.std_error) == approx(
            (theirs.row.estimate, theirs.row.std_error), rel=1e-5
        )


def test_a_fault_in_a_prediction_is_blamed_on_its_line(with_plugins):
    code = "@report.estimator\ndef mine(X):\n    return report.Fit([1], [[1]], predict=lambda *_: 1 / 0)"
    with pytest.raises(report.ReportError, match=r"mine.py:7: .*ZeroDivisionError"):
        with_plugins("models: {m: {formula: y ~ 0 + x, estimator: mine, predict: {x: 1}}}", code, DATA)


def test_an_estimator_shapes_its_sample(with_plugins):
    code = """
        @report.estimator(incomplete=["outcome"])
        def two_part(sample, *, also: stats.ExtraFormula):
            sample = sample.without(sample.array("X")[:, 1] > 12, "with a large x")
            X, parts = sample.array("X"), []
            for equation in sample.equations:
                y = sample.y_of(equation)
                parts.append(np.linalg.lstsq(X[~np.isnan(y)][:, equation.columns], y[~np.isnan(y)])[0])
            terms = [report.Term(t.name, equation=e.name) for e in sample.equations for t in e.terms]
            return report.Fit(np.concatenate(parts), np.eye(len(terms)), terms, sample=sample)
    """
    model = with_plugins(
        "models: {m: {formula: gappy ~ x, estimator: {two_part: y ~ z}}}", code, DATA
    ).results.models["m"]
    kept = DATA.filter(pl.col("x") <= 12)
    complete = kept.drop_nulls("gappy")
    expected = [
        *np.polyfit(complete["x"], complete["gappy"], 1)[::-1],
        *np.polyfit(kept["z"], kept["y"], 1)[::-1],
    ]
    assert [row.estimate for row in model.coefficients] == approx(expected)
    assert [row.key for row in model.coefficients] == [
        "gappy.(Intercept)",
        "gappy.x",
        "also.(Intercept)",
        "also.z",
    ]
    assert [(each.reason, each.rows) for each in model.lost_rows] == [("with a large x", 120 - kept.height)]


@pytest.mark.parametrize("formula", ["'cbind(y, z) ~ x'", "[y ~ x, z ~ x]"])
def test_several_outcomes_reach_only_an_estimator_that_accepts_them(with_plugins, formula):
    code = """
        @report.estimator(outcome="several")
        def slopes(sample, X):
            found = [np.linalg.lstsq(X[:, e.columns], sample.y_of(e))[0][1] for e in sample.equations]
            return report.Fit(found, np.eye(2), [report.Term("x", equation=e.name) for e in sample.equations])
    """
    model = with_plugins(f"models: {{m: {{formula: {formula}, estimator: slopes}}}}", code, DATA).models[0]
    assert model.coef == approx([np.polyfit(DATA["x"], DATA[name], 1)[0] for name in "yz"])
    with pytest.raises(report.ReportError, match="it fits one outcome"):
        with_plugins(f"models: {{m: {{formula: {formula}}}}}", code, DATA)


def test_a_list_gives_a_model_for_each_value(with_plugins):
    code = """
        @report.estimator
        def cut(y, *, share: stats.Each[float] = 0.5):
            return report.Fit([np.quantile(y, share)], [[1.0]])
    """
    found = with_plugins(
        "models: {m: {formula: y ~ 1, estimator: {cut: [0.1, 0.9]}}}\nexpect: ['m[0.9].coef.Intercept > 0']",
        code,
        DATA,
    )
    assert {m.name: m.coef[0] for m in found.models} == approx(
        {f"m[{q}]": np.quantile(DATA["y"], q) for q in (0.1, 0.9)}
    )
    assert found.results.expectations_hold


LEANING = """
    import polars as pl

    @report.estimator
    def doubled(*, of: report.Model):
        return report.Fit(2 * of.coef, 4 * of.covariance.vcov)

    @report.transform
    def slope_of(frame, *, of: report.Model):
        return frame.with_columns(scaled=pl.col("x") * of.coef[1])
"""


def test_a_model_is_fitted_after_those_that_its_steps_name(with_plugins):
    spec = """
        models:
          a: {formula: y ~ x, estimator: {doubled: b}}
          c: {formula: y ~ scaled, transforms: [slope_of: b]}
          b: y ~ x
    """
    a, c, b = with_plugins(spec, LEANING, DATA).models
    assert (a.coef[1], c.coef[1]) == approx((2 * b.coef[1], 1))


def test_a_circle_of_models_is_an_error(with_plugins):
    spec = (
        "models: {a: {formula: y ~ x, estimator: {doubled: b}}, b: {formula: y ~ x, estimator: {doubled: a}}}"
    )
    with pytest.raises(report.ReportError, match="circle: `a` needs `b` needs `a`"):
        with_plugins(spec, LEANING, DATA)


def test_a_refit_takes_other_values_weights_and_rows(one_model):
    model = one_model(DATA, "y ~ x", se="robust")
    X, z, w = model.whole("X"), DATA["z"].to_numpy(), DATA["count"].to_numpy()
    assert model.refit(y=z).coef == approx(sm.OLS(z, X).fit().params)
    assert model.refit(y=z, weights=w).coef == approx(sm.WLS(z, X, w).fit().params)
    assert model.refit(rows=z > 0).coef == approx(sm.OLS(model.whole("y")[z > 0], X[z > 0]).fit().params)


def test_a_cluster_that_is_drawn_twice_is_two_units(one_model):
    model = one_model(DATA, "y ~ x", estimator={"random_effects": "firm"})
    rows = np.r_[0:60, 0:60]
    twice = pl.concat([DATA[:60], DATA[:60].with_columns(pl.col("firm") + "2")])
    expected = one_model(twice, "y ~ x", estimator={"random_effects": "firm"}).coef
    assert model.refit(rows=rows, clusters=model.sample.groups("firm")).coef == approx(expected)


def test_a_users_step_replaces_a_built_in_only_where_the_spec_names_it(with_plugins):
    code = """
        @report.test(outputs=["describe"])
        def breusch_pagan(rng):
            return report.TestResult(7.0, 0.5, title=report.Phrase.of("Mine"))

        @report.estimator
        def ols(X):
            return report.Fit([0, 0], np.eye(2), tests=["breusch_pagan"], outputs={"reading": ["histogram"]})
    """
    found = with_plugins("models: {a: y ~ x, b: {formula: y ~ x, estimator: ols}}", code, DATA)
    unnamed, named = found.models
    assert unnamed.coef[1] == approx(np.polyfit(DATA["x"], DATA["y"], 1)[0])
    assert (unnamed.tests[0].title, named.tests[0].title, named.coef[1]) == ("Breusch–Pagan", "Mine", 0)
    assert (
        "The step ols is the plugin in mine.py, in place of the built-in of that name." in found.results.notes
    )
    assert any(getattr(each, "title", "").startswith("Distribution of") for each in compose(found).elements)


@pytest.mark.parametrize(
    ("path", "spec"),
    [
        ("estimators/ols", "models: {m: {formula: y ~ x + z, estimator: STEP}}"),
        ("estimators/logit", "models: {m: {formula: binary ~ x + z, estimator: STEP}}"),
        ("estimators/prais_winsten", "models: {m: {formula: y ~ x, estimator: STEP}}"),
        ("covariances/hc1", "models: {m: {formula: exp(y) ~ x, se: STEP}}"),
        ("covariances/newey_west", "models: {m: {formula: y ~ period, se: STEP}}"),
        ("covariances/cluster", "models: {m: {formula: y ~ x, se: {STEP: firm}}}"),
        ("diagnostics/hypothesis", "models: {m: {formula: y ~ x, tests: [STEP: x = 1]}}"),
        ("diagnostics/breusch_godfrey", "models: {m: {formula: y ~ x, tests: [STEP: 3]}}"),
        ("tables/sample", "models: {m: y ~ gappy}\noutputs: [STEP]"),
        ("charts/coef_plot", "models: {m: y ~ x + z}\noutputs: [STEP]"),
    ],
)
def test_a_built_in_copied_out_under_another_name_gives_the_same_report(with_plugins, path, spec):
    name, spec = path.partition("/")[2], f"dataset: {{path: data.parquet, time: period}}\n{spec}"
    copy = (BUILT_IN / f"{path}.py").read_text("utf-8").replace(f"def {name}(", "def copied(")
    original, copied = (
        texts(with_plugins(spec.replace("STEP", each), copy, DATA)) for each in (name, "copied")
    )
    assert re.sub(r"view_\w+|Location\(.*?'\)", "", copied) == re.sub(
        r"view_\w+|Location\(.*?'\)", "", original
    )
