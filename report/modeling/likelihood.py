"""Maximum likelihood from each row's log-likelihood, in flat memory.

Derivatives are taken in the few arguments of the likelihood, and not in its many coefficients: the chain rule
gives the rest (Gould, Pitblado and Poi, Maximum Likelihood Estimation with Stata, method lf).
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from report.errors import ReportError
from report.modeling.blocks import Array, Block
from report.modeling.fit import Fit
from report.modeling.indexes import Argument, Index, IndexPredictor, Limit, Parameter, argument_of, split
from report.modeling.jets import differentiated
from report.modeling.linear import information_criteria
from report.modeling.newton import Point, maximize
from report.modeling.sample import Sample
from report.text.phrases import Phrase

#: Five-point differences over this share of an argument's scale are good to about 1e-9.
_STEP = 0.01
#: A direction with less than this share of its equation's information is not identified.
_SINGULAR = 1e-8
_NAMES_LISTED = 8


def maximum_likelihood(
    sample: Sample,
    log_likelihood: Callable[..., Array],
    arguments: Sequence[Index | Parameter],
    *,
    mean: Callable[..., Array] | None = None,
    derivatives: Callable[..., tuple[Any, Any]] | Literal["automatic"] | None = None,
    outcomes: Sequence[Array] | None = None,
    whole: bool = False,
    if_flat: str = "a term may predict some outcomes perfectly",
) -> Fit:
    """Maximize Σ weight · log_likelihood(y, *arguments). The errors are from the observed information.

    The fit has scores and bread, drops collinear terms, and is an error where it has no maximum.
    `mean(*arguments)` is the prediction, with a column for each outcome if there are several.
    `derivatives(y, *arguments)` may give the first and the second derivatives in the arguments, as a list
    and a list of lists; otherwise they are numerical. "automatic" finds them exactly, for a likelihood
    written with + − * /, numpy's where, exp, expm1, log, sqrt and square, and scipy's gammaln, log_expit
    and log_ndtr. `outcomes` are whole columns to pass in place of y.
    The rows come a block at a time, or all at once if `whole`, for rows that depend on one another.
    `if_flat` is the likely cause, for the error that the model is not identified.
    """
    held = [argument_of(each, sample) for each in arguments]
    if isinstance(derivatives, str):
        derivatives = differentiated(log_likelihood, len(held))
    problem = _Likelihood(sample, log_likelihood, derivatives, held, outcomes, whole, if_flat)
    start = np.concatenate([each.start for each in held])
    if sample.n <= len(start):
        raise ReportError(
            f"the model has {len(start):,} parameters and only {sample.n:,} rows",
            "Remove terms, or add rows.",
        )
    problem.check_start(start)
    # A scale or a correlation that leaps towards its limit lands where the likelihood shows no way back.
    longest = np.concatenate([np.full(len(a.start), np.inf if a.range == "any" else 1.5) for a in held])
    best = maximize(problem.at, start, problem.weight / sample.n, problem.refuse_unidentified, longest)
    assert best.basis is not None
    rotation, parts = best.basis, split(best.parameters, held)
    coef = [each.coef(own) for each, own in zip(held, parts, strict=True)]
    rows = split(rotation, held)
    basis = np.concatenate([each.jacobian(own) @ r for each, own, r in zip(held, parts, rows, strict=True)])
    steps = [
        float(step * _STEP * np.abs(each.slopes(own)[0]).max())
        for each, own, step in zip(held, coef, problem.steps, strict=True)
    ]
    return Fit(
        np.concatenate(coef),
        np.eye(len(start)),
        [term for each in held for term in each.terms],
        distribution="z",
        ranges={a.name: a.range for a in arguments if isinstance(a, Parameter) and a.range != "any"},
        scores=lambda: (scores @ rotation for scores in problem.scores(best.parameters)),
        bread=np.eye(len(start)),
        basis=basis,
        stats=information_criteria(best.log_likelihood, len(start), sample.n),
        dropped=list(dict.fromkeys(name for each in held for name in each.dropped)),
        predict=mean and IndexPredictor(mean, held, steps),
        classical_notes=[Phrase("estimators.note.frequency_weights")] if sample.weights else [],
    )


def not_identified(names: Sequence[str], cause: str) -> ReportError:
    """The error for a likelihood that is flat in these parameters."""
    listed = ", ".join(f"`{name}`" for name in names[:_NAMES_LISTED])
    more = " and more" * (len(names) > _NAMES_LISTED)
    return ReportError(
        f"the model is not identified: the likelihood is flat in {listed}{more}, "
        f"so no finite estimate exists; {cause}",
        "Remove such a term, merge its rare categories, or use a simpler model.",
    )


@dataclass
class _Likelihood:
    """`steps` are those of the differences in each argument. Each pass fits them to the likelihood anew."""

    sample: Sample
    function: Callable[..., Array]
    derivatives: Callable[..., tuple[Any, Any]] | None
    arguments: Sequence[Argument]
    outcomes: Sequence[Array] | None
    whole: bool
    if_flat: str
    steps: Array = field(init=False)
    weight: float = 0.0
    _flat: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.steps = np.full(len(self.arguments), _STEP)

    def _passes(self, theta: Array) -> Iterator["_Evaluation"]:
        for block in [self.sample.whole] if self.whole else self.sample.blocks():
            designs = [each.design(block.X) for each in self.arguments]
            values = [
                float(own[0]) if each.columns is None else each.shifted(design @ own, block.design)
                for each, design, own in zip(
                    self.arguments, designs, split(theta, self.arguments), strict=True
                )
            ]
            outcomes = [block.y] if self.outcomes is None else [each[block.rows] for each in self.outcomes]
            yield _Evaluation(self, block, outcomes, designs, values)

    def check_start(self, start: Array) -> None:
        for rows in self._passes(start):
            assert rows.block.rows is not None
            self.weight += float(rows.weights.sum())
            if not (defined := np.isfinite(rows.moved_by({}))).all():
                row = self.sample.row_numbers()[rows.block.rows.start + int(defined.argmin())]
                raise ReportError(
                    f"the likelihood is undefined in row {row} of the data",
                    "Check that the outcome's value there is one that this estimator can explain.",
                )
        # A first pass finds each argument's scale.
        if self.derivatives is None:
            self.at(start, np.zeros_like(start))

    def scores(self, theta: Array) -> Iterator[Array]:
        for rows in self._passes(theta):
            slopes = rows.differentiate()[0]
            yield np.hstack(
                [X * (rows.weights * s)[:, None] for X, s in zip(rows.designs, slopes, strict=True)]
            )

    @np.errstate(over="ignore", invalid="ignore")  # a wild trial step is simply rejected
    def at(self, theta: Array, step: Array) -> Point:
        count, places = len(self.arguments), split(np.arange(len(theta)), self.arguments)
        total, gradient, information = 0.0, np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
        sharpness, sizes, moves = np.zeros((3, count))
        for rows in self._passes(theta):
            total += float(rows.weights @ rows.moved_by({}))
            if not np.isfinite(total):
                return Point(theta, -np.inf, gradient, None, np.inf)
            slopes, bend = rows.differentiate()
            for i, j in itertools.combinations_with_replacement(range(count), 2):
                curvature = bend(i, j)
                part = (rows.designs[i].T * (rows.weights * curvature)) @ rows.designs[j]
                information[np.ix_(places[i], places[j])] -= part
                if i == j:
                    gradient[places[i]] += (rows.weights * slopes[i]) @ rows.designs[i]
                    sharpness[i] = max(sharpness[i], np.abs(curvature).max(), np.square(slopes[i]).max())
                    sizes[i] = max(sizes[i], np.abs(rows.values[i]).max())
                    moves[i] = max(moves[i], np.abs(rows.designs[i] @ step[places[i]]).max())
        if not (np.isfinite(information).all() and np.isfinite(gradient).all()):
            return Point(theta, -np.inf, gradient, None, np.inf)
        scales = 1 / np.maximum(np.sqrt(sharpness), 1 / (1 + sizes))
        # A wild trial step must not spoil the differences at the point that the search falls back to.
        self.steps = np.maximum(_STEP * scales, self.steps / 30)
        basis, is_concave = self._inverse_root(np.triu(information) + np.triu(information, 1).T, sizes)
        moved = float((moves / (scales + 1e-6 * sizes)).max())
        return Point(theta, total, gradient, basis, moved, is_concave, self._limit(theta) is not None)

    def _limit(self, theta: Array) -> Limit | None:
        passed = map(Argument.limit_passed, self.arguments, split(theta, self.arguments))
        return next(filter(None, passed), None)

    def _inverse_root(self, information: Array, sizes: Array) -> tuple[Array, bool]:
        """Where the likelihood is not concave its curvature is reflected, so that a step still climbs."""
        own = split(np.abs(np.diag(information)), self.arguments)
        floors = self.weight / self.sample.n / (1 + sizes) ** 2
        scale = np.concatenate(
            [
                np.full(len(each), each.max(initial=floor) ** 0.5)
                for each, floor in zip(own, floors, strict=True)
            ]
        )
        values, axes = np.linalg.eigh(information / np.outer(scale, scale))
        self._flat = self._names(axes[:, np.abs(values) < _SINGULAR])
        return axes / np.sqrt(np.maximum(np.abs(values), _SINGULAR / 100)) / scale[:, None], bool(
            values[0] > 0
        )

    def _names(self, directions: Array) -> list[str]:
        """The parameters that move in these directions of θ."""
        names = []
        for each, own in zip(self.arguments, split(directions, self.arguments), strict=True):
            if each.basis is not None and each.terms:
                own = np.linalg.norm(np.linalg.inv(each.basis), axis=0)[:, None] * (each.basis @ own)
            names += [term.key for term, row in zip(each.terms, own, strict=True) if (abs(row) > 1e-2).any()]
        return names

    def refuse_unidentified(self, point: Point) -> None:
        if limit := self._limit(point.parameters):
            raise ReportError(limit.cause, limit.remedy)
        if self._flat:
            raise not_identified(self._flat, self.if_flat)


@dataclass(frozen=True)
class _Evaluation:
    """One block at one θ. `values` are the arguments before they are bounded."""

    problem: _Likelihood
    block: Block
    outcomes: Sequence[Array]
    designs: Sequence[Array]
    values: Sequence[Any]

    @property
    def weights(self) -> Array:
        return np.ones(len(self.block.y)) if self.block.weights is None else self.block.weights

    def _bounded(self, changes: dict[int, float]) -> list[Any]:
        pairs = enumerate(zip(self.problem.arguments, self.values, strict=True))
        return [each.bounded(value + changes[at] if at in changes else value) for at, (each, value) in pairs]

    def moved_by(self, changes: dict[int, float]) -> Array:
        with np.errstate(all="ignore"):
            found = self.problem.function(*self.outcomes, *self._bounded(changes))
        return np.asarray(found, dtype=float).reshape(len(self.block.y))

    def differentiate(self) -> tuple[list[Array], Callable[[int, int], Array]]:
        """Each row's first derivatives, and a function that gives its second ones."""
        if self.problem.derivatives is None:
            return self._numerical()
        with np.errstate(all="ignore"):
            first, second = self.problem.derivatives(*self.outcomes, *(values := self._bounded({})))
        chain = [each.slopes(value) for each, value in zip(self.problem.arguments, values, strict=True)]

        def bend(i: int, j: int) -> Array:
            own = first[i] * chain[i][1] if i == j else 0
            return np.broadcast_to(second[i][j] * chain[i][0] * chain[j][0] + own, len(self.block.y))

        return [slope * factor for slope, (factor, _) in zip(first, chain, strict=True)], bend

    def _numerical(self) -> tuple[list[Array], Callable[[int, int], Array]]:
        centre, steps = self.moved_by({}), self.problem.steps

        def along(*places: int) -> tuple[Array, Array]:
            """The first and second differences when these arguments each take their step."""
            far_down, down, up, far_up = (
                self.moved_by({at: times * steps[at] for at in places}) - centre for times in (-2, -1, 1, 2)
            )
            with np.errstate(invalid="ignore"):
                return (8 * (up - down) - (far_up - far_down)) / 12, (
                    16 * (up + down) - far_up - far_down
                ) / 12

        single = [along(place) for place in range(len(steps))]

        def bend(i: int, j: int) -> Array:
            both = single[i][1] if i == j else (along(i, j)[1] - single[i][1] - single[j][1]) / 2
            return np.asarray(both / (steps[i] * steps[j]))

        return [first / step for (first, _), step in zip(single, steps, strict=True)], bend
