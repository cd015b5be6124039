"""What must hold of every result, on seeded random data."""

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm

DATASET = "dataset: {path: data.parquet, time: t, unit: unit}\n"
ANY_MODEL = (
    "breusch_pagan, white, jarque_bera, shapiro_wilk, reset, durbin_watson, chow: t > 9, hypothesis: x = 0"
)
NO_EFFECTS = "goldfeld_quandt: x, breusch_godfrey: 2, ljung_box: 3"
ONE_SERIES = "adf: {lags: 1}, engle_granger: 1"
MODELS = f"""
models:
  small: {{formula: y ~ x, tests: []}}
  plain: {{formula: y ~ x * kind + z, tests: [{ANY_MODEL}, {NO_EFFECTS}, nested: small]}}
  weighted: {{formula: y ~ x + z, weights: w, se: hc3, tests: [{ANY_MODEL}, {NO_EFFECTS}]}}
  origin: {{formula: y ~ 0 + x + z, se: {{newey_west: 3}}, tests: [{ANY_MODEL}, {NO_EFFECTS}]}}
  effects: {{formula: y ~ x + z | unit + t, se: {{cluster: unit}}, tests: [{ANY_MODEL}]}}
  two_way: {{formula: y ~ x, se: {{cluster: [unit, t]}}, tests: []}}
  instrumented: {{formula: y ~ kind | x ~ z + w, se: hc1, tests: [chow: t > 9]}}
  series: {{formula: y ~ x, subset: unit == 1, tests: [{ONE_SERIES}]}}
"""


def random_panel(seed, units=9, periods=22):
    random, n = np.random.default_rng(seed), units * periods
    z = random.normal(size=n)
    x = z + random.normal(size=n)
    columns = {
        "unit": np.repeat(np.arange(units), periods),
        "t": np.tile(np.arange(periods), units),
        "kind": random.choice(["a", "b", "c"], n),
        "w": random.uniform(0.5, 3, n),
        "z": z,
        "x": x,
        "y": 1 + x + random.normal(size=n) * (1 + np.abs(x)),
    }
    return pl.DataFrame(columns).filter(random.random(n) > 0.05)


def unit_free(results, models=None, terms=None):
    """Every t, test statistic and p-value, and each R²."""
    numbers = {}
    for name, model in results.models.items():
        if models is None or name in models:
            numbers |= {
                (name, r.term): r.statistic for r in model.coefficients if terms is None or r.term in terms
            }
            numbers |= {(name, test.id): test.statistic for test in model.tests}
            numbers |= {(name, test.id, "p"): test.p_value for test in model.tests}
            numbers[name] = model.stats["r_squared"]
    return numbers


def errors(results):
    return [row.std_error for model in results.models.values() for row in model.coefficients]


@pytest.fixture
def fit(results):
    return lambda data: results(DATASET + MODELS, data)


def test_results_do_not_depend_on_the_block_size(fit, request):
    whole = fit(random_panel(5))
    request.getfixturevalue("tiny_blocks")
    streamed = fit(random_panel(5))
    assert unit_free(streamed) == pytest.approx(unit_free(whole), rel=1e-8)
    assert errors(streamed) == pytest.approx(errors(whole), rel=1e-8)


@pytest.mark.parametrize("seed", range(2))
def test_results_do_not_depend_on_the_order_of_rows(fit, results, seed):
    data = random_panel(seed)
    shuffled = data.sample(fraction=1, shuffle=True, seed=seed)
    assert unit_free(fit(shuffled)) == pytest.approx(unit_free(fit(data)), rel=1e-8)
    unsorted = "models: {m: {formula: y ~ x * kind | unit, weights: w, se: {cluster: t}}}"
    assert unit_free(results(unsorted, shuffled)) == pytest.approx(
        unit_free(results(unsorted, data)), rel=1e-8
    )


