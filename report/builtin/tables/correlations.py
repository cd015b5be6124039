import math
from typing import Literal

import polars as pl

import report
from report.kits.columns import numeric_columns, some_columns_note
from report.kits.tables import Cell

_SHOWN_UNASKED, _MOST = 12, 100


@report.output
def correlations(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[report.ColumnName] | None = None,
    method: Literal["pearson", "spearman"] = "pearson",
) -> report.Table:
    """The correlation of each pair of numeric columns, on the rows that have both.

    Without `columns`, it takes the first twelve that the report uses. `spearman` correlates ranks.

    Example:
        correlations: [income, consumption]
    """
    found = numeric_columns(columns, data, results)
    variables = found if columns else found[:_SHOWN_UNASKED]
    if not 2 <= len(variables) <= _MOST:
        raise report.NotApplicable(f"it takes from 2 to {_MOST} numeric columns", "Name the columns to show.")
    pairs = [(i, j) for i in range(len(variables)) for j in range(i)]
    measures = []
    for i, j in pairs:
        first, second = (variables[place].expr.cast(pl.Float64) for place in (i, j))
        both = first.is_not_null() & second.is_not_null()
        correlation = pl.corr(pl.when(both).then(first), pl.when(both).then(second), method=method)
        measures += [correlation.alias(f"r {i} {j}"), both.sum().alias(f"n {i} {j}")]
    row = data.frame.select(measures).collect().row(0)
    values, sizes = dict(zip(pairs, row[::2], strict=True)), row[1::2]
    rows: list[list[Cell]] = [
        [
            f"({i + 1}) {words.text(variable.label)}",
            *(
                report.Number(values.get((i, j), 1), decimals=3) if j <= i else None
                for j in range(len(variables))
            ),
        ]
        for i, variable in enumerate(variables)
    ]
    key = "tables.correlations.same_rows" if min(sizes) == max(sizes) else "tables.correlations.pairwise"
    notes = [words(key, fewest=min(sizes), most=max(sizes))]
    if any(value is None or math.isnan(value) for value in values.values()):
        notes.append(words("tables.correlations.undefined"))
    notes += some_columns_note(len(variables), len(found), words)
    header = ["", *(f"({place + 1})" for place in range(len(variables)))]
    return report.Table(header, rows, words(f"tables.correlations.{method}"), notes)
