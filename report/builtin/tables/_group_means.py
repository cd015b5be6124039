"""Means by one grouping or by two, with the differences between two groups."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import polars as pl

import report
from report.builtin.tables._mean_errors import Group, Mean, clustered_means, independent_means
from report.builtin.tables._summaries import Measure, Summaries, summarise, summary_cell
from report.kits.columns import Level, Variable, commonest_levels, group_levels, group_number, ungrouped_note
from report.kits.stats import few_clusters
from report.kits.tables import Caveat, Cell, Row, Stars, stacked, star_count, star_levels, stars_note
from report.kits.text import labelled

_MOST_LEVELS = 12


@dataclass(frozen=True)
class Testing:
    """How differences are tested and marked."""

    cluster: Variable | None
    stars: Stars
    #: Whether the spec named the clusters.
    is_asked: bool

    def means(
        self,
        data: report.Dataset,
        found: Summaries,
        place: int,
        column: pl.Expr,
        by: Sequence[pl.Expr],
        groups: Sequence[Group],
    ) -> dict[Group, Mean]:
        if self.cluster:
            return clustered_means(data, column, by, groups, self.cluster)
        return independent_means(found, groups, place)

    def cells(self, mean: Mean, *, is_difference: bool = True) -> tuple[report.Number, report.Number]:
        stars = star_count(mean.p_value, star_levels(self.stars)) * is_difference
        return stacked(mean.value, mean.error, 4, stars=stars)

    def notes(self, means: Sequence[Mean], data: report.Dataset, words: report.Words) -> list[str]:
        if self.cluster:
            count = min(len(mean.parts) for mean in means)
            notes = [words("tables.describe.clustered", column=self.cluster.label, count=count)]
            notes += [Caveat(words.text(note)) for note in few_clusters(count)]
        elif data.unit and data.time:
            notes = [Caveat(words("tables.describe.panel", unit=data.column(data.unit).label))]
        else:
            notes = [words("tables.describe.independent")]
        return notes + ([stars_note(words, self.stars)] if self.stars else [])


def one_way(
    variables: Sequence[Variable],
    by: Variable,
    measures: Sequence[Measure] | None,
    testing: Testing,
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
    groups: list[Group] = [(place,) for place in range(len(levels))]
    paired = len(levels) == 2
    rows: list[Row] = []
    if testing.is_asked and not paired:
        raise report.ReportError(
            f"`cluster` is for a difference of two groups, and `{by.name}` has {len(levels)}",
            "Remove `cluster`.",
        )
    differences = []
    for place, (label, column) in enumerate(lines):
        gap: list[Cell] = []
        error: list[Cell] = []
        if paired:
            both = testing.means(data, found, place, column, [group_number(by, levels)], groups)
            differences.append(difference := both[1,] - both[0,])
            value, spread = testing.cells(difference)
            gap, error = [value, report.Number(difference.p_value, "p_value")], [spread, None]
        if measures is None:
            means, spreads = ([found[group][place, m] for group in groups] for m in ("mean", "sd"))
            rows.append(Row([label, *map(report.Number, means), *gap]))
            beneath = (report.Number(spread, parenthesized=True) for spread in spreads)
            rows.append(Row(["", *beneath, *error], attached=True))
        for line, measure in enumerate(measures or ()):
            cells = [summary_cell(measure, found[group][place, measure]) for group in groups]
            last = gap if measure == "mean" else [None] * len(gap)
            name = words(f"tables.measure.{measure}")
            rows.append(Row(["" if line else label, name, *cells, *last], rule_above=not line))
    stubs = [""] * (1 if measures is None else 2)
    sizes = [summary_cell("n", found[group][len(lines), "n"]) for group in groups]
    rows.append(
        Row([words("tables.sample.rows"), *stubs[1:], *sizes, *[None, None] * paired], rule_above=True)
    )
    notes = [words("tables.describe.means")] if measures is None else []
    notes += [words("tables.describe.difference")] if paired and measures is None else []
    notes += testing.notes(differences, data, words) if paired else []
    notes += [words("tables.describe.shares")] if any(variable.is_factor for variable in variables) else []
    if any(each[place, "missing"] for each in found.values() for place in range(len(lines))):
        notes.append(words("tables.describe.skips_missing"))
    return report.Table(
        [*stubs, *_headings(levels, words), *[words("tables.p_value")] * paired],
        rows,
        words("tables.describe.by_title", by=by.label),
        [*notes, *ungrouped_note([by], data, words)],
        [("", len(stubs)), (labelled(by, words), len(levels))],
        len(stubs),
    )


def two_way(
    variable: Variable, by: Sequence[Variable], testing: Testing, data: report.Dataset, words: report.Words
) -> report.Table:
    """The first grouping makes the rows. Two by two, the corner is the difference in differences."""
    down, across = (group_levels(each, data) for each in by)
    numbers = [group_number(by[0], down), group_number(by[1], across)]
    found = summarise(data, [variable.expr], ["n", "mean", "sd"], numbers)
    groups = list(product(range(len(down)), range(len(across))))
    cells = testing.means(data, found, 0, variable.expr, numbers, groups)
    means = [[cells[i, j] for j in range(len(across))] for i in range(len(down))]
    if len(across) == 2:
        means = [[*row, row[1] - row[0]] for row in means]
    if len(down) == 2:
        means.append([second - first for first, second in zip(*means, strict=True)])
    rows = []
    for place, (name, row) in enumerate(zip(_headings(down, words), means, strict=True)):
        is_last = place == len(down)
        pairs = [
            testing.cells(each, is_difference=is_last or at == len(across)) for at, each in enumerate(row)
        ]
        rows.append(Row([name, *(value for value, _ in pairs)], rule_above=is_last))
        rows.append(Row(["", *(error for _, error in pairs)], attached=True))
    if len(down) == 2:
        p_values = (report.Number(each.p_value, "p_value") for each in means[-1])
        rows.append(Row([f"\N{EM SPACE}{words('tables.p_value')}", *p_values], attached=True))
    header = [labelled(by[0], words), *_headings(across, words)]
    if len(across) == 2 != len(down):
        header.append(words("tables.p_value"))
        last = (cell for row in means for cell in (report.Number(row[-1].p_value, "p_value"), None))
        rows = [replace(row, cells=[*row.cells, cell]) for row, cell in zip(rows, last, strict=True)]
    sizes = [int(each[0, "n"] or 0) for each in found.values()] or [0]
    key = "equal_cells" if min(sizes) == max(sizes) else "cells"
    notes = [words(f"tables.describe.{key}", fewest=min(sizes), most=max(sizes), total=sum(sizes))]
    notes += [words("tables.describe.corner")] if len(down) == len(across) == 2 else []
    notes += testing.notes(list(cells.values()), data, words)
    return report.Table(
        header,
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


def _headings(levels: Sequence[Level], words: report.Words) -> list[str]:
    names = [level.name for level in levels]
    return (
        [*names, words("tables.describe.minus", first=names[0], second=names[1])]
        if len(names) == 2
        else names
    )
