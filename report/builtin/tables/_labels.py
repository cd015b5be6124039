"""How variables, levels and rows are named for readers, and which columns an output shows unasked."""

from collections.abc import Sequence

import polars as pl

import report

MAX_GROUPS = 60


def with_unit(label: report.Text, unit: str, words: report.Words) -> str:
    return words("tables.aside", text=label, aside=unit) if unit else words.text(label)


def labelled(variable: report.Variable, words: report.Words) -> str:
    return with_unit(variable.label, variable.unit, words)


def predicted(model: report.Model, words: report.Words) -> str:
    """What the model's fit is of: the outcome or, if that has two values, the probability of one."""
    outcome, link = model.sample.outcome, model.fit.link
    if not (outcome.is_factor or (link and link.name in ("logit", "probit"))):
        return labelled(outcome, words)
    levels = model.sample.levels.get(outcome)
    event = report.Phrase("model.level", of=outcome.label, level=levels[1].name) if levels else outcome.label
    return words("charts.fit.probability", of=event)


def percent(share: float) -> str:
    return report.format_number(report.Number(round(share, 10), "percent"))


def row_names(sample: report.Sample, positions: Sequence[int], words: report.Words) -> list[str]:
    names = sample.row_names(positions)
    is_indexed = sample.data.time or sample.data.unit
    return names if is_indexed else [words("tables.row", number=name) for name in names]


def chosen_columns(
    columns: Sequence[str] | None, data: report.Dataset, results: report.Results, besides: Sequence[str] = ()
) -> list[report.Variable]:
    """The columns named, or else those that the report uses, less the time, the unit and `besides`."""
    left_out = {data.time, data.unit, *besides}
    names = columns or [name for name in results.dataset.columns if name not in left_out]
    return [data.column(name) for name in dict.fromkeys(names)]


def numeric_columns(
    columns: Sequence[str] | None, data: report.Dataset, results: report.Results, besides: Sequence[str] = ()
) -> list[report.Variable]:
    """Likewise, but only numbers. A named column that holds anything else is refused."""
    chosen = chosen_columns(columns, data, results, besides)
    if columns and (other := next((v for v in chosen if v.type not in ("number", "logical")), None)):
        raise report.NotApplicable(f"`{other.name}` does not hold numbers", "Name numeric columns only.")
    numbers = chosen if columns else [v for v in chosen if v.type == "number" and not v.is_factor]
    if not numbers:
        raise report.NotApplicable("the report uses no numeric column", "Name the columns to show.")
    return numbers


def group_levels(by: report.Variable, data: report.Dataset) -> tuple[report.Level, ...]:
    values = data.frame.select(by.expr.alias("value")).drop_nulls().unique().head(MAX_GROUPS + 1).collect()
    if not 0 < values.height <= MAX_GROUPS:
        raise report.NotApplicable(
            f"`by` takes a column with 1 to {MAX_GROUPS} values, and `{by.name}` has "
            + ("more" if values.height else "none"),
            "Name a column of categories, or make one with `derive`.",
        )
    levels = by.levels(values.to_series())
    if by.name == data.time:
        return tuple(report.Level(level.value, data.period_text(level.value)) for level in levels)
    return levels


def group_number(by: report.Variable, levels: Sequence[report.Level]) -> pl.Expr:
    """Each row's place among the levels; null for a row in no group."""
    return by.expr.replace_strict([level.value for level in levels], range(len(levels)), default=None)


def ungrouped_note(by: Sequence[report.Variable], data: report.Dataset, words: report.Words) -> list[str]:
    count = data.frame.select(pl.any_horizontal(v.expr.is_null() for v in by).sum()).collect().item()
    return [words("tables.ungrouped", count=count, by=[v.label for v in by])] if count else []
