"""Questions that estimators, tests and outputs alike ask of a model, or of several."""

from collections.abc import Hashable, Sequence

import numpy as np

import report
from report.data.variables import Variable
from report.modeling.blocks import Array, Block
from report.modeling.groups import Groups

#: Staiger and Stock's (1997) rule of thumb: instruments are weak below this first-stage F.
WEAK_F = 10


def has_probability_link(model: report.Model) -> bool:
    """Whether the model is a logit or a probit of its index."""
    return model.fit.link is not None and model.fit.link.name in ("logit", "probit")


def named_effects(sample: report.Sample) -> list[Groups]:
    """The fixed effects, less the one mean that a demeaned model absorbs."""
    return [groups for groups in sample.effects if groups.name]


def require_residuals(model: report.Model) -> None:
    """Decline a perfect fit."""
    if model.is_perfect:
        raise report.NotApplicable(report.Phrase("model.perfect_fit"))


def is_plain_least_squares(model: report.Model) -> bool:
    """Whether it is least squares with no weights, offset, effects or instruments."""
    sample = model.sample
    return (
        model.fit.is_least_squares
        and bool(model.line)
        and not (sample.weights or sample.effects or sample.offset)
    )


def weights_of(block: Block) -> Array:
    """The block's weights, or ones."""
    return np.ones(len(block.y)) if block.weights is None else block.weights


def weighted_residuals(model: report.Model) -> Array:
    """√w·e, for every row."""
    return np.concatenate([block.source.weighted(block.residuals) for block in model.blocks()])


def identity_of(variable: Variable, sample: report.Sample, *, shift_matters: bool = False) -> Hashable:
    """The same for `log(x)` and `log_x`, and for `x` and a demeaned `x` whose mean the model absorbs."""
    lineage = variable.lineage
    operations = lineage.operations
    while operations and operations[0].name == "demean" and not shift_matters:
        if not (sample.from_demeaning or (sample.has_constant and not operations[0].by)):
            break
        operations = operations[1:]
    # Two models' own transforms may give one name to different things.
    column = sample.data.columns.get(lineage.base)
    return lineage.base, operations, column and column.definition


def outcomes_differ(models: Sequence[report.Model]) -> bool:
    """Whether the models explain different things."""
    return len({_outcome(model.sample) for model in models}) > 1


def _outcome(sample: report.Sample) -> Hashable:
    # Demeaning by groups changes what there is to explain; taking out one mean does not.
    by_groups = any(operation.by for operation in sample.outcome.lineage.operations)
    return identity_of(sample.outcome, sample, shift_matters=by_groups)


def samples_differ(models: Sequence[report.Model]) -> bool:
    """Whether the models use different rows."""
    first, *others = (model.sample for model in models)
    if any(sample.n != first.n for sample in others):
        return True
    if all(not sample.lost and sample.data.frame is first.data.frame for sample in (first, *others)):
        return False
    rows = first.row_numbers()
    return any(not sample.row_numbers().equals(rows) for sample in others)
