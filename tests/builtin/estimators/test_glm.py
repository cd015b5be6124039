"""logit, probit and poisson. R's figures are from
m <- glm(formula, family, SwissLabor, weights = education, control = glm.control(1e-14)), restarted at its
own estimates, with sandwich::vcovHC(m, "HC3"), vcovCL(m, ~oldkids, type = "HC1") and predict(se.fit = TRUE).
"""

import numpy as np
import pytest
import statsmodels.api as sm
from pytest import approx

from report import ReportError
from report.kits.tables import model_remarks

SWISS = "DATA/participation.csv"
STATS = ("log_likelihood", "deviance", "null_deviance", "aic", "bic", "pseudo_r_squared")
R = {
    "logit": {
        "coef": [7.948852136, -0.7612029834, -0.7443574718, 1.11886614],
        "classical": [0.6430203745, 0.05978195716, 0.04296540146, 0.06297568507],
        "hc3": [2.066237052, 0.1924165533, 0.150604547, 0.1926753788],
        "cluster": [0.7770175513, 0.06552420066, 0.07134435326, 0.1441283173],
        "stats": [-5138.033156, 10276.06631, 11146.19683, 10284.06631, 10303.14947, 0.07806523854],
        "prediction": [0.6706951887, 0.6396105525, 0.7003547474],
    },
    "probit": {
        "coef": [4.889398361, -0.4685047632, -0.4468786468, 0.6896313531],
        "classical": [0.3866717837, 0.03592596457, 0.02507830894, 0.03802052249],
        "hc3": [1.229818234, 0.1144629923, 0.0878182658, 0.1161610296],
        "cluster": [0.4727330098, 0.03975511367, 0.03828367654, 0.08601488757],
        "stats": [-5137.521406, 10275.04281, 11146.19683, 10283.04281, 10302.12597, 0.07815706361],
        "prediction": [0.6725998108, 0.6421439534, 0.7019480075],
    },
    "poisson": {
        "coef": [-4.02712325, 0.3835484021, -0.6711133874, 0.1112796733],
        "classical": [0.2827684873, 0.02606389665, 0.02699831817, 0.02924352292],
        "hc3": [1.006261563, 0.09283449904, 0.08579822442, 0.08561117068],
        "cluster": [2.326705566, 0.1723046155, 0.2926595103, 0.1465507392],
        "stats": [-10453.8496, 10260.69897, 11314.49615, 20915.6992, 20934.78236, 0.04798385142],
        "prediction": [0.4716712957, 0.4378673986, 0.5080848948],
    },
}

rng = np.random.RandomState(0)
N = 600
x, z = rng.normal(size=(2, N))
g = rng.choice(list("abc"), N)
step = rng.randint(0, 5, N)
noisy = (x + rng.logistic(size=N) > 0) * 1
counts = rng.poisson(np.exp(x))
COLUMNS = {"x": x, "z": z, "g": g, "step": step + 1e6, "once": np.arange(N) == 3}
BINARY = pytest.mark.parametrize("estimator", ["logit", "probit"])


def swiss(one_model, estimator, **keys):
    outcome = "oldkids" if estimator == "poisson" else "participation"
    formula = f"{outcome} ~ income + youngkids + foreign"
    return one_model(SWISS, formula, estimator=estimator, weights="education", **keys)


def errors(model):
    return [row.std_error for row in model.coefficients]


@pytest.mark.parametrize("estimator", R)
def test_estimates_statistics_and_predictions_are_rs(one_model, estimator):
    model = swiss(one_model, estimator, predict=[{"income": 10, "youngkids": 1, "foreign": "yes"}])
    expected, at = R[estimator], model.predictions[0]
    assert model.coef == approx(expected["coef"], rel=1e-8)
    assert errors(model) == approx(expected["classical"], rel=1e-8)
    assert [model.stats[key] for key in STATS] == approx(expected["stats"], rel=1e-8)
    assert [at.fit, at.conf_low, at.conf_high] == approx(expected["prediction"], rel=1e-8)
    assert model.inference.symbol == "z"


@pytest.mark.parametrize("estimator", R)
@pytest.mark.parametrize(("name", "se"), [("hc3", "hc3"), ("cluster", {"cluster": "oldkids"})])
def test_robust_errors_are_sandwichs(one_model, estimator, name, se):
    assert errors(swiss(one_model, estimator, se=se)) == approx(R[estimator][name], rel=1e-7)


def test_streamed_rows_give_the_same_fit(one_model, tiny_blocks):
    assert errors(swiss(one_model, "probit", se="hc3")) == approx(R["probit"]["hc3"], rel=1e-7)


def test_without_an_intercept_the_null_model_is_an_index_of_zero(one_model):
    model = one_model(SWISS, "participation ~ 0 + income", estimator="logit")
    assert [*model.coef, model.stats["null_deviance"]] == approx([-0.01628649994, 1208.848683])


def test_text_conditions_and_numbers_are_the_same_outcome(one_model):
    data = {"x": x, "y": noisy, "said": np.where(noisy, "Yes", "no")}
    text, *others = (one_model(data, f"{y} ~ x", estimator="logit") for y in ("said", "y", "I(y > 0)"))
    assert all(other.coef == approx(text.coef) for other in others)
    assert "1 for “Yes”" in str(model_remarks(text)[0])


def test_a_collinear_term_is_dropped_and_is_not_called_separation(one_model):
    model = one_model({"x": x, "y": noisy}, "y ~ x + I(2 * x)", estimator="probit", se="hc1")
    assert [term.name for term in model.dropped_terms] == ["I(2 * x)"]


