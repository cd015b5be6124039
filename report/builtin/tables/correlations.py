import math
from typing import Literal

import polars as pl
from scipy import special

import report
from report.kits.columns import VariableName, numeric_columns, some_columns_note
from report.kits.tables import Caveat, Cell, Stars, star_count, star_levels, stars_note

_SHOWN_UNASKED, _MOST = 12, 100


@report.output
def correlations(
    data: report.Dataset,
    results: report.Results,
    words: report.Words,
    *,
    columns: list[VariableName] | None = None,
    method: Literal["pearson", "spearman", "both"] = "pearson",
    stars: Stars = False,
) -> report.Table:
    """The correlation of each pair of numeric columns, on the rows that have both.

    Without `columns`, it takes the first twelve that the report uses. `spearman` correlates ranks, and `both`
    puts those above the diagonal. `stars` marks the correlations that differ from zero, by a t test.

    Example:
        correlations: [income, consumption]
    """
    found = numeric_columns(columns, data, results)
    variables = found if columns else found[:_SHOWN_UNASKED]
    if not 2 <= len(variables) <= _MOST:
        raise report.NotApplicable(f"it takes from 2 to {_MOST} numeric columns", "Name the columns to show.")
    # Each pair's method, keyed by its row and its column.
    pairs = {
        (i, j): "spearman" if method == "spearman" else "pearson"
        for i in range(len(variables))
        for j in range(i)
    }
    pairs |= {(j, i): "spearman" for i, j in pairs if method == "both"}
    measures = []
    for (i, j), kind in pairs.items():
        first, second = (variables[place].expr.cast(pl.Float64) for place in (i, j))
        both = first.is_not_null() & second.is_not_null()
        known = pl.when(both).then(first), pl.when(both).then(second)
        correlation = pl.corr(*known, method="spearman" if kind == "spearman" else "pearson")
        measures += [correlation.alias(f"r {i} {j}"), both.sum().alias(f"n {i} {j}")]
    row = data.frame.select(measures).collect().row(0)
    values, sizes, levels = row[::2], row[1::2], star_levels(stars)
    cells = {(i, i): report.Number(1, decimals=3) for i in range(len(variables))} | {
        pair: report.Number(r, decimals=3, stars=star_count(_p_value(r, n), levels))
        for pair, r, n in zip(pairs, values, sizes, strict=True)
    }
    rows: list[list[Cell]] = [
        [f"({i + 1}) {words.text(variable.label)}", *(cells.get((i, j)) for j in range(len(variables)))]
        for i, variable in enumerate(variables)
    ]
    key = "tables.correlations.same_rows" if min(sizes) == max(sizes) else "tables.correlations.pairwise"
    notes: list[str] = [Caveat(words("tables.correlations.triangles"))] if method == "both" else []
    notes.append(words(key, fewest=min(sizes), most=max(sizes)))
    if any(value is None or math.isnan(value) for value in values):
        notes.append(words("tables.correlations.undefined"))
    notes += some_columns_note(len(variables), len(found), words)
    if stars and data.time:
        notes.append(words("tables.correlations.independent"))
    notes += [stars_note(words, stars)] if stars else []
    header = ["", *(f"({place + 1})" for place in range(len(variables)))]
    title = words("tables.correlations.spearman" if method == "spearman" else "tables.correlations.pearson")
    return report.Table(header, rows, title, notes)


def _p_value(r: float | None, n: int) -> float | None:
    """Of t = r √((n − 2) / (1 − r²)) on n − 2 degrees of freedom, written as an incomplete beta function."""
    if r is None or math.isnan(r) or n < 3:
        return None
    return float(special.betainc((n - 2) / 2, 0.5, max(0, 1 - r * r)))
