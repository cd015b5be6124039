"""Every built-in meets the plugin contract, and every combination gives a result or a reasoned refusal."""

import json

import pytest

from report import ReportError
from report.plugin.files import built_in_files
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.spec.model import Step
from report.testing import PANEL, Case, check_plugin, example_data, fitted_case, try_step

REGISTRY = Registry(built_in_files())
CURVE = "y ~ a + b * exp(z / 4)"

#: A value for each step that cannot do without one. `join` also needs a file.
OPTIONS = {
    "aggregate": {"by": "group", "values": {"y": "mean(y)"}},
    "demean": {"columns": "x", "by": "firm"},
    "derive": {"square": "x^2"},
    "factor": "year",
    "filter": "x > 9",
    "log": "y",
    "longer": ["period", "firm", "year", "group", "y", "x"],
    "rename": {"x": "income"},
    "nls": {"start": {"a": 1, "b": 1}},
    "cluster": "firm",
    "adf": "y",
    "chow": "iv1 > 0",
    "goldfeld_quandt": {"order_by": "x"},
    "hausman": "other",
    "hypothesis": "x = 0",
    "nested": "other",
    "text": "There are {{ m.stats.n }} rows.",
    "histogram": "y",
    "scatter_plot": ["x", "y"],
    "series_plot": "y",
}
OUTCOMES = {"logit": "binary", "probit": "binary", "poisson": "count"}


@pytest.mark.parametrize("name", sorted({plugin.name for plugin in REGISTRY.plugins()}))
def test_a_built_in_meets_the_contract(name, tmp_path):
    options = OPTIONS.get(name)
    if name == "join":
        example_data().select("period", more="x").write_csv(tmp_path / "more.csv")
        options = {"dataset": str(tmp_path / "more.csv"), "by": "period"}
    check_plugin(name, options, formula=CURVE if name == "nls" else None)


def steps_of(kind):
    return [Step(name, OPTIONS.get(name)) for name in REGISTRY.names(kind)]


def reads_a_model(kind, step):
    bound = REGISTRY.bind(kind, step)
    return kind == "test" or Role.MODEL in bound.roles.values() or set(bound.needs) - {"data", "words"}


def fitted(estimator, covariance):
    formula = CURVE if estimator == "nls" else f"{OUTCOMES.get(estimator, 'y')} ~ x + z"
    steps = {"estimator": {estimator: OPTIONS.get(estimator)}, "se": {covariance: OPTIONS.get(covariance)}}
    dataset = PANEL if estimator == "random_effects" else "time: period"
    at = {"z": 0} if estimator == "nls" else {"x": 12, "z": 0}
    keys = json.dumps({"predict": at, **steps})[1:-1]
    return fitted_case(Case(formula, keys, dataset, f"formula: {formula.split()[0]} ~ 1"))


@pytest.mark.parametrize("covariance", REGISTRY.names("covariance"))
@pytest.mark.parametrize("estimator", REGISTRY.names("estimator"))
def test_every_test_and_output_gives_a_result_or_a_reason(estimator, covariance):
    try:
        findings = fitted(estimator, covariance)
    except ReportError as refusal:
        # Only what needs leverages or a single series may be refused: the rest follows from scores and bread.
        assert covariance in ("hc2", "hc3", "newey_west") and estimator != "ols", refusal
        assert f"`{covariance}` does not apply" in refusal.cause
        assert refusal.remedy
        return
    given = {
        step.name
        for kind in ("test", "output")
        for step in steps_of(kind)
        if reads_a_model(kind, step)
        and not isinstance(try_step(REGISTRY.find(kind, step.name), step, findings), ReportError)
    }
    assert {"coefficients", "compare", "coef_plot", "sample", "text"} <= given
    assert "hypothesis" in given or estimator == "nls"
