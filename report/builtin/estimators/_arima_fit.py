"""The maximum of an ARIMA likelihood, and the errors and forecasts that follow from it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from scipy import optimize

import report
from report.builtin.estimators._arma import Arima, is_full
from report.kits.series import Forecast, triangle_of
from report.kits.stats import Array

_MOST_CELLS = 2 * 10**7
_FAR = 1e3


@dataclass(frozen=True)
class ArimaProblem:
    """`X` and `y` have a row for every period, and `y` is NaN in those that are missing."""

    form: Arima
    X: Array
    y: Array

    @cached_property
    def missing(self) -> int:
        return int(np.isnan(self.y).sum())

    @property
    def n(self) -> int:
        return len(self.y) - self.form.lost - self.missing

    @cached_property
    def columns(self) -> Array:
        """A dummy for each missing period, then X and y, all differenced."""
        if len(self.y) * (self.missing + self.form.reach) > _MOST_CELLS:
            raise report.NotApplicable(
                "the series is too long for so many lags, missing periods and forecasts",
                "Shorten it with `subset`, or use fewer.",
            )
        dummies = np.zeros((len(self.y), self.missing))
        dummies[np.isnan(self.y), np.arange(self.missing)] = 1
        return self.form.differenced(np.column_stack([dummies, self.X, np.nan_to_num(self.y)]))

    def triangle(self, parameters: Array) -> tuple[Array, float]:
        """R of the whitened [X y] after the dummies, and the log-determinant that the likelihood needs."""
        white, log_det = self.form.whitened(parameters, self.columns)
        R, m = triangle_of(white), self.missing
        return R[m:, m:], log_det + 2 * float(np.log(np.abs(np.diag(R)[:m])).sum())

    def log_likelihood(self, ss_residual: float, log_det: float) -> float:
        return -float(self.n * (np.log(2 * np.pi * ss_residual / self.n) + 1) + log_det) / 2

    def profile(self, parameters: Array) -> float:
        """At the best coefficients of X and the best variance."""
        R, log_det = self.triangle(parameters)
        return self.log_likelihood(R[-1, -1] ** 2, log_det)

    def maximum(self, *, is_rough: bool = False) -> Array:
        """The ARMA parameters. The search starts from conditional least squares, and again from zero."""
        zero = np.zeros(len(self.form.names))
        if not len(zero):
            return zero
        scale, tolerance = abs(self.triangle(zero)[0][-1, -1]), 1e-7 if is_rough else 1e-12

        def conditional(free: Array) -> Array:
            return _residuals(self.form.conditional(self._bounded(free), self.columns)) / float(scale)

        def exact(free: Array) -> Array:
            parameters = self._bounded(free)
            if not all(map(is_full, self.form.lags)) and max(self.form.largest_roots(parameters)[::2]) >= 1:
                raise np.linalg.LinAlgError
            white, log_det = self.form.whitened(parameters, self.columns)
            if self.missing:
                dummies = white[:, : self.missing]
                log_det += np.linalg.slogdet(dummies.T @ dummies)[1]
            return np.asarray(_residuals(white) * np.exp(log_det / (2 * self.n)) / scale)

        starts = [np.clip(_search(conditional, zero, 1e-4)[1], -2.5, 2.5), *([] if is_rough else [zero])]
        best = min((_search(exact, start, tolerance) for start in starts), key=lambda found: found[0])
        return self._invertible(self._bounded(best[1]))

    def _bounded(self, free: Array) -> Array:
        """Autoregressions are searched by their partial autocorrelations, so that they stay stationary."""
        parts = self.form.parts(free.copy())
        for lags, part in zip(self.form.lags[::2], parts[::2], strict=True):
            for order, partial in enumerate(np.tanh(part) if is_full(lags) else ()):
                part[: order + 1] = *(part[:order] - partial * part[:order][::-1]), partial
        return np.concatenate(parts)

    def _invertible(self, parameters: Array) -> Array:
        """A moving average has the same likelihood with any root turned over."""
        parts = self.form.parts(parameters.copy())
        for lags, part in zip(self.form.lags[1::2], parts[1::2], strict=True):
            if is_full(lags) and (outside := np.abs(roots := np.roots([1, *part])) > 1).any():
                roots[outside] = 1 / roots[outside]
                part[:] = np.poly(roots)[1:].real
        return np.concatenate(parts)

    def estimates(self, parameters: Array) -> tuple[Array, Array, float]:
        """X's coefficients, the covariance of all the parameters, and the shocks' variance."""
        R, count = self.triangle(parameters)[0], len(parameters)
        inverse, variance = np.linalg.inv(R[:-1, :-1]), R[-1, -1] ** 2 / self.n
        slopes, triangle = inverse @ R[:-1, -1], cache(lambda key: self.triangle(np.array(key)))
        # The steps are of like effect: small ones in the ARMA part, and a share of an error in the rest.
        steps = np.eye(count + len(slopes)) * min(
            1e-4, (1 - max(self.form.largest_roots(parameters)[::2])) / 20
        )
        steps[count:, count:] = inverse * variance**0.5 / 100

        def value(shift: Array) -> float:
            R, log_det = triangle(tuple(parameters + shift[:count]))
            return self.log_likelihood(np.square(R @ [*-(slopes + shift[count:]), 1]).sum(), log_det)

        second = [
            [value(a - b) + value(b - a) - value(a + b) - value(-a - b) for a in steps.T] for b in steps.T
        ]
        root = steps @ np.linalg.inv(np.linalg.cholesky(np.reshape(second, steps.shape) / 4)).T
        return slopes, root @ root.T, float(variance)

    def shocks(self, parameters: Array, slopes: Array) -> Array:
        """Each observed period's error of prediction from those before it, scaled to the shocks' variance."""
        white, m = self.form.whitened(parameters, self.columns)[0], self.missing
        errors = white[:, m:] @ [*-slopes, 1]
        if not m:
            return np.asarray(errors)
        # The shocks of the missing periods are unknown, and each later period tells something of them.
        absent = np.isnan(self.y)[self.form.lost :]
        loadings = np.linalg.solve(white[absent, :m].T, white[~absent, :m].T).T
        errors, mean, spread = errors[~absent] - loadings @ errors[absent], np.zeros(m), np.eye(m)
        for row, loading in enumerate(loadings):
            gain, error = spread @ loading, errors[row] - loading @ mean
            variance = 1 + loading @ gain
            mean, spread = mean + gain * error / variance, spread - np.outer(gain, gain) / variance
            errors[row] = error / np.sqrt(variance)
        return np.asarray(errors)

    def forecast(self, parameters: Array, slopes: Array, variance: float, X: Array) -> Forecast:
        """The periods to come are missing ones too. The parameters are taken as known."""
        steps = len(X)
        errors = np.concatenate([self.y - self.X @ slopes, np.full(steps, np.nan)])
        longer = ArimaProblem(self.form, np.empty((len(errors), 0)), errors)
        R = triangle_of(self.form.whitened(parameters, longer.columns)[0])[-steps - 1 : -1]
        root = np.linalg.inv(R[:, -steps - 1 : -1])
        return Forecast(X @ slopes - root @ R[:, -1], variance * root @ root.T)


def _residuals(columns: Array) -> Array:
    others = columns[:, :-1]
    # A mean alone is the usual case, and the search comes here thousands of times.
    basis = others / np.linalg.norm(others, axis=0) if others.shape[1] < 2 else np.linalg.qr(others)[0]
    return np.asarray(columns[:, -1] - basis @ (basis.T @ columns[:, -1]))


def _search(residuals: Callable[[Array], Array], start: Array, tolerance: float) -> tuple[float, Array]:
    refused = np.full(len(residuals(0 * start)), _FAR)

    def guarded(free: Array) -> Array:
        try:
            found = residuals(free)
        except np.linalg.LinAlgError:
            return refused
        return found if np.abs(found).max() < _FAR else refused

    with np.errstate(all="ignore"):
        # A step relative to the parameter would vanish near zero, so the search is shifted away from there.
        found, _, search, *_ = optimize.leastsq(
            lambda shifted: guarded(shifted - 10),
            start + 10,
            full_output=True,
            ftol=tolerance,
            xtol=1e-8,
            gtol=1e-8,
            maxfev=100 * len(start) * (len(start) + 1),
            diag=np.ones(len(start)),
        )
    return float(search["fvec"] @ search["fvec"]), found - 10
