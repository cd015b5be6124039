"""A fitted model, as tests and outputs see it, whatever its estimator."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np
import polars as pl
from numpy.typing import ArrayLike, NDArray

from report.data.variables import Variable
from report.errors import Location, NotApplicable, ReportError
from report.modeling import prediction
from report.modeling.blocks import Array, Block, Blocks, side_by_side
from report.modeling.covariance import Covariance, Sandwich
from report.modeling.design import INTERCEPT, Term
from report.modeling.fit import Fit
from report.modeling.groups import Groups
from report.modeling.indexes import within_range
from report.modeling.inference import Inference, TestResult
from report.modeling.parameters import predictor_of, terms_of
from report.modeling.predictors import Line, Predictor
from report.modeling.restrictions import Coefficients
from report.modeling.sample import Sample
from report.modeling.slopes import spread
from report.modeling.threads import in_parallel
from report.records.capabilities import Capabilities
from report.records.results import Coefficient, Prediction, TestOutcome
from report.text.phrases import Phrase, Text


@dataclass(frozen=True)
class FittedBlock:
    """A block with the fit. A line's `X` has a column for each coefficient; `source` is the sample's block.

    `fitted` includes any fixed effects, and is on the outcome's scale. Nothing is multiplied by the weights.
    """

    X: Array
    y: Array
    weights: Array | None
    rows: slice
    fitted: Array
    residuals: Array
    source: Block


@dataclass(frozen=True)
class Estimator:
    """The step that fitted a model, ready for other samples. A built-in has no `location`."""

    name: str
    accepts: Capabilities
    fit: Callable[[Sample], Fit]
    location: Location | None = None


class Stages(Protocol):
    def refit(self, model: Model, rows: NDArray[np.intp], clusters: Groups | None) -> Fit:
        """The model's fit to these rows, after the models that it draws on are fitted to them too."""


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted model: its sample, its estimator's `Fit`, and the covariance that its `se` chose.

    One entry of a spec may give several models. Each is then named `family[variant]`.
    `specification` is its name before `by`, such as `steps[2]`, and `group` is its `by` group, if any.
    `tests`, `estimates`, `predictions` and `focus` are there for outputs; tests see them empty.
    `focus` has the keys of the terms and the names of the estimates that the report is about.
    `infer` runs the `se` step, and is None in the model that this step is given.
    `definitions` has the expression of each of `estimates`.
    `chain` is set if it uses other models' residuals or fitted values.
    `own_label` is the spec's `label`, if any. `settings` has its value of each option that lists several.
    `given` is the sample that the estimator was given, if it left some of those rows out.
    """

    name: str
    label: str
    formula: str
    estimator: Estimator
    sample: Sample
    fit: Fit
    covariance: Covariance
    confidence: float
    family: str = ""
    variant: str = ""
    infer: Callable[[Model], Covariance] | None = None
    tests: tuple[TestOutcome, ...] = ()
    estimates: tuple[Coefficient, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    has_default_tests: bool = False
    test_tables: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    specification: str = ""
    group: str = ""
    focus: tuple[str, ...] = ()
    has_default_focus: bool = True
    forecasts: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    chain: Stages | None = None
    given: Sample | None = None
    definitions: Mapping[str, str] = field(default_factory=dict)
    own_label: str = ""
    settings: Mapping[str, object] = field(default_factory=dict)

    @property
    def coef(self) -> Array:
        return self.fit.coef

    @cached_property
    def terms(self) -> tuple[Term, ...]:
        """One for each parameter, whatever its role."""
        return terms_of(self.fit, self.sample)

    @cached_property
    def dropped_terms(self) -> tuple[Term, ...]:
        columns = {term.name: term for term in reversed(self.sample.terms)}
        return tuple(columns[name] for name in self.fit.dropped)

    @property
    def df_residual(self) -> int:
        return self.sample.n - len(self.coef) if self.fit.df_residual is None else self.fit.df_residual

    @property
    def is_tested(self) -> bool:
        """False under `tests: []`, which also turns off the checks that the summary would make."""
        return bool(self.tests) or self.has_default_tests

    @property
    def is_perfect(self) -> bool:
        return self.fit.stats.get("ss_residual") == 0

    @cached_property
    def inference(self) -> Inference:
        df = None if self.fit.distribution == "z" else self.covariance.df or self.df_residual
        return Inference(self.covariance, df, self.confidence)

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        """One for each of `terms`."""
        rows = self.inference.rows([term.name for term in self.terms], self.coef, np.eye(len(self.coef)))
        if self.covariance.distribution is None:
            ranges = self.fit.ranges
            rows = tuple(
                within_range(row, ranges[t.key]) if t.key in ranges else row
                for row, t in zip(rows, self.terms, strict=True)
            )
        return tuple(replace(row, equation=t.equation) for row, t in zip(rows, self.terms, strict=True))

    def row(self, key: str) -> Coefficient | None:
        """The named estimate, or else the coefficient, that has this key."""
        return next((row for row in (*self.estimates, *self.coefficients) if row.key == key), None)

    @cached_property
    def algebra(self) -> Coefficients:
        """Reads expressions and hypotheses that are written in this model's terms."""
        names = [term.key for term in self.terms]
        return Coefficients(names, self.coef, self.fit.dropped, self.sample.data.params, self.terms)

    @property
    def sandwich(self) -> Sandwich:
        """Declines a fit that has no scores and bread."""
        fit, n = self.fit, self.sample.n
        if fit.scores is None or fit.bread is None:
            reason = Phrase("model.no_scores", estimator=self.estimator.name)
            raise NotApplicable(reason, "Use `se: classical`.")
        return Sandwich(fit.scores, fit.bread, n, n - self.df_residual, fit.leverages, fit.basis)

    @cached_property
    def tables(self) -> Mapping[str, pl.DataFrame]:
        """The estimator's, any `forecasts`, and then those of the tests, each under `ID_NAME`."""
        own = {
            name: table if isinstance(table, pl.DataFrame) else table(self.inference)
            for name, table in self.fit.tables.items()
        }
        return {**own, **self.forecasts, **self.test_tables}

    @property
    def cautions(self) -> list[Text]:
        """What the estimator and the tests found that would change a reader's belief."""
        return [*self._fit_cautions, *(test.caution for test in self.tests if test.caution)]

    @cached_property
    def _fit_cautions(self) -> list[Text]:
        return [
            *self.fit.cautions,
            *(self.fit.find_cautions(self.covariance) if self.fit.find_cautions else ()),
        ]

    def updated(self, **findings: Any) -> Model:
        """With its tests, estimates or predictions. What was worked out from the fit is kept."""
        model = replace(self, **findings)
        vars(model).update({k: v for k, v in vars(self).items() if k not in vars(model) and k != "tables"})
        return model

    def is_on_scale_of(self, other: Model) -> bool:
        """Whether a coefficient of one name is in the same units in both."""
        scales = {
            (
                m.sample.outcome.lineage,
                m.fit.link and m.fit.link.name,
                str(getattr(m.fit.meaning, "of", None)),
            )
            for m in (self, other)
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
    def predictor(self) -> Predictor | None:
        return predictor_of(self.fit, self.sample, self.terms)

    @property
    def line(self) -> Line | None:
        """The predictor, if it is X @ coef, with or without a link."""
        return self.predictor if isinstance(self.predictor, Line) else None

    def require_predictor(self) -> Predictor:
        if self.predictor is None:
            raise NotApplicable(Phrase("model.no_predictions", method=self.fit.method))
        return self.predictor

    @cached_property
    def outcomes(self) -> tuple[Text, ...]:
        """What is predicted, if that is several things: by default, each level's probability."""
        if self.fit.predicts or self.predictor is None or self.line:
            return tuple(self.fit.predicts)
        count = self.predictor.values(self.coef, next(self.sample.blocks()).design[:1]).shape[1]
        names = [level.name for level in self.sample.levels.get(self.sample.outcome, ())]
        return () if count == 1 else tuple(names if len(names) == count else map(str, range(1, count + 1)))

    @property
    def has_residuals(self) -> bool:
        return self.fit.fitted is not None or (self.predictor is not None and len(self.outcomes) < 2)

    def regressors(self, X: Array) -> Array:
        """From the sample's X, the derivative of a line's index or of a curve in each parameter."""
        return self.predictor.regressors(self.coef, X) if self.predictor else X

    @cached_property
    def _effects(self) -> list[Array]:
        """Each fixed effect's estimate for each of its groups."""
        values, k = self.fit.absorbed.values if self.fit.absorbed else (), len(self.sample.terms)
        return [each[:, -1] - self.regressors(each[:, :k]) @ self.coef for each in values]

    def blocks(self) -> Iterator[FittedBlock]:
        """One pass over the sample, in flat memory. Declines a fit that has no single fitted value."""
        if not self.has_residuals:
            raise NotApplicable(Phrase("model.no_residuals", method=self.fit.method))
        return in_parallel(self._fitted, self.sample.blocks())

    def _fitted(self, block: Block) -> FittedBlock:
        assert block.rows is not None
        X = self.regressors(block.X)
        if self.fit.fitted is not None:
            fitted = self.fit.fitted[block.rows]
        elif self.is_perfect:
            fitted = block.y
        elif self.line:
            fitted = replace(block, X=X).index(self.coef)
            if self.fit.absorbed:
                fitted += spread(self.fit.absorbed.dummies, self._effects, block.rows)
            fitted = self.line.link.inverse(fitted) if self.line.link else fitted
        else:
            fitted = self.require_predictor().values(self.coef, block.design)[:, 0]
        return FittedBlock(X, block.y, block.weights, block.rows, fitted, block.y - fitted, block)

    def whole(self, part: str) -> Array:
        """X, y, fitted, residuals or weights for every row at once. Without weights, those are ones."""
        if part in ("fitted", "residuals"):
            return np.concatenate([getattr(block, part) for block in self.blocks()])
        return self.regressors(self.sample.array(part)) if part == "X" else self.sample.array(part)

    def refit(
        self,
        *,
        y: ArrayLike | None = None,
        X: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        rows: ArrayLike | None = None,
        clusters: Groups | None = None,
    ) -> Fit:
        """The same estimator's fit to changed data, with no covariance step.

        `y`, `X` and `weights` replace the sample's, row for row. `rows` then picks rows, by a mask or by
        places that may repeat. If those are whole `clusters`, each copy of one counts as a new group.
        It raises NotApplicable if the fit fails or has other parameters, as when a level is absent.
        Given `rows` alone, it first fits again any model whose residuals or fitted values this one uses.
        """
        if weights is not None and not self.estimator.accepts.weights:
            raise NotApplicable(Phrase("model.takes_no_weights", method=self.fit.method))
        if self.chain and rows is not None and y is None and X is None and weights is None:
            return self.chain.refit(self, np.arange(self.sample.n)[np.asarray(rows)], clusters)
        return self.fit_to(self.sample.changed(y=y, X=X, weights=weights, rows=rows, clusters=clusters))

    def for_draws(self) -> Model:
        """For refits of which only `coef` is read. Its sample has the rows that the estimator left out too.

        Without them, each refit would lose more rows, as a method in differences loses a unit's first.
        """
        return replace(self, sample=replace(self.given or self.sample, estimates_only=True))

    def fit_to(self, sample: Sample) -> Fit:
        """As `refit`, for a sample that is already changed."""
        try:
            fit = self.estimator.fit(sample)
        except ReportError as error:
            raise NotApplicable(error.cause, error.remedy) from error
        if len(fit.coef) != len(self.coef) or list(fit.dropped) != list(self.fit.dropped):
            raise NotApplicable(Phrase("model.other_parameters"))
        return fit

    def on(self, sample: Sample, fit: Fit | None = None) -> Model:
        """The same estimator and `se` on another sample. `fit` is the estimator's, if it has been run."""
        fit = fit or self.estimator.fit(sample)
        own = replace(self, sample=fit.sample or sample, fit=fit, covariance=classical_covariance(fit))
        chain = self.chain if fit is self.fit else None
        own = replace(own, infer=None, tests=(), estimates=(), predictions=(), chain=chain)
        own = replace(own, given=sample if own.sample.n < sample.n else None)
        if fit.covariance:
            own = replace(
                own, covariance=fit.covariance(own.sandwich) if callable(fit.covariance) else fit.covariance
            )
        return replace(own, covariance=self.infer(own), infer=self.infer) if self.infer else own

    def with_columns(self, terms: Sequence[Term], blocks: Blocks, instruments: Sequence[Term] = ()) -> Model:
        """The same estimator, `se`, rows and fixed effects, on other columns."""
        if len(self.sample.equations) > 1 or not self.predictor:
            raise NotApplicable(Phrase("diagnostics.not_linear"), "State restrictions with `hypothesis`.")
        model = self
        if stand_in := self.covariance.stand_in:
            model = replace(self, infer=lambda other: replace(stand_in(other), is_stand_in=True))
        return model.on(
            replace(self.sample, terms=tuple(terms), instruments=tuple(instruments), blocks=blocks)
        )

    def with_terms(self, names: Sequence[str], columns: Callable[[FittedBlock], Array]) -> Model:
        """Refitted with more regressors after its own. Any that are collinear are dropped."""

        def blocks() -> Iterator[Block]:
            for block in self.blocks():
                yield replace(block.source, X=side_by_side(block.source.X, columns(block)))

        terms = (*self.sample.terms, *(Term(name, name) for name in names))
        return self.with_columns(terms, blocks, self.sample.instruments)

    def design(self, values: Mapping[Variable, pl.Series]) -> Array:
        """X and any offset for new rows, from a value of each of `sample.prediction_inputs`."""
        return prediction.design_matrix(self.sample, values)

    def predict(self, X: Array, outcome: int | None = None) -> prediction.Predicted:
        """At rows of a `design`, and at the average of any fixed effects.

        `outcome` is a place in `outcomes`, for a model that has several.
        """
        if outcome is None and len(self.outcomes) > 1:
            raise NotApplicable(Phrase("model.several_outcomes", method=self.fit.method))
        is_probability = self.sample.outcome.is_factor
        return prediction.predict(
            self.fit, self.require_predictor(), self.inference, X, outcome or 0, is_probability=is_probability
        )


def classical_covariance(fit: Fit) -> Covariance:
    """The fit's own `vcov`."""
    return Covariance(fit.vcov, Phrase("model.classical"), basis=fit.basis, is_classical=True, robust_to=())
