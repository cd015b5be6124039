"""What the tests of a model against a rival that it does not nest have in common."""

from dataclasses import replace

import report
from report.builtin.diagnostics._added import added_name
from report.builtin.diagnostics._pairs import has_effects_of, require_same_data
from report.kits.stats import Array


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"specification.rival.{key}", **values)


def with_columns(model: report.Model, columns: Array) -> tuple[report.Model, list[int]]:
    """The model with these columns added, and the places of those that were not collinear."""
    names = [added_name(place) for place in range(columns.shape[1])]
    larger = model.with_terms(names, lambda block: columns[block.rows])
    return larger, [place for place, term in enumerate(larger.terms) if term.name in names]


def encompassing_model(model: report.Model, rival: report.Model) -> tuple[report.Model, list[int]]:
    """The model with the rival's terms too, and their places. Declines a pair that is nested."""
    is_plain = all(m.fit.is_least_squares and m.line and not m.sample.instruments for m in (model, rival))
    offsets = {m.sample.offset and m.sample.offset.name for m in (model, rival)}
    if not is_plain or len(offsets) > 1:
        raise report.NotApplicable(phrase("not_plain"))
    require_same_data(model, rival)
    if not (has_effects_of(model, rival) and has_effects_of(rival, model)):
        raise report.NotApplicable(phrase("not_plain"))
    both, added = with_columns(model, rival.whole("X"))
    if not added:
        raise report.NotApplicable(phrase("contained", rival=rival.name), f"Use `nested: {rival.name}`.")
    if both.df_residual == rival.df_residual:
        remedy = f"Put `nested: {model.name}` under `{rival.name}`."
        raise report.NotApplicable(phrase("contains", rival=rival.name), remedy)
    if both.is_perfect:
        raise report.NotApplicable(report.Phrase("diagnostics.perfect_with_added"))
    return both, added


def titled(result: report.TestResult, name: str, rival: report.Model) -> report.TestResult:
    return replace(result, title=phrase(name), null=phrase("null", rival=rival.label))
