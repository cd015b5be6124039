"""The rows that a `by` model leaves to its other groups, which are not lost."""

from collections.abc import Sequence

from report.data.columns import Lost
from report.modeling.model import Model


def truly_lost(models: Sequence[Model]) -> dict[str, Sequence[Lost]]:
    """The rows that each model's sample lost, by its name, apart from those that another group has."""
    shared = _shared_out(models)
    return {model.name: model.sample.lost[model.family in shared :] for model in models}


def _shared_out(models: Sequence[Model]) -> set[str]:
    """The `by` models whose groups take every row between them, so that another group's rows are not lost."""
    left: dict[str, int] = {}
    for model in (model for model in models if model.variant and model.sample.selection.outside_subset):
        rows = model.sample.data.rows
        reasons = ((getattr(each.reason, "key", ""), each.rows) for each in model.sample.data.lost)
        grouped = rows - sum(count for key, count in reasons if key == "data.no_group")
        left[model.family] = left.get(model.family, grouped) - (rows - model.sample.selection.outside_subset)
    return {family for family, rows in left.items() if not rows}
