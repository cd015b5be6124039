"""The warning that a close fit between trending series may be spurious (Granger and Newbold, 1974)."""

from contextlib import suppress

import numpy as np
import polars as pl

import report
from report.builtin.prose._audit import phrase
from report.kits.columns import TIME, Variable
from report.kits.stats import Tester, named_effects, outcome_lags
from report.kits.text import code, p_equals

#: A short series seldom rejects a unit root, so it must also look like one: this correlation with its lag.
_PERSISTENT = 0.7
#: A missed warning costs more than a needless one, so only a firm rejection clears a series.
_CLEARED = 0.01
#: A panel's period means trend if they have this correlation with time, over at least so many periods.
_STEADY, _FEWEST_PERIODS = 0.9, 6


def trend_warning(model: report.Model, run_test: Tester) -> list[report.Phrase]:
    sample, data = model.sample, model.sample.data
    if not data.time or not model.line or model.fit.link or model.is_perfect or outcome_lags(sample):
        return []
    if data.unit:
        return _shared_trend(sample, data.time)
    if not _wanders(sample.outcome, model, run_test):
        return []
    series = [each for each in sample.predictors if data.time not in each.inputs]
    if not (wandering := [each for each in series if _wanders(each, model, run_test)]):
        return []
    sentences = [phrase("trend.warning", series=[each.label for each in (sample.outcome, *wandering[:4])])]
    with suppress(report.NotApplicable):
        if (p_value := run_test(model, "engle_granger").p_value) is not None:
            key = "cointegrated" if p_value < 1 - model.confidence else "not_cointegrated"
            sentences.append(phrase(f"trend.{key}", p=p_equals(p_value)))
    right = " + ".join(f"diff({each.name})" for each in wandering[:4])
    more = " + …" if len(sample.predictors) > len(wandering[:4]) else ""
    return [*sentences, phrase("trend.remedy", line=code(f"diff({sample.outcome.name}) ~ {right}{more}"))]


def _shared_trend(sample: report.Sample, time: str) -> list[report.Phrase]:
    """In a panel with no control for time: the outcome and a regressor whose period means both trend."""
    controls = [each.name for each in sample.effects] + [n for each in sample.predictors for n in each.inputs]
    numbers = [v for v in (sample.outcome, *sample.predictors) if v.type == "number" and not v.is_factor]
    if any(time in name.split(":") for name in controls) or sample.outcome not in numbers[:1]:
        return []
    columns = (each.expr.cast(pl.Float64).alias(f"#{place}") for place, each in enumerate(numbers))
    means = sample.select(pl.col(TIME), *columns).group_by(TIME).mean().collect()
    if means.height < _FEWEST_PERIODS:
        return []
    order = pl.col(TIME).rank()
    trends = means.select(pl.corr(f"#{place}", order) for place in range(len(numbers))).row(0)
    trending = [each for each, r in zip(numbers, trends, strict=True) if abs(r or 0) >= _STEADY]
    if len(trending) < 2 or trending[0] is not sample.outcome:
        return []
    effects = " + ".join([*(each.name for each in named_effects(sample)), time])
    return [
        phrase("trend.warning", series=[each.label for each in trending[:5]]),
        phrase("trend.panel_remedy", line=code(f"… | {effects}")),
    ]


def _wanders(variable: Variable, model: report.Model, run_test: Tester) -> bool:
    if variable.is_factor or variable.type != "number":
        return False
    values = model.sample.select(variable.expr.alias("#value")).collect().to_series().to_numpy()
    earlier, later = values[:-1], values[1:]
    if len(np.unique(values)) < 4 or np.corrcoef(earlier, later)[0, 1] < _PERSISTENT:
        return False
    try:
        p_value = run_test(model, "adf", column=variable.name).p_value
    except report.NotApplicable:
        return True
    return p_value is None or p_value >= _CLEARED
