"""Checking what plugins return, so that a wrong shape is blamed on the plugin's own line."""

import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from report.errors import NotApplicable, suggest
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance
from report.modeling.draws import Draws
from report.modeling.fit import CLASSICAL, Fit
from report.modeling.inference import TestResult
from report.modeling.parameters import terms_of
from report.modeling.sample import Sample
from report.plugin.bound import Bound
from report.text.phrases import Phrase


def _wrong(bound: Bound, returned: str, remedy: str) -> Exception:
    return bound.fault(f"the {bound.kind} `{bound.name}` returned {returned}", remedy)


def _array(value: Any, name: str, shape: tuple[int, ...], bound: Bound) -> Array:
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        raise _wrong(bound, f"a `{name}` that is not numeric", "Give a numpy array.") from None
    if array.shape != shape:
        raise _wrong(bound, f"a `{name}` of shape {array.shape}", f"Its shape must be {shape}.")
    if not np.isfinite(array).all():
        raise _wrong(
            bound, f"a `{name}` with NaN or infinity", "Raise `report.NotApplicable(reason)` instead."
        )
    return array


def checked_fit(fit: object, sample: Sample, bound: Bound) -> Fit:
    if not isinstance(fit, Fit):
        raise _wrong(bound, type(fit).__name__, "Return `report.Fit(coef=..., vcov=...)`.")
    sample = fit.sample or sample
    if unknown := set(fit.dropped) - {term.name for term in sample.terms}:
        raise _wrong(
            bound, f"`{min(unknown)}` as dropped, which is no column of X", "Name terms of the sample."
        )
    terms = terms_of(fit, sample)
    if len({term.key for term in terms}) < (k := len(terms)):
        raise _wrong(
            bound, "two parameters of one name", "Give each `report.Term` its own name or `equation`."
        )
    if unknown := {str(each) for each in (*fit.assumes, *fit.allows_for) if isinstance(each, str)} - set(
        CLASSICAL
    ):
        raise _wrong(bound, f"the unknown assumption `{min(unknown)}`", suggest(min(unknown), CLASSICAL))
    if not all(callable(table) or isinstance(table, pl.DataFrame) for table in fit.tables.values()):
        raise _wrong(
            bound, "`tables` that are not all polars frames", "Convert each with `polars.DataFrame`."
        )
    shapes = {
        "coef": (k,),
        "vcov": (k, k),
        "bread": (k, k),
        "basis": (k, k),
        "scores": (sample.n, k),
        "leverages": (sample.n,),
        "fitted": (sample.n,),
    }
    arrays: dict[str, Any] = {
        name: _array(getattr(fit, name), name, shape, bound)
        for name, shape in shapes.items()
        if name in ("coef", "vcov") or not (getattr(fit, name) is None or callable(getattr(fit, name)))
    }
    if not all(value is None or isinstance(value, numbers.Real) for value in fit.stats.values()):
        raise _wrong(bound, "`stats` that are not all numbers", "Give one number, or None, for each name.")
    if (sample.n - k if fit.df_residual is None else fit.df_residual) <= 0:
        raise NotApplicable(
            f"{sample.n:,} rows leave no residual degrees of freedom", "Use more rows, or fewer terms."
        )
    if callable(fit.predict):
        arrays["predict"] = _checked_predictions(fit.predict, bound)
    return replace(fit, method=fit.method or bound.name, **arrays)


def _checked_predictions(
    predict: Callable[[Array, Array], Array], bound: Bound
) -> Callable[[Array, Array], Array]:
    """It runs after the plugin has returned, so its faults must be traced back to the plugin."""

    def checked(coef: Array, X: Array) -> Array:
        with bound.blamed():
            values = np.asarray(predict(coef, X), dtype=float)
        if values.shape[:1] != (len(X),) or values.ndim > 2:
            remedy = "`predict(coef, X)` must give a value, or a row of values, for each row of X."
            raise _wrong(bound, f"predictions of shape {values.shape} for {len(X)} rows", remedy)
        return values

    return checked


def checked_covariance(covariance: object, fit: Fit, bound: Bound) -> Covariance:
    if isinstance(covariance, Draws):
        try:
            covariance = covariance.covariance(fit.coef)
        except (ValueError, TypeError):
            remedy = f"Give a row of {len(fit.coef)} parameters for each draw, or None for one that failed."
            raise _wrong(bound, "draws of the wrong shape", remedy) from None
    if isinstance(covariance, np.ndarray):
        covariance = Covariance(covariance)
    if not isinstance(covariance, Covariance):
        raise _wrong(
            bound,
            type(covariance).__name__,
            "Return `sandwich.around(meat, label)`, `report.Draws`, or a matrix.",
        )
    matrix = _array(covariance.matrix, "matrix", fit.vcov.shape, bound)
    return _keeping_groups_whole(
        replace(covariance, matrix=matrix, label=covariance.label or bound.name), fit
    )


def _keeping_groups_whole(covariance: Covariance, fit: Fit) -> Covariance:
    """For a fit with `score_groups`, robust errors are clustered by those, as in Stata's xtreg."""
    if (groups := fit.score_groups) is None or covariance.is_classical or covariance.robust_to is None:
        return covariance
    if covariance.clusters and all(map(groups.is_nested_in, covariance.clusters)):
        return covariance
    is_robust = not (
        covariance.clusters or covariance.distribution or "autocorrelation" in covariance.robust_to
    )
    if is_robust and isinstance(fit.covariance, Covariance):
        return fit.covariance
    raise NotApplicable(
        Phrase("did.whole_units", unit=groups.name),
        f"Remove `se`, or cluster by `{groups.name}` or by groups that hold each `{groups.name}` whole.",
    )


def checked_test(result: object, bound: Bound) -> TestResult:
    if not isinstance(result, TestResult):
        raise _wrong(bound, type(result).__name__, "Return `report.TestResult(statistic=..., p_value=...)`.")
    df = tuple(result.df) if isinstance(result.df, Iterable) else () if result.df is None else (result.df,)
    given = (result.statistic, *df, *(() if result.p_value is None else (result.p_value,)))
    if not all(isinstance(number, numbers.Real) for number in given):
        raise _wrong(bound, "a statistic, p-value or df that is not a number", "Give single numbers.")
    if not all(map(math.isfinite, given)):
        raise NotApplicable(Phrase("model.undefined_statistic"))
    if result.p_value is not None and not 0 <= result.p_value <= 1:
        raise _wrong(bound, f"the p-value {result.p_value:g}", "A p-value lies between 0 and 1.")
    return replace(
        result,
        statistic=float(result.statistic),
        p_value=None if result.p_value is None else float(result.p_value),
        df=tuple(int(each) if each == int(each) else float(each) for each in df),
    )
