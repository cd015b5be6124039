"""The assumptions of a model, each with its test, its verdict and the line of spec that is its remedy."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import report
from report.builtin.prose._scales import binary_variables
from report.builtin.prose._structure import Structure
from report.builtin.prose._undeclared import undeclared
from report.kits.columns import Variable
from report.kits.stats import (
    WEAK_F,
    Assumption,
    Groups,
    Tester,
    TestOutcome,
    dynamic_panel_bias,
    named_effects,
    outcome_lags,
)
from report.kits.text import Text, figure, syntax

Verdict: TypeAlias = Literal[
    "rejected",
    "doubtful",
    "not_rejected",
    "remedied",
    "minor",
    "allowed",
    "untestable",
    "untested",
    "not_assumed",
    "met",
    "cointegrated",
]

#: Below this many residual degrees of freedom the tests have little power.
FEW = 40
#: From here on, the central limit theorem serves in place of normal errors.
_MANY = 100
#: From here on, a test rejects for departures too small to matter.
VERY_MANY = 10_000
#: Below this many rows HC1 errors are too small, and HC3 does better (Long and Ervin, 2000).
_FEW_FOR_HC1 = 250
#: With fewer clusters than this, tests reject too often.
FEW_CLUSTERS = 30
#: Errors that add up autocovariances need a series of at least this length.
LONG_SERIES = 20


@dataclass(frozen=True)
class Check:
    """`remedy` is a line of spec, and `is_applied` says that the model has it already.

    `remedy_key` names the same remedy in words, for readers.
    """

    name: str
    verdict: Verdict
    remedy: str = ""
    remarks: Sequence[Text] = ()
    test: report.TestResult | TestOutcome | None = None
    is_applied: bool = False
    own_label: Text = ""
    remedy_key: str = ""

    @property
    def label(self) -> Text:
        return self.own_label or phrase(f"name.{self.name}")


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"assumptions.{key}", **values)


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
            yield from [_autocorrelation(model, run_test)] if outcome_lags(model.sample) else []


def _own(assumed: Assumption, model: report.Model, run_test: Tester) -> Check:
    remarks = [assumed.remark] if assumed.remark else []
    if assumed.test is None:
        verdict: Verdict = "untested" if assumed.is_testable else "untestable"
        return Check("", verdict, assumed.remedy, remarks, own_label=assumed.name)
    test = assumed.test
    own = next((each for each in model.tests if each.name == test), None)
    check = _verdict(
        "",
        assumed.remedy,
        lambda: own or run_test.declared(model, test),
        model,
        assumed.if_rejected or phrase("rests_on"),
    )
    return replace(check, remarks=[*check.remarks, *remarks], own_label=assumed.name)


def test_of(name: str, test: str, model: report.Model, run_test: Tester) -> report.TestResult | TestOutcome:
    """The model's own test of an assumption comes first, so that a report never shows two p-values for it."""
    return next((each for each in model.tests if each.checks == name), None) or run_test(model, test)


def serial_test(model: report.Model, run_test: Tester) -> report.TestResult | TestOutcome:
    try:
        return test_of("autocorrelation", "breusch_godfrey", model, run_test)
    except report.NotApplicable:
        return run_test(model, "durbin_watson")


def _tested(name: str, test: str, remedy: str, model: report.Model, run_test: Tester) -> Check:
    run = partial(test_of, name, test, model, run_test)
    return _verdict(name, remedy, run, model, phrase(f"{name}.rejected"))


def _verdict(
    name: str,
    remedy: str,
    run: Callable[[], report.TestResult | TestOutcome],
    model: report.Model,
    if_rejected: Text,
) -> Check:
    try:
        result = run()
    except report.NotApplicable as refusal:
        return Check(name, "untested", remedy, [phrase("declined", reason=refusal.reason)])
    if result.p_value is None:
        return Check(name, "untested", remedy, test=result)
    if result.p_value < 1 - model.confidence:
        return Check(name, "rejected", remedy, [if_rejected] if if_rejected else [], result)
    return Check(name, "not_rejected", remedy, test=result)


def _under_errors(check: Check, failure: str, model: report.Model) -> Check:
    """The check, given what the model's standard errors say that they allow for."""
    if model.covariance.robust_to is None and check.verdict == "rejected":
        return replace(check, remedy="", remarks=[phrase("unknown_errors")])
    return _allowed_for(check) if failure in (model.covariance.robust_to or ()) else check


def _allowed_for(check: Check) -> Check:
    check = replace(check, is_applied=True)
    if check.verdict == "rejected":
        return replace(check, verdict="remedied", remarks=[phrase(f"{check.name}.remedied")])
    return replace(check, verdict="allowed", remarks=[]) if check.verdict == "untested" else check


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
    check = replace(_tested("linearity", "reset", remedy, model, run_test), remedy_key="terms")
    if check.verdict != "rejected":
        return check
    hints = ["logs"] if _log_remedy(sample.outcome, model) else []
    hints += ["square"] if plain else []
    hints += ["interaction"] if len(structure.variables) > 1 else []
    hints = ["binary"] if sample.outcome in binary else hints or ["other"]
    hint = phrase("linearity.consider", forms=[phrase(f"linearity.form.{each}") for each in hints])
    return replace(check, remarks=[*check.remarks, hint])


def _units(model: report.Model) -> str:
    """The panel's unit, declared or plain to see."""
    hidden = undeclared(model)
    return model.sample.data.unit or (hidden.unit if hidden else "")


