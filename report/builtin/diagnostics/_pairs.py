"""What two models must share before a test can compare them."""

import numpy as np

import report


def require_same_data(model: report.Model, smaller: report.Model) -> None:
    n, other = model.sample.n, smaller.sample.n
    remedy = 'Give both the same `subset`, such as `subset: "!is.na(x)"` for a column that one of them lacks.'
    if n != other:
        counts = {"larger": model.name, "smaller": smaller.name, "n": n, "other": other}
        raise report.NotApplicable(report.Phrase("diagnostics.nested.counts", **counts), remedy)
    if not model.sample.row_numbers().equals(smaller.sample.row_numbers()):
        raise report.NotApplicable(report.Phrase("diagnostics.nested.rows", n=n), remedy)
    for part, name in (("y", "outcome"), ("weights", "weights")):
        if not np.allclose(model.whole(part), smaller.whole(part), rtol=1e-13, atol=0, equal_nan=True):
            raise report.NotApplicable(
                report.Phrase(f"diagnostics.nested.{name}"), "Give both the same, or use `hypothesis`."
            )


def has_effects_of(model: report.Model, other: report.Model) -> bool:
    """Whether the model absorbs every grouping that the other does, or a finer one, and every slope."""
    slopes = {slope.name for slope in model.sample.slopes}
    return all(slope.name in slopes for slope in other.sample.slopes) and all(
        any(own.is_nested_in(groups) for own in model.sample.effects)
        or (groups.count == 1 and model.sample.intercept)
        for groups in other.sample.effects
    )
