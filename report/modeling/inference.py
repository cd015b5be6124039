"""Standard errors, p-values and intervals: the one place where they are computed."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl
from scipy import special

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance, Quantity, Relation, SamplingDistribution
from report.records.results import Coefficient
from report.text.phrases import Phrase, Text


@dataclass(frozen=True)
class TestResult:
    """What a test returns.

    `df` is one number or several. `null` states the null hypothesis; `title` names the test for readers.

    `distribution` is the statistic's symbol, such as F or χ². `note` is printed beneath the table.
    `checks` names the assumption whose row in the audit this result fills. `is_restriction` says that `null`
    is written in the model's terms. `tables` are tidy frames that join the model's own, such as the draws.
    `caution` would change a reader's belief in the model, and so is in its notes and in the summary.
    """

    __test__ = False

    statistic: float
    p_value: float | None
    df: float | Sequence[float] = ()
    null: Text = ""
    title: Text = ""
    distribution: str = ""
    note: Text = ""
    checks: str = ""
    is_restriction: bool = False
    caution: Text = ""
    tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)


def chi_squared_test(
    statistic: float, df: int, *, null: Text = "", title: Text = "", note: Text = "", checks: str = ""
) -> TestResult:
    """A `TestResult` whose p-value is the upper tail of χ²."""
    return TestResult(statistic, float(special.chdtrc(df, statistic)), (df,), null, title, "χ²", note, checks)


def z_test(statistic: float, *, null: Text = "", title: Text = "", note: Text = "") -> TestResult:
    """A `TestResult` whose p-value is both tails of the standard normal."""
    return TestResult(float(statistic), float(2 * special.ndtr(-abs(statistic))), (), null, title, "z", note)


def f_test(
    statistic: float,
    df: tuple[int, int],
    *,
    null: Text = "",
    title: Text = "",
    note: Text = "",
    checks: str = "",
) -> TestResult:
    """A `TestResult` whose p-value is the upper tail of F."""
    return TestResult(statistic, float(special.fdtrc(*df, statistic)), df, null, title, "F", note, checks)


@dataclass(frozen=True)
class Wald:
    """Estimate over standard error is t on `df` degrees of freedom, or z where `df` is None."""

    df: int | None

    def upper_tail(self, statistic: float) -> float:
        return float(special.ndtr(-statistic) if self.df is None else special.stdtr(self.df, -statistic))

    def critical_value(self, confidence: float) -> float:
        tail = (1 - confidence) / 2
        return -float(special.ndtri(tail) if self.df is None else special.stdtrit(self.df, tail))

    def p_value(self, quantity: Quantity, relation: Relation) -> float:
        statistic = quantity.estimate / quantity.std_error
        if relation == "=":
            return 2 * self.upper_tail(abs(statistic))
        return self.upper_tail(-statistic if relation == ">=" else statistic)

    def interval(self, quantity: Quantity, confidence: float) -> tuple[float, float]:
        reach = self.critical_value(confidence) * quantity.std_error
        return quantity.estimate - reach, quantity.estimate + reach


@dataclass(frozen=True)
class Inference:
    """Errors, tests and intervals of any function of the parameters, under a model's one covariance.

    `df` is that of t, or None for z.
    """

    covariance: Covariance
    df: int | None
    confidence: float

    @property
    def symbol(self) -> str:
        return "z" if self.df is None else "t"

    @property
    def distribution(self) -> SamplingDistribution:
        return self.covariance.distribution or Wald(self.df)

    @property
    def critical_value(self) -> float:
        return Wald(self.df).critical_value(self.confidence)

    def std_errors(self, gradients: Array) -> Array:
        """By the delta method; NaN where a two-way covariance gives a negative variance."""
        with np.errstate(invalid="ignore"):
            return np.sqrt(self.covariance.variances(gradients))

    def rows(self, names: Sequence[str], estimates: Array, gradients: Array) -> tuple[Coefficient, ...]:
        """Functions of the parameters, from their values and their gradients (one row each)."""
        quantities = map(Quantity, estimates.tolist(), self.std_errors(gradients).tolist(), gradients)
        return tuple(self.row(name, each) for name, each in zip(names, quantities, strict=True))

    def frame(self, estimates: Array, gradients: Array) -> pl.DataFrame:
        """The same as a tidy table, with the columns of results.json from `estimate` to `conf_high`."""
        rows = self.rows([""] * len(estimates), estimates, gradients)
        names = ("estimate", "std_error", "statistic", "p_value", "conf_low", "conf_high")
        columns = {name: [getattr(row, name) for row in rows] for name in names}
        return pl.DataFrame(columns, schema=dict.fromkeys(names, pl.Float64))

    def quantity(
        self, estimate: float, gradient: Array, function: Callable[[Array], Array] | None = None
    ) -> Quantity:
        return Quantity(estimate, float(self.std_errors(gradient[None, :])[0]), gradient, function)

    def row(self, name: str, quantity: Quantity) -> Coefficient:
        estimate, error = quantity.estimate, quantity.std_error
        if not error > 0:
            return Coefficient(name, estimate, None if math.isnan(error) else 0.0, None, None, None, None)
        low, high = self.distribution.interval(quantity, self.confidence)
        ends = (low, high) if math.isfinite(high - low) else (None, None)
        p_value = self.distribution.p_value(quantity, "=")
        return Coefficient(name, estimate, error, estimate / error, p_value, *ends)

    def single(self, quantity: Quantity, relation: Relation) -> TestResult:
        """The null is that the quantity is = 0, ≥ 0 or ≤ 0."""
        if not quantity.std_error > 0:
            raise NotApplicable(Phrase("model.no_variance"))
        p_value, df = self.distribution.p_value(quantity, relation), () if self.df is None else (self.df,)
        result = TestResult(quantity.estimate / quantity.std_error, p_value, df, distribution=self.symbol)
        # A distribution that is not from draws says what it is.
        if note := getattr(self.distribution, "note", None):
            return replace(result, note=note)
        return self._noted(result, "p_from_draws") if self.covariance.distribution else result

    def joint(self, gradients: Array, distances: Array) -> TestResult:
        """Wald's test that every distance is zero: F, or χ² for a model that uses z."""
        statistic = self.covariance.quadratic_form(gradients, distances)
        if statistic is None:
            raise NotApplicable(Phrase("model.singular_restrictions"), "Test fewer restrictions at once.")
        count = len(distances)
        result = (
            chi_squared_test(statistic, count)
            if self.df is None
            else f_test(statistic / count, (count, self.df))
        )
        own = self.covariance.joint_p_value
        if own and (p_value := own(gradients, distances)) is not None:
            return self._noted(replace(result, p_value=p_value), "p_from_draws")
        if self.covariance.is_stand_in:
            return self._noted(result, "stood_in")
        return self._noted(result, "joint_is_wald") if self.covariance.distribution else result

    def _noted(self, result: TestResult, source: str) -> TestResult:
        """With a note that says where its p-value comes from."""
        note = Phrase(f"resampling.{source}", label=self.covariance.label, distribution=result.distribution)
        return replace(result, note=note)
