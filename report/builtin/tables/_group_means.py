"""Means by one grouping or by two, with the differences between two groups."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import polars as pl

import report
from report.builtin.tables._summaries import Measure, Summaries, summarise, summary_cell
from report.kits.columns import Level, Variable, commonest_levels, group_levels, group_number, ungrouped_note
from report.kits.tables import Row, stacked
from report.kits.text import labelled

_MOST_LEVELS = 12


@dataclass(frozen=True)
class _Mean:
    """NaN where a group is empty, or too small to give a variance."""

    value: float
    variance: float

    def __sub__(self, other: "_Mean") -> "_Mean":
        return _Mean(self.value - other.value, self.variance + other.variance)

    @property
    def cells(self) -> tuple[report.Number, report.Number]:
        return stacked(self.value, math.sqrt(self.variance), 4)


def one_way(
    variables: Sequence[Variable],
    by: Variable,
    measures: Sequence[Measure] | None,
    data: report.Dataset,
    words: report.Words,
) -> report.Table:
    """A column for each group. A factor's rows are the shares of its levels."""
    levels = group_levels(by, data)
    lines = [line for variable in variables for line in _lines(variable, data, words)]
    columns = [*(expr for _, expr in lines), by.expr.is_null()]
    found = summarise(
        data, columns, ["n", "missing", "mean", "sd", *(measures or ())], [group_number(by, levels)]
    )
    groups, paired = [(place,) for place in range(len(levels))], len(levels) == 2
    rows: list[Row] = []
    for place, (label, _) in enumerate(lines):
        gap = (_mean(found, (1,), place) - _mean(found, (0,), place)).cells if paired else ()
        if measures is None:
            means, spreads = ([found[group][place, m] for group in groups] for m in ("mean", "sd"))
            rows.append(Row([label, *map(report.Number, means), *gap[:1]]))
            beneath = (report.Number(spread, parenthesized=True) for spread in spreads)
            rows.append(Row(["", *beneath, *gap[1:]], attached=True))
        for line, measure in enumerate(measures or ()):
            cells = [summary_cell(measure, found[group][place, measure]) for group in groups]
            last = gap[:1] if measure == "mean" else [None] * paired
            name = words(f"tables.measure.{measure}")
            rows.append(Row(["" if line else label, name, *cells, *last], rule_above=not line))
    stubs = [""] * (1 if measures is None else 2)
    sizes = [summary_cell("n", found[group][len(lines), "n"]) for group in groups]
    rows.append(Row([words("tables.sample.rows"), *stubs[1:], *sizes, *[None] * paired], rule_above=True))
    notes = [words("tables.describe.means")] if measures is None else []
    notes += [words("tables.describe.difference")] if paired and measures is None else []
    notes += [words("tables.describe.shares")] if any(variable.is_factor for variable in variables) else []
    if any(each[place, "missing"] for each in found.values() for place in range(len(lines))):
        notes.append(words("tables.describe.skips_missing"))
    return report.Table(
        [*stubs, *_headings(levels, words)],
        rows,
        words("tables.describe.by_title", by=by.label),
        [*notes, *ungrouped_note([by], data, words)],
        [("", len(stubs)), (labelled(by, words), len(levels))],
        len(stubs),
    )


def two_way(
    variable: Variable, by: Sequence[Variable], data: report.Dataset, words: report.Words
) -> report.Table:
    """The first grouping makes the rows. Two by two, the corner is the difference in differences."""
    down, across = (group_levels(each, data) for each in by)
    numbers = [group_number(by[0], down), group_number(by[1], across)]
    found = summarise(data, [variable.expr], ["n", "mean", "sd"], numbers)
    means = [[_mean(found, (i, j), 0) for j in range(len(across))] for i in range(len(down))]
    if len(across) == 2:
        means = [[*row, row[1] - row[0]] for row in means]
    if len(down) == 2:
        means.append([second - first for first, second in zip(*means, strict=True)])
    rows = []
    for place, (name, row) in enumerate(zip(_headings(down, words), means, strict=True)):
        rows.append(Row([name, *(each.cells[0] for each in row)], rule_above=place == len(down)))
        rows.append(Row(["", *(each.cells[1] for each in row)], attached=True))
    sizes = [int(each[0, "n"] or 0) for each in found.values()] or [0]
    key = "equal_cells" if min(sizes) == max(sizes) else "cells"
    notes = [words(f"tables.describe.{key}", fewest=min(sizes), most=max(sizes), total=sum(sizes))]
    notes += [words("tables.describe.corner")] if len(down) == len(across) == 2 else []
    return report.Table(
        [labelled(by[0], words), *_headings(across, words)],
        rows,
        words("tables.describe.two_way_title", of=labelled(variable, words), by=[each.label for each in by]),
        [*notes, *ungrouped_note(by, data, words)],
        [("", 1), (labelled(by[1], words), len(across))],
    )


def _lines(variable: Variable, data: report.Dataset, words: report.Words) -> Iterator[tuple[str, pl.Expr]]:
    if variable.type == "logical" or not variable.is_factor:
        yield labelled(variable, words), variable.expr
        return
    levels, total = commonest_levels(variable, data, _MOST_LEVELS)
    for level in levels:
        yield words("model.level", of=variable.label, level=level.name), variable.expr == level.value
    if rest := total - len(levels):
        label = words("model.level", of=variable.label, level=words("tables.describe.others", count=rest))
        yield label, ~variable.expr.is_in([level.value for level in levels])


def _mean(found: Summaries, group: tuple[int, ...], place: int) -> _Mean:
    measures: tuple[Measure, ...] = ("n", "mean", "sd")
    n, mean, sd = (found.get(group, {}).get((place, measure)) for measure in measures)
    return _Mean(math.nan if mean is None else mean, sd**2 / n if n and sd is not None else math.nan)


def _headings(levels: Sequence[Level], words: report.Words) -> list[str]:
    names = [level.name for level in levels]
    return (
        [*names, words("tables.describe.minus", first=names[0], second=names[1])]
        if len(names) == 2
        else names
    )
