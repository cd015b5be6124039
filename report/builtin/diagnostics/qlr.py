from typing import Annotated

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field
from scipy import special
from scipy.linalg import eigh_tridiagonal

import report
from report.builtin.diagnostics._added import added_name, wald_of_added
from report.builtin.diagnostics._break_draws import relative_draws
from report.builtin.diagnostics._residuals import sentences
from report.builtin.diagnostics._stability import in_time
from report.kits.stats import Array, DrawCount
from report.kits.text import suggest

_MOST_REFITS, _MOST_SECANTS, _CELLS, _FAR_TAIL = 2000, 30, 300, 1e-9
#: A random walk that is seen only at its steps overshoots a bound by this many of them (Siegmund, 1985).
_OVERSHOOT = 0.5826


@report.test(outputs=["stability_plot"])
def qlr(
    least_squares: report.Model,
    rng: np.random.Generator,
    *,
    trim: Annotated[float, Field(ge=0.01, le=0.45)] = 0.15,
    terms: list[str] | None = None,
    draws: DrawCount = 999,
) -> report.TestResult:
    """Quandt's test that the coefficients are stable, against one break at an unknown date.

    The statistic is the largest Chow F, under the model's own covariance, over the dates that leave the share
    `trim` of the sample on each side. `terms` names the coefficients that may break; by default, all.
    Under robust errors the p-value is from `draws` of a wild bootstrap, unless the series is long.

    Example:
        tests:
          - qlr: {trim: 0.15}
    """
    model = least_squares
    own, X, residuals = in_time(model)
    names, n = [term.name for term in model.terms], len(X)
    for name in set(terms or ()) - set(names):
        raise report.ReportError(f"`{model.name}` has no term `{name}`", suggest(name, names, "terms"))
    freed = [place for place, name in enumerate(names) if not terms or name in terms]
    q, first = len(freed), max(int(trim * n), len(freed) + 1)
    ends, df = np.arange(first, n - first + 1), model.df_residual - q
    if not len(ends) or df < 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Name fewer `terms`.")
    is_classical = model.covariance.is_classical
    path = _classical(X, residuals, freed, ends, df) if is_classical else _refitted(model, X, freed, ends)
    if np.isnan(path).any():
        raise report.NotApplicable(
            report.Phrase("series.qlr.collinear"), "Raise `trim`, or name other `terms`."
        )
    drawn = None if is_classical else relative_draws(model, X, residuals, freed, ends, draws, rng)
    if drawn is None:
        p_value, high = _limiting(path.max(), (q, df), ends, n, model.confidence)
        method = [] if is_classical else [report.Phrase("series.qlr.robust")]
    else:
        p_value = (1 + int((drawn >= 1).sum())) / (1 + draws)
        high = path.max() * np.quantile(drawn, model.confidence, method="weibull")
        method = [report.Phrase("series.qlr.drawn", draws=draws)]
        # Random signs do not keep the errors' autocorrelation.
        if "autocorrelation" in (model.covariance.robust_to or ()):
            method.append(report.Phrase("series.qlr.robust"))
    dates = {
        "at": own.period(ends[path.argmax()]),
        "first": own.period(ends[0]),
        "last": own.period(ends[-1]),
    }
    notes = [
        report.Phrase("series.qlr.note", **dates),
        *method,
    ]
    labels = [model.terms[place].label for place in freed]
    return report.TestResult(
        path.max(),
        p_value,
        (q,),
        report.Phrase("series.qlr.some", terms=labels) if terms else report.Phrase("series.stable"),
        report.Phrase("series.qlr.title"),
        "sup F",
        sentences([*notes, *(own.order.notes if own.order.is_file_order else [])]),
        tables={
            "path": pl.DataFrame({"time": own.times[ends], "statistic": path}).with_columns(bound_high=high)
        },
    )


