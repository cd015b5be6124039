from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import report
from report.builtin.estimators import _r_regressions
from report.kits.stats import CLASSICAL, Array, Block, Meaning, Regression, information_criteria, regress

#: A search evaluates the curve this often at most; fewer times where the rows are many.
_EVALUATIONS, _FEWEST_EVALUATIONS, _ROWS_EVALUATED = 5_000, 300, 10_000_000
#: A search that uses them all leaves the next one this many times fewer.
_CUT = 4
#: At a minimum the gradient explains none of the residuals (Bates and Watts, 1981). R's nls allows 1e-5.
_RELATIVE_OFFSET = 1e-6
_ROUNDING = 1e-14
_POLISHING_STEPS = 30


@report.estimator(r=_r_regressions.nls)
def nls(sample: report.Sample, weights: Array, *, start: report.Parameters) -> report.Fit:
    """Nonlinear least squares, with exact derivatives. The formula's right side is plain arithmetic.

    `start` names the parameters and gives a first guess at each, as for `y ~ a + b * x^c`.

    Example:
        estimator:
          nls:
            start: {a: 10, b: 1, c: 1}
    """
    if sample.n <= len(start):
        raise report.NotApplicable(
            f"{sample.n:,} rows are too few for {len(start)} parameters",
            "Use more rows, or fewer parameters.",
        )
    problem = _CurveFit(sample, sample.array("X"), sample.array("y"), np.sqrt(weights))
    coef, tangent = _minimum(problem, start)
    gradient, residuals = problem.gradient(coef) @ tangent.basis, problem.residuals(coef)
    ss_residual = float(residuals @ residuals)
    if ss_residual <= problem.rounding / 100:
        ss_residual, residuals = 0.0, np.zeros(sample.n)
    variance = ss_residual / (sample.n - len(coef))
    stats: dict[str, float | None] = {"sigma": variance**0.5, "ss_residual": ss_residual}
    if ss_residual:
        fit = np.log(weights).sum() - sample.n * (np.log(2 * np.pi * ss_residual / sample.n) + 1)
        stats |= information_criteria(float(fit) / 2, len(coef) + 1, sample.n)
    return report.Fit(
        coef=coef,
        vcov=np.eye(len(coef)) * variance,
        scores=gradient * residuals[:, None],
        bread=np.eye(len(coef)),
        leverages=np.square(gradient).sum(axis=1),
        basis=tangent.basis,
        stats=stats,
        assumes=[each for each in CLASSICAL if each != "linearity"],
        meaning=Meaning(lead=report.Phrase("interpretation.lead.curve")),
        method=report.Phrase("estimators.method.nls"),
    )


@dataclass(frozen=True)
class _CurveFit:
    """Residuals and gradients are multiplied by `roots`, the roots of the weights."""

    sample: report.Sample
    X: Array
    y: Array
    roots: Array

    @property
    def rounding(self) -> float:
        """The sum of squares that rounding alone may leave."""
        return float(np.square(_ROUNDING * self.roots * self.y).sum())

    def residuals(self, coef: Array) -> Array:
        assert self.sample.curve is not None
        return self.roots * (self.y - self.sample.curve.function.value(coef, self.X))

    def gradient(self, coef: Array) -> Array:
        """Where a part of the curve overflows and the curve does not, as in 1 / exp(x), it is flat."""
        assert self.sample.curve is not None
        slopes = np.nan_to_num(self.sample.curve.function.gradient(coef, self.X), posinf=0, neginf=0)
        return slopes * self.roots[:, None]

    def tangent(self, coef: Array) -> Regression:
        """The Gauss–Newton regression, of the residuals on the gradient."""
        return regress([Block(self.gradient(coef), self.residuals(coef))])


def _minimum(problem: _CurveFit, start: dict[str, float]) -> tuple[Array, Regression]:
    first = np.array(list(start.values()), dtype=float)
    if not (defined := np.abs(problem.residuals(first)) < 1e150).all():
        row = problem.sample.row_numbers()[int(defined.argmin())]
        raise report.ReportError(
            f"at the values in `start`, the formula is undefined or overflows in row {row} of the data",
            "Choose other starting values, and look for a zero divisor or a power of a negative number.",
        )
    for found in _searches(problem, first):
        coef, tangent = _polished(problem, found)
        allowed = _RELATIVE_OFFSET**2 * tangent.ss_residual + problem.rounding
        if tangent.rank == len(coef) and tangent.explained.sum() <= allowed:
            return coef, tangent
    reached = ", ".join(f"{name} = {value:.4g}" for name, value in zip(start, coef, strict=True))
    if lost := [f"`{name}`" for place, name in enumerate(start) if place not in tangent.kept]:
        raise report.ReportError(
            f"singular gradient: at {reached}, the data cannot determine {', '.join(lost)}",
            "Remove any parameter that repeats another, as in a * b * x, or try other values in `start`.",
        )
    raise report.ReportError(
        f"nonlinear least squares did not converge: it stopped at {reached}",
        "Give `start` values nearer the answer. If the estimates run off without limit, try another curve.",
    )


def _searches(problem: _CurveFit, first: Array) -> Iterator[Array]:
    """Trust-region searches. A region of one shape may strand on a plateau where another does not."""
    from scipy import optimize

    most = min(_EVALUATIONS, _ROWS_EVALUATED // len(problem.y))
    for scale in (np.where(first == 0, 1, np.abs(first)), "jac", 1.0):
        with np.errstate(all="ignore"):
            found = optimize.least_squares(
                problem.residuals,
                first,
                lambda coef: -problem.gradient(coef),
                x_scale=scale,
                ftol=1e-14,
                xtol=1e-14,
                gtol=None,
                max_nfev=max(most, _FEWEST_EVALUATIONS),
            )
            yield found.x
        # Estimates that never settle are mostly running off, as they will in a region of any shape.
        most //= _CUT if found.nfev >= most else 1


def _polished(problem: _CurveFit, coef: Array) -> tuple[Array, Regression]:
    """The sum of squares is flat at its minimum, so the last digits come from Gauss–Newton steps."""
    tangent = problem.tangent(coef)
    for _ in range(_POLISHING_STEPS):
        explained = tangent.explained.sum()
        if tangent.rank < len(coef) or explained > _RELATIVE_OFFSET * tangent.ss_residual + problem.rounding:
            break
        if not (np.abs(problem.residuals(coef + tangent.coef)) < 1e150).all():
            break
        following = problem.tangent(coef + tangent.coef)
        if following.rank < len(coef) or following.explained.sum() >= explained:
            break
        coef, tangent = coef + tangent.coef, following
    return coef, tangent
