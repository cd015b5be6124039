"""Fits by the generalized method of moments, which carry what their tests need."""

from collections.abc import Callable
from dataclasses import dataclass

from report.modeling.fit import Fit
from report.modeling.inference import TestResult


@dataclass(frozen=True, kw_only=True)
class MomentFit(Fit):
    """A `Fit` by GMM. Only the estimator knows its moments, so it gives the tests of them.

    `overidentification` gives Hansen's test, and `serial_correlation` Arellano and Bond's of an order.
    Either may raise NotApplicable.
    """

    overidentification: Callable[[], TestResult]
    serial_correlation: Callable[[int], TestResult] | None = None
