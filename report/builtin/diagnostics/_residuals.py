"""Residuals as the diagnostics examine them, and what a model must be like for that to mean something."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

import report
from report.kits.stats import Array, FittedBlock, side_by_side
from report.kits.text import Text

#: With no more rows than this for each fixed effect, the residuals no longer resemble the errors.
_ROWS_PER_EFFECT = 5


def sentences(notes: Sequence[Text]) -> Text:
    """Several notes as one. Any that is empty is left out."""
    kept = [note for note in notes if note]
    return reduce(lambda a, b: report.Phrase("diagnostics.sentences", first=a, second=b), kept or [""])


def has_fixed_effects(model: report.Model) -> bool:
    """The one mean that a demeaned model absorbs is an intercept, and does not count."""
    return bool(model.sample.slopes) or any(groups.count > 1 for groups in model.sample.effects)


def regressors(model: report.Model, block: FittedBlock) -> Array:
    """The block's X, after a column of ones if the model has absorbed its constant."""
    return side_by_side(np.ones_like(block.y), block.X) if model.sample.effects else block.X


def standardized(model: report.Model) -> Iterator[tuple[FittedBlock, Array]]:
    """Each block with √w·e / s, rescaled so that a small fixed-effect group shows no smaller variance."""
    # With one degree of freedom, the regressors alone fix the residuals' pattern.
    if model.df_residual < 2:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    absorbed = model.fit.absorbed if has_fixed_effects(model) else None
    if absorbed and model.sample.n <= _ROWS_PER_EFFECT * absorbed.parameters:
        raise report.NotApplicable(report.Phrase("diagnostics.small_groups", rows=_ROWS_PER_EFFECT))
    sigma = model.fit.stats.get("sigma") or 1.0
    for block in model.blocks():
        residuals = block.source.weighted(block.residuals) / sigma
        for share in absorbed.shares(block.source) if absorbed else ():
            residuals /= np.sqrt(np.where(share < 1, 1 - share, 1))
        yield block, residuals


def weight_notes(model: report.Model) -> list[Text]:
    return [report.Phrase("diagnostics.weighted")] if model.sample.weights else []
