"""The assumptions of a model, each with its test, its verdict and the line of spec that is its remedy."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import report
from report.builtin.prose._checks import Check, Verdict, judged, phrase, tested
from report.builtin.prose._error_checks import (
    autocorrelation_check,
    is_clustered,
    unit_column,
    variance_check,
)
from report.builtin.prose._scales import binary_variables
from report.builtin.prose._structure import Structure
from report.builtin.prose._undeclared import undeclared
from report.kits.columns import Variable
from report.kits.stats import (
    WEAK_F,
    Assumption,
    Tester,
    dynamic_panel_bias,
    named_effects,
    outcome_lags,
)
from report.kits.text import figure, syntax

#: Below this many residual degrees of freedom the tests have little power.
FEW = 40
#: From here on, the central limit theorem serves in place of normal errors.
_MANY = 100
#: From here on, a test rejects for departures too small to matter.
VERY_MANY = 10_000


def audit(model: report.Model, run_test: Tester) -> list[Check]:
    """The assumptions that the estimator declares. One that declares none gets only that of sampling."""
    checks = []
    for assumed in model.fit.assumes:
        if not isinstance(assumed, str):
            checks.append(_own(assumed, model, run_test))
        elif assumed in model.fit.allows_for:
            checks.append(Check(assumed, "allowed", is_applied=True))
        else:
            checks.append(_STANDARD[assumed](model, run_test))
            checks += (
                _instruments(model, run_test) if assumed == "exogeneity" and model.sample.instruments else ()
            )
    if checks:
        return checks
    sampling = _sampling(model, run_test)
    return [replace(sampling, remarks=[*sampling.remarks, phrase("undeclared")])]


def biasing_checks(model: report.Model, run_test: Tester) -> Iterator[Check]:
    """The part of the audit whose failure no standard error mends."""
    for assumed in model.fit.assumes:
        if not isinstance(assumed, str):
            yield _own(assumed, model, run_test)
        elif assumed == "exogeneity" and model.sample.instruments:
            yield from _instruments(model, run_test)
        elif assumed == "autocorrelation" and assumed not in model.fit.allows_for:
            yield from [autocorrelation_check(model, run_test)] if outcome_lags(model.sample) else []


def _own(assumed: Assumption, model: report.Model, run_test: Tester) -> Check:
    remarks = [assumed.remark] if assumed.remark else []
    if assumed.test is None:
        verdict: Verdict = "untested" if assumed.is_testable else "untestable"
        return Check("", verdict, assumed.remedy, remarks, own_label=assumed.name)
    test = assumed.test
    own = next((each for each in model.tests if each.name == test), None)
    check = judged(
        "",
        assumed.remedy,
        lambda: own or run_test.declared(model, test),
        model,
        assumed.if_rejected or phrase("rests_on"),
    )
    return replace(check, remarks=[*check.remarks, *remarks], own_label=assumed.name)


def _log_remedy(variable: Variable, model: report.Model) -> str:
    is_plain = variable.type == "number" and not variable.is_factor and not variable.lineage.operations
    return f"log({variable.name})" if is_plain and model.sample.extent(variable).min > 0 else ""


def _as_operand(variable: Variable) -> str:
    is_wrapped = isinstance(variable.node, syntax.Call) and variable.node.function == "I"
    return variable.name.removeprefix("I") if is_wrapped else variable.name


def has_numbers(model: report.Model) -> bool:
    """With dummies alone there is no curve to get wrong."""
    binary = binary_variables(model.sample)
    return any(not each.is_factor and each not in binary for each in model.sample.predictors)


def _linearity(model: report.Model, run_test: Tester) -> Check:
    sample = model.sample
    if not sample.predictors:
        return Check("linearity", "not_assumed")
    structure, binary = Structure(model), binary_variables(sample)
    numbers = [v for v in structure.variables if v.type == "number" and not v.is_factor and v not in binary]
    plain = [v for v in numbers if not structure.is_curved(v) and not structure.entangled(v)]
    remedy = f"… + I({_as_operand(plain[0])}^2)" if plain else ""
    if model.fit.link:
        return Check("linearity", "untested", remedy, [phrase("linearity.link")], remedy_key="terms")
    check = replace(tested("linearity", "reset", remedy, model, run_test), remedy_key="terms")
    if check.verdict != "rejected":
        return check
    hints = ["logs"] if _log_remedy(sample.outcome, model) else []
    hints += ["square"] if plain else []
    hints += ["interaction"] if len(structure.variables) > 1 else []
    hints = ["binary"] if sample.outcome in binary else hints or ["other"]
    hint = phrase("linearity.consider", forms=[phrase(f"linearity.form.{each}") for each in hints])
    return replace(check, remarks=[*check.remarks, hint])


def _sampling(model: report.Model, _: Tester) -> Check:
    data, unit = model.sample.data, unit_column(model)
    kind = "panel" if unit else "series" if data.time or undeclared(model) else "design"
    remarks = [phrase(f"sampling.{kind}")]
    if kind == "series":
        return Check("sampling", "untestable", "", remarks)
    if lost := model.stats["n_dropped"]:
        remarks.append(phrase("sampling.lost", count=lost))
    remedy = f"se: {{cluster: {unit or 'GROUP'}}}"
    is_applied = is_clustered(model) if unit else bool(model.covariance.clusters)
    return Check("sampling", "untestable", remedy, remarks, is_applied=is_applied, remedy_key="clusters")


def _variation(model: report.Model, _: Tester) -> Check:
    if not (dropped := model.dropped_terms):
        return Check("variation", "met" if model.sample.predictors else "not_assumed")
    remark = phrase("variation.dropped", terms=[term.label for term in dropped[:5]])
    return Check("variation", "doubtful", "", [remark])


def _exogeneity(model: report.Model, _: Tester) -> Check:
    sample = model.sample
    if not sample.predictors:
        return Check("exogeneity", "not_assumed")
    if sample.instruments:
        return Check("exogeneity", "untestable", "", [phrase("exogeneity.instruments")])
    remarks = [phrase("exogeneity.residuals")]
    if named_effects(sample):
        remarks.append(phrase("exogeneity.effects"))
    accepts = model.estimator.accepts
    remedy, key = "… | x ~ z" if accepts.instruments else "", "instrument"
    if accepts.effects and sample.data.unit and not sample.effects:
        remedy, key = f"… | {sample.data.unit}", "effects"
    if bias := dynamic_panel_bias(model):
        return Check("exogeneity", "doubtful", "estimator: dynamic_panel", [bias], remedy_key="moments")
    return Check("exogeneity", "untestable", remedy, remarks, remedy_key=key)


def _instruments(model: report.Model, run_test: Tester) -> list[Check]:
    strength = tested("strength", "weak_instruments", "", model, run_test)
    if strength.test:
        is_weak = strength.test.statistic < WEAK_F
        remarks = [phrase("strength.doubtful", statistic=figure(strength.test.statistic))] if is_weak else []
        strength = replace(strength, verdict="doubtful" if is_weak else "met", remarks=remarks)
        strength = replace(strength, remedy="tests: [anderson_rubin]" if is_weak else "", remedy_key="weak")
    if model.covariance.is_classical:
        return [strength, tested("validity", "sargan", "", model, run_test)]
    # Sargan's test assumes the very errors that this model does not.
    hansen = partial(run_test.declared, model, "hansen")
    return [strength, judged("validity", "", hansen, model, phrase("validity.rejected"))]


def _normality(model: report.Model, run_test: Tester) -> Check:
    if model.sample.n >= VERY_MANY:
        return Check("normality", "not_assumed")
    logged = _log_remedy(model.sample.outcome, model)
    check = tested("normality", "jarque_bera", logged and f"{logged} ~ …", model, run_test)
    check = replace(check, remedy_key="logs")
    if check.verdict == "rejected" and model.df_residual >= _MANY:
        return replace(check, verdict="minor", remarks=[phrase("normality.large", n=model.sample.n)])
    return check


_STANDARD: dict[str, Callable[[report.Model, Tester], Check]] = {
    "linearity": _linearity,
    "sampling": _sampling,
    "variation": _variation,
    "exogeneity": _exogeneity,
    "variance": variance_check,
    "autocorrelation": autocorrelation_check,
    "normality": _normality,
}
