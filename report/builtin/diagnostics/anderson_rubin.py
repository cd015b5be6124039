import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
from scipy import special

import report
from report.kits import stats
from report.kits.text import Text, figure, percent

Piece = tuple[float, float]


@report.test
def anderson_rubin(model: report.Model, *, value: list[float] | None = None) -> report.TestResult:
    """Anderson and Rubin's test of the instrumented terms' coefficients, valid however weak the instruments.

    The null is that they equal `value`, one number for each, or else zero. It follows the model's `se`.
    With one instrumented term it also gives the confidence set: every value that the test does not reject.

    Example:
        tests:
          - anderson_rubin
    """
    terms = stats.instrumented(model)
    stats.require_residuals(model)
    values = [0.0] * len(terms) if value is None else value
    if len(values) != len(terms) or not np.isfinite(values).all():
        raise report.ReportError(
            f"`value` needs a finite number for each of {', '.join(f'`{term.name}`' for term in terms)}",
            "List them in that order.",
        )
    columns = stats.columns_of(model, terms)
    reduced = _reduced_form(model, columns, values)
    result = replace(
        reduced.test_zero(stats.excluded_in(reduced, model)),
        title=report.Phrase("instruments.anderson_rubin.title"),
        null=report.Phrase(
            "instruments.anderson_rubin.null",
            terms=[term.label for term in terms],
            values=[f"{each:g}".replace("-", "−") for each in values],
            count=len(terms),
        ),
    )
    if len(terms) > 1:
        return replace(result, note=report.Phrase("instruments.anderson_rubin.several"))
    pieces = _confidence_set(model, columns[0])
    is_bounded = bool(pieces) and bool(np.isfinite(pieces).all())
    told = _in_words(pieces, terms[0].label, model.confidence)
    ends = [[end if math.isfinite(end) else None for end in piece] for piece in pieces]
    table = pl.DataFrame(ends, {"conf_low": pl.Float64, "conf_high": pl.Float64}, orient="row")
    return replace(result, note=told, caution="" if is_bounded else told, tables={"set": table})


def _reduced_form(model: report.Model, columns: list[int], values: list[float]) -> report.Model:
    return stats.on_instruments(model, lambda block: block.y - block.X[:, columns] @ np.array(values))


def _confidence_set(model: report.Model, column: int) -> list[Piece]:
    """Exactly, with no grid. At β = estimate + t · step, the instruments' coefficients g are linear in t and
    their covariance V is quadratic, so three fits give both. The ends solve det(c·V − g·g') = 0.
    """
    from scipy.linalg import eigvals

    centre = float(model.coef[column])
    step = math.sqrt(report.Covariance(model.fit.vcov, basis=model.fit.basis).vcov[column, column])
    fits = [_reduced_form(model, [column], [centre + t * step]) for t in (-1, 0, 1)]
    places = stats.excluded_in(fits[1], model)
    scale = fits[1].inference.std_errors(np.eye(len(fits[1].coef))[places])
    below, g, above = (fit.coef[places] / scale for fit in fits)
    before, V, after = (fit.covariance.vcov[np.ix_(places, places)] / np.outer(scale, scale) for fit in fits)
    slope, linear, square = (above - below) / 2, (after - before) / 2, (after + before) / 2 - V
    count, df = len(places), fits[1].inference.df
    c = (
        count * special.fdtri(count, df, model.confidence)
        if df
        else special.chdtri(count, 1 - model.confidence)
    )
    A0 = c * V - np.outer(g, g)
    A1 = c * linear - np.outer(g, slope) - np.outer(slope, g)
    A2 = c * square - np.outer(slope, slope)
    zero, one = np.zeros_like(V), np.eye(count)
    roots = eigvals(np.block([[zero, one], [-A0, -A1]]), np.block([[one, zero], [zero, A2]]))
    ends = sorted({float(root.real) for root in roots if np.isfinite(root) and root.imag == 0})

    pieces: list[Piece] = []
    for low, high in pairwise([-math.inf, *ends, math.inf]):
        t = math.tan((math.atan(low) + math.atan(high)) / 2)
        if np.linalg.eigvalsh(A0 + t * A1 + t * t * A2)[0] >= 0:
            pieces.append((pieces.pop()[0] if pieces and pieces[-1][1] == low else low, high))
    return [(centre + low * step, centre + high * step) for low, high in pieces]


def _in_words(pieces: list[Piece], term: Text, confidence: float) -> Text:
    def phrase(key: str, **values: object) -> report.Phrase:
        return report.Phrase(f"instruments.anderson_rubin.{key}", **values)

    def told(low: float, high: float) -> Text:
        if math.isinf(low):
            return phrase("below", high=figure(high))
        if math.isinf(high):
            return phrase("above", low=figure(low))
        return phrase("between", low=figure(low), high=figure(high))

    about = {"term": term, "level": percent(confidence)}
    if not pieces or pieces == [(-math.inf, math.inf)]:
        return phrase("everything" if pieces else "empty", **about)
    key = "bounded" if np.isfinite(pieces).all() else "unbounded"
    return phrase(key, pieces=[told(*piece) for piece in pieces], **about)
