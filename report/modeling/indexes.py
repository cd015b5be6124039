"""The arguments of a likelihood: linear indexes and single parameters, and predictions made from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from report.modeling.blocks import Array, Block
from report.modeling.design import INTERCEPT, Role, Term
from report.modeling.predictors import Predictor
from report.modeling.regression import regress
from report.modeling.sample import Sample
from report.records.results import Coefficient
from report.text.phrases import Text

#: For each range: the value from the solver's unbounded one, the way back, and two derivatives in the value.
_RANGES: dict[str, tuple[Callable[[Any], Any], ...]] = {
    "any": (lambda x: x, lambda value: value, lambda value: 1.0, lambda value: 0.0),
    "positive": (np.exp, np.log, lambda value: value, lambda value: value),
    "correlation": (np.tanh, np.arctanh, lambda r: 1 - r * r, lambda r: -2 * r * (1 - r * r)),
}


@dataclass(frozen=True)
class Index:
    """An argument of a likelihood that is X @ coefficients.

    `start` is a guess at the index itself: one number, or one for each row. `columns` are places in the
    sample's X, by default the main formula's. `intercept=False` leaves the constant to other parameters.
    `rows` is a mask of the rows whose likelihood it enters; terms that are collinear in those are dropped.
    `offset=True` adds the formula's offset, if it has one.
    """

    equation: str = ""
    start: float | Array = 0.0
    columns: Sequence[int] | None = None
    intercept: bool = True
    offset: bool = False
    rows: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Limit:
    """A parameter that passes `value` is running to the edge of its range. The rest is the error's text."""

    value: float
    cause: str
    remedy: str


@dataclass(frozen=True)
class Parameter:
    """An argument of a likelihood that is one number, kept within its `range` as the solver searches."""

    name: str
    start: float
    range: Literal["any", "positive", "correlation"] = "any"
    label: Text = ""
    role: Role = "auxiliary"
    low: Limit | None = None
    high: Limit | None = None


@dataclass(frozen=True)
class Argument:
    """An `Index` or a `Parameter` as the solver holds it. A parameter has no `columns`.

    The solver's own values are θ. An index is `X[:, columns] @ basis @ θ`, on orthonormal columns,
    plus the column of a block's `design` that is at `offset`.
    """

    terms: tuple[Term, ...]
    start: Array
    columns: list[int] | None = None
    basis: Array | None = None
    dropped: tuple[str, ...] = ()
    range: str = "any"
    offset: int | None = None
    low: Limit | None = None
    high: Limit | None = None

    def limit_passed(self, theta: Array) -> Limit | None:
        if self.low and self.bounded(theta[0]) < self.low.value:
            return self.low
        return self.high if self.high and self.bounded(theta[0]) > self.high.value else None

    def shifted(self, index: Array, design: Array) -> Array:
        return index if self.offset is None else index + design[:, self.offset]

    def design(self, X: Array) -> Array:
        """The derivative of each row's unbounded value in θ."""
        return np.ones((len(X), 1)) if self.basis is None else _filled(X[:, self.columns]) @ self.basis

    def bounded(self, unbounded: Any) -> Any:
        return _RANGES[self.range][0](unbounded)

    def slopes(self, value: Any) -> tuple[Any, Any]:
        """The first two derivatives of `bounded`, where it has this value."""
        return _RANGES[self.range][2](value), _RANGES[self.range][3](value)

    def coef(self, theta: Array) -> Array:
        return np.asarray(self.bounded(theta) if self.basis is None else self.basis @ theta)

    def jacobian(self, theta: Array) -> Array:
        return np.atleast_2d(self.slopes(self.coef(theta))[0]) if self.basis is None else self.basis


def within_range(row: Coefficient, range_: str) -> Coefficient:
    """With its Wald interval made symmetric on the unbounded scale, such as the log of a scale."""
    if row.conf_high is None:
        return row
    bounded, unbounded, slope, _ = _RANGES[range_]
    centre, reach = unbounded(row.estimate), (row.conf_high - row.estimate) / slope(row.estimate)
    low, high = (float(bounded(np.clip(centre + side * reach, -700, 700))) for side in (-1, 1))
    return replace(row, conf_low=low, conf_high=high)


def _filled(X: Array) -> Array:
    """A regressor may be missing in the rows that do not use it."""
    return np.nan_to_num(X) if np.isnan(X.sum()) else X


def argument_of(given: Index | Parameter, sample: Sample) -> Argument:
    if isinstance(given, Parameter):
        term = Term(given.name, given.label or given.name, role=given.role)
        start = np.array([_RANGES[given.range][1](given.start)], float)
        return Argument((term,), start, range=given.range, low=given.low, high=given.high)
    every = list(sample.equations[0].columns if given.columns is None else given.columns)
    offset = sample.offset_column if given.offset else None

    def guess(columns: list[int]) -> Any:
        start = np.broadcast_to(np.asarray(given.start, dtype=float), sample.n)
        start = start if offset is None else start - sample.array("offset")
        used = None if given.rows is None else given.rows.astype(float)
        return regress(
            Block(
                np.nan_to_num(block.X[:, columns]),
                np.nan_to_num(start[block.rows]),
                None if used is None else used[block.rows],
            )
            for block in sample.blocks()
        )

    found = guess(every)
    columns = [every[place] for place in found.kept]
    dropped = tuple(sample.terms[column].name for column in every if column not in columns)
    if not given.intercept:
        columns = [column for column in columns if sample.terms[column].name != INTERCEPT]
        found = guess(columns)
    terms = tuple(replace(sample.terms[column], equation=given.equation) for column in columns)
    basis = found.basis * np.sqrt(sample.n)
    return Argument(terms, np.linalg.solve(basis, found.coef), columns, basis, dropped, offset=offset)


def split(values: NDArray[Any], arguments: Sequence[Argument]) -> list[NDArray[Any]]:
    """Each argument's own part of a vector that runs over all of them."""
    return np.split(values, np.cumsum([len(each.terms) for each in arguments])[:-1])


@dataclass(frozen=True)
class IndexPredictor(Predictor):
    """A function of a likelihood's arguments. Differences in each argument give the whole gradient."""

    function: Callable[..., Any]
    arguments: Sequence[Argument]
    steps: Sequence[float]

    def _inputs(self, coef: Array, X: Array) -> list[Any]:
        return [
            float(own[0]) if each.columns is None else each.shifted(X[:, each.columns] @ own, X)
            for each, own in zip(self.arguments, split(coef, self.arguments), strict=True)
        ]

    def _at(self, inputs: Sequence[Any], rows: int) -> Array:
        values = np.asarray(self.function(*inputs), dtype=float)
        return values.reshape(rows, -1 if rows else np.prod(values.shape[1:], dtype=int))

    def values(self, coef: Array, X: Array) -> Array:
        return self._at(self._inputs(coef, X), len(X))

    def gradients(self, coef: Array, X: Array) -> Array:
        inputs, parts = self._inputs(coef, X), []
        for place, (argument, step) in enumerate(zip(self.arguments, self.steps, strict=True)):
            up, down = (
                self._at([*inputs[:place], inputs[place] + change, *inputs[place + 1 :]], len(X))
                for change in (step, -step)
            )
            slope = ((up - down) / (2 * step))[:, :, None]
            parts.append(slope if argument.columns is None else slope * X[:, None, argument.columns])
        return np.concatenate(parts, axis=2)
