"""The warning that a close fit between trending series may be spurious (Granger and Newbold, 1974)."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import polars as pl

import report
from report.builtin.prose._checks import Check, phrase
from report.builtin.prose._scales import binary_variables
from report.builtin.prose._structure import without_lags
from report.builtin.prose._undeclared import undeclared
from report.kits.columns import TIME, Variable
from report.kits.stats import Tester, named_effects, outcome_lags, periods_back
from report.kits.text import p_equals

#: A short series seldom rejects a unit root, so it must also look like one: this correlation with its lag.
_PERSISTENT = 0.7
#: A missed warning costs more than a needless one, so only a firm rejection clears a series.
_CLEARED = 0.01
#: A panel's period means trend if they have this correlation with time, over at least so many periods.
_STEADY, _FEWEST_PERIODS = 0.9, 6


def trend_check(model: report.Model, run_test: Tester) -> Check | None:
    """A row of the audit, if the outcome and a regressor both trend."""
    sample, data = model.sample, model.sample.data
    if not data.time or not model.line or model.fit.link or model.is_perfect or outcome_lags(sample):
        return None
    if not model.fit.assumes or "autocorrelation" in model.fit.allows_for:
        return None
    # A dummy that switches once looks like a trend, and is none.
    binary = binary_variables(sample)
    numbers = [v for v in (sample.outcome, *sample.predictors) if v.type == "number" and not v.is_factor]
    numbers = [each for each in numbers if each not in binary and data.time not in each.inputs]
    if numbers[:1] != [sample.outcome] or len(numbers) < 2:
        return None
    if data.unit:
        return _shared_trend(sample, data.time, numbers)
    hidden = undeclared(model)
    return None if hidden and hidden.unit else _spurious(model, run_test, numbers)


def _spurious(model: report.Model, run_test: Tester, numbers: Sequence[Variable]) -> Check | None:
    sample = model.sample
    # With a trend among the regressors, only what wanders about a trend is a danger.
    wanders = partial(
        _wanders, model, run_test, has_trend=any(v.inputs == (sample.data.time,) for v in sample.predictors)
    )
    series = {without_lags(each): each for each in sorted(numbers[1:], key=periods_back, reverse=True)}
    distinct = [each for each in numbers if each in series.values()]
    if not wanders(sample.outcome) or not (wandering := list(islice(filter(wanders, distinct), 4))):
        return None
    right = " + ".join(f"diff({each.name})" for each in wandering)
    remedy = f"diff({sample.outcome.name}) ~ {right}{' + …' * (len(sample.predictors) > len(wandering))}"
    remarks = [phrase("trend.warning", series=[each.label for each in (sample.outcome, *wandering)])]
    check = Check("trend", "doubtful", remedy, remarks, remedy_key="differences")
    with suppress(report.NotApplicable):
        if (test := run_test(model, "engle_granger")).p_value is not None:
            is_tied = test.p_value < 1 - model.confidence
            said = phrase(
                f"trend.{'cointegrated' if is_tied else 'not_cointegrated'}", p=p_equals(test.p_value)
            )
            return replace(
                check, verdict="cointegrated" if is_tied else "doubtful", remarks=[*remarks, said], test=test
            )
    return check


def _shared_trend(sample: report.Sample, time: str, numbers: Sequence[Variable]) -> Check | None:
    """In a panel with no control for time: the outcome and a regressor whose period means both trend."""
    controls = [each.name for each in sample.effects] + [n for each in sample.predictors for n in each.inputs]
    controls += [name for slope in sample.slopes for name in slope.variable.inputs]
    if any(time in name.split(":") for name in controls):
        return None
    columns = (each.expr.cast(pl.Float64).alias(f"#{place}") for place, each in enumerate(numbers))
    means = sample.select(pl.col(TIME), *columns).group_by(TIME).mean().collect()
    if means.height < _FEWEST_PERIODS:
        return None
    order = pl.col(TIME).rank()
    trends = means.select(pl.corr(f"#{place}", order) for place in range(len(numbers))).row(0)
    trending = [
        each
        for each, r, mean in zip(numbers, trends, means.drop(TIME), strict=True)
        if abs(r or 0) >= _STEADY and np.ptp(mean.to_numpy()) > 1e-9 * abs(sample.extent(each).max)
    ]
    if len(trending) < 2 or trending[0] is not sample.outcome:
        return None
    effects = " + ".join([*(each.name for each in named_effects(sample)), time])
    remedy = f"… | {effects}" if sample.effects else f"… + factor({time})"
    remark = phrase("trend.shared", series=[each.label for each in trending[:5]])
    return Check("trend", "doubtful", remedy, [remark], remedy_key="periods")


def _wanders(model: report.Model, run_test: Tester, variable: Variable, *, has_trend: bool) -> bool:
    values = model.sample.select(variable.expr.alias("#value")).collect().to_series().to_numpy()
    earlier, later = values[:-1], values[1:]
    if len(np.unique(values)) < 4 or np.corrcoef(earlier, later)[0, 1] < _PERSISTENT:
        return False
    try:
        p_value = run_test(model, "adf", column=variable.name, trend=has_trend).p_value
    except report.NotApplicable:
        return True
    return p_value is None or p_value >= _CLEARED
