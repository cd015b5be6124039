"""What an estimator returns."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from report.modeling.blocks import Array
from report.modeling.effects import Absorbed
from report.text.phrases import Text


@dataclass(frozen=True)
class Link:
    """The outcome's mean is `inverse(X @ coef)`; `slope` is the derivative of `inverse`.

    Prose knows the names logit, probit and log. `ratio` names exp(coef), where that has a meaning.
    """

    name: str
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    ratio: Text | None = None


@dataclass(frozen=True)
class Fit:
    """Coefficients and their classical covariance. The rest is optional, and each part adds an ability.

    terms: the coefficients' names, if not all of the sample's; those left out count as dropped.
    df_residual: n − k unless given. distribution: t and F, or z and χ².
    scores, bread: with these every robust covariance works, as bread · meat · bread. `scores` is n × k,
        or a function that starts a pass over it, a run of rows at a time. `bread` is (−Hessian)⁻¹.
    leverages: the hat values, in the same form as `scores`, for hc2 and hc3.
    basis: for accuracy, `vcov`, `bread` and `scores` may be those of θ, where coef = basis @ θ.
    stats: added to the model's statistics. With `sigma`, predictions gain an interval for a new value.
    is_least_squares: the residuals are those of least squares on X, so its diagnostics apply.
    method: the estimator's name, for readers.
    notes: for readers too. `classical_notes` are about `vcov`, and go unsaid under another covariance.
    """

    coef: Array
    vcov: Array
    terms: Sequence[str] | None = None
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
