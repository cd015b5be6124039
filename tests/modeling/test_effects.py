"""Fixed effects, against fixest and against the same model written with dummies."""

import numpy as np
import pytest
import yaml
from pytest import approx
from scipy import sparse
from threadpoolctl import threadpool_limits

from report import ReportError
from report.modeling.sparse_solver import solve_effects

rng = np.random.RandomState(0)
N = 240
a, b, c = rng.randint(0, 24, N), rng.randint(0, 6, N), rng.randint(0, 3, N)
x, z, noise = rng.normal(size=(3, N))
DATA = {"a": a, "b": b, "c": c, "x": x + a / 10, "z": z, "w": rng.uniform(0.2, 3, N)}
DATA["y"] = DATA["x"] - z + np.sin(a) + b + noise * (1 + abs(x))


def slopes(model, names=("x", "z")):
    rows = {row.term: row for row in model.coefficients}
    return [value for name in names for value in (rows[name].estimate, rows[name].std_error)]


def chain(units, periods=1):
    """Each unit shares one group with the next, which connects the two effects as badly as can be."""
    random, first = np.random.RandomState(1), np.repeat(np.arange(units), 4)
    second, year = first + np.tile([0, 0, 1, 1], units), random.randint(0, periods, 4 * units)
    level = random.normal(size=units).cumsum()[first] + random.normal(size=units + 1).cumsum()[second]
    x = random.normal(size=4 * units)
    return {"a": first, "b": second, "c": year, "x": x, "level": level, "y": 2 * x + level + year}


@pytest.mark.parametrize(
    ("se", "expected"),
    [
        ("classical", [0.01058033166, 0.0436216181]),
        ("hc1", [0.01086356418, 0.04713494183]),
        ({"cluster": "age"}, [0.01013060382, 0.04651597759]),
        ({"cluster": ["occupation", "age"]}, [0.01256722451, 0.06067313544]),
    ],
)
def test_three_weighted_effects_one_interacted_are_fixests(one_model, se, expected):
    """feols on CPS1985, with sector^region, weights = ~education and fixef.tol = 1e-11."""
    formula = "log(wage) ~ education + gender | occupation + sector:region + age"
    model = one_model("DATA/wages.csv", formula, weights="education", se=se)
    assert model.coef == approx([0.04887395704, 0.2292479241])
    assert [row.std_error for row in model.coefficients] == approx(expected)
    assert [
        model.stats[key] for key in ("r_squared", "adj_r_squared", "r_squared_within", "sigma")
    ] == approx([0.4205829732, 0.3498331047, 0.1041427234, 1.554934672])


@pytest.mark.parametrize("effects", ["a", "ab", "abc"])
@pytest.mark.parametrize("keys", [{}, {"weights": "w"}, {"weights": "w", "se": "hc1"}])
def test_absorbing_equals_the_model_with_dummies(one_model, tiny_blocks, effects, keys):
    keys = {**keys, "predict": [{"x": 1, "z": 2, "a": 3, "b": 1, "c": 2}]}
    absorbed = one_model(DATA, f"y ~ x + z | {' + '.join(effects)}", **keys)
    dummies = one_model(DATA, f"y ~ x + z + {' + '.join(f'factor({each})' for each in effects)}", **keys)
    assert slopes(absorbed) == approx(slopes(dummies), rel=1e-9)
    assert absorbed.whole("fitted") == approx(dummies.whole("fitted"))
    assert absorbed.predictions[0].fit == approx(dummies.predictions[0].fit)
    for key in ("df_residual", "r_squared", "adj_r_squared", "aic"):
        assert absorbed.stats[key] == approx(dummies.stats[key])


def test_one_effect_has_the_dummy_models_leverages_and_intervals(one_model):
    def both(**keys):
        return [one_model(DATA, f"y ~ x + z {rest}", weights="w", **keys) for rest in ("| a", "+ factor(a)")]

    absorbed, dummies = both(se="hc3")
    assert slopes(absorbed) == approx(slopes(dummies))
    absorbed, dummies = (model.predictions[0] for model in both(predict=[{"x": 1, "z": 2, "a": 3}]))
    assert [absorbed.conf_low, absorbed.pred_low] == approx([dummies.conf_low, dummies.pred_low])


