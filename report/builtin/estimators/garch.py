from dataclasses import dataclass
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field
from scipy import optimize
from scipy.linalg.lapack import dtbtrs

import report
from report.builtin.estimators import _r_series
from report.builtin.estimators._shocks import assumed
from report.kits import series, stats
from report.kits.stats import Array
from report.kits.text import figure

_FEWEST_ROWS, _LEAST_OMEGA, _STEP = 30, 1e-9, 1e-6


@report.estimator(r=_r_series.garch)
def garch(
    sample: report.Sample,
    *,
    arch: Annotated[int, Field(ge=1, le=20)] = 1,
    garch: Annotated[int, Field(ge=0, le=5)] = 1,
    constant: bool = True,
) -> report.Fit:
    """A regression whose normal errors have the variance hₜ = ω + Σ αᵢ·e²ₜ₋ᵢ + Σ βⱼ·hₜ₋ⱼ.

    `arch` counts the α and `garch` the β. The recursion starts from the mean squared residual, as in the
    benchmark of Fiorentini, Calzolari and Panattoni (1996). `se: robust` allows for errors that are not
    normal. The series must have no gaps. With `constant: false`, `y ~ 1` has a mean of zero.

    Example:
        estimator: {garch: {arch: 1, garch: 1}}
    """
    own = series.sample_series(sample)
    series.require_unbroken(own)
    X, y = sample.array("X"), own.values[:, 0]
    is_used = np.array([constant or bool(term.parts) for term in sample.terms])
    start = stats.regress([stats.Block(X * is_used, y)])
    if sample.n < _FEWEST_ROWS + start.rank + arch + garch:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Use a longer series.")
    if start.ss_residual <= 1e-24 * (y @ y):
        raise report.NotApplicable(report.Phrase("model.perfect_fit"), "Use `estimator: ols`.")
    # The search is in units in which the regressors are orthogonal and the residuals' variance is 1.
    X, k, scale = X[:, start.kept], start.rank, np.sqrt(start.ss_residual / sample.n)
    problem = _Problem(X @ start.basis * np.sqrt(sample.n), (y - X @ start.coef) / scale, arch, garch)
    found, bread = problem.maximum()
    basis = np.eye(len(found))
    basis[:k, :k], basis[k, k] = start.basis * np.sqrt(sample.n) * scale, scale**2
    coef = basis @ found + np.pad(start.coef, (0, len(found) - k))
    values, scores, variances = problem.evaluate(found)
    errors, variances = y - X @ coef[:k], variances * scale**2
    names = ["omega", *(f"alpha{i + 1}" for i in range(arch)), *(f"beta{j + 1}" for j in range(garch))]
    omega, alpha, beta, persistence = coef[k], coef[k + 1 :][:arch], coef[k + 1 + arch :], coef[k + 1 :].sum()

    def forecast(future: series.Future) -> series.Forecast:
        squares, path = list(errors[-arch:] ** 2), list(variances[-garch - 1 :])
        for _ in range(future.steps):
            path.append(omega + alpha @ squares[: -arch - 1 : -1] + beta @ path[: -garch - 1 : -1])
            squares.append(path[-1])
        ahead = np.array(path[-future.steps :])
        return future.line(series.Forecast(0 * ahead, np.diag(ahead), columns={"volatility": np.sqrt(ahead)}))

    is_stable, long_run = persistence < 1, np.sqrt(omega / (1 - persistence)) if persistence < 1 else None
    half_life = np.log(0.5) / np.log(persistence) if is_stable else None
    said = {"persistence": figure(persistence), "half_life": figure(half_life), "long_run": figure(long_run)}
    at_zero = [name for name, spread in zip(names, np.diag(bread)[k:], strict=True) if not spread]
    findings = [report.Phrase("series.garch.finding", **said)] if is_stable else []
    tests: list[stats.WrittenStep] = ["ljung_box", "arch_lm", "jarque_bera"]
    return report.Fit(
        coef,
        bread,
        terms=[*(sample.terms[at] for at in start.kept), *(_term(name) for name in names)],
        dropped=stats.left_out(sample, [*start.kept, *np.flatnonzero(~is_used)]),
        distribution="z",
        scores=scores,
        bread=bread,
        basis=basis,
        predict=lambda coef, X: X[:, start.kept] @ coef[:k],
        dynamics=series.Dynamics(errors / np.sqrt(variances), len(stats.outcome_lags(sample)), forecast),
        stats={
            **stats.information_criteria(values.sum() - sample.n * np.log(scale), len(coef), sample.n),
            "persistence": persistence,
            "long_run_sd": long_run,
        },
        tables={
            "volatility": pl.DataFrame({"time": own.times, "residual": errors, "volatility": variances**0.5})
        },
        labels={
            key: report.Phrase(f"series.label.{key}")
            for key in ("persistence", "long_run_sd", "volatility", "residual")
        },
        method=report.Phrase(
            "series.garch.method", order=f"GARCH({arch},{garch})" if garch else f"ARCH({arch})"
        ),
        findings=findings or [report.Phrase("series.garch.persistence", persistence=said["persistence"])],
        notes=[*own.order.notes, *([report.Phrase("series.garch.bound", names=at_zero)] if at_zero else [])],
        cautions=[] if is_stable else [report.Phrase("series.garch.explosive")],
        assumes=[
            assumed("uncorrelated", tests[0]),
            assumed("no_arch_left", tests[1]),
            assumed("garch_normal", tests[2]),
        ],
        tests=tests,
        outputs={
            "estimates": ["coefficients"],
            "reading": [*(["interpretation"] if sample.predictors else []), "volatility_plot"],
        },
    )


