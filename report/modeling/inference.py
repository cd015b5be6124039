"""Standard errors, p-values and intervals: the one place where they are computed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import special

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance
from report.records.results import Coefficient
from report.text.phrases import Phrase, Text


@dataclass(frozen=True)
class TestResult:
    """`df` is one number or several. `null` states the null hypothesis; `title` names the test for readers.

    `distribution` is the statistic's symbol, such as F or χ². `note` is printed beneath the table.
    """

    __test__ = False

    statistic: float
    p_value: float | None
    df: float | Sequence[float] = ()
    null: Text = ""
    title: Text = ""
    distribution: str = ""
    note: Text = ""


def chi_squared_test(
    statistic: float, df: int, *, null: Text = "", title: Text = "", note: Text = ""
) -> TestResult:
    return TestResult(statistic, float(special.chdtrc(df, statistic)), (df,), null, title, "χ²", note)


def f_test(
    statistic: float, df: tuple[int, int], *, null: Text = "", title: Text = "", note: Text = ""
) -> TestResult:
    return TestResult(statistic, float(special.fdtrc(*df, statistic)), df, null, title, "F", note)


@dataclass(frozen=True)
class Inference:
    """A model's one covariance, with t on `df` degrees of freedom, or z where `df` is None."""

    covariance: Covariance
    df: int | None
    confidence: float

    @property
    def symbol(self) -> str:
        return "z" if self.df is None else "t"

    @property
    def critical_value(self) -> float:
        tail = (1 - self.confidence) / 2
        return -float(special.ndtri(tail) if self.df is None else special.stdtrit(self.df, tail))

    def upper_tail(self, statistic: float) -> float:
        return float(special.ndtr(-statistic) if self.df is None else special.stdtr(self.df, -statistic))

    def std_errors(self, gradients: Array) -> Array:
        """By the delta method; NaN where a two-way covariance gives a negative variance."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.covariance.variances(gradients))

    def rows(self, names: Sequence[str], estimates: Array, gradients: Array) -> tuple[Coefficient, ...]:
        """Functions of the coefficients, from their values and their gradients (one row each)."""
        errors, reach = self.std_errors(gradients).tolist(), self.critical_value
        return tuple(
            self._row(name, estimate, error, reach)
            for name, estimate, error in zip(names, estimates.tolist(), errors, strict=True)
        )

    def _row(self, name: str, estimate: float, error: float, reach: float) -> Coefficient:
        if not error > 0:
            return Coefficient(name, estimate, None if math.isnan(error) else 0.0, None, None, None, None)
        statistic = estimate / error
        p_value = 2 * self.upper_tail(abs(statistic))
        return Coefficient(
            name, estimate, error, statistic, p_value, estimate - reach * error, estimate + reach * error
        )

    def single(self, gradient: Array, distance: float, relation: Literal["=", ">=", "<="]) -> TestResult:
        """The null is `distance` = 0, ≥ 0 or ≤ 0."""
        error = float(self.std_errors(gradient[None, :])[0])
        if not error > 0:
            raise NotApplicable(Phrase("model.no_variance"))
        statistic = distance / error
        tails = {"=": 2 * self.upper_tail(abs(statistic)), ">=": self.upper_tail(-statistic)}
        p_value = tails.get(relation, self.upper_tail(statistic))
        return TestResult(statistic, p_value, () if self.df is None else (self.df,), distribution=self.symbol)

    def joint(self, gradients: Array, distances: Array) -> TestResult:
        """Wald's test that every distance is zero: F, or χ² for a model that uses z."""
        statistic = self.covariance.quadratic_form(gradients, distances)
        if statistic is None:
            raise NotApplicable(Phrase("model.singular_restrictions"), "Test fewer restrictions at once.")
        count = len(distances)
        return (
            chi_squared_test(statistic, count)
            if self.df is None
            else f_test(statistic / count, (count, self.df))
        )