@pytest.mark.parametrize("keys", [{}, {"weights": "w"}, {"subset": "z > -1", "se": "hc1"}])
def test_demeaning_by_group_equals_the_model_with_dummies(one_model, keys):
    transforms = [{"demean": {"columns": ["y", "x", "z"], "by": "a"}}]
    demeaned = one_model(DATA, "demean_y ~ demean_x + demean_z", transforms=transforms, **keys)
    dummies = one_model(DATA, "y ~ x + z + factor(a)", **keys)
    assert slopes(demeaned, ["demean_x", "demean_z"]) == approx(slopes(dummies))


def test_singletons_leave_in_turn_until_none_is_left(one_model):
    """The first added row is alone in `a`. Once it goes, the second is alone in `b`."""
    added = {"a": [99, 0], "b": [50, 50]}
    data = {name: np.append(values, added.get(name, [1, 2])) for name, values in DATA.items()}
    model = one_model(data, "y ~ x + z | a + b", se="hc1")
    assert (model.stats["n"], model.stats["n_dropped"], model.sample.singletons) == (N, 2, 2)
    assert slopes(model) == approx(slopes(one_model(DATA, "y ~ x + z | a + b", se="hc1")))


def test_regressors_that_the_effects_determine_are_dropped(one_model):
    model = one_model(DATA, "y ~ I(1e6 + sqrt(a)) + x + I(x + sqrt(a) - exp(b)) + z | a + b")
    assert len(model.dropped_terms) == 2
    assert slopes(model) == approx(slopes(one_model(DATA, "y ~ x + z | a + b")))
    with pytest.raises(ReportError, match="does not vary within the fixed effects"):
        one_model(DATA, "y ~ I(sqrt(a) + b) | a + b")


def test_a_large_offset_costs_no_accuracy(one_model):
    shifted = one_model({**DATA, "x": DATA["x"] + 1e8, "y": DATA["y"] + 1e8}, "y ~ x + z | a + b")
    assert slopes(shifted) == approx(slopes(one_model(DATA, "y ~ x + z | a + b")))


