"""Separation: terms that predict some outcomes perfectly, so that the likelihood has no maximum.

As the estimates run off to infinity, the separated rows' residuals vanish. A strong but finite effect
fits some rows as closely, but there the other rows still determine every coefficient.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.estimators._families import Family
from report.builtin.estimators._outcome import Outcome
from report.kits.stats import Array, Block, Regression, regress

#: A row with a smaller residual is predicted perfectly. A term that rests on it has an error above 10,000.
_PERFECT = 1e-8
_NAMES_LISTED = 8
_Blocks = Callable[[], Iterator[Block]]


def refuse_separation(
    sample: report.Sample,
    terms: Sequence[report.Term],
    blocks: _Blocks,
    coef: Array,
    family: Family,
    outcome: Outcome,
) -> None:
    def perfect(block: Block) -> NDArray[np.bool_]:
        residuals = family.derivatives(block.y, block.index(coef))[1]
        return np.asarray(
            (np.abs(residuals) < _PERFECT * outcome.scale) & (family.is_binary | (block.y == 0))
        )

    def other_rows() -> Iterator[Block]:
        return (Block(block.X * ~perfect(block)[:, None], block.y) for block in blocks())

    count = sum(int(perfect(block).sum()) for block in blocks())
    if not count or (others := regress(other_rows())).rank == len(coef):
        return
    culprits = _undetermined(others, other_rows, len(coef))
    if family.is_binary and (alone := culprits & _separate_alone(blocks)).any():
        culprits = alone
    names = [term.name for term, guilty in zip(terms, culprits, strict=True) if guilty and term.parts]
    raise separation_error(sample, family, names, count)


def separation_error(
    sample: report.Sample, family: Family, names: Sequence[str], count: int
) -> report.ReportError:
    listed = ", ".join(f"`{name}`" for name in names[:_NAMES_LISTED])
    more = f" and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else ""
    rows = f"all {count:,}" if count == sample.n else f"{count:,} of the {sample.n:,}"
    return report.ReportError(
        f"separation: {listed}{more} {'predicts' if len(names) == 1 else 'together predict'} "
        f"{'' if family.is_binary else 'a zero in '}`{sample.outcome.name}` perfectly in {rows} rows"
        f"{', given the fixed effects' if sample.effects else ''}, "
        "so no finite estimate exists",
        "Remove the term, merge its rare categories, or leave those rows out with `subset`.",
    )


def _undetermined(others: Regression, other_rows: _Blocks, k: int) -> NDArray[np.bool_]:
    """The columns that are collinear on the other rows, and those that they are combinations of."""
    lost = np.ones(k, dtype=bool)
    lost[others.kept] = False
    products, squares = np.zeros((others.rank, lost.sum())), np.zeros(k)
    for block in other_rows():
        products += (block.X[:, ~lost] @ others.basis).T @ block.X[:, lost]
        squares += np.square(block.X).sum(axis=0)
    shares = np.abs(others.basis @ products) * np.sqrt(squares[~lost, None])
    lost[others.kept] = (shares > 1e-6 * np.sqrt(squares[lost])).any(axis=1)
    return lost


def _separate_alone(blocks: _Blocks) -> NDArray[np.bool_]:
    """The columns in which a single threshold parts the two outcomes."""
    lows, highs = [], []
    for block in blocks():
        sides = [block.X[block.y == side] for side in (0, 1)]
        lows.append([X.min(axis=0, initial=np.inf) for X in sides])
        highs.append([X.max(axis=0, initial=-np.inf) for X in sides])
    low, high = np.min(lows, axis=0), np.max(highs, axis=0)
    return np.asarray(((high[0] <= low[1]) | (high[1] <= low[0])) & (low.min(axis=0) < high.max(axis=0)))