def _sampling(model: report.Model, _: Tester) -> Check:
    data, unit = model.sample.data, _units(model)
    kind = "panel" if unit else "series" if data.time or undeclared(model) else "design"
    remarks = [phrase(f"sampling.{kind}")]
    if kind == "series":
        return Check("sampling", "untestable", "", remarks)
    if lost := model.stats["n_dropped"]:
        remarks.append(phrase("sampling.lost", count=lost))
    remedy = f"se: {{cluster: {unit or 'GROUP'}}}"
    is_applied = _is_clustered(model) if unit else bool(model.covariance.clusters)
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
    strength = _tested("strength", "weak_instruments", "", model, run_test)
    if strength.test:
        is_weak = strength.test.statistic < WEAK_F
        remarks = [phrase("strength.doubtful", statistic=figure(strength.test.statistic))] if is_weak else []
        strength = replace(strength, verdict="doubtful" if is_weak else "met", remarks=remarks)
        strength = replace(strength, remedy="tests: [anderson_rubin]" if is_weak else "", remedy_key="weak")
    if model.covariance.is_classical:
        return [strength, _tested("validity", "sargan", "", model, run_test)]
    # Sargan's test assumes the very errors that this model does not.
    hansen = partial(run_test.declared, model, "hansen")
    return [strength, _verdict("validity", "", hansen, model, phrase("validity.rejected"))]


def robust_errors(model: report.Model) -> str:
    return "hc3" if model.fit.leverages is not None and model.sample.n < _FEW_FOR_HC1 else "robust"


def _variance(model: report.Model, run_test: Tester) -> Check:
    # In a panel, errors that are only robust would be offered as a cure and be too small.
    unit = _units(model)
    remedy = f"se: {{cluster: {unit}}}" if unit else f"se: {robust_errors(model)}"
    if model.fit.link:
        run = partial(test_of, "variance", "overdispersion", model, run_test)
        check = _verdict("variance", remedy, run, model, phrase("variance.counts"))
        check = replace(check, own_label=report.Phrase("specification.overdispersion.assumption"))
    else:
        check = _tested("variance", "breusch_pagan", remedy, model, run_test)
    if not unit:
        serial = _autocorrelation(model, run_test)
        if serial.verdict in ("rejected", "doubtful") and serial.remedy_key == "newey_west":
            check = replace(check, remedy=serial.remedy)
            return _under_errors(replace(check, remedy_key=serial.remedy_key), "heteroskedasticity", model)
    return _under_errors(
        replace(check, remedy_key="clusters" if unit else "robust"), "heteroskedasticity", model
    )


def clusters_units(model: report.Model, units: Groups) -> bool:
    return any(map(units.is_nested_in, model.covariance.clusters))


def _is_clustered(model: report.Model) -> bool:
    unit = _units(model) if model.covariance.clusters else ""
    return bool(unit) and clusters_units(model, model.sample.groups(unit))


def is_short_for_lags(model: report.Model, units: Groups) -> bool:
    """Whether errors that add up a few autocovariances would miss a unit's lasting differences."""
    is_absorbed = any(effect.is_nested_in(units) for effect in model.sample.effects)
    return model.sample.n < LONG_SERIES * units.count or not (is_absorbed or units.count < FEW_CLUSTERS)


def _autocorrelation(model: report.Model, run_test: Tester) -> Check:
    sample, unit = model.sample, _units(model)
    remedy, key = (f"se: {{cluster: {unit}}}", "clusters") if unit else ("se: newey_west", "newey_west")
    if not sample.data.time or unit != (sample.data.unit or ""):
        return _without_order(model, Check("autocorrelation", "untested", remedy, remedy_key=key))
    run = partial(serial_test, model, run_test)
    check = _verdict("autocorrelation", remedy, run, model, phrase("autocorrelation.rejected"))
    check = replace(check, remedy_key=key)
    if check.verdict == "rejected" and (lags := outcome_lags(sample)):
        line = f"… + lag({sample.outcome.name}, {max(lags.values()) + 1:g})"
        return replace(check, remedy=line, remarks=[phrase("autocorrelation.dynamic")], remedy_key="lags")
    if _is_clustered(model):
        return _allowed_for(check)
    is_hac = "autocorrelation" in (model.covariance.robust_to or ())
    if unit and is_hac and is_short_for_lags(model, sample.groups(unit)):
        return replace(check, remarks=[*check.remarks, phrase("autocorrelation.short_panel")])
    return _under_errors(check, "autocorrelation", model)


def _without_order(model: report.Model, check: Check) -> Check:
    hidden = undeclared(model)
    if _is_clustered(model):
        return _allowed_for(check)
    if not hidden or hidden.durbin_watson is None:
        return replace(
            check, remedy=check.remedy if hidden else "", remarks=[phrase("autocorrelation.no_order")]
        )
    time = model.sample.data.column(hidden.time).label
    remark = phrase("autocorrelation.undeclared", time=time, statistic=figure(hidden.durbin_watson))
    verdict: Verdict = "doubtful" if hidden.is_autocorrelated else "untested"
    return replace(check, verdict=verdict, remarks=[remark])


def _normality(model: report.Model, run_test: Tester) -> Check:
    if model.sample.n >= VERY_MANY:
        return Check("normality", "not_assumed")
    logged = _log_remedy(model.sample.outcome, model)
    check = _tested("normality", "jarque_bera", logged and f"{logged} ~ …", model, run_test)
    check = replace(check, remedy_key="logs")
    if check.verdict == "rejected" and model.df_residual >= _MANY:
        return replace(check, verdict="minor", remarks=[phrase("normality.large", n=model.sample.n)])
    return check


_STANDARD: dict[str, Callable[[report.Model, Tester], Check]] = {
    "linearity": _linearity,
    "sampling": _sampling,
    "variation": _variation,
    "exogeneity": _exogeneity,
    "variance": _variance,
    "autocorrelation": _autocorrelation,
    "normality": _normality,
}
