from fractions import Fraction

import numpy as np
import pytest
import statsmodels.api as sm

from report.kits.stats import Block, regress

rng = np.random.default_rng(3)
N = 60
DATA = {"x": rng.normal(size=N), "z": rng.normal(size=N), "w": rng.uniform(0.5, 2, N), "g": list("abc" * 20)}
DATA["y"] = 1 + DATA["x"] + rng.normal(size=N)


def model(results, body, data=DATA, top=""):
    lines = "".join(f"    {line}\n" for line in [*body.split("; "), "tests: []"])
    return results(f"{top}\nmodels:\n  m:\n{lines}", data).models["m"]


def table(found, *fields):
    return np.array([[getattr(row, field) for field in fields] for row in found.coefficients])


def test_the_consumption_function_has_the_textbooks_figures(results):
    found = results("dataset: DATA/consumption.csv\nmodels: {m: consumption ~ income}").models["m"]
    assert [round(row.estimate, digits) for row, digits in zip(found.coefficients, (2, 3), strict=True)] == [
        -67.58,
        0.979,
    ]
    assert [round(found.stats[f"ss_{part}"], 1) for part in ("model", "residual", "total")] == [
        64435.1,
        537.0,
        64972.1,
    ]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("constant", [False, True])
def test_fit_and_predictions_agree_with_statsmodels(results, tiny_blocks, constant, weighted):
    X = np.column_stack([np.ones(N), DATA["x"], DATA["z"]])[:, 1 - constant :]
    reference = sm.WLS(DATA["y"], X, DATA["w"] if weighted else np.ones(N)).fit()
    body = (
        f"formula: y ~ {int(constant)} + x + z; predict: [{{x: 9, z: 0, w: 2}}]" + "; weights: w" * weighted
    )
    found = model(results, body)
    expected = np.column_stack([reference.params, reference.bse, reference.pvalues, reference.conf_int()])
    assert table(found, "estimate", "std_error", "p_value", "conf_low", "conf_high") == pytest.approx(
        expected
    )
    names = {
        "r_squared": "rsquared",
        "adj_r_squared": "rsquared_adj",
        "f": "fvalue",
        "log_likelihood": "llf",
        "ss_model": "ess",
    }
    assert {name: found.stats[name] for name in names} == pytest.approx(
        {k: getattr(reference, v) for k, v in names.items()}
    )
    assert found.stats["aic"] == pytest.approx(reference.aic + 2)  # R also counts the error variance
    frame = reference.get_prediction([[1, 9, 0][1 - constant :]], weights=[1 + weighted]).summary_frame()
    (at,) = found.predictions
    assert [at.fit, at.conf_low, at.conf_high, at.pred_low, at.pred_high] == pytest.approx(
        frame.drop(columns="mean_se").iloc[0].tolist()
    )
    assert at.outside_range == ("x",)


def test_a_prediction_replays_transforms_with_the_datas_own_means(results):
    plain = model(results, "formula: y ~ log(w) + x + g; predict: [{w: 1.5, x: 1, g: b}]")
    top = "transforms: [log: w, demean: log_w, derive: {x: x * 10, d: 'x - mean(x, by = g)'}]"
    made = model(
        results, "formula: y ~ scale(demean_log_w) + d + g; predict: [{w: 1.5, x: 1, g: b}]", top=top
    )
    assert made.predictions[0].pred_high == pytest.approx(plain.predictions[0].pred_high)


def test_an_interval_loses_no_digits_to_a_large_offset(results):
    near = model(results, "formula: y ~ t; predict: [{t: 70}]", {**DATA, "t": np.arange(N)})
    far = model(
        results, "formula: y ~ t; predict: [{t: 1700000070}]", {**DATA, "t": np.arange(N) + 1_700_000_000}
    )
    assert far.predictions[0].conf_low == pytest.approx(near.predictions[0].conf_low, rel=1e-6)