@pytest.mark.parametrize(
    ("estimator", "y", "message"),
    [
        ("logit", [0, None, 1, 2, 0], "must be 0 or 1, but is 2 in row 4"),
        ("probit", [0, 0.5, 1, 1, 0], "is 0.5 in row 2"),
        ("poisson", [0, 3, -1, 1, 0], "cannot be negative, but is -1 in row 3"),
        ("logit", [1, 1, 1, 1, 1], "is constant"),
        ("poisson", [0, 0, 0, 0, 0], "is constant"),
        ("logit", list("abcab"), "3 categories"),
    ],
)
def test_an_unsuitable_outcome_is_refused(one_model, estimator, y, message):
    with pytest.raises(ReportError, match=message):
        one_model({"x": [1, 2, 3, 4, 5], "y": y}, "y ~ x", estimator=estimator)


def test_a_regressor_of_zeros_is_refused(one_model):
    with pytest.raises(ReportError, match="`x` does not vary"):
        one_model({"x": x * 0, "y": noisy}, "y ~ 0 + x", estimator="logit")


@BINARY
@pytest.mark.parametrize(
    ("right", "y", "message"),
    [
        ("x + z", x > 0, f"`x` predicts `y` perfectly in all {N} rows"),
        ("x + z", x + z > 0, "`x`, `z` together predict"),
        ("x * g", np.where(g == "c", 0, noisy), f"`gc` predicts `y` perfectly in {(g == 'c').sum()} of"),
        ("x + g", np.where(g == "a", 1, noisy), "`gb`, `gc` together predict"),
        ("x * g", np.where(g == "c", x > 0, noisy), "`x:gc` predicts"),
        ("step + z", np.where(step == 2, noisy, step > 2), "`step` predicts"),
        ("x + once", noisy, "`onceTRUE` predicts `y` perfectly in 1 of"),
    ],
)
def test_separation_is_refused_and_its_terms_are_named(one_model, estimator, right, y, message):
    with pytest.raises(ReportError, match=f"separation: {message}"):
        one_model({**COLUMNS, "y": y}, f"y ~ {right}", estimator=estimator)


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_a_level_with_only_zero_counts_is_separation_in_any_units(one_model, scale):
    with pytest.raises(ReportError, match="`gb` predicts a zero in `y`"):
        one_model({**COLUMNS, "y": np.where(g == "b", 0, counts * scale)}, "y ~ x + g", estimator="poisson")


@BINARY
def test_one_overlapping_pair_keeps_a_huge_effect_finite(one_model, estimator):
    """statsmodels, on the middle rows, since the others add nothing to the likelihood."""
    place = np.arange(-300.0, 300)
    y = (place >= 0) * 1
    y[[299, 300]] = 1, 0
    middle = slice(275, 325)
    reference = getattr(sm, estimator.title())(y[middle], sm.add_constant(place[middle])).fit(disp=0)
    assert one_model({"x": place, "y": y}, "y ~ x", estimator=estimator).coef == approx(reference.params)


@BINARY
def test_a_far_row_on_the_right_side_changes_nothing(one_model, estimator):
    far = one_model({"x": np.append(x, 1e12), "y": np.append(noisy, 1)}, "y ~ x", estimator=estimator)
    assert far.coef == approx(one_model({"x": x, "y": noisy}, "y ~ x", estimator=estimator).coef)


def test_rates_far_apart_are_not_separation(one_model):
    """With one dummy, the estimates are the logs of the two means."""
    y = np.where(g == "a", np.arange(N) % 50 == 0, 10**9 + step)
    model = one_model({"rare": g == "a", "y": y}, "y ~ rare", estimator="poisson")
    assert np.cumsum(model.coef) == approx(np.log([y[g != "a"].mean(), y[g == "a"].mean()]))


def test_running_out_of_passes_is_an_error(one_model, monkeypatch):
    monkeypatch.setattr("report.modeling.newton.MAX_PASSES", 1)
    with pytest.raises(ReportError, match="did not converge"):
        one_model({"x": x, "y": noisy}, "y ~ x", estimator="logit")


def test_overdispersion_is_noted_only_where_the_errors_mislead(one_model):
    data = {"x": x, "y": counts * 3}
    classical, robust = (
        one_model(data, "y ~ x", estimator="poisson", se=se) for se in ("classical", "robust")
    )
    reference = sm.GLM(counts * 3, sm.add_constant(x), sm.families.Poisson()).fit()
    assert f"about {reference.pearson_chi2 / reference.df_resid:.2f} times" in str(
        model_remarks(classical)[0]
    )
    weighted = swiss(one_model, "poisson")
    assert weighted.stats["dispersion"] == approx(10.35397749)
    assert [note.key for note in model_remarks(weighted)] == ["estimators.note.frequency_weights"]
    assert not model_remarks(robust)
    assert not model_remarks(one_model({"x": x, "y": counts}, "y ~ x", estimator="poisson"))


def test_an_outcome_that_is_not_whole_has_the_same_slope_and_a_note(one_model):
    whole, thirds = (one_model({"x": x, "y": counts / by}, "y ~ x", estimator="poisson") for by in (1, 3))
    assert thirds.coef[1] == approx(whole.coef[1])
    assert "not a whole count" in str(model_remarks(thirds)[0])


def test_a_rate_weighted_by_its_exposure_is_the_model_with_an_offset(one_model):
    exposure = step + 0.7
    y = np.random.RandomState(1).poisson(exposure * np.exp(x))
    model = one_model({"x": x, "y": y, "t": exposure}, "I(y / t) ~ x", estimator="poisson", weights="t")
    reference = sm.GLM(y, sm.add_constant(x), sm.families.Poisson(), exposure=exposure).fit(tol=1e-13)
    assert [*model.coef, *errors(model)] == approx([*reference.params, *reference.bse])
    assert [note.key for note in model_remarks(model)] == ["estimators.note.frequency_weights"]
