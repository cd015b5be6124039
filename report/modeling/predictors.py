"""Prediction as a function of the parameters and the rows. A line, a link and a curve are instances."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from report.errors import NotApplicable
from report.language.calculus import COMPLEX_STEP
from report.modeling.blocks import Array, side_by_side
from report.modeling.plan import Curve
from report.text.phrases import Phrase, Text

#: A complex step finds the slope of √x at 0 as 1e50.
INFINITE_SLOPE = 1e40
#: A central difference over this share of a quantity's scale is good to about 1e-9.
DIFFERENCE = 1e-4


@dataclass(frozen=True)
class Link:
    """The outcome's mean is `inverse(X @ coef)`; `slope` is the derivative of `inverse`.

    Prose knows the names logit, probit and log. `ratio` names exp(coef), where that has a meaning.
    """

    name: str
    inverse: Callable[[Array], Array]
    slope: Callable[[Array], Array]
    ratio: Text | None = None


class Predictor(ABC):
    """J outcomes for each of the m rows of a block's `design`, from k parameters."""

    @abstractmethod
    def values(self, coef: Array, X: Array) -> Array:
        """m × J."""

    @abstractmethod
    def gradients(self, coef: Array, X: Array) -> Array:
        """m × J × k: the derivatives of the values in the parameters."""

    def regressors(self, coef: Array, X: Array) -> Array:
        """What a diagnostic takes for the regressors."""
        return X

    def total(self, coef: Array, X: Array, weights: Array) -> Array:
        """J × (1 + k): the weighted total of each outcome, and then its gradient."""
        gradient = np.tensordot(weights, self.gradients(coef, X), axes=1)
        return np.column_stack([weights @ self.values(coef, X), gradient])

    def total_slope(self, coef: Array, X: Array, change: Array, weights: Array) -> Array:
        """The same, of the derivative as each row moves in the direction of its row of `change`."""
        spread = X.std(axis=0)
        pace = (np.abs(change) / np.where(spread > 0, spread, 1)).max(axis=1)
        steps = DIFFERENCE / np.where(pace > 0, pace, 1)
        up, down = (self.total(coef, X + sign * steps[:, None] * change, weights / steps) for sign in (1, -1))
        return (up - down) / 2

    def total_slopes(self, coef: Array, X: Array, weights: Array) -> Callable[[Array], Array]:
        """`total_slope` as a function of the change, so that what all changes share is worked out once."""
        return lambda change: self.total_slope(coef, X, change, weights)


@dataclass(frozen=True)
class Line(Predictor):
    """X @ coef, through any link. `columns` has each parameter's column of X, or −1 if it has none.

    `offset` is the place of a column that is added with no coefficient.
    """

    columns: Sequence[int]
    link: Link | None = None
    offset: int | None = None

    def regressors(self, coef: Array, X: Array) -> Array:
        if self.columns == list(range(X.shape[1])):
            return X
        return X[:, self.columns] * (np.array(self.columns) >= 0)

    def index(self, coef: Array, X: Array) -> Array:
        index = self.regressors(coef, X) @ coef
        return index if self.offset is None else index + X[:, self.offset]

    def values(self, coef: Array, X: Array) -> Array:
        index = self.index(coef, X)
        return (self.link.inverse(index) if self.link else index)[:, None]

    def gradients(self, coef: Array, X: Array) -> Array:
        slope = self.link.slope(self.index(coef, X))[:, None] if self.link else 1.0
        return (self.regressors(coef, X) * slope)[:, None, :]

    def total(self, coef: Array, X: Array, weights: Array) -> Array:
        index = self.index(coef, X)
        mean, slope = (self.link.inverse(index), self.link.slope(index)) if self.link else (index, 1.0)
        return np.append(weights @ mean, (weights * slope) @ self.regressors(coef, X))[None, :]

    def total_slopes(self, coef: Array, X: Array, weights: Array) -> Callable[[Array], Array]:
        slope, bend = weights, None
        if link := self.link:
            index, step = self.index(coef, X), DIFFERENCE / 10
            slope = weights * link.slope(index)
            bend = weights * (link.slope(index + step) - link.slope(index - step)) / (2 * step)

        def total(change: Array) -> Array:
            rise, gradient = self.index(coef, change), slope @ self.regressors(coef, change)
            if bend is not None:
                gradient += (bend * rise) @ self.regressors(coef, X)
            return np.append(slope @ rise, gradient)[None, :]

        return total


@dataclass(frozen=True)
class LineWithEffects(Predictor):
    """A line on certain rows, of whose [X y] the fixed effects hold `effects`.

    A change in the coefficients moves the effects too, so the gradient is in X less its effects.
    """

    line: Line
    effects: Array

    @property
    def _shifted(self) -> Line:
        return replace(self.line, offset=self.effects.shape[1] - 1)

    def _with_offset(self, X: Array) -> Array:
        return X if self.line.offset is not None else side_by_side(X, np.zeros(len(X)))

    def _swept(self, X: Array) -> Array:
        swept = np.subtract(self._with_offset(X), self.effects, order="F")
        swept[:, -1] += 2 * self.effects[:, -1]
        return swept

    def values(self, coef: Array, X: Array) -> Array:
        return self._shifted.values(coef, self._swept(X))

    def gradients(self, coef: Array, X: Array) -> Array:
        return self._shifted.gradients(coef, self._swept(X))

    def total(self, coef: Array, X: Array, weights: Array) -> Array:
        return self._shifted.total(coef, self._swept(X), weights)

    def total_slopes(self, coef: Array, X: Array, weights: Array) -> Callable[[Array], Array]:
        total = self._shifted.total_slopes(coef, self._swept(X), weights)
        return lambda change: total(self._with_offset(change))


@dataclass(frozen=True)
class FunctionPredictor(Predictor):
    """Any function of (coef, X). Its derivatives are differences over `steps`, one for each parameter."""

    function: Callable[[Array, Array], Array]
    steps: Array

    def values(self, coef: Array, X: Array) -> Array:
        return np.asarray(self.function(coef, X), dtype=float).reshape(len(X), -1)

    def gradients(self, coef: Array, X: Array) -> Array:
        return differences(lambda at: self.values(at, X), coef, self.steps)


@dataclass(frozen=True)
class CurvePredictor(Predictor):
    """A formula in named parameters, with exact first derivatives."""

    curve: Curve
    steps: Array

    def values(self, coef: Array, X: Array) -> Array:
        return np.broadcast_to(self.curve.function.value(coef, X), len(X))[:, None]

    def regressors(self, coef: Array, X: Array) -> Array:
        return np.broadcast_to(self.curve.function.gradient(coef, X), (len(X), len(coef)))

    def gradients(self, coef: Array, X: Array) -> Array:
        return self.regressors(coef, X)[:, None, :]

    def total_slope(self, coef: Array, X: Array, change: Array, weights: Array) -> Array:
        nudged = X + 1j * COMPLEX_STEP * change

        def total(at: Array) -> Array:
            with np.errstate(all="ignore"):
                rise = np.imag(self.curve.function.function(at, nudged)) / COMPLEX_STEP
            if not (np.abs(rise) < INFINITE_SLOPE).all():
                raise NotApplicable(Phrase("model.infinite_curve"))
            return np.asarray((weights * rise).sum())

        return np.append(total(coef), differences(total, coef, self.steps / 10))[None, :]


def differences(function: Callable[[Array], Array], at: Array, steps: Array) -> Array:
    """Central differences in each element of `at`, along a new last axis."""
    slopes = [(function(at + step) - function(at - step)) / (2 * step.max()) for step in np.diag(steps)]
    return np.stack(slopes, axis=-1)
