import numpy as np
import pytest

rng = np.random.default_rng(0)
N = 60
A, B = rng.uniform(0.1, 0.4, (2, N))
X = rng.normal(size=N)
Y = A + rng.normal(size=N)


def shares(stored):
    columns = {"a": stored(A), "b": stored(B), "c": stored(1 - A - B)}
    return {"y": Y, "x": X, "g": np.arange(N) % 5, "won": Y > 0.3, **columns}


@pytest.mark.parametrize("stored", [np.float32, lambda v: v.round(8), lambda v: v.round(10)])
@pytest.mark.parametrize(
    ("formula", "keys"),
    [("y ~ a + b{} + x", {}), ("y ~ a + b{} | g", {}), ("won ~ a + b{}", {"estimator": "logit"})],
)
def test_a_share_that_differs_from_the_others_only_by_rounding_is_dropped(one_model, stored, formula, keys):
    """R's lm gives NA for `c`, and the fit without it for the rest."""
    model = one_model(shares(stored), formula.format(" + c"), **keys)
    assert [term.name for term in model.dropped_terms] == ["c"]
    assert model.coef == pytest.approx(one_model(shares(stored), formula.format(""), **keys).coef)


def test_coarser_rounding_is_kept_as_r_keeps_it_and_the_reader_is_told(results):
    model = results("models: {m: y ~ a + b + c}", shares(lambda v: v.round(5))).models["m"]
    assert not model.dropped_terms
    assert "c is all but determined" in model.notes[0]


def test_powers_stored_at_full_precision_are_kept(one_model):
    base = 3 + A
    data = {"y": Y, **{f"p{power}": base**power for power in range(1, 6)}}
    assert not one_model(data, "y ~ .").dropped_terms


def test_a_polynomial_of_rounded_values_is_kept_without_a_note(results):
    data = {"y": Y, "t": 1990 + np.arange(N) / 4}
    model = results("models: {m: y ~ t + I(t^2) + I(t^3)}", data).models["m"]
    assert (model.dropped_terms, model.notes) == ((), ())


@pytest.mark.parametrize(("formula", "offset", "df"), [("y ~ x * z", 1e7, 8), ("y ~ z + I(z^2)", 1e4, 4)])
def test_whites_test_does_not_depend_on_where_a_regressor_is_centred(results, formula, offset, df):
    spec = f"models: {{m: {{formula: {formula}, tests: [white]}}}}"
    near, far = (results(spec, {"y": Y, "x": X, "z": 10 * B + o}).models["m"].tests[0] for o in (0, offset))
    assert far.df == near.df == (df,)
    assert far.statistic == pytest.approx(near.statistic, rel=1e-4)
