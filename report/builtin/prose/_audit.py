"""The assumptions of a model, each with its test, its verdict and the line of spec that is its remedy."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import report
from report.builtin._models import WEAK_F, named_effects, outcome_lags
from report.builtin.prose._sentences import figure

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
_ROBUST = ("hc0", "hc1", "hc2", "hc3", "robust", "cluster", "newey_west")


@dataclass(frozen=True)
class Check:
    """`remedy` is a line of spec, and `is_applied` says that the model has it already."""

    name: str
    verdict: Verdict
    remedy: str = ""
    remarks: Sequence[report.Phrase] = ()
    test: report.TestResult | report.TestOutcome | None = None
    is_applied: bool = False

    @property
    def label(self) -> report.Phrase:
        return phrase(f"name.{self.name}")


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"assumptions.{key}", **values)


def audit(model: report.Model, run_test: report.Tester) -> list[Check]:
    return [
        _linearity(model, run_test),
        _sampling(model),
        _variation(model),
        _exogeneity(model),
        *(_instruments(model, run_test) if model.sample.instruments else ()),
        _variance(model, run_test),
        _autocorrelation(model, run_test),
        _normality(model, run_test),
    ]


def _tested(name: str, test: str, remedy: str, model: report.Model, run_test: report.Tester) -> Check:
    """The model's own run of a test comes first, so that a report never shows two p-values for it."""
    try:
        result = next((each for each in model.tests if each.name == test), None) or run_test(model, test)
    except report.NotApplicable as refusal:
        return Check(name, "untested", remedy, [phrase("declined", reason=refusal.reason)])
    if result.p_value is None:
        return Check(name, "untested", remedy, test=result)
    if result.p_value < 1 - model.confidence:
        return Check(name, "rejected", remedy, [phrase(f"{name}.rejected")], result)
    return Check(name, "not_rejected", remedy, test=result)


def _allowed_for(check: Check) -> Check:
    check = replace(check, is_applied=True)
    if check.verdict == "rejected":
        return replace(check, verdict="remedied", remarks=[phrase(f"{check.name}.remedied")])
    return replace(check, verdict="allowed", remarks=[]) if check.verdict == "untested" else check


def _log_remedy(variable: report.Variable, model: report.Model) -> str:
    is_plain = variable.type == "number" and not variable.is_factor and not variable.lineage.operations
    return f"log({variable.name})" if is_plain and model.sample.extent(variable).min > 0 else ""


def _as_operand(variable: report.Variable) -> str:
    is_wrapped = isinstance(variable.node, report.syntax.Call) and variable.node.function == "I"
    return variable.name.removeprefix("I") if is_wrapped else variable.name


def _linearity(model: report.Model, run_test: report.Tester) -> Check:
    sample = model.sample
    if sample.curve or not sample.predictors:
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


def _sampling(model: report.Model) -> Check:
    data = model.sample.data
    kind = "panel" if data.unit else "series" if data.time else "design"
    remarks = [phrase(f"sampling.{kind}")]
    if kind == "series":
        return Check("sampling", "untestable", "", remarks)
    if lost := model.stats["n_dropped"]:
        remarks.append(phrase("sampling.lost", count=lost))
    remedy = f"se: {{cluster: {data.unit or 'GROUP'}}}"
    is_applied = _clusters_units(model) if data.unit else model.covariance.name == "cluster"
    return Check("sampling", "untestable", remedy, remarks, is_applied=is_applied)


def _variation(model: report.Model) -> Check:
    if not (dropped := model.dropped_terms):
        return Check("variation", "met" if model.sample.predictors else "not_assumed")
    remark = phrase("variation.dropped", terms=[term.label for term in dropped[:5]])
    return Check("variation", "doubtful", "", [remark])


def _exogeneity(model: report.Model) -> Check:
    sample = model.sample
    if not sample.predictors:
        return Check("exogeneity", "not_assumed")
    if sample.instruments:
        return Check("exogeneity", "untestable", "", [phrase("exogeneity.instruments")])
    remarks = [phrase("exogeneity.residuals")]
    if named_effects(sample):
        remarks.append(phrase("exogeneity.effects"))
    remedy = f"… | {sample.data.unit}" if sample.data.unit and not sample.effects else "… | x ~ z"
    return Check("exogeneity", "untestable", remedy if model.estimator == "ols" else "", remarks)


def _instruments(model: report.Model, run_test: report.Tester) -> list[Check]:
    strength = _tested("strength", "weak_instruments", "", model, run_test)
    if strength.test:
        is_weak = strength.test.statistic < WEAK_F
        remarks = [phrase("strength.doubtful", statistic=figure(strength.test.statistic))] if is_weak else []
        strength = replace(strength, verdict="doubtful" if is_weak else "met", remarks=remarks)
    return [strength, _tested("validity", "sargan", "", model, run_test)]


def _variance(model: report.Model, run_test: report.Tester) -> Check:
    link = model.fit.link
    remedy = "se: hc3" if model.fit.leverages is not None and model.sample.n < _FEW_FOR_HC1 else "se: robust"
    if link and link.name != "log":
        return Check("variance", "not_assumed")
    if link:
        check = Check("variance", "untested", remedy, [phrase("variance.counts")])
    else:
        check = _tested("variance", "breusch_pagan", remedy, model, run_test)
    return _allowed_for(check) if model.covariance.name in _ROBUST else check


def _clusters_units(model: report.Model) -> bool:
    sample = model.sample
    if model.covariance.name != "cluster" or not sample.data.unit:
        return False
    units = sample.groups(sample.data.unit)
    return any(units.is_nested_in(sample.groups(each.columns[0])) for each in sample.selection.plan.required)


def _autocorrelation(model: report.Model, run_test: report.Tester) -> Check:
    sample, data = model.sample, model.sample.data
    remedy = f"se: {{cluster: {data.unit}}}" if data.unit else "se: newey_west"
    if not data.time:
        return Check("autocorrelation", "untested", "", [phrase("autocorrelation.no_order")])
    if model.estimator == "prais_winsten":
        return Check("autocorrelation", "allowed", is_applied=True)
    check = _tested("autocorrelation", "breusch_godfrey", remedy, model, run_test)
    if check.test is None:
        check = _tested("autocorrelation", "durbin_watson", remedy, model, run_test)
    if check.verdict == "rejected" and (lags := outcome_lags(sample)):
        line = f"… + lag({sample.outcome.name}, {max(lags.values()) + 1:g})"
        return replace(check, remedy=line, remarks=[phrase("autocorrelation.dynamic")])
    if model.covariance.name == "newey_west" or _clusters_units(model):
        return _allowed_for(check)
    return check


def _normality(model: report.Model, run_test: report.Tester) -> Check:
    if model.fit.link or model.fit.distribution == "z" or model.sample.n >= VERY_MANY:
        return Check("normality", "not_assumed")
    logged = _log_remedy(model.sample.outcome, model)
    check = _tested("normality", "jarque_bera", logged and f"{logged} ~ …", model, run_test)
    if check.verdict == "rejected" and model.df_residual >= _MANY:
        return replace(check, verdict="minor", remarks=[phrase("normality.large", n=model.sample.n)])
    return check
