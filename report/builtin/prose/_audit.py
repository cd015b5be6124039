"""The assumptions of a model, each with its test, its verdict and the line of spec that is its remedy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal, TypeAlias

import report
from report.kits.columns import Variable
from report.kits.stats import WEAK_F, Assumption, Tester, TestOutcome, named_effects, outcome_lags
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
]

#: Below this many residual degrees of freedom the tests have little power.
FEW = 40
#: From here on, the central limit theorem serves in place of normal errors.
_MANY = 100
#: From here on, a test rejects for departures too small to matter.
VERY_MANY = 10_000
#: Below this many rows HC1 errors are too small, and HC3 does better (Long and Ervin, 2000).
_FEW_FOR_HC1 = 250


@dataclass(frozen=True)
class Check:
    """`remedy` is a line of spec, and `is_applied` says that the model has it already."""

    name: str
    verdict: Verdict
    remedy: str = ""
    remarks: Sequence[Text] = ()
    test: report.TestResult | TestOutcome | None = None
    is_applied: bool = False
    own_label: Text = ""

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


def _own(assumed: Assumption, model: report.Model, run_test: Tester) -> Check:
    remarks = [assumed.remark] if assumed.remark else []
    if assumed.test is None:
        verdict: Verdict = "untested" if assumed.is_testable else "untestable"
        return Check("", verdict, assumed.remedy, remarks, own_label=assumed.name)
    check = _verdict(
        "", assumed.remedy, partial(run_test.declared, model, assumed.test), model, assumed.if_rejected
    )
    return replace(check, remarks=[*check.remarks, *remarks], own_label=assumed.name)


def _tested(name: str, test: str, remedy: str, model: report.Model, run_test: Tester) -> Check:
    """The model's own test of an assumption comes first, so that a report never shows two p-values for it."""
    own = next((each for each in model.tests if each.checks == name), None)
    return _verdict(name, remedy, lambda: own or run_test(model, test), model, phrase(f"{name}.rejected"))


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


def _linearity(model: report.Model, run_test: Tester) -> Check:
    sample = model.sample
    if not sample.predictors:
        return Check("linearity", "not_assumed")
    squared = {v.inputs for v in sample.predictors if any(o.name == "power" for o in v.lineage.operations)}
    numbers = [v for v in sample.predictors if v.type == "number" and not v.is_factor]
    plain = [
        v
        for v in numbers
        if v.inputs not in squared and (sample.extent(v).min, sample.extent(v).max) != (0, 1)
    ]
    remedy = f"… + I({_as_operand(plain[0])}^2)" if plain else ""
    if model.fit.link:
        return Check("linearity", "untested", remedy, [phrase("linearity.link")])
    return _tested("linearity", "reset", remedy, model, run_test)


def _sampling(model: report.Model, _: Tester) -> Check:
    data = model.sample.data
    kind = "panel" if data.unit else "series" if data.time else "design"
    remarks = [phrase(f"sampling.{kind}")]
    if kind == "series":
        return Check("sampling", "untestable", "", remarks)
    if lost := model.stats["n_dropped"]:
        remarks.append(phrase("sampling.lost", count=lost))
    remedy = f"se: {{cluster: {data.unit or 'GROUP'}}}"
    is_applied = _clusters_units(model) if data.unit else bool(model.covariance.clusters)
    return Check("sampling", "untestable", remedy, remarks, is_applied=is_applied)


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
    remedy = "… | x ~ z" if accepts.instruments else ""
    if accepts.effects and sample.data.unit and not sample.effects:
        remedy = f"… | {sample.data.unit}"
    return Check("exogeneity", "untestable", remedy, remarks)


def _instruments(model: report.Model, run_test: Tester) -> list[Check]:
    strength = _tested("strength", "weak_instruments", "", model, run_test)
    if strength.test:
        is_weak = strength.test.statistic < WEAK_F
        remarks = [phrase("strength.doubtful", statistic=figure(strength.test.statistic))] if is_weak else []
        strength = replace(strength, verdict="doubtful" if is_weak else "met", remarks=remarks)
        strength = replace(strength, remedy="tests: [anderson_rubin]" if is_weak else "")
    if model.covariance.is_classical:
        return [strength, _tested("validity", "sargan", "", model, run_test)]
    # Sargan's test assumes the very errors that this model does not.
    hansen = partial(run_test.declared, model, "hansen")
    return [strength, _verdict("validity", "", hansen, model, phrase("validity.rejected"))]


def _variance(model: report.Model, run_test: Tester) -> Check:
    link = model.fit.link
    remedy = "se: hc3" if model.fit.leverages is not None and model.sample.n < _FEW_FOR_HC1 else "se: robust"
    own = next((test for test in model.tests if test.checks == "variance"), None)
    if link and own:
        check = _verdict("variance", remedy, lambda: own, model, phrase("variance.counts"))
        check = replace(check, own_label=report.Phrase("specification.overdispersion.assumption"))
    elif link:
        check = Check("variance", "untested", remedy, [phrase("variance.counts")])
    else:
        check = _tested("variance", "breusch_pagan", remedy, model, run_test)
    return _under_errors(check, "heteroskedasticity", model)


def _clusters_units(model: report.Model) -> bool:
    sample = model.sample
    if not model.covariance.clusters or not sample.data.unit:
        return False
    units = sample.groups(sample.data.unit)
    return any(map(units.is_nested_in, model.covariance.clusters))


def _autocorrelation(model: report.Model, run_test: Tester) -> Check:
    sample, data = model.sample, model.sample.data
    remedy = f"se: {{cluster: {data.unit}}}" if data.unit else "se: newey_west"
    if not data.time:
        return Check("autocorrelation", "untested", "", [phrase("autocorrelation.no_order")])
    check = _tested("autocorrelation", "breusch_godfrey", remedy, model, run_test)
    if check.test is None:
        check = _tested("autocorrelation", "durbin_watson", remedy, model, run_test)
    if check.verdict == "rejected" and (lags := outcome_lags(sample)):
        line = f"… + lag({sample.outcome.name}, {max(lags.values()) + 1:g})"
        return replace(check, remedy=line, remarks=[phrase("autocorrelation.dynamic")])
    return _allowed_for(check) if _clusters_units(model) else _under_errors(check, "autocorrelation", model)


def _normality(model: report.Model, run_test: Tester) -> Check:
    if model.sample.n >= VERY_MANY:
        return Check("normality", "not_assumed")
    logged = _log_remedy(model.sample.outcome, model)
    check = _tested("normality", "jarque_bera", logged and f"{logged} ~ …", model, run_test)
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
