"""A chart's `by` option."""

from dataclasses import dataclass, replace

import polars as pl

import report
from report.builtin._columns import group_levels, group_number, ungrouped_note

#: More panels than this do not fit on a page.
MOST_PANELS = 18


@dataclass(frozen=True)
class Grouping:
    """Without `by`, every row is in one nameless group."""

    by: report.Variable | None
    levels: tuple[report.Level, ...]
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
    if by is None:
        return Grouping(None, (report.Level(None, ""),), [])
    variable = data.column(by)
    return Grouping(variable, group_levels(variable, data), ungrouped_note([variable], data, words))
