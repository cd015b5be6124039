"""Each test rejects a true null about 5% of the time, by seeded simulation. A `by` group is one draw."""

import os

import numpy as np
import polars as pl
import pytest
from scipy import stats

#: Set SIZE_DRAWS=500 and pass -s for the rates in the docs.
DRAWS = int(os.environ.get("SIZE_DRAWS", "30"))


@pytest.fixture
def p_values(findings):
    def run(columns, model, index=""):
        shape = columns["y"].shape
        draw, unit, time = np.indices(shape)
        columns = {**columns, "draw": draw, "unit": draw * shape[1] + unit, "time": 2000 + time}
        data = pl.DataFrame(
            {name: np.broadcast_to(v, shape).ravel() for name, v in columns.items()}, nan_to_null=True
        )
        spec = f"dataset: {{path: data.parquet, {index}}}\nmodels: {{m: {{by: draw, {model}}}}}"
        batches = data.iter_slices(10 * shape[1] * shape[2])
        models = [model for batch in batches for model in findings(spec, batch).models]
        return {
            test.id: [each.tests[at].p_value for each in models] for at, test in enumerate(models[0].tests)
        }

    return run


def assert_uniform(p_values):
    """The whole distribution is checked too, which has far more power than the 5% tail of a few draws."""
    assert p_values
    for name, values in p_values.items():
        rejected = int(np.less(values, 0.05).sum())
        print(name, rejected / DRAWS)
        assert stats.binomtest(rejected, DRAWS, 0.05).pvalue > 0.001, name
        assert stats.kstest(values, "uniform").pvalue > 0.001, name


def test_static_panel_tests_keep_their_size_in_an_unbalanced_panel(p_values):
    rng = np.random.default_rng(1)
    x, error = rng.normal(size=(2, DRAWS, 150, 9))
    y = np.where(np.arange(9) < rng.integers(4, 10, size=(DRAWS, 150, 1)), x + error, np.nan)
    tests = "[unit_effects_f, unit_effects_lm, wooldridge, wooldridge: difference]"
    assert_uniform(p_values({"y": y, "x": x}, f"formula: y ~ x, tests: {tests}", "unit: unit, time: time"))


def test_pesarans_test_keeps_its_size_in_a_long_panel_with_holes(p_values):
    x, error, holes = np.random.default_rng(6).normal(size=(3, DRAWS, 20, 60))
    columns = {"y": np.where(holes < 1, x + error, np.nan), "x": x}
    assert_uniform(p_values(columns, "formula: y ~ x | unit, tests: [pesaran_cd]", "unit: unit, time: time"))


def test_driscoll_kraay_errors_allow_for_common_shocks(p_values):
    rng = np.random.default_rng(2)
    x, error = rng.normal(size=(2, DRAWS, 6, 200)) + rng.normal(size=(2, DRAWS, 1, 200))
    model = "formula: y ~ x | unit, se: driscoll_kraay, tests: [hypothesis: x = 1]"
    assert_uniform(p_values({"y": x + error, "x": x}, model, "unit: unit, time: time"))


@pytest.mark.parametrize("method", ["difference", "system"])
def test_a_dynamic_panels_tests_keep_their_size(p_values, method):
    rng = np.random.default_rng(3)
    y, effects = rng.normal(size=(DRAWS, 400, 25)), rng.normal(size=(DRAWS, 400)) / 2
    for t in range(1, 25):
        y[..., t] += 0.4 * y[..., t - 1] + effects
    tests = "[hansen, arellano_bond, hypothesis: lag(y) = 0.4]"
    model = f"formula: y ~ lag(y), estimator: {{dynamic_panel: {method}}}, tests: {tests}"
    assert_uniform(p_values({"y": y[..., -5:]}, model, "unit: unit, time: time"))


@pytest.mark.parametrize(
    ("formula", "tests"),
    [
        ("y ~ 1 | strong ~ a + b + c", "[hansen]"),
        ("y ~ 1 | strong + weak ~ a + b + c", "[kleibergen_paap: lm]"),
        ("y ~ 1 | weak ~ a + b + c", "[anderson_rubin, kleibergen_paap]"),
    ],
)
def test_tests_of_instruments_keep_their_size_under_heteroskedasticity(p_values, formula, tests):
    a, b, c, u, v, w = np.random.default_rng(4).normal(size=(6, DRAWS, 1000, 1))
    error = u * np.sqrt(0.5 + a**2)
    columns = {"a": a, "b": b, "c": c, "strong": a + b + error + v, "weak": error + w, "y": error}
    assert_uniform(p_values(columns, f"formula: {formula}, se: robust, tests: {tests}"))


@pytest.mark.parametrize(
    ("shared", "model"),
    [
        (0, "formula: [y ~ a, x ~ b], estimator: sur, tests: [independent_equations]"),
        (
            1,
            "formula: [y ~ x + a, x ~ b + c], estimator: {three_stage: [a, b, c]},"
            " tests: [hansen, hypothesis: y.a = x.b]",
        ),
    ],
)
def test_tests_of_a_system_keep_their_size(p_values, shared, model):
    a, b, c, u, v = np.random.default_rng(5).normal(size=(5, DRAWS, 300, 1))
    assert_uniform(p_values({"a": a, "b": b, "c": c, "x": b + c + v, "y": a + u + shared * v}, model))
