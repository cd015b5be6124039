"""Checking what plugins return, so that a wrong shape is blamed on the plugin's own line."""

import math
import numbers
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance
from report.modeling.fit import Fit
from report.modeling.inference import TestResult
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
    k = len(fit.terms if fit.terms is not None else sample.curve.parameters if sample.curve else sample.terms)
    shapes = {
        "coef": (k,),
        "vcov": (k, k),
        "bread": (k, k),
        "basis": (k, k),
        "scores": (sample.n, k),
        "leverages": (sample.n,),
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
    return replace(fit, method=fit.method or bound.name, **arrays)


def checked_covariance(covariance: object, fit: Fit, bound: Bound) -> Covariance:
    if isinstance(covariance, np.ndarray):
        covariance = Covariance(covariance)
    if not isinstance(covariance, Covariance):
        raise _wrong(bound, type(covariance).__name__, "Return `sandwich.around(meat, label)`, or a matrix.")
    matrix = _array(covariance.matrix, "matrix", fit.vcov.shape, bound)
    return replace(covariance, matrix=matrix, label=covariance.label or bound.name, name=bound.name)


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
