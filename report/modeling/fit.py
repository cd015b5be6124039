"""What an estimator returns: its parameters, its predictions, and what it says of itself."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np
import polars as pl

from report.modeling.blocks import Array
from report.modeling.covariance import Covariance, Sandwich
from report.modeling.design import Term
from report.modeling.effects import Absorbed
from report.modeling.forecast import Dynamics
from report.modeling.groups import Groups
from report.modeling.inference import Inference
from report.modeling.predictors import Link, Predictor
from report.modeling.sample import Sample
from report.records.capabilities import WrittenStep
from report.text.phrases import Text

StandardAssumption: TypeAlias = Literal[
    "linearity", "sampling", "variation", "exogeneity", "variance", "autocorrelation", "normality"
]
#: What any regression assumes, and what classical least squares adds.
REGRESSION: tuple[StandardAssumption, ...] = ("linearity", "sampling", "variation", "exogeneity")
CLASSICAL: tuple[StandardAssumption, ...] = (*REGRESSION, "variance", "autocorrelation", "normality")


@dataclass(frozen=True)
class Meaning:
    """How prose reads the coefficients of one equation.

    of: the quantity that a regressor moves, such as a latent index. Left out, it is the outcome.
    ratio: the name of exp(coefficient). With it, a coefficient is read as a percentage change in `of`.
    lead: a sentence that comes before the readings.
    is_effect: each coefficient is itself an effect on the outcome, as a treatment effect is, and no slope.
    """

    of: Text | None = None
    ratio: Text | None = None
    lead: Text = ""
    is_effect: bool = False


@dataclass(frozen=True)
class Assumption:
    """An estimator's own row in the audit of assumptions.

    `remark` is always printed, and `if_rejected` when `test` rejects. `remedy` is a line of spec.
    With no `test` it is called untestable, or only untested if `is_testable`.
    """

    name: Text
    remark: Text = ""
    test: WrittenStep | None = None
    if_rejected: Text = ""
    remedy: str = ""
    is_testable: bool = False


@dataclass(frozen=True)
class Nesting:
    """Which fits are special cases of this one, beside those of the same `method` with fewer terms.

    inside, on_boundary: their methods. On the boundary, one parameter is at the edge of its range.
    given: whatever else both must share, such as a limit of censoring.
    by_name: any fit of the same estimator is one, if this has all of its parameters, as with orders of lags.
    """

    inside: Sequence[Text] = ()
    on_boundary: Sequence[Text] = ()
    given: object = None
    by_name: bool = False


@dataclass(frozen=True)
class Fit:
    """An estimator's result: parameters and their covariance. Each further field adds an ability.

    The parameters
      terms: a name or a `Term` for each, if they are not simply the columns of X.
      ranges: those that are bounded, by name. Their Wald intervals stay within the bounds.
      dropped: the names of the columns that were left out as collinear.
      basis: for accuracy, `vcov`, `bread` and `scores` may be those of θ, where d coef = basis @ dθ.

    Inference
      df_residual: n − k unless given. distribution: t and F, or z and χ².
      scores, bread: with these every robust covariance works, as bread · meat · bread. `scores` is n × k,
        or a function that starts a pass over it, a run of rows at a time. `bread` is (−Hessian)⁻¹.
      leverages: the hat values, in the same form as `scores`, for hc2 and hc3.
      score_groups: the scores mean something only when summed over each of these, so no `se` may split one.
      observation: a column whose groups are single observations, such as choices. They are drawn whole.
      covariance: the errors to use when the spec names none, if they are not `vcov`.
      under: for a method whose estimates depend on its errors, as a bandwidth depends on the clusters. It is
        given what the `se` step returned, and gives the fit to report, with its own `covariance`.

    Prediction
      predict: a function of (coef, X) that gives a value for each row, or a column for each of several
        outcomes, which `predicts` names. Left out, it is X @ coef if the parameters are X's columns.
      probabilities: the places in `predicts` of those that are probabilities, whose intervals stay in (0, 1).
      limits: the lowest and highest value of any other prediction from `predict`. Intervals stay within them.
      link: X @ coef goes through this.
      fitted: each row's fitted value, where that is no function of X alone, as in a time series.
      dynamics: the shocks of a model of a series, for its tests, and its way to forecast.

    The report
      sample: the rows that were used, if the estimator left some out with `sample.without`.
      stats: numbers about the fit. With `sigma`, a line's predictions gain an interval for a new value.
        With `quantile`, the fit is read as that quantile of the outcome, and not as its mean.
      tables: tidy frames by name, or functions that make them from the model's `Inference`.
      labels: readers' names for the keys of `stats` and `tables`, and for the tables' columns.
      method: the estimator's name, for readers. meaning: one `Meaning`, or one for each equation.
      assumes, allows_for: the rows of the audit, and the standard assumptions that the method does without.
      tests: the tests to run when the spec names none.
      outputs: more outputs for the automatic layout. A mapping replaces the sections that it names.
      notes: for readers. `classical_notes` are about `vcov`, and go unsaid under another covariance.
      findings: sentences that the summary gives in place of the coefficients, unless there is a `focus`.
      cautions: notes that would change a reader's belief in the result. The summary gives them too.
      find_cautions: gives more, from the chosen covariance. A refit never calls it, and so pays nothing.
      likelihood_kind: likelihoods compare only within a kind: by default "discrete" with a link, or else
        "continuous".
      nesting: the models that a likelihood-ratio test may compare it with.
      is_least_squares: the residuals are those of least squares on X, so its diagnostics apply.
      details: anything else that the estimator leaves for its own tests and charts.
    """

    coef: Array
    vcov: Array
    terms: Sequence[str | Term] | None = None
    df_residual: int | None = None
    distribution: Literal["t", "z"] = "t"
    scores: Array | Callable[[], Iterator[Array]] | None = None
    bread: Array | None = None
    leverages: Array | Callable[[], Iterator[Array]] | None = None
    basis: Array | None = None
    stats: Mapping[str, float | None] = field(default_factory=dict)
    link: Link | None = None
    is_least_squares: bool = False
    absorbed: Absorbed | None = None
    method: Text = ""
    notes: Sequence[Text] = ()
    classical_notes: Sequence[Text] = ()
    cautions: Sequence[Text] = ()
    dropped: Sequence[str] = ()
    covariance: Covariance | Callable[[Sandwich], Covariance] | None = None
    predict: Callable[[Array, Array], Array] | Predictor | None = None
    predicts: Sequence[Text] = ()
    fitted: Array | None = None
    sample: Sample | None = None
    tables: Mapping[str, pl.DataFrame | Callable[[Inference], pl.DataFrame]] = field(default_factory=dict)
    labels: Mapping[str, Text] = field(default_factory=dict)
    meaning: Meaning | Mapping[str, Meaning] | None = None
    assumes: Sequence[StandardAssumption | Assumption] = ()
    allows_for: Sequence[StandardAssumption] = ()
    tests: Sequence[WrittenStep] = ()
    outputs: Sequence[WrittenStep] | Mapping[str, Sequence[WrittenStep]] | None = None
    under: Callable[[Covariance], "Fit"] | None = None
    details: object = None
    dynamics: Dynamics | None = None
    findings: Sequence[Text] = ()
    score_groups: Groups | None = None
    observation: str = ""
    find_cautions: Callable[[Covariance], Sequence[Text]] | None = None
    nesting: Nesting = Nesting()
    probabilities: Sequence[int] = ()
    ranges: Mapping[str, Literal["positive", "correlation"]] = field(default_factory=dict)
    likelihood_kind: str = ""
    limits: tuple[float, float] = (-np.inf, np.inf)

    def meaning_of(self, equation: str = "") -> Meaning | None:
        return self.meaning.get(equation) if isinstance(self.meaning, Mapping) else self.meaning

    def ratio_of(self, equation: str = "") -> Text | None:
        """The name of exp(coefficient), where that means something."""
        meaning = self.meaning_of(equation)
        return meaning.ratio if meaning else self.link.ratio if self.link else None


@runtime_checkable
class AmendsFits(Protocol):
    """A column's `details`, if models of its data must say or do more, as with matching weights."""

    def amended(self, fit: Fit, sample: Sample) -> Fit: ...