def _limiting(
    largest: float, degrees: tuple[int, int], ends: NDArray[np.intp], n: int, confidence: float
) -> tuple[float, float]:
    """The p-value and the critical value, from the statistic's distribution in a long series."""
    q, df = degrees

    def p_value(statistic: float) -> float:
        # Each date's F is first put on the scale of χ², which keeps the size right in a short series.
        return sup_p_value(
            float(special.chdtri(q, max(special.fdtrc(q, df, statistic), 1e-300))), q, ends / n, n
        )

    # The log of the p-value is nearly a line in the statistic, so a few secants find the critical value.
    def gap(statistic: float) -> float:
        return float(np.log(max(p_value(statistic), 1e-300) / (1 - confidence)))

    one_date = float(special.fdtri(q, df, confidence))
    tried = [(each, gap(each)) for each in (one_date, 1.5 * one_date)]
    while abs(tried[-1][1]) > 1e-6 and len(tried) < _MOST_SECANTS and tried[-1][1] != tried[-2][1]:
        (first, before), (last, after) = tried[-2:]
        following = max(last - after * (last - first) / (after - before), one_date)
        tried.append((following, gap(following)))
    return p_value(largest), tried[-1][0]


def _classical(X: Array, residuals: Array, freed: list[int], ends: NDArray[np.intp], df: int) -> Array:
    """What the freed terms' early parts add to the sum of squares follows from running sums."""
    q = len(freed)
    Q = np.linalg.qr(X[:, [*freed, *sorted(set(range(X.shape[1])) - set(freed))]])[0]
    places = ends - 1
    products = np.cumsum(Q[:, :q, None] * Q[:, None, :], axis=0)[places]
    sizes, vectors = np.linalg.eigh(products[:, :, :q] - products @ products.transpose(0, 2, 1))
    sums = np.einsum("tij,ti->tj", vectors, np.cumsum(Q[:, :q] * residuals[:, None], axis=0)[places])
    gain = (sums**2 / np.where(sizes > 1e-14, sizes, np.nan)).sum(axis=1)
    return np.asarray(gain / q / (np.maximum(residuals @ residuals - gain, 1e-16 * gain) / df))


def _refitted(model: report.Model, X: Array, freed: list[int], ends: NDArray[np.intp]) -> Array:
    if len(ends) > _MOST_REFITS or model.covariance.distribution:
        raise report.NotApplicable(report.Phrase("series.too_large"), "Use `se: classical`, or `chow`.")
    names, rows = [added_name(place) for place in freed], np.arange(len(X))[:, None]

    def at(end: int) -> float:
        larger = model.with_terms(names, lambda block: block.X[:, freed] * (rows[block.rows] >= end))
        result = wald_of_added(larger, names, report.Phrase("series.qlr.collinear"))
        return result.statistic if len(larger.coef) == len(model.coef) + len(freed) else np.nan

    return np.array([at(end) for end in ends])


def sup_p_value(statistic: float, q: int, shares: Array, n: int) -> float:
    """The chance that the largest χ²(q) over these shares of the sample passes the statistic (Andrews, 1993).

    On the clock log(s / (1 − s)) its root is a diffusion. The chance that this stays below a bound is a sum
    over the eigenfunctions of its generator, which are found on a grid.
    """
    duration = float(np.ptp(special.logit(shares)))
    steps = (n * shares * (1 - shares)) ** -0.5
    bound = np.sqrt(statistic) + _OVERSHOOT * np.average(steps, weights=steps**2)
    tail = float(special.chdtrc(q, bound**2))
    if tail < _FAR_TAIL:
        return float(tail * (1 + duration * (bound**2 - q) / 2))
    edges = np.linspace(np.sqrt(special.chdtri(q, 1 - 1e-12)), bound, _CELLS + 1)
    if edges[0] >= bound:
        return 1.0
    width = edges[1] - edges[0]

    def density(radius: Array) -> Array:
        return np.asarray(
            np.exp(
                special.xlogy(q - 1, radius)
                - radius**2 / 2
                - (q / 2 - 1) * np.log(2)
                - special.gammaln(q / 2)
            )
        )

    mass, flow = density(edges[1:] - width / 2) * width, density(edges) / (2 * width)
    flow[0], flow[-1] = 0, 2 * flow[-1]
    rates, vectors = eigh_tridiagonal(
        (flow[:-1] + flow[1:]) / mass, -flow[1:-1] / np.sqrt(mass[:-1] * mass[1:])
    )
    return float(np.clip(tail - np.square(np.sqrt(mass) @ vectors) @ np.expm1(-rates * duration), 0, 1))
