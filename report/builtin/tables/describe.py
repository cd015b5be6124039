from collections.abc import Sequence
from typing import Annotated

from pydantic import Field

import report
from report.builtin.tables._group_means import Testing, one_way, two_way
from report.builtin.tables._summaries import Measure, summarise, summary_cell
from report.kits.columns import Variable, VariableName, chosen_columns, commonest_levels, numeric_columns
from report.kits.tables import Cell, Row, Stars
from report.kits.text import labelled, period_ends

_MOST_LEVELS = 12
_ROUNDING = 1e-13
#: A median needs its whole column in memory, so beyond this many rows it must be asked for.
_ROWS_WITH_MEDIAN = 1_000_000


@report.output(no_defaults=["statistics"])
def describe(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[VariableName] | None = None,
    by: Annotated[list[report.ColumnName], Field(max_length=2)] | None = None,
    statistics: Annotated[list[Measure], Field(min_length=1)] | None = None,
    cluster: report.ColumnName | None = None,
    stars: Stars = False,
) -> list[report.Table]:
    """Summary statistics of numbers, and the counts of a factor's levels.

    Without `columns`, it takes those that the report uses. With one `by` column, the groups stand side
    by side; with two, each column gets a table of means. Two groups also get their difference, so two
    by two gives the difference in differences. `statistics` chooses what is shown of each number.
    A difference has Welch's p-value, or with `cluster` a clustered one. On a panel, `cluster` is the unit
    by default. `stars` marks a difference.

    Example:
        describe: {columns: [wage], by: [gender, union]}
    """
    groupings = [data.column(name) for name in by or ()]
    if cluster and not by:
        raise report.ReportError("`cluster` is for a difference between groups", "Add `by`, or remove it.")
    testing = Testing(data.column(cluster) if cluster else _unit(data, by), stars, is_asked=bool(cluster))
    if len(groupings) == 2:
        if statistics not in (None, ["mean"]):
            raise report.ReportError("with two `by` columns the table holds means", "Remove `statistics`.")
        numbers = numeric_columns(columns, data, results, by or ())
        return [two_way(variable, groupings, testing, data, words) for variable in numbers]
    variables = chosen_columns(columns, data, results, by or ())
    numbers = [each for each in variables if not each.is_factor and each.type == "number"]
    factors = [each for each in variables if each.is_factor]
    dates = [each for each in variables if not each.is_factor and each.type == "date"]
    if not (numbers or factors or (dates and not by)):
        raise report.NotApplicable("there is no column to describe", "Name the columns to show.")
    if groupings:
        return [one_way([*numbers, *factors], groupings[0], statistics, testing, data, words)]
    tables = [_numbers(numbers, statistics, data, words)] if numbers else []
    return tables + ([_categories(factors, dates, data, words)] if factors or dates else [])


def _unit(data: report.Dataset, by: Sequence[str] | None) -> Variable | None:
    """A panel's unit, whose rows are not independent, if a difference can be clustered by it."""
    if not (by and data.unit and data.time) or data.unit in by:
        return None
    unit = data.column(data.unit)
    return None if data.frame.select(unit.expr.null_count()).collect().item() else unit


def _numbers(
    variables: Sequence[Variable],
    asked: Sequence[Measure] | None,
    data: report.Dataset,
    words: report.Words,
) -> report.Table:
    measures: list[Measure] = list(asked or ("n", "missing", "mean", "sd", "min", "median", "max"))
    notes = []
    if not asked and data.rows > _ROWS_WITH_MEDIAN:
        measures.remove("median")
        notes.append(words("tables.describe.no_median", limit=_ROWS_WITH_MEDIAN))
    found = summarise(data, [variable.expr for variable in variables], measures)[()]
    if not asked and not any(found[place, "missing"] for place in range(len(variables))):
        measures.remove("missing")
    for place in range(len(variables)):
        # The mean of a standardized column is zero but for rounding.
        if (mean := found.get((place, "mean"))) and abs(mean) < _ROUNDING * (found.get((place, "sd")) or 0):
            found[place, "mean"] = 0.0
    rows: list[list[Cell]] = [
        [labelled(variable, words), *(summary_cell(measure, found[place, measure]) for measure in measures)]
        for place, variable in enumerate(variables)
    ]
    header = ["", *(words(f"tables.measure.{measure}") for measure in measures)]
    return report.Table(header, rows, words("tables.describe.title"), notes)


def _categories(
    factors: Sequence[Variable],
    dates: Sequence[Variable],
    data: report.Dataset,
    words: report.Words,
) -> report.Table:
    rows = []
    for variable in (*factors, *dates):
        for place, (name, count) in enumerate(_counts(variable, data, words)):
            share = report.Number(count / data.rows, "percent", decimals=1)
            cells: list[Cell] = [
                "" if place else labelled(variable, words),
                name,
                report.Number(count, "count"),
                share,
            ]
            rows.append(Row(cells, rule_above=not place))
    header = ["", *(words(f"tables.describe.{key}") for key in ("level", "count", "share"))]
    return report.Table(header, rows, words("tables.describe.factors_title"), stub_columns=2)


def _counts(variable: Variable, data: report.Dataset, words: report.Words) -> list[tuple[str, int]]:
    known = data.frame.select(variable.expr.count()).collect().item()
    if variable.is_factor:
        counts, levels = commonest_levels(variable, data, _MOST_LEVELS)
        if known > _MOST_LEVELS and levels == known:
            counts = {}  # Identifiers: no value is commoner than another.
        lines = [(level.name, count) for level, count in counts.items()]
        if rest := levels - len(counts):
            key = "tables.describe.others" if counts else "tables.describe.distinct"
            lines.append((words(key, count=rest), known - sum(counts.values())))
    else:
        ends = period_ends(data.frame.select(day=variable.expr), data, "day")
        lines = [(words("tables.to").join(ends), known)] if known else []
    return lines + ([(words("tables.measure.missing"), data.rows - known)] if known < data.rows else [])
