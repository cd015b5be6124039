"""The cells of an estimate, its error and its interval, rounded alike."""

import math
from dataclasses import dataclass, replace

import report
from report.kits.columns import LARGEST_LOG
from report.kits.tables.stars import Stars, star_levels
from report.records.document import Cell, Interval
from report.records.formatting import star_count
from report.records.results import Coefficient

_MOST_DIGITS = 8
#: The powers of ten at which a number is written out in full.
_POSITIONAL = range(-4, 12)


@dataclass(frozen=True)
class Precision:
    """What an estimate, its error and its interval are all rounded to."""

    digits: int | None = None
    decimals: int | None = None

    def number(self, value: float | None, stars: int = 0) -> report.Number:
        return report.Number(value, digits=self.digits, decimals=self.decimals, stars=stars)

    def interval(self, low: float | None, high: float | None) -> Interval:
        return Interval(low, high, self.digits, self.decimals)


def precision(value: float, spread: float | None, least: int = 4, digits: int | None = None) -> Precision:
    """How to round an estimate, its error and its interval alike.

    Unless `digits` is given: `least` digits of the larger, and enough to reach the spread's second.
    """
    size = max(abs(value), spread or 0)
    if digits or not 0 < size < math.inf:
        return Precision(digits or least)
    exponent = math.floor(math.log10(size))
    needed = exponent - math.floor(math.log10(spread)) + 2 if spread and spread > 0 else least
    digits = min(max(least, needed), _MOST_DIGITS)
    return Precision(decimals=max(digits - 1 - exponent, 0)) if exponent in _POSITIONAL else Precision(digits)


def inference_cells(estimate: Coefficient, digits: int | None = None, *, stars: Stars = False) -> list[Cell]:
    """The estimate, its error, its statistic, its p-value and its interval."""
    shown = precision(estimate.estimate, estimate.std_error, digits=digits)
    return [
        shown.number(estimate.estimate, star_count(estimate.p_value, star_levels(stars))),
        shown.number(estimate.std_error),
        report.Number(estimate.statistic, decimals=2),
        report.Number(estimate.p_value, "p_value"),
        shown.interval(estimate.conf_low, estimate.conf_high),
    ]


def stacked(
    value: float, error: float | None, least: int = 3, *, stars: int = 0
) -> tuple[report.Number, report.Number]:
    """A figure, and its error in parentheses to stand beneath it."""
    shown = precision(value, error, least)
    return shown.number(value, stars), replace(shown.number(error), parenthesized=True)


def estimate_cells(
    estimate: Coefficient, least: int = 4, digits: int | None = None
) -> tuple[report.Number, report.Number, Interval]:
    """The estimate, its error and its interval, rounded alike."""
    shown = precision(estimate.estimate, estimate.std_error, least, digits)
    interval = shown.interval(estimate.conf_low, estimate.conf_high)
    return shown.number(estimate.estimate), shown.number(estimate.std_error), interval


def ratio_cells(
    estimate: Coefficient, least: int = 4, digits: int | None = None
) -> tuple[report.Number, report.Number, Interval]:
    """The same for exp(coefficient), whose error is by the delta method."""
    log, spread = estimate.estimate, estimate.std_error
    log_error = None if spread is None else log + math.log(spread) if spread else -math.inf
    logs = (log, log_error, estimate.conf_low, estimate.conf_high)
    if any(each is not None and LARGEST_LOG < abs(each) < math.inf for each in logs):
        ratio, error = (report.Number(each, digits=digits or least, is_log=True) for each in logs[:2])
        return ratio, error, Interval(*logs[2:], digits or least, is_log=True)
    error_size, low, high = (None if each is None else math.exp(each) for each in logs[1:])
    ratios = replace(estimate, estimate=math.exp(log), std_error=error_size, conf_low=low, conf_high=high)
    return estimate_cells(ratios, least, digits)
