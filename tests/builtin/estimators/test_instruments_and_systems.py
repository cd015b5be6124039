"""Tests of instruments, and systems of equations. The numbers are from tests/references/instruments.R."""

import json
from pathlib import Path

import numpy as np
import pytest

import report

R = json.loads((Path(__file__).parents[2] / "references/instruments.json").read_text("utf-8"))
KLEIN = "{path: DATA/klein.csv, time: year}"
EQUATIONS = [
    "consumption ~ cprofits + lag(cprofits) + I(pwage + gwage)",
    "invest ~ cprofits + lag(cprofits) + capital",
    "pwage ~ gnp + lag(gnp) + I(year - 1931)",
]
EXOGENOUS = ["lag(cprofits)", "capital", "lag(gnp)", "gexpenditure", "taxes", "I(year - 1931)", "gwage"]
RESTRICT = ["`consumption.lag(cprofits)` = `invest.lag(cprofits)`", "gnp + lag(gnp) = 0.6"]
ERRORS = {"classical": "classical", "robust": "robust", "cluster": {"cluster": "state"}}
COLUMNS = {
    "y": "log(packs)",
    "p": "log(price / cpi)",
    "m": "log(income / population / cpi)",
    "z1": "(taxs - tax) / cpi",
    "z2": "tax / cpi",
    "z3": "log(population)",
}


@pytest.fixture
def demand(one_model):
    return lambda formula, **keys: one_model(
        "DATA/cigarettes.csv", formula, transforms=[{"derive": COLUMNS}], **keys
    )


@pytest.mark.parametrize("name", ["sur", "three_stage"])
@pytest.mark.parametrize(
    ("variant", "options"),
    [("", {}), ("_iterated", {"iterate": True}), ("_restricted", {"restrict": RESTRICT})],
)
def test_kleins_model_matches_systemfit(one_model, name, variant, options):
    expected, is_sur = R["systems"][name + variant], name == "sur"
    model = one_model(
        KLEIN,
        EQUATIONS,
        estimator={name: options if is_sur else {"exogenous": EXOGENOUS, **options}},
        tests=[
            {"hypothesis": ["consumption.cprofits = invest.cprofits"]},
            "independent_equations" if is_sur else "hansen",
        ],
    )
    assert model.coef == pytest.approx(expected["coef"], rel=1e-6)
    assert [row.std_error for row in model.coefficients] == pytest.approx(expected["se"], rel=1e-6)
    assert model.tables["equations"]["r_squared"].to_list() == pytest.approx(expected["r_squared"])
    statistics = [expected["wald"], R["independent"] if is_sur else expected["j"]]
    assert [test.statistic for test in model.tests] == pytest.approx(statistics, rel=1e-6)
    assert model.tests[1].df == (3 if is_sur else 12 + len(options.get("restrict", ())),)


def test_equations_with_the_same_regressors_have_the_robust_errors_of_least_squares(one_model):
    system = one_model(KLEIN, ["consumption ~ gnp", "invest ~ gnp"], estimator="sur", se="hc0")
    alone = one_model(KLEIN, "invest ~ gnp", se="hc0")
    assert system.covariance.vcov[2:, 2:] == pytest.approx(alone.covariance.vcov)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        ({"three_stage": ["taxes"]}, "is not identified"),
        ({"three_stage": [*EXOGENOUS, "invest"]}, "is an outcome"),
        ({"sur": {"restrict": ["gnp * capital = 1"]}}, "not a linear equation"),
        ({"sur": {"restrict": ["gnp >= capital"]}}, "not a linear equation"),
        ({"sur": {"restrict": ["gnp = capital", "gnp = capital + 1"]}}, "repeat or contradict"),
        ({"sur": {"restrict": ["gnp = 1"]}}, "nothing to estimate"),
        ({"sur": {"restrict": ["cprofits = gnp"]}}, "in several equations"),
    ],
)
def test_a_system_that_cannot_be_estimated_is_refused(one_model, estimator, message):
    with pytest.raises(report.ReportError, match=message):
        one_model(KLEIN, EQUATIONS, estimator=estimator)


@pytest.mark.parametrize("null", RESTRICT)
def test_an_imposed_restriction_cannot_be_tested(one_model, null):
    with pytest.raises(report.ReportError):
        one_model(KLEIN, EQUATIONS, estimator={"sur": {"restrict": RESTRICT}}, tests=[{"hypothesis": null}])


@pytest.mark.parametrize(
    ("case", "keys"),
    [("robust", {}), ("cluster", {"se": ERRORS["cluster"]}), ("weighted", {"weights": "population"})],
)
def test_hansens_j_is_the_least_value_of_the_two_step_criterion(demand, case, keys):
    [test] = demand("y ~ m | p ~ z1 + z2 + z3", tests=["hansen"], **keys).tests
    assert (test.statistic, *test.df) == pytest.approx((R["hansen"][case], 2))


@pytest.mark.parametrize("se", ERRORS)
def test_the_rank_statistics_follow_their_definition(demand, se):
    tests = ["kleibergen_paap", {"kleibergen_paap": "lm"}]
    wald, lm = demand("y ~ factor(year) | p + m ~ z1 + z2 + z3", se=ERRORS[se], tests=tests).tests
    assert {"wald": wald.statistic, "lm": lm.statistic} == pytest.approx(R["rank"][se])


