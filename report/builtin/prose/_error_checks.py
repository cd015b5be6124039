"""The assumptions that only the standard errors rest on: constant variance and independence."""

from dataclasses import replace
from functools import partial

import report
from report.builtin.prose._checks import Check, Verdict, judged, phrase, test_of, tested
from report.builtin.prose._undeclared import undeclared
from report.kits.stats import (
    FEW_CLUSTERS,
    Groups,
    Tester,
    TestOutcome,
    outcome_lags,
)
from report.kits.text import figure

#: Below this many rows HC1 errors are too small, and HC3 does better (Long and Ervin, 2000).
_FEW_FOR_HC1 = 250
#: Errors that add up autocovariances need a series of at least this length.
LONG_SERIES = 20


def serial_test(model: report.Model, run_test: Tester) -> report.TestResult | TestOutcome:
    try:
        return test_of("autocorrelation", "breusch_godfrey", model, run_test)
    except report.NotApplicable:
        return run_test(model, "durbin_watson")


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


def unit_column(model: report.Model) -> str:
    """The panel's unit, declared or plain to see."""
    hidden = undeclared(model)
    return model.sample.data.unit or (hidden.unit if hidden else "")


def robust_errors(model: report.Model) -> str:
    return "hc3" if model.fit.leverages is not None and model.sample.n < _FEW_FOR_HC1 else "robust"


def variance_check(model: report.Model, run_test: Tester) -> Check:
    # In a panel, errors that are only robust would be offered as a cure and be too small.
    unit = unit_column(model)
    remedy = f"se: {{cluster: {unit}}}" if unit else f"se: {robust_errors(model)}"
    if model.fit.link:
        run = partial(test_of, "variance", "overdispersion", model, run_test)
        check = judged("variance", remedy, run, model, phrase("variance.counts"))
        check = replace(check, own_label=report.Phrase("specification.overdispersion.assumption"))
    else:
        check = tested("variance", "breusch_pagan", remedy, model, run_test)
    if not unit:
        serial = autocorrelation_check(model, run_test)
        if serial.verdict in ("rejected", "doubtful") and serial.remedy_key == "newey_west":
            check = replace(check, remedy=serial.remedy)
            return _under_errors(replace(check, remedy_key=serial.remedy_key), "heteroskedasticity", model)
    return _under_errors(
        replace(check, remedy_key="clusters" if unit else "robust"), "heteroskedasticity", model
    )


def clusters_units(model: report.Model, units: Groups) -> bool:
    return any(map(units.is_nested_in, model.covariance.clusters))


def is_clustered(model: report.Model) -> bool:
    unit = unit_column(model) if model.covariance.clusters else ""
    return bool(unit) and clusters_units(model, model.sample.groups(unit))


def is_short_for_lags(model: report.Model, units: Groups) -> bool:
    """Whether errors that add up a few autocovariances would miss a unit's lasting differences."""
    is_absorbed = any(effect.is_nested_in(units) for effect in model.sample.effects)
    return model.sample.n < LONG_SERIES * units.count or not (is_absorbed or units.count < FEW_CLUSTERS)


def autocorrelation_check(model: report.Model, run_test: Tester) -> Check:
    sample, unit = model.sample, unit_column(model)
    remedy, key = (f"se: {{cluster: {unit}}}", "clusters") if unit else ("se: newey_west", "newey_west")
    if not sample.data.time or unit != (sample.data.unit or ""):
        return _without_order(model, Check("autocorrelation", "untested", remedy, remedy_key=key))
    run = partial(serial_test, model, run_test)
    check = judged("autocorrelation", remedy, run, model, phrase("autocorrelation.rejected"))
    check = replace(check, remedy_key=key)
    if check.verdict == "rejected" and (lags := outcome_lags(sample)):
        line = f"… + lag({sample.outcome.name}, {max(lags.values()) + 1:g})"
        return replace(check, remedy=line, remarks=[phrase("autocorrelation.dynamic")], remedy_key="lags")
    if is_clustered(model):
        return _allowed_for(check)
    is_hac = "autocorrelation" in (model.covariance.robust_to or ())
    if unit and is_hac and is_short_for_lags(model, sample.groups(unit)):
        return replace(check, remarks=[*check.remarks, phrase("autocorrelation.short_panel")])
    return _under_errors(check, "autocorrelation", model)


def _without_order(model: report.Model, check: Check) -> Check:
    hidden = undeclared(model)
    if is_clustered(model):
        return _allowed_for(check)
    if not hidden or hidden.durbin_watson is None:
        return replace(
            check, remedy=check.remedy if hidden else "", remarks=[phrase("autocorrelation.no_order")]
        )
    time = model.sample.data.column(hidden.time).label
    remark = phrase("autocorrelation.undeclared", time=time, statistic=figure(hidden.durbin_watson))
    verdict: Verdict = "doubtful" if hidden.is_autocorrelated else "untested"
    return replace(check, verdict=verdict, remarks=[remark])
