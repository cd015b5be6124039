"""A fitted model, as tests and outputs see it, whatever its estimator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from report.data.variables import Variable
from report.errors import NotApplicable
from report.modeling import prediction
from report.modeling.blocks import Array, Block, Blocks, side_by_side
from report.modeling.covariance import Covariance
from report.modeling.design import INTERCEPT, Term
from report.modeling.fit import Fit
from report.modeling.inference import Inference, TestResult
from report.modeling.remarks import remarks
from report.modeling.restrictions import Coefficients
from report.modeling.sample import Sample
from report.modeling.threads import in_parallel
from report.records.results import Coefficient, Prediction, TestOutcome
from report.text.phrases import Text


@dataclass(frozen=True)
class FittedBlock:
    """A block with the fit. `X` has one column for each coefficient; `source` is the sample's own block.

    `fitted` includes any fixed effects, and is on the outcome's scale. Nothing is multiplied by the weights.
    """

    X: Array
    y: Array
    weights: Array | None
    rows: slice
    fitted: Array
    residuals: Array
    source: Block


@dataclass(frozen=True, eq=False)
class Model:
    """`fit_again` runs the same estimator and covariance on another sample.

    A model fitted `by` a column is named `name[group]`, and `family` is the name in the spec.
    `tests`, `estimates` and `predictions` are there for outputs; tests see them empty.
    """

    name: str
    label: str
    formula: str
    estimator: str
    sample: Sample
    fit: Fit
    covariance: Covariance
    confidence: float
    fit_again: Callable[[Sample], Model]
    family: str = ""
    group: str = ""
    tests: tuple[TestOutcome, ...] = ()
    estimates: tuple[Coefficient, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    has_default_tests: bool = False

    @property
    def coef(self) -> Array:
        return self.fit.coef

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """One for each coefficient."""
        known = {} if self.sample.curve else {term.name: term for term in self.sample.terms}
        every = self.sample.curve.parameters if self.sample.curve else known
        names = every if self.fit.terms is None else self.fit.terms
        return tuple(known.get(name) or Term(name, name) for name in names)

    @cached_property
    def dropped_terms(self) -> tuple[Term, ...]:
        kept = {term.name for term in self.terms}
        return () if self.sample.curve else tuple(t for t in self.sample.terms if t.name not in kept)

    @property
    def df_residual(self) -> int:
        return self.sample.n - len(self.coef) if self.fit.df_residual is None else self.fit.df_residual

    @property
    def is_perfect(self) -> bool:
        return self.fit.stats.get("ss_residual") == 0

    @cached_property
    def inference(self) -> Inference:
        df = None if self.fit.distribution == "z" else self.covariance.df or self.df_residual
        return Inference(self.covariance, df, self.confidence)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return self.inference.rows([term.name for term in self.terms], self.coef, np.eye(len(self.coef)))

    @cached_property
    def algebra(self) -> Coefficients:
        """Reads expressions and hypotheses that are written in this model's terms."""
        names, dropped = ([term.name for term in terms] for terms in (self.terms, self.dropped_terms))
        return Coefficients(names, self.coef, dropped, self.sample.data.params)

    def is_on_scale_of(self, other: Model) -> bool:
        """Whether a coefficient of one name is in the same units in both."""
        scales = {
            (each.sample.outcome.lineage, each.fit.link and each.fit.link.name) for each in (self, other)
        }
        return len(scales) == 1

    def test_zero(self, positions: Sequence[int]) -> TestResult:
        """Wald's test that these coefficients are all zero."""
        places = list(positions)
        if (key := tuple(places)) not in self._zero_tests:
            self._zero_tests[key] = self.inference.joint(np.eye(len(self.coef))[places], self.coef[places])
        return self._zero_tests[key]

    @cached_property
    def _zero_tests(self) -> dict[tuple[int, ...], TestResult]:
        """Several outputs test the same factor, at a cost that is cubic in its levels."""
        return {}

    @cached_property
    def overall_test(self) -> TestResult | None:
        """That every slope is zero. None where there is none, or the covariance cannot test so many."""
        slopes = [place for place, term in enumerate(self.terms) if term.parts and term.name != INTERCEPT]
        try:
            return self.test_zero(slopes) if slopes else None
        except NotApplicable:
            return None

    @cached_property
    def stats(self) -> Mapping[str, float | None]:
        selection, test = self.sample.selection, self.overall_test
        name = "f" if self.fit.distribution == "t" else "wald"
        return {
            "n": self.sample.n,
            "n_dropped": sum(lost.rows for lost in selection.lost) - selection.outside_subset,
            "df_residual": self.df_residual,
            **{"f": None, "f_p_value": None},
            **({name: test.statistic, f"{name}_p_value": test.p_value} if test else {}),
            **{
                key: value if value is None or isinstance(value, int) else float(value)
                for key, value in self.fit.stats.items()
            },
        }

    @cached_property
    def notes(self) -> tuple[Text, ...]:
        """What a reader must be told about this fit."""
        return tuple(remarks(self))

    @cached_property
    def _columns(self) -> list[int]:
        """Each coefficient's column in the sample's X; −1 for one that has none, such as a scale."""
        places = {term.name: place for place, term in enumerate(self.sample.terms)}
        return [places.get(term.name, -1) for term in self.terms]

    def regressors(self, X: Array) -> Array:
        """From the sample's X, the derivative of the index in each coefficient."""
        if curve := self.sample.curve:
            return np.broadcast_to(curve.function.gradient(self.coef, X), (len(X), len(self.coef)))
        if self._columns == list(range(X.shape[1])):
            return X
        return X[:, self._columns] * (np.array(self._columns) >= 0)

    def index(self, X: Array) -> Array:
        """X @ coef, or the model's curve, before any link or fixed effect."""
        if curve := self.sample.curve:
            return np.broadcast_to(curve.function.value(self.coef, X), len(X))
        return self.regressors(X) @ self.coef

    @cached_property
    def _effects(self) -> list[Array]:
        """Each fixed effect's estimate for each of its groups."""
        values = self.fit.absorbed.values if self.fit.absorbed else ()
        return [each[:, -1] - self.index(each[:, : len(self.sample.terms)]) for each in values]

    def blocks(self) -> Iterator[FittedBlock]:
        """One pass over the sample, in flat memory."""
        return in_parallel(self._fitted, self.sample.blocks())

    def _fitted(self, block: Block) -> FittedBlock:
        assert block.rows is not None
        fitted = self.index(block.X)
        for groups, effect in zip(self.sample.effects, self._effects, strict=False):
            fitted += effect.take(groups.codes[block.rows])
        if self.fit.link:
            fitted = self.fit.link.inverse(fitted)
        elif self.is_perfect:
            fitted = block.y
        X = self.regressors(block.X)
        return FittedBlock(X, block.y, block.weights, block.rows, fitted, block.y - fitted, block)

    def whole(self, part: str) -> Array:
        """X, y, fitted, residuals or weights for every row at once. Without weights, those are ones."""
        if part == "weights" and not self.sample.weights:
            return np.ones(self.sample.n)
        return np.concatenate([getattr(block, part) for block in self.blocks()])

    def refit(self, terms: Sequence[Term], blocks: Blocks, instruments: Sequence[Term] = ()) -> Model:
        """The same estimator, covariance, rows and fixed effects, on other columns."""
        return self.fit_again(
            replace(self.sample, terms=tuple(terms), instruments=tuple(instruments), blocks=blocks)
        )

    def with_terms(self, names: Sequence[str], columns: Callable[[FittedBlock], Array]) -> Model:
        """Refitted with more regressors after its own. Any that are collinear are dropped."""

        def blocks() -> Iterator[Block]:
            for block in self.blocks():
                yield replace(block.source, X=side_by_side(block.source.X, columns(block)))

        terms = (*self.sample.terms, *(Term(name, name) for name in names))
        return self.refit(terms, blocks, self.sample.instruments)

    def design(self, values: Mapping[Variable, pl.Series]) -> Array:
        """The sample's X for new rows, from a value of each of `sample.predictors`."""
        return prediction.design_matrix(self.sample, values)

    def predict(self, X: Array) -> prediction.Predicted:
        """At rows of the sample's X, and at the average of any fixed effects."""
        return prediction.predict(self, X)