def test_an_ill_conditioned_polynomial_keeps_every_term():
    """The reference solves the normal equations in exact fractions."""
    x, y = np.linspace(-9, -3, 80), np.random.default_rng(1).normal(size=80)
    X = np.vander(x, 11, increasing=True)
    exact = np.array([[Fraction(value) for value in row] for row in np.column_stack([X, y])])
    system = exact[:, :-1].T @ exact
    for pivot in range(11):
        system[pivot] /= system[pivot, pivot]
        for row in set(range(11)) - {pivot}:
            system[row] -= system[row, pivot] * system[pivot]
    assert regress([Block(X, y)]).coef == pytest.approx(system[:, -1].astype(float), rel=1e-5)


def test_slabs_of_a_tall_block_agree_with_lapack():
    X = np.random.default_rng(2).normal(size=(10_001, 4))
    expected = np.linalg.lstsq(X[:, :3], X[:, 3])[0]
    assert regress([Block(X[:, :3], X[:, 3])]).coef == pytest.approx(expected, rel=1e-10)


def test_the_later_collinear_term_is_dropped_even_beside_large_ones(results):
    born = rng.integers(1900, 2000, N) * 1e6
    data = {**DATA, "born": born, "age": np.arange(N) % 7, "now": born + np.arange(N) % 7}
    found = model(results, "formula: y ~ born + now + age + x", data)
    assert found.dropped_terms == ("age",)
    assert table(found, "estimate") == pytest.approx(
        table(model(results, "formula: y ~ born + now + x", data), "estimate")
    )
    assert "age was dropped" in found.notes[0]


def test_a_perfect_fit_is_explained_and_not_tested(results):
    found = results("models: {m: I(0.1 + 0.3 * x) ~ x}", DATA).models["m"]
    assert (found.coefficients[1].std_error, found.coefficients[1].p_value, found.tests) == (0, None, ())
    assert "perfect" in found.notes[0]


def test_a_constant_alone_fits_the_mean(results):
    found = model(results, "formula: y ~ 1")
    assert found.coefficients[0].estimate == pytest.approx(DATA["y"].mean())
    assert (found.stats["r_squared"], found.stats["f"]) == (0, None)


@pytest.mark.parametrize(
    ("demean", "plain"), [("[y, x]", "y ~ x"), ("{columns: [y, x], by: g}", "y ~ x + g")]
)
def test_demeaned_fits_count_their_means_on_their_own_sample(results, demean, plain):
    options = "; weights: w; subset: z > -1"
    found = model(
        results, "formula: demean_y ~ demean_x" + options, top=f"transforms: [demean: {demean}, origin]"
    )
    expected = model(results, f"formula: {plain}" + options)
    assert table(found, "estimate", "std_error", "p_value")[0] == pytest.approx(
        table(expected, "estimate", "std_error", "p_value")[1]
    )


def test_each_lost_row_is_counted_once_under_its_first_reason(results):
    data = {
        "y": [None, None, 1, 2, 3, 5, 4, 9.0],
        "x": [None, 1, None, 2, 3, 4, 5, 7.0],
        "w": [1, 1, 1, 0, 1, 1, 1, 1],
        "k": range(8),
    }
    found = model(results, "formula: y ~ x; weights: w; subset: k > 0", data)
    assert [(lost.reason, lost.rows) for lost in found.lost_rows] == [
        ("outside the subset k > 0", 1),
        ("missing y", 1),
        ("missing x", 1),
        ("with zero weight", 1),
    ]
    assert (found.stats["n"], found.stats["n_dropped"]) == (4, 3)


def test_by_fits_each_group_as_a_subset_would(results):
    groups = results("models: {m: {formula: y ~ x, by: g}}", DATA).models
    assert list(groups) == ["m[a]", "m[b]", "m[c]"]
    assert groups["m[b]"].coefficients == model(results, "formula: y ~ x; subset: g == 'b'").coefficients


