"""Terms that are collinear but for the rounding of the data, such as shares kept to eight digits.

The kernel drops only what is collinear to the precision of its own arithmetic, so that hard polynomials keep
every term. The coefficient of a term that differs from the others by a file's rounding would be noise.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from report.data.index import HIDDEN
from report.data.variables import Variable
from report.errors import ReportError
from report.modeling.blocks import Array, Block
from report.modeling.design import Term
from report.modeling.fit import Fit
from report.modeling.matrices import is_upper, solve_upper
from report.modeling.parameters import terms_of
from report.modeling.regression import regress, triangle_of
from report.modeling.sample import Sample

#: A term is nearly collinear if the earlier ones leave less than this share of its spread.
NEARLY = 1e-3
#: R's `lm` drops a term of which less than this share of its size is left.
_LM_TOLERANCE = 1e-7
#: Swept of fixed effects a term is smaller, while its rounding is not.
_SWEPT_TOLERANCE = 1e-6
_ROUNDED_DIGITS = 12


@dataclass(frozen=True)
class NearlyCollinear:
    """`left` is the share of the term's size that the earlier terms do not explain."""

    term: Term
    left: float


def estimate_despite_rounding(estimate: Callable[[Sample], Fit], sample: Sample) -> tuple[Sample, Fit]:
    """The basis of a line's own fit shows such terms, so a sample that has none costs no further pass."""
    try:
        fit = estimate(sample)
    except ReportError:
        # They can keep an iterative estimator from converging at all.
        if cleared := _without_rounding(sample, _suspects(sample)):
            return cleared, estimate(cleared)
        raise
    if fit.basis is None:
        return sample, fit
    suspects = nearly_collinear_in(fit, sample) if _is_plain(fit, sample) else _suspects(sample)
    cleared = _without_rounding(sample, suspects)
    return (cleared, estimate(cleared)) if cleared else (sample, fit)


def _is_plain(fit: Fit, sample: Sample) -> bool:
    """Whether each parameter is the coefficient of a column of X."""
    terms = terms_of(fit, sample)
    return not sample.curve and set(terms) <= set(sample.terms) and not any(t.equation for t in terms)


def nearly_collinear_in(fit: Fit, sample: Sample) -> list[NearlyCollinear]:
    if fit.basis is None or not _is_plain(fit, sample):
        return []
    return _nearly_collinear(sample, terms_of(fit, sample), fit.basis)


def _suspects(sample: Sample) -> list[NearlyCollinear]:
    if sample.curve or sample.selection.plan.optional:
        return []
    linear = regress(sample.blocks())
    return _nearly_collinear(sample, [sample.terms[column] for column in linear.kept], linear.basis)


def _nearly_collinear(sample: Sample, terms: Sequence[Term], basis: Array) -> list[NearlyCollinear]:
    """Powers and products of one column are left aside: their likeness is exact, and no sign of rounding."""
    if len(terms) < 2:
        return []
    places = []
    earlier: set[str] = set()
    for place, term in enumerate(terms):
        inputs = [name for part in term.parts for name in part.variable.inputs]
        if len(term.parts) == 1 and not term.endogenous and earlier.isdisjoint(inputs):
            places.append(place)
        earlier.update(inputs)
    # Their columns of R.
    if is_upper(basis):
        R = solve_upper(basis, np.equal.outer(np.arange(len(basis)), places).astype(float))
    else:
        R = triangle_of(np.asarray(np.linalg.inv(basis), dtype=float))[:, places]
    left, size = np.abs(R[places, range(len(places))]), np.linalg.norm(R, axis=0)
    spread = np.linalg.norm(R[int(sample.intercept) :], axis=0)
    suspects = np.flatnonzero(left < NEARLY * spread)
    return [NearlyCollinear(terms[places[at]], float(left[at] / size[at])) for at in suspects]


def _without_rounding(sample: Sample, suspects: Sequence[NearlyCollinear]) -> Sample | None:
    """The sample with the terms that hold only rounding set to zero, so that a fit drops them; else None."""
    tolerance = _SWEPT_TOLERANCE if sample.effects else _LM_TOLERANCE
    names = {
        each.term.name
        for each in suspects
        if each.left < tolerance and _is_rounded(each.term.parts[0].variable, sample)
    }
    columns = [place for place, term in enumerate(sample.terms) if term.name in names]

    def blocks() -> Iterator[Block]:
        for block in sample.blocks():
            X = block.X.copy(order="F")
            X[:, columns] = 0
            yield replace(block, X=X)

    return replace(sample, blocks=blocks) if columns else None


def _is_rounded(variable: Variable, sample: Sample) -> bool:
    """Whether it has fractions, but only those of single precision or of a few decimal digits."""
    if variable.is_factor:
        return False
    value = pl.col(f"{HIDDEN}value")
    shortened = (value.cast(pl.Float32).cast(pl.Float64), value.round_sig_figs(_ROUNDED_DIGITS))
    is_short = pl.any_horizontal(value.is_close(each, rel_tol=1e-15).all() for each in shortened)
    values = sample.select(variable.number.alias(f"{HIDDEN}value"))
    return bool(values.select(is_short & (value != value.round()).any()).collect().item())