def _term(name: str) -> report.Term:
    kind = name.rstrip("0123456789")
    return report.Term(
        name, report.Phrase(f"series.garch.{kind}", lag=name.removeprefix(kind)), role="auxiliary"
    )


@dataclass(frozen=True)
class _Problem:
    X: Array
    y: Array
    arch: int
    garch: int

    def recursion(self, parameters: Array, squares: Array) -> tuple[Array, Array]:
        """The variances that these squared errors give, and the band of the recursion's lower triangle."""
        k, before = self.X.shape[1], squares.mean()
        alpha, beta = parameters[k + 1 :][: self.arch], parameters[k + 1 + self.arch :]
        drive = parameters[k] + np.convolve(_padded(squares, self.arch, before)[:-1], alpha, "valid")
        drive[: self.garch] += beta[::-1].cumsum()[::-1] * before
        band = np.tile(np.concatenate([[1], -beta]), (len(squares), 1)).T
        return dtbtrs(band, drive, uplo="L", diag="U")[0], band

    def drivers(self, squares: Array, h: Array) -> list[Array]:
        """What ω, each α and each β multiply."""
        before = squares.mean()
        lagged = [(squares, self.arch), (h, self.garch)]
        shifts = [_padded(each, lag + 1, before)[: len(h)] for each, count in lagged for lag in range(count)]
        return [np.ones(len(h)), *shifts]

    def evaluate(self, parameters: Array) -> tuple[Array, Array, Array]:
        """Each row's log-likelihood, scores and variance. A variance's derivatives obey its own recursion."""
        k = self.X.shape[1]
        errors = self.y - self.X @ parameters[:k]
        h, band = self.recursion(parameters, errors**2)
        no_omega = np.where(np.arange(len(parameters)) == k, 0, parameters)
        slopes = [self.recursion(no_omega, -2 * errors * column)[0] for column in self.X.T]
        rest = dtbtrs(band, np.column_stack(self.drivers(errors**2, h)), uplo="L", diag="U")[0]
        scores = np.column_stack([*slopes, rest]) * ((errors**2 / h - 1) / (2 * h))[:, None]
        scores[:, :k] += self.X * (errors / h)[:, None]
        return -(np.log(2 * np.pi * h) + errors**2 / h) / 2, scores, h

    def loss(self, parameters: Array) -> tuple[float, Array]:
        """Minus the mean log-likelihood, and its gradient, by one pass back through the recursion."""
        n, k = self.X.shape
        errors = self.y - self.X @ parameters[:k]
        squares, alpha = errors**2, parameters[k + 1 :][: self.arch]
        h, band = self.recursion(parameters, squares)
        ratio = squares / h
        back = dtbtrs(band, (1 - ratio) / (2 * h), uplo="L", trans="T", diag="U")[0]
        # A squared error acts on later variances, and on the mean from which they start.
        start = sum(each[::-1].cumsum()[::-1] @ back[: len(each)] for each in (alpha, -band[1:, 0]))
        of_squares = np.correlate(np.append(back[1:], 0 * alpha), alpha, "valid") + start / n + 0.5 / h
        gradient = [*(-2 * errors * of_squares) @ self.X, *(back @ each for each in self.drivers(squares, h))]
        return float(np.log(2 * np.pi * h).sum() + ratio.sum()) / (2 * n), np.array(gradient) / n

    def maximum(self) -> tuple[Array, Array]:
        """The estimates, and the inverse of the observed information of those that are not at zero."""
        n, k = self.X.shape
        lowest = np.r_[np.full(k, -np.inf), _LEAST_OMEGA, np.zeros(self.arch + self.garch)]
        highest = np.r_[np.full(k + 1 + self.arch, np.inf), np.ones(self.garch)]

        def start(alpha: float, beta: float) -> Array:
            shares = [*np.full(self.arch, alpha / self.arch), *np.full(self.garch, beta / max(self.garch, 1))]
            return np.array([*np.zeros(k), 1 - sum(shares), *shares])

        def search(first: Array) -> optimize.OptimizeResult:
            bounds, settings = optimize.Bounds(lowest, highest), {"ftol": 1e-15, "gtol": 1e-9}
            return optimize.minimize(
                self.loss, first, jac=True, method="L-BFGS-B", bounds=bounds, options=settings
            )

        with np.errstate(all="ignore"):
            searches = map(search, [start(0.05, 0.9), start(0.3, 0.3)])
            best = min(searches, key=lambda result: np.nan_to_num(result.fun, nan=np.inf))
        found, free = best.x, np.flatnonzero(best.x > lowest)
        if not found[k + 1 :][: self.arch].any():
            raise report.NotApplicable(
                "the variance does not rise after large errors, so every α is zero", "Use `estimator: ols`."
            )
        steps = np.diag(_STEP * np.where(np.arange(len(found)) == k, found[k], 1))[free]
        second = np.array(
            [
                (self.loss(found + each)[1] - self.loss(found - each)[1])[free] / (2 * each.sum())
                for each in steps
            ]
        )
        information, gradient = n * (second + second.T) / 2, n * best.jac[free]
        if (
            not np.linalg.eigvalsh(information)[0] > 0
            or gradient @ np.linalg.solve(information, gradient) > 1e-3
        ):
            raise report.ReportError(
                "the GARCH likelihood has no clear maximum",
                "Model returns or changes, not levels; check for extreme values; or use fewer terms.",
            )
        bread = np.zeros((len(found), len(found)))
        bread[np.ix_(free, free)] = np.linalg.inv(information)
        return found, bread


def _padded(values: Array, count: int, before: float) -> Array:
    return np.concatenate([np.full(count, before), values])
