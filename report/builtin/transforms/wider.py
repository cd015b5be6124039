import polars as pl

import report

_MOST_COLUMNS = 2000


@report.transform
def wider(
    data: report.Dataset,
    *,
    columns: list[report.ColumnName],
    names_from: report.ColumnName,
    by: list[report.ColumnName],
) -> report.Dataset:
    """Spread rows into columns, so that each unit of a panel can have its own equation.

    The result has a row for each value of `by`. Each of `columns` becomes a column for each value of
    `names_from`, such as `invest_IBM`. Other columns are left out.

    Example:
        wider: {columns: [invest, value], names_from: firm, by: year}
    """
    keys, columns = list(dict.fromkeys(by)), list(dict.fromkeys(columns))
    if not keys or not columns or names_from in keys or {*keys, names_from} & set(columns):
        raise report.ReportError(
            "`columns`, `names_from` and `by` must name different columns", "Give each its own."
        )
    index = data.frame.select(*keys, names_from).collect()
    if empty := [column.name for column in index if column.has_nulls()]:
        raise report.ReportError(f"`{empty[0]}` is empty in some rows", "Filter out those rows first.")
    if (repeated := index.filter(index.is_duplicated())).height:
        raise report.ReportError(
            f"more than one row has the values {', '.join(map(str, repeated.row(0)))}",
            "Add the column that tells them apart to `by`.",
        )
    levels = index[names_from].cast(pl.String).unique(maintain_order=True).to_list()
    if (count := len(levels) * len(columns)) > _MOST_COLUMNS:
        raise report.ReportError(
            f"it would make {count:,} columns, and the limit is {_MOST_COLUMNS:,}", "Filter the rows first."
        )
    source = pl.col(names_from).cast(pl.String)
    cells = {f"{c}_{level}": pl.col(c).filter(source == level).first() for c in columns for level in levels}
    if len({*keys, *cells}) < len(keys) + count:
        raise report.ReportError(
            "two of the new columns would have the same name", "Rename one of `columns`."
        )
    # Periods were counted before any filter, and counting them again would close its gaps.
    periods = [pl.first(name) for name in data.period_columns if data.time in keys]
    frame = data.frame.group_by(keys).agg(*periods, **cells).sort(keys)
    return data.reshaped(frame, report.Phrase("panels.wider", keys=keys, column=names_from))
