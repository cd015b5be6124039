"""A declared reference level is the one left out, even where only collinearity calls for leaving one out."""

from collections.abc import Callable
from dataclasses import replace

from report.modeling.drawing import draw_sample
from report.modeling.fit import Fit
from report.modeling.sample import Sample


def without_references(
    estimate: Callable[[Sample], tuple[Sample, Fit]], sample: Sample, name: str
) -> tuple[Sample, Fit]:
    """In `treat:period | firm + year`, R gives every period a column, and then drops the last.

    Leaving out the reference instead is the same model, provided that as many parameters remain.
    """
    sample, fit = estimate(sample)
    dropped = set(fit.dropped)
    candidates = dict.fromkeys(
        (frozenset(each.variable for each in term.parts), part.variable)
        for term in sample.terms
        if term.name in dropped
        for part in term.parts
        if part.level and not part.reference and part.variable.first_levels
    )
    for candidate in candidates:
        plan = sample.selection.plan
        other, trial = estimate(draw_sample(replace(plan, contrasted=plan.contrasted | {candidate}), name))
        if len(trial.coef) == len(fit.coef):
            sample, fit = other, trial
    return sample, fit