@pytest.mark.parametrize(("y_unit", "x_unit", "w_unit"), [(1e9, 1e-6, 1e4), (1e-12, 1e8, 1e-9)])
def test_a_change_of_units_scales_the_estimates_and_nothing_else(fit, y_unit, x_unit, w_unit):
    data = random_panel(2)
    before = fit(data)
    after = fit(data.with_columns(pl.col("y") * y_unit, pl.col("x") * x_unit, pl.col("w") * w_unit))
    assert unit_free(after) == pytest.approx(unit_free(before), rel=1e-7)
    for name, model in before.models.items():
        old, new = (next(r for r in m.coefficients if r.term == "x") for m in (model, after.models[name]))
        expected = np.array([old.estimate, old.std_error]) * y_unit / x_unit
        assert [new.estimate, new.std_error] == pytest.approx(expected, rel=1e-7, abs=0)


def test_a_large_offset_changes_no_slope_and_no_test(fit):
    data, models = random_panel(3), ("plain", "weighted", "effects", "series")
    moved = data.with_columns(pl.col("y") + 1e7, pl.col("x") + 2e4)
    before, after = (unit_free(fit(each), models, ("x", "z")) for each in (data, moved))
    assert after == pytest.approx(before, rel=1e-5)


def test_demeaning_changes_no_test(results):
    spec = f"""{DATASET}models:
      plain: {{formula: y ~ x + z, weights: w, tests: &tests [{ANY_MODEL}, {NO_EFFECTS}]}}
      demeaned:
        formula: demean_y ~ demean_x + demean_z
        weights: w
        transforms: [demean: [y, x, z], origin]
        tests: *tests
    """.replace(", hypothesis: x = 0", "")
    plain, demeaned = ([t.p_value for t in m.tests] for m in results(spec, random_panel(4)).models.values())
    assert demeaned == pytest.approx(plain, rel=1e-8)


@pytest.mark.parametrize("seed", range(25))
def test_a_random_formula_agrees_with_statsmodels(results, seed):
    data, random = random_panel(seed), np.random.default_rng(seed)
    x, z, w, kind = (data[name].to_numpy() for name in ("x", "z", "w", "kind"))
    terms = {
        "x": {"x": x},
        "log(w)": {"log(w)": np.log(w)},
        "I(z^2)": {"I(z^2)": z**2},
        "z:t": {"z:t": z * data["t"].to_numpy()},
        "kind": {"kindb": kind == "b", "kindc": kind == "c"},
        "abs(x):kind": {f"abs(x):kind{level}": abs(x) * (kind == level) for level in "abc"},
    }
    chosen = [name for name in list(terms)[:-1] if random.random() < 0.6] or ["abs(x):kind"]
    intercept, weighted = "kind" in chosen or random.random() < 0.7, random.random() < 0.5
    columns = {"(Intercept)": np.ones(len(x))} if intercept else {}
    columns |= {name: values for term in chosen for name, values in terms[term].items()}
    clustered = {"cov_type": "cluster", "cov_kwds": {"groups": data["unit"].to_numpy()}}
    choices = [("classical", {}), ("{cluster: unit}", clustered)]
    se, options = [*choices, *((f"hc{i}", {"cov_type": f"HC{i}"}) for i in range(4))][seed % 6]
    formula = f"y ~ {int(intercept)} + {' + '.join(chosen)}"
    spec = f"models: {{m: {{formula: '{formula}', se: {se}, tests: []{', weights: w' * weighted}}}}}"
    model = results(spec, data).models["m"]
    X = np.column_stack(list(columns.values()))
    reference = sm.WLS(data["y"].to_numpy(), X, w if weighted else 1.0).fit(use_t=True, **options)
    found = np.array([(r.estimate, r.std_error, r.p_value) for r in model.coefficients])
    order = [list(columns).index(row.term) for row in model.coefficients]
    assert len(order) == len(columns)
    assert found == pytest.approx(
        np.column_stack([reference.params, reference.bse, reference.pvalues])[order]
    )
    stats = [model.stats[name] for name in ("r_squared", "adj_r_squared", "log_likelihood", "f")]
    assert stats == pytest.approx(
        [reference.rsquared, reference.rsquared_adj, reference.llf, reference.fvalue]
    )
