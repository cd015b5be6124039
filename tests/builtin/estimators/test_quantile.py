"""R's values are from tests/references/quantile.R."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize, sparse

import report
from report.builtin.estimators import _check_loss

R = json.loads((Path(__file__).parents[2] / "references/quantile.json").read_text(encoding="utf-8"))
FIRMS, WAGES = "DATA/investment.csv", "DATA/wages.csv"
MINCER = "log(wage) ~ education + experience + I(experience^2)"


def large():
    i = np.arange(1, 30_001)
    x, z = np.sin(i), np.cos(i * np.sqrt(2))
    y = x + z + (2 + x) * np.tan(3 * (i * np.sqrt(3) % 1) - 1.5)
    return {"x": x, "z": z, "y": y, "w": 1 + i % 5, "g": [chr(97 + each % 13) for each in i]}


def errors(model):
    return [row.std_error for row in model.coefficients]


def keys(texts):
    return [text.key for text in texts]


def said(document):
    parts = [
        [each.markdown] if isinstance(each, report.Prose) else [*each.notes, *getattr(each, "header", ())]
        for each in document.elements
        if isinstance(each, report.Prose | report.Table | report.Chart)
    ]
    return " ".join(str(text) for part in parts for text in part).replace("\\", "")


@pytest.mark.parametrize("case", R["cases"].values(), ids=R["cases"])
def test_estimates_and_errors_equal_those_of_quantreg(one_model, case):
    data = {"firms": FIRMS, "wages": WAGES}.get(case["data"]) or large()
    weights = {"weights": case["weights"]} if case["weights"] else {}
    model = one_model(data, case["formula"], estimator={"quantile": case["tau"]}, **weights)
    assert model.coef == pytest.approx(case["estimates"], rel=1e-8)
    assert errors(model) == pytest.approx(case["errors"], rel=1e-4)
    assert model.stats["pseudo_r_squared"] == pytest.approx(case["pseudo_r_squared"], abs=1e-9)


def test_clustered_errors_equal_the_sandwich_on_quantregs_bread(one_model):
    model = one_model(FIRMS, "invest ~ value + capital", estimator="quantile", se={"cluster": "firm"})
    assert errors(model) == pytest.approx(R["clustered"], rel=1e-6)


def test_bootstrap_errors_are_near_those_of_quantreg(one_model):
    model = one_model(WAGES, MINCER, estimator="quantile", se={"bootstrap": {"draws": 400}})
    assert errors(model) == pytest.approx(R["bootstrap"], rel=0.12)


def test_the_test_of_equal_slopes_is_near_that_of_quantreg(results):
    # Ours takes the scores' variance from the sample, and quantreg's from its expectation.
    spec = f"""
        dataset: {WAGES}
        models: {{m: {{formula: log(wage) ~ age, estimator: {{quantile: [0.2, 0.8]}}}}}}
        tests:
          - hypothesis: m[0.8].coef.age = m[0.2].coef.age
    """
    assert results(spec).tests[0].statistic == pytest.approx(R["equal"] ** 0.5, rel=0.1)


def test_a_level_seen_once_gets_quantregs_kernel_errors_and_a_note(one_model):
    model = one_model(FIRMS, "invest ~ value + I(invest == 317.6)", estimator={"quantile": 0.4})
    assert errors(model) == pytest.approx(R["kernel"], rel=1e-6)
    assert "quantile.kernel_used" in keys(model.fit.notes)


@pytest.mark.parametrize("kind", ["heavy tails", "counts", "mostly zero", "outliers", "rare levels"])
@pytest.mark.parametrize("is_small", [True, False])
def test_the_loss_is_the_least_that_a_linear_program_finds(monkeypatch, kind, is_small):
    # The reference is HiGHS.
    monkeypatch.setattr(_check_loss, "_SMALL", np.inf if is_small else 0)
    rng, n, tau = np.random.default_rng(5), 1200, 0.3
    X = np.column_stack([np.ones(n), rng.integers(4, size=n), rng.normal(size=n)])
    y = X.sum(axis=1) + rng.standard_cauchy(n)
    y = {"counts": rng.poisson(2, n) * 1.0, "mostly zero": np.maximum(y - 3, 0)}.get(kind, y)
    y[:5] += 1e7 * (kind == "outliers")
    if kind == "rare levels":
        X = np.column_stack([X, np.arange(n) == 7, np.arange(n) > n - 3])
    Q, triangle = np.linalg.qr(X)
    rows = _check_loss.minimize(Q, y, tau, np.linalg.inv(triangle)).rows
    residuals = y - X @ np.linalg.solve(X[rows], y[rows])
    dual = optimize.linprog(-y, A_eq=sparse.csr_array(X.T), b_eq=np.zeros(X.shape[1]), bounds=(tau - 1, tau))
    assert residuals @ (tau - (residuals < 0)) == pytest.approx(-dual.fun, rel=1e-10)


def test_units_and_origins_do_not_change_the_answer(one_model):
    plain = one_model(FIRMS, "invest ~ value", estimator="quantile")
    scaled = one_model(FIRMS, "I(invest / 1e12) ~ I(value + 1e8)", estimator="quantile")
    assert scaled.coef[1] * 1e12 == pytest.approx(plain.coef[1], rel=1e-7)
    assert errors(scaled)[1] * 1e12 == pytest.approx(errors(plain)[1], rel=1e-6)


def test_an_offset_is_taken_from_the_outcome_and_a_collinear_term_is_dropped(one_model):
    model = one_model(FIRMS, "invest ~ value + I(2 * value) + offset(capital)", estimator="quantile")
    assert model.coef == pytest.approx(
        one_model(FIRMS, "I(invest - capital) ~ value", estimator="quantile").coef
    )
    assert model.fit.dropped == ["I(2 * value)"]


def test_intervals_cover_under_unequal_spread_and_within_clusters(one_model):
    # The true slope at the 0.75 quantile is 1 + 0.6745 / 2. Three standard errors of 200 trials are 0.046.
    rng, firm = np.random.default_rng(1), np.repeat(np.arange(100), 5)
    x = rng.uniform(0, 2, 100)[firm]
    data = {"x": x, "y": rng.normal(size=500), "firm": firm}
    for shared, se in ((0, "classical"), (0.6, {"cluster": "firm"})):
        model, covered = one_model(data, "y ~ x", estimator={"quantile": 0.75}, se=se), []
        for _ in range(200):
            noise = shared**0.5 * rng.normal(size=100)[firm] + (1 - shared) ** 0.5 * rng.normal(size=500)
            row = model.on(model.sample.changed(y=x + (1 + x / 2) * noise)).coefficients[1]
            covered.append(row.conf_low < 1 + 0.6745 / 2 < row.conf_high)
        assert 0.9 <= np.mean(covered) <= 0.995


def test_a_solution_that_is_not_unique_is_said_to_be(one_model):
    notes = [
        keys(one_model({"y": values}, "y ~ 1", estimator="quantile").fit.notes)
        for values in ([1, 2, 4, 8], [1, 2, 4, 8, 9])
    ]
    assert ["quantile.not_unique" in each for each in notes] == [True, False]


def test_ties_and_thin_tails_get_cautions(one_model):
    counts = one_model("DATA/participation.csv", "youngkids ~ age", estimator="quantile")
    assert keys(counts.cautions) == ["quantile.ties"]
    assert keys(one_model(WAGES, MINCER, estimator={"quantile": 0.99}).cautions) == ["quantile.few_beyond"]
    assert not one_model(WAGES, MINCER, estimator="quantile").cautions


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("formula: wage ~ age, estimator: {quantile: 50}", "less than 1"),
        ("formula: wage ~ age, estimator: {quantile: [0, 0.5]}", "greater than 0"),
        ("formula: wage ~ age | sector, estimator: quantile", "fixed effects"),
        ("formula: as.numeric(wage > 9) ~ age, estimator: quantile", "only 0 or 1"),
        ("formula: wage ~ age, subset: wage == 5, estimator: quantile", "an outcome that varies"),
    ],
)
def test_what_has_no_quantile_regression_is_refused(refusal, model, cause):
    assert cause in refusal(f"dataset: {WAGES}\nmodels: {{m: {{{model}}}}}")


def test_the_report_speaks_of_the_quantile_and_never_of_the_mean(document):
    model = "formula: log(wage) ~ education, estimator: {quantile: 0.9}, predict: {education: 12}"
    text = said(document(f"dataset: {WAGES}\nmodels: {{m: {{{model}}}}}"))
    assert "% in the 0.9 quantile of wage" in text
    assert "interval for the 0.9 quantile" in text
    assert not any(word in text for word in ("for the mean", "the median", "smearing", "about zero"))


def test_a_list_gives_a_model_for_each_quantile_and_a_chart_across_them(findings, document):
    spec = (
        f"dataset: {WAGES}\nmodels: {{m: {{formula: wage ~ education, estimator: {{quantile: [0.9, 0.1]}}}}}}"
    )
    models, made = findings(spec).models, document(spec)
    assert [model.name for model in models] == ["m[0.9]", "m[0.1]"]
    assert "lowest at the 0.1 quantile" in said(made)
    [chart] = [
        each for each in made.elements if getattr(each, "title", "") == "Coefficients across quantiles"
    ]
    *_, least_squares, _, points = (json.loads(layer.data.values) for layer in chart.chart.layer)
    assert [(row["x"], row["y"]) for row in points] == [(0.1, models[1].coef[1]), (0.9, models[0].coef[1])]
    assert least_squares[0]["y"] == pytest.approx(0.7504608)  # lm(wage ~ education)
