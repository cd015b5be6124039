"""Every built-in meets the plugin contract, and every combination gives a result or a reasoned refusal."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from report import NotApplicable, ReportError
from report.pipeline.composing import compose
from report.pipeline.outputs import declared_elements
from report.pipeline.steps import declared_steps
from report.plugin.files import built_in_files
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.spec.model import Step
from report.testing import Case, check_plugin, example_data, fitted_case, try_step

HERE = Path(__file__).parent
REGISTRY = Registry(built_in_files())
NEEDS = {
    name: needs
    for path in sorted(HERE.glob("*.yaml"))
    for name, needs in yaml.safe_load(path.read_text("utf-8")).items()
}
EXPECTED = yaml.safe_load((HERE / "expected" / "steps.yaml").read_text("utf-8"))


def options_of(name):
    return NEEDS.get(name, {}).get("options")


def estimator_case(name, covariance="classical"):
    case = Case(**NEEDS.get(name, {}).get("case", {"formula": "y ~ x + z"}))
    steps = {"estimator": {name: options_of(name)}, "se": {covariance: options_of(covariance)}}
    return replace(case, keys=", ".join(filter(None, [case.keys, json.dumps(steps)[1:-1]])))


@pytest.mark.parametrize(
    ("kind", "name"), sorted((plugin.kind, plugin.name) for plugin in REGISTRY.plugins())
)
def test_a_built_in_meets_the_contract(kind, name, tmp_path):
    options, case = options_of(f"{kind} {name}") or options_of(name), NEEDS.get(name, {}).get("case")
    if name == "join":
        example_data().select("period", more="x").write_csv(tmp_path / "more.csv")
        options = {"dataset": str(tmp_path / "more.csv"), "by": "period"}
    case = estimator_case(name) if kind == "estimator" else case and Case(**case)
    check_plugin(name, options, plugins=[HERE / "plugins"], case=case, kind=kind)


def reads_a_model(kind, step):
    bound = REGISTRY.bind(kind, step)
    return kind == "test" or Role.MODEL in bound.roles.values() or set(bound.needs) - {"data", "words"}


def given_by(kind, findings):
    steps = [Step(name, options_of(name)) for name in REGISTRY.names(kind)]
    return {
        step.name
        for step in steps
        if reads_a_model(kind, step)
        and not isinstance(try_step(REGISTRY.find(kind, step.name), step, findings), ReportError)
    }


@pytest.mark.parametrize("estimator", REGISTRY.names("estimator"))
def test_every_test_and_output_gives_a_result_or_a_reason(estimator):
    findings = fitted_case(estimator_case(estimator))
    given = given_by("test", findings) | given_by("output", findings)
    assert {"coefficients", "compare", "summary", "interpretation", "sample", "text"} <= given
    assert {*EXPECTED["every estimator"], *EXPECTED.get(estimator, ())} - given == set()
    assert compose(findings).elements


@pytest.mark.parametrize("covariance", REGISTRY.names("covariance"))
def test_the_diagnostics_of_least_squares_apply_under_every_covariance(covariance):
    case = estimator_case("ols", covariance)
    case = replace(case, dataset=NEEDS.get(covariance, {}).get("case", {}).get("dataset", case.dataset))
    findings = fitted_case(case)
    assert given_by("test", findings) >= {
        *("breusch_godfrey", "breusch_pagan", "chow", "durbin_watson", "goldfeld_quandt", "hypothesis"),
        *("jarque_bera", "ljung_box", "nested", "reset", "shapiro_wilk", "white"),
    }
    assert given_by("output", findings) >= {"assumptions", "fit_plot", "marginal_effects", "residual_plot"}


@pytest.mark.parametrize("covariance", ["hc1", "cluster"])
@pytest.mark.parametrize("estimator", REGISTRY.names("estimator"))
def test_scores_and_bread_bring_the_robust_covariances(estimator, covariance):
    plain = fitted_case(estimator_case(estimator)).models[0]
    try:
        plain.sandwich  # noqa: B018
    except NotApplicable:
        with pytest.raises(ReportError, match=f"`{covariance}` does not apply"):
            fitted_case(estimator_case(estimator, covariance))
        return
    robust = fitted_case(estimator_case(estimator, covariance)).models[0]
    assert robust.coef == pytest.approx(plain.coef)
    assert all(row.std_error > 0 for row in robust.coefficients)


@pytest.mark.parametrize("estimator", REGISTRY.names("estimator"))
def test_the_tests_and_outputs_that_an_estimator_declares_apply_to_it(estimator):
    """A report leaves out such a step without a word if it declines."""
    findings = fitted_case(estimator_case(estimator))
    model = findings.models[0]
    assert [test.name for test in model.tests] == [
        step.name for step in declared_steps(model.fit.tests, None)
    ]
    outputs = model.fit.outputs or ()
    if isinstance(outputs, Mapping):
        outputs = [step for section, steps in outputs.items() if section != "several" for step in steps]
    alone = replace(findings, models=[model])
    missing = {step.name for step in declared_steps(outputs, None) if not declared_elements(step, alone)}
    # The table of tests is there for those that a spec may add.
    assert missing <= (set() if model.tests else {"tests"})
