"""The columns that an output shows, and the groups into which they put the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

import report
from report.data.variables import Level, Variable

MAX_GROUPS = 60


def chosen_columns(
    columns: Sequence[str] | None, data: report.Dataset, results: report.Results, besides: Sequence[str] = ()
) -> list[Variable]:
    """The columns named, or else those that the report uses, less the time, the unit and `besides`."""
    left_out = {data.time, data.unit, *besides}
    names = columns or [name for name in results.dataset.columns if name not in left_out]
    return [data.column(name) if data.find(name) else data.variable(name) for name in dict.fromkeys(names)]


def numeric_columns(
    columns: Sequence[str] | None, data: report.Dataset, results: report.Results, besides: Sequence[str] = ()
) -> list[Variable]:
    """As `chosen_columns`, but only numbers. A named column that holds anything else is refused."""
    chosen = chosen_columns(columns, data, results, besides)
    if columns and (other := next((v for v in chosen if v.type not in ("number", "logical")), None)):
        raise report.NotApplicable(f"`{other.name}` does not hold numbers", "Name numeric columns only.")
    numbers = chosen if columns else [v for v in chosen if v.type == "number" and not v.is_factor]
    if not numbers:
        raise report.NotApplicable("the report uses no numeric column", "Name the columns to show.")
    return numbers


def some_columns_note(shown: int, total: int, words: report.Words) -> list[str]:
    """The note that only some columns are shown, if that is so."""
    return [words("tables.some_columns", shown=shown, total=total)] if shown < total else []


def group_levels(by: Variable, data: report.Dataset) -> tuple[Level, ...]:
    """The levels of a column that groups an output. Declines more than 60."""
    values = data.frame.select(by.expr.alias("value")).drop_nulls().unique().head(MAX_GROUPS + 1).collect()
    if not 0 < values.height <= MAX_GROUPS:
        raise report.NotApplicable(
            f"`by` takes a column with 1 to {MAX_GROUPS} values, and `{by.name}` has "
            + ("more" if values.height else "none"),
            "Name a column of categories, or make one with `derive`.",
        )
    levels = by.shown_levels(values.to_series())
    if by.name == data.time:
        return tuple(Level(level.value, data.period_text(level.value)) for level in levels)
    return levels


def group_number(by: Variable, levels: Sequence[Level]) -> pl.Expr:
    """Each row's place among the levels; null for a row in no group."""
    return by.expr.replace_strict([level.value for level in levels], range(len(levels)), default=None)


def ungrouped_note(by: Sequence[Variable], data: report.Dataset, words: report.Words) -> list[str]:
    """The note that counts the rows in no group, if there are any."""
    count = data.frame.select(pl.any_horizontal(v.expr.is_null() for v in by).sum()).collect().item()
    return [words("tables.ungrouped", count=count, by=[v.label for v in by])] if count else []


@dataclass(frozen=True)
class Grouping:
    """An output's groups, with the notes about them.

    Without `by`, every row is in one nameless group.
    """

    by: Variable | None
    levels: tuple[Level, ...]
    notes: list[str]

    @property
    def names(self) -> list[str]:
        return [level.name for level in self.levels]

    @property
    def number(self) -> pl.Expr:
        return group_number(self.by, self.levels) if self.by else pl.lit(0)

    def each(self) -> list["Grouping"]:
        return [replace(self, levels=(level,)) for level in self.levels]

    def titled(self, title: str, words: report.Words) -> str:
        return words("charts.by", title=title, by=self.by.label) if self.by else title


def grouping(by: str | None, data: report.Dataset, words: report.Words) -> Grouping:
    """The groups of an output's `by` option."""
    if by is None:
        return Grouping(None, (Level(None, ""),), [])
    variable = data.column(by)
    return Grouping(variable, group_levels(variable, data), ungrouped_note([variable], data, words))


def commonest_levels(variable: Variable, data: report.Dataset, most: int) -> tuple[dict[Level, int], int]:
    """The count of each of the commonest levels, in the levels' order, and how many levels there are."""
    counts = data.frame.select(value=variable.expr).drop_nulls().group_by("value").len()
    ranked = counts.with_columns(levels=pl.len()).sort("len", "value", descending=[True, False])
    top = ranked.head(most).collect()
    sizes = dict(top.select("value", "len").iter_rows())
    total = top["levels"][0] if sizes else 0
    return {level: sizes[level.value] for level in variable.shown_levels(sizes)}, total