@pytest.mark.parametrize("right", ["I(x / w)", "lag(x)", "I(x - mean(x, by = k))", "x | k"])
def test_a_group_loses_the_rows_and_sees_the_lags_that_its_subset_would(results, right):
    data = {**DATA, "t": np.arange(N), "k": np.arange(N) // 4, "x": [None, None, *DATA["x"][2:]]}
    top = "dataset: {path: data.parquet, time: t}"
    group = results(f"{top}\nmodels:\n  m:\n    formula: y ~ {right}\n    by: g", data).models["m[b]"]
    subset = model(results, f"formula: y ~ {right}; subset: g == 'b'", data, top)
    assert (group.coefficients, group.stats) == (subset.coefficients, subset.stats)
    assert [lost.rows for lost in group.lost_rows] == [lost.rows for lost in subset.lost_rows]


def test_estimates_use_the_delta_method(findings):
    (found,) = findings("models: {m: {formula: y ~ x, estimates: {ratio: (Intercept) / x}}}", DATA).models
    a, b = found.coef
    gradient = np.array([1 / b, -a / b**2])
    assert found.estimates[0].std_error == pytest.approx(np.sqrt(gradient @ found.covariance.vcov @ gradient))


SMALL = {"y": [1, 3, 2, 5.0], "x": [2, 0, -1, 4.0], "one": [7] * 4, "g": list("aaab"), "t": [1, 2, 3, 4]}


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("formula: y ~ log(x)", ["`x` is zero or negative in 2 rows", "row 2", "log1p", "filter"]),
        ("formula: y ~ demean_log_x, transforms: [log: x, demean: log_x]", ["`x` is zero or negative"]),
        ("formula: y ~ I(1 / x)", ["`x` is zero in 1 row", "row 2"]),
        ("formula: y ~ one", ["`one` does not vary"]),
        ("formula: one ~ x", ["`one` is constant"]),
        ("formula: y ~ x + t + g", ["no residual degrees of freedom"]),
        ("formula: y ~ x + g, subset: t < 4", ["only level in the sample is a"]),
        ("formula: y ~ x, subset: t > 9", ["no rows are left", "4 outside the subset"]),
        ("formula: y ~ t, weights: x", ["negative", "row 3"]),
        ("formula: g ~ x", ["categories", "logit"]),
        ("formula: demean_y ~ 0 + x, transforms: [demean: y]", ["`x` is not demeaned"]),
        ("formula: y ~ x, predict: [{t: 1}]", ["needs a value for `x`"]),
        ("formula: y ~ g, predict: [{g: c}]", ["no level `c`"]),
        ("formula: y ~ x, estimates: {k: 2 * xx}", ["no term `xx`", "`x`"]),
    ],
)
def test_degenerate_input_is_explained(refusal, body, words):
    message = refusal(f"models:\n  m: {{{body}}}", SMALL)
    assert all(word in message for word in words), message


def test_an_undefined_value_outside_the_sample_does_no_harm(results):
    assert model(results, "formula: y ~ log(x); subset: x > 0").stats["n"] == (DATA["x"] > 0).sum()


def test_an_identifier_is_not_taken_for_a_factor(refusal):
    assert "y ~ x | id" in refusal(
        "models: {m: y ~ id}", {"y": rng.normal(size=500), "id": [f"p{i}" for i in range(500)]}
    )


def test_wide_blocks_give_the_fit_of_numpys_svd_and_drop_the_collinear_term():
    values = np.random.default_rng(0).normal(size=(1500, 81))
    X, y = values[:, :-1], values[:, -1]
    X[:, 7] = X[:, 2] + X[:, 3]
    found = regress(Block(X[start : start + 700], y[start : start + 700]) for start in (0, 700, 1400))
    coef, (ss_residual,), *_ = np.linalg.lstsq(np.delete(X, 7, axis=1), y)
    assert 7 not in found.kept
    assert [*found.coef, found.ss_residual] == pytest.approx([*coef, ss_residual], rel=1e-10)