def test_disconnected_effects_have_the_dummy_slopes_and_fixests_count_of_parameters(one_model):
    data = {**DATA, "b": b + 6 * (a // 8)}
    absorbed, dummies = (
        one_model(data, f"y ~ x + z {rest}") for rest in ("| a + b", "+ factor(a) + factor(b)")
    )
    assert absorbed.coef == approx(dummies.coef[1:3])
    assert absorbed.df_residual == N - 2 - (24 + 18 - 1) == dummies.df_residual - 2


@pytest.mark.parametrize(("effects", "periods"), [("a + b", 1), ("a + b + c", 10)])
def test_badly_connected_effects_converge_in_few_iterations(one_model, monkeypatch, effects, periods):
    monkeypatch.setattr("report.modeling.sparse_solver.MAX_ITERATIONS", 100)
    model = one_model(chain(5000, periods), f"y ~ x + level | {effects}")
    assert model.coef == approx([2], rel=1e-9)
    assert model.is_perfect
    assert [term.name for term in model.dropped_terms] == ["level"]


def linked_groups(shape, random, units=250):
    """Three effects' dummies, with the first two linked in this shape."""
    first = np.repeat(np.arange(units), 4)
    second = first + np.tile([0, 0, 1, 1], units)
    second = {
        "chain": second,
        "ring": second % units,
        "pieces": second + first // 80,
        "band": abs(first + random.randint(-2, 3, len(first))) // 2,
        "random": random.randint(0, 25, len(first)),
    }[shape]
    effects = (first, second, random.randint(0, 10, len(first)))
    return np.hstack([codes[:, None] == np.unique(codes) for codes in effects]).astype(float)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", ["chain", "ring", "pieces", "band", "random"])
def test_effects_equal_a_direct_solve_whatever_the_rounding(monkeypatch, shape, seed):
    """Against LAPACK on the dummies. Totals over very many rows can be wrong in their twelfth digit."""
    monkeypatch.setattr("report.modeling.sparse_solver.MAX_ITERATIONS", 100)
    random = np.random.RandomState(seed)
    dummies = linked_groups(shape, random)
    dummies *= np.exp(seed % 2 * random.normal(size=(len(dummies), 1)))
    noise = random.normal(size=len(dummies))
    columns = np.column_stack([noise, dummies @ random.normal(size=dummies.shape[1]).cumsum(), 0 * noise])
    with threadpool_limits(1):
        fitted = dummies @ np.linalg.lstsq(dummies, columns, rcond=1e-10)[0]
    table, squares = sparse.csr_array(dummies.T @ dummies), np.square(columns).sum(axis=0)
    for rounding in (0, 1e-12, 1e-11):
        totals = dummies.T @ columns
        totals[:250] *= 1 + rounding
        errors = dummies @ solve_effects(table, totals, squares) - fitted
        assert (np.linalg.norm(errors, axis=0) <= 1e-9 * np.sqrt(squares)).all()


def test_failing_to_converge_is_an_error(one_model, monkeypatch):
    monkeypatch.setattr("report.modeling.sparse_solver.MAX_ITERATIONS", 10)
    with pytest.raises(ReportError, match="the fixed effects did not converge in 10 iterations"):
        one_model(chain(100), "y ~ x | a + b")


def test_a_prediction_across_disconnected_groups_is_refused(one_model):
    data = {**DATA, "b": b + 6 * (a // 8)}
    with pytest.raises(ReportError, match="do not link"):
        one_model(data, "y ~ x | a + b", predict=[{"x": 1, "a": 0, "b": 17}])
    linked = one_model(chain(500), "y ~ x | a + b", predict=[{"x": 1, "a": 0, "b": 500}])
    # The outcome is exact, so the effects can be read off the chain's rows.
    levels = chain(500)["level"].reshape(500, 4)
    assert linked.predictions[0].fit == approx(2 + levels[0, 0] + (levels[:, 2] - levels[:, 0]).sum())


@pytest.mark.parametrize("effects", ["firm + year", "year + firm + state", "firm + state[year]"])
def test_many_firms_beside_a_few_years_equal_the_iterated_solution(one_model, monkeypatch, effects):
    """The years fall in two sets that no firm links, and firms lie within states."""
    random, firm = np.random.default_rng(0), np.repeat(np.arange(600), 4)
    year, (x, noise) = random.integers(0, 3, len(firm)) + firm % 2 * 3, random.normal(size=(2, len(firm)))
    data = {"firm": firm, "year": year, "state": firm % 3, "x": x + 1e4 * year, "w": np.exp(x)}
    data["y"] = data["x"] + np.sin(firm) + noise
    direct = one_model(data, f"y ~ x | {effects}", weights="w", se="hc1")
    monkeypatch.setattr("report.modeling.effects.eliminating", lambda table, counts: None)
    iterated = one_model(data, f"y ~ x | {effects}", weights="w", se="hc1")
    assert slopes(direct, ["x"]) == approx(slopes(iterated, ["x"]), rel=1e-8)


def test_a_model_has_the_same_results_alone_as_beside_those_that_share_its_columns(findings, one_model):
    keys = {"weights": "w", "se": "hc1", "tests": []}
    formulas = ["y ~ x | a + b", "z ~ y + x | a + b", "y ~ x + z | a + b", "y ~ x + offset(z) | a + b"]
    models = {f"m{place}": {"formula": each, **keys} for place, each in enumerate(formulas)}
    models["plain"] = {"formula": formulas[0], "tests": []}
    for model, own in zip(
        findings(yaml.dump({"models": models}, sort_keys=False), DATA).models, models.values(), strict=True
    ):
        alone = one_model(DATA, own["formula"], **{key: own[key] for key in own if key != "formula"})
        assert slopes(model, ["x"]) == approx(slopes(alone, ["x"]), rel=1e-11)
        assert model.stats["r_squared"] == approx(alone.stats["r_squared"], rel=1e-11)
