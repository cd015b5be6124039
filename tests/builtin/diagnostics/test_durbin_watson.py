import numpy as np
import pytest
from scipy import special

from report.builtin.diagnostics import durbin_watson as module
from report.builtin.diagnostics._quadratic_form import probability_negative


def panel(units, periods, rho, seed=0):
    """AR(1) errors and a wandering regressor, with every 23rd row left out."""
    random = np.random.default_rng(seed)
    errors = random.normal(size=(units, periods))
    for t in range(1, periods):
        errors[:, t] += rho * errors[:, t - 1]
    x = random.normal(size=(units, periods)).cumsum(axis=1)
    unit, time = np.indices((units, periods))
    columns = {"unit": unit, "t": time, "x": x, "y": x + errors, "w": random.uniform(1, 2, x.shape)}
    return {name: values.ravel()[np.arange(x.size) % 23 != 7] for name, values in columns.items()}


def spec(model):
    return f"dataset: {{path: data.parquet, time: t, unit: unit}}\nmodels: {{m: {{formula: {model}}}}}"


@pytest.mark.parametrize(("a", "b"), [(1, 1), (1, 2), (3, 40), (400, 600)])
@pytest.mark.parametrize("ratio", [1e-6, 0.05, 0.7, 3, 500])
def test_two_weights_give_the_f_distribution_even_in_its_far_tail(a, b, ratio):
    found = probability_negative(np.array([1 / a, -ratio / b]), np.array([a, b], dtype=float))
    assert found == pytest.approx(special.fdtr(a, b, ratio), rel=1e-8, abs=1e-300)


def test_the_p_value_allows_for_gaps_units_weights_and_effects(results):
    """Against the share of 40,000 simulated statistics, whose standard error is at most 0.0025."""
    data = panel(6, 8, 0.1)
    [test] = results(spec("y ~ x | unit + t, weights: w, tests: [durbin_watson]"), data).models["m"].tests
    root = np.sqrt(data["w"])[:, None]
    X = root * np.column_stack([data["x"], np.eye(6)[data["unit"]], np.eye(8)[data["t"]]])
    outcomes = np.column_stack(
        [root[:, 0] * data["y"], np.random.default_rng(1).normal(size=(len(X), 40_000))]
    )
    residuals = outcomes - X @ np.linalg.pinv(X) @ outcomes
    follows = np.diff(data["t"]) == 1
    observed, *simulated = np.square(np.diff(residuals, axis=0)[follows]).sum(0) / np.square(residuals).sum(0)
    assert test.statistic == pytest.approx(observed)
    assert test.p_value == pytest.approx(np.mean(np.array(simulated) < observed), abs=0.008)


@pytest.mark.parametrize(
    ("units", "periods", "rho", "model"),
    [
        (1, 1050, 0.05, "y ~ x + t"),
        (1, 1050, 0.2, "y ~ 0 + x, weights: w"),
        (350, 3, 0.1, "y ~ x"),
        (210, 5, 0.1, "y ~ x | unit"),
    ],
)
def test_beyond_the_exact_limit_the_approximation_is_within_one_percent(
    findings, monkeypatch, units, periods, rho, model
):
    [fitted] = findings(spec(f"{model}, tests: []"), panel(units, periods, rho)).models
    approximate = module.durbin_watson(fitted)
    monkeypatch.setattr(module, "EXACT_ROWS", 2000)
    exact = module.durbin_watson(fitted)
    assert "approximation" in str(approximate.note) and "approximation" not in str(exact.note)
    assert approximate.p_value == pytest.approx(exact.p_value, rel=0.01, abs=0)