def test_with_one_instrumented_term_the_rank_statistic_is_fixests_first_stage_f(demand):
    [test] = demand("y ~ m | p ~ z1 + z2", se=ERRORS["cluster"], tests=["kleibergen_paap"]).tests
    assert test.statistic == pytest.approx(R["first_stage_f"])


@pytest.mark.parametrize("se", ERRORS)
def test_the_anderson_rubin_set_inverts_fixests_wald_test(demand, se):
    effects = "| year" if se == "cluster" else ""
    model = demand(f"y ~ m {effects} | p ~ z1 + z2", se=ERRORS[se], tests=["anderson_rubin"])
    [ends] = model.tables["anderson_rubin_set"].rows()
    assert model.tests[0].statistic == pytest.approx(R["anderson_rubin"][se]["statistic"])
    assert ends == pytest.approx(R["anderson_rubin"][se]["set"])


def test_an_irrelevant_instrument_gives_an_unbounded_set_and_a_caution(one_model):
    x, z, noise = np.random.default_rng(1).normal(size=(3, 100))
    model = one_model({"y": x + noise, "x": x, "z": z}, "y ~ 1 | x ~ z", tests=["anderson_rubin"])
    ends = model.tables["anderson_rubin_set"].rows()
    assert (ends[0][0], ends[-1][1]) == (None, None)
    assert "too weak" in model.tests[0].caution


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("packs ~ 1 | price ~ tax", [16.38]),
        ("packs ~ 1 | price ~ tax + taxs + cpi", [22.30, 9.08]),
        ("packs ~ 1 | price + income ~ tax + taxs + cpi + population", [16.87, 7.56]),
    ],
)
def test_the_first_stage_has_stock_and_yogos_critical_values(document, formula, values):
    # Tables 5.1 and 5.2 of Stock and Yogo (2005).
    [table] = document(
        f"dataset: DATA/cigarettes.csv\nmodels: {{m: {formula}}}\noutputs: [first_stage]"
    ).elements
    lines = [*(row.cells for row in table.rows), *table.foot]
    assert [line[1].value for line in lines if "Yogo" in line[0]] == values


def test_a_panel_is_spread_into_an_equation_for_each_unit(one_model):
    model = one_model(
        "{path: DATA/investment.csv, unit: firm, time: year}",
        [f"invest_{firm} ~ value_{firm} + capital_{firm}" for firm in ("Chrysler", "IBM", "Westinghouse")],
        transforms=[
            {"wider": {"columns": ["invest", "value", "capital"], "names_from": "firm", "by": "year"}}
        ],
        estimator="sur",
    )
    assert model.coef == pytest.approx(R["firms"])


def test_spreading_refuses_to_choose_between_two_rows(refusal):
    wider = "wider: {columns: packs, names_from: year, by: cpi}"
    assert "more than one row" in refusal(f"dataset: DATA/cigarettes.csv\ntransforms: [{wider}]")


@pytest.mark.parametrize(("se", "title"), [("classical", "Sargan"), ("robust", "Hansen’s J")])
def test_the_audit_judges_the_instruments_by_a_test_that_suits_the_errors(document, se, title):
    model = f"{{formula: packs ~ 1 | price ~ tax + taxs, se: {se}}}"
    table, *_ = document(
        f"dataset: DATA/cigarettes.csv\nmodels: {{m: {model}}}\noutputs: [assumptions]"
    ).elements
    rows = (getattr(row, "cells", row) for row in table.rows)
    assert [cells[1] for cells in rows if cells[0] == "Instruments agree"] == [title]


def test_demand_and_supply_share_an_outcome(demand):
    model = demand(["y ~ p + m", "y ~ p + z1 + z2"], estimator={"three_stage": ["m", "z1", "z2"]})
    assert model.coef == pytest.approx(R["market"])
    assert model.tables["equations"]["equation"].to_list() == ["y", "y_2"]


def test_the_summary_of_a_system_names_every_outcome(document):
    model = "{formula: [consumption ~ gnp, invest ~ capital], estimator: sur}"
    elements = document(f"dataset: {KLEIN}\nmodels: {{m: {model}}}\noutputs: [summary]").elements
    assert any("equations for consumption and invest" in getattr(each, "markdown", "") for each in elements)


@pytest.mark.parametrize("estimator", ["sur", {"three_stage": ["a", "b", "c"]}])
def test_a_weight_of_two_gives_the_estimates_of_a_repeated_row(one_model, estimator):
    columns = dict(zip("yxabc", np.random.default_rng(2).normal(size=(5, 40)), strict=True))
    counts, formulas = np.tile([1, 2], 20), ["y ~ x + a", "x ~ b"]
    weighted = one_model({**columns, "w": counts}, formulas, estimator=estimator, weights="w").coef
    repeated = {name: np.repeat(values, counts) for name, values in columns.items()}
    assert weighted == pytest.approx(one_model(repeated, formulas, estimator=estimator).coef)
