"""Tests of one series for a unit root, which a model's tests and the table of several columns share."""

from dataclasses import replace

import numpy as np
from scipy import special

import report
from report.builtin.diagnostics import _mackinnon
from report.builtin.diagnostics._quadratic_form import probability_negative
from report.builtin.diagnostics._residuals import sentences
from report.builtin.diagnostics._unit_root import chosen_lags, dickey_fuller, unit_root_test
from report.kits.series import Criterion, Series, kpss_statistic, long_run_variance, require_unbroken
from report.kits.stats import Array
from report.kits.text import Text

_ROOTS = 400
#: Without and with a trend: where the polynomials for Φ⁻¹(p) change over, the lower one and the upper one.
#: They are Sheppard's response surfaces for DF-GLS, as the arch package tabulates them.
_GLS_SURFACES = (
    (
        -0.90809,
        (0.6452877771, 1.232072596, 0.03047265875),
        (0.5000589434, 0.9429346486, -0.07798850876, 0.03725033442),
    ),
    (
        -2.66464,
        (2.281254794, 1.50756695, 0.04654784368),
        (2.595735355, 1.684621774, 0.04656658257, -0.00830738613),
    ),
)


def adf_test(
    own: Series, lags: int | Criterion | None, most: int | None, *, trend: bool
) -> report.TestResult:
    count, notes = chosen_lags(own.values[:, 0], own.order, lags, most, 1 + trend)
    result = unit_root_test(own.values[:, 0], own.order, count, trend=trend, series=1)
    title, note = report.Phrase("diagnostics.adf.title"), sentences([result.note, *notes])
    return replace(result, title=title, null=_has_unit_root(own), note=note)


def df_gls_test(
    own: Series, lags: int | Criterion | None, most: int | None, *, trend: bool
) -> report.TestResult:
    require_unbroken(own)
    y = own.values[:, 0]
    columns = np.column_stack([_deterministic(len(y), trend=trend), y])
    partial = np.vstack([columns[:1], columns[1:] - (1 - (13.5 if trend else 7) / len(y)) * columns[:-1]])
    _residuals(y, trend=trend)
    detrended = y - columns[:, :-1] @ np.linalg.lstsq(partial[:, :-1], partial[:, -1])[0]
    count, notes = chosen_lags(y, own.order, lags, most, 1 + trend)
    statistic, n = dickey_fuller(detrended, own.order, count, 0)
    switch, lower, upper = _GLS_SURFACES[trend]
    p_value = special.ndtr(
        np.polyval((lower if statistic <= switch else upper)[::-1], np.clip(statistic, -16, 10))
    )
    note = report.Phrase("series.df_gls.note", terms=_terms(trend=trend), count=count, n=n)
    title = report.Phrase("series.df_gls.title")
    return report.TestResult(
        statistic, float(p_value), (), _has_unit_root(own), title, "τ", sentences([note, *notes])
    )


def phillips_perron_test(own: Series, lags: int | None, *, trend: bool) -> report.TestResult:
    """Phillips and Perron's (1988) Z(t), with the moments that urca's `ur.pp` takes."""
    require_unbroken(own)
    y, n = own.values[:, 0], len(own.values) - 1
    t, lags = dickey_fuller(y, own.order, 0, 1 + trend)[0], _bandwidth(own, lags, n)
    changes, earlier = _residuals(np.diff(y), trend=trend), _residuals(y[:-1], trend=trend)
    errors = changes - earlier * (earlier @ changes) / (earlier @ earlier)
    variance, long_run = errors @ errors / n, long_run_variance(errors, lags)
    spread = np.square(_residuals(y[1:], trend=trend)).sum() / n**2 * (1 - trend / n**2)
    statistic = t * np.sqrt(variance / long_run) - (long_run - variance) / (2 * np.sqrt(long_run * spread))
    title, p_value = (
        report.Phrase("series.phillips_perron.title"),
        _mackinnon.p_value(statistic, 1, trend=trend),
    )
    return report.TestResult(
        statistic, p_value, (), _has_unit_root(own), title, "Z(τ)", _note(own, lags, trend=trend)
    )


def kpss_test(own: Series, lags: int | None, *, trend: bool) -> report.TestResult:
    require_unbroken(own)
    lags = _bandwidth(own, lags, len(own.values))
    statistic = kpss_statistic(_residuals(own.values[:, 0], trend=trend), lags)
    null = report.Phrase(f"series.kpss.{'trend' if trend else 'level'}", name=own.variables[0].label)
    title, p_value = report.Phrase("series.kpss.title"), kpss_p_value(statistic, trend=trend)
    return report.TestResult(statistic, p_value, (), null, title, "η", _note(own, lags, trend=trend))


def kpss_p_value(statistic: float, *, trend: bool) -> float:
    """The limit is Σ χ²(1) / rⱼ², with rⱼ = jπ or, around a trend, 2jπ and twice the roots of tan x = x."""
    roots = np.pi * np.arange(1, _ROOTS + 1)
    if trend:
        solved = roots
        for _ in range(12):
            solved = roots + np.arctan(solved)
        roots = 2 * np.concatenate([roots, solved])
    weights = roots**-2.0
    # The statistic, less the mean of the terms left out, enters as a χ² so large that it is a constant.
    bound = statistic - ((1 / 15 if trend else 1 / 6) - weights.sum())
    return (
        probability_negative(np.r_[-weights, bound / 1e8], np.r_[np.ones(len(weights)), 1e8])
        if bound > 0
        else 1.0
    )


def _deterministic(n: int, *, trend: bool) -> Array:
    return np.vander(np.arange(1, n + 1) / n, 1 + trend, increasing=True)


def _residuals(values: Array, *, trend: bool) -> Array:
    basis = np.linalg.qr(_deterministic(len(values), trend=trend))[0]
    residuals = values - basis @ (basis.T @ values)
    if residuals @ residuals <= 1e-24 * (values @ values):
        raise report.NotApplicable(report.Phrase("diagnostics.unit_root.deterministic"))
    return np.asarray(residuals)


def _bandwidth(own: Series, lags: int | None, n: int) -> int:
    lags = int(4 * (n / 100) ** 0.25) if lags is None else lags
    own.order.require_lags(lags, "lags")
    return lags


def _has_unit_root(own: Series) -> Text:
    return report.Phrase("diagnostics.adf.null", name=own.variables[0].label)


def _terms(*, trend: bool) -> Text:
    return report.Phrase(f"diagnostics.unit_root.{'trend' if trend else 'constant'}")


def _note(own: Series, lags: int, *, trend: bool) -> Text:
    note = report.Phrase("series.bandwidth", terms=_terms(trend=trend), lags=lags, n=len(own.values))
    return sentences([note, *own.order.notes])
