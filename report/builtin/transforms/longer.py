from collections.abc import Sequence

import polars as pl

import report
from report.kits.columns import as_time, looks_like_period


@report.transform
def longer(
    data: report.Dataset,
    *,
    keep: list[report.ColumnName] | None = None,
    names_to: str = "name",
    values_to: str = "value",
    variables_from: report.ColumnName | None = None,
) -> report.Dataset:
    """Stack columns into rows, so that a table with a column for each year becomes a panel.

    The columns in `keep` are repeated and the others are stacked: their names go to `names_to` and their
    cells to `values_to`. Names such as 2024年, 1966 [YR1966] and 2020Q1 become years or dates. Text columns
    beside those are always kept, and without `keep` only the columns named for periods are stacked.

    `variables_from` names a column that says what each row measures. Each of its values becomes a column,
    in place of `values_to`, and only the columns in `keep` remain beside them.

    Example:
        longer: {keep: [province], names_to: year, values_to: gdp}
    """
    stacked = _stacked(data, keep, variables_from)
    kept = [name for name in data.names if name not in stacked]
    if variables_from and keep is not None:
        kept = list(dict.fromkeys([*keep, variables_from]))
    for new in (names_to, values_to):
        if new in kept or names_to == values_to:
            raise report.ReportError(
                f"two columns would be called `{new}`", "Change `names_to` or `values_to`."
            )
    periods = _periods(stacked, data)
    names = pl.Series(stacked) if periods is None else periods
    if names.n_unique() < len(names):
        twins = " and ".join(f"`{name}`" for name in pl.Series(stacked).filter(names.is_duplicated()).head(2))
        raise report.ReportError(f"the columns {twins} name the same period", "Add one of them to `keep`.")
    rows = data.frame.select(*kept, pl.concat_list(stacked).alias(values_to))
    frame = rows.select(*kept, pl.lit(names).implode().alias(names_to), values_to).explode(
        names_to, values_to
    )
    values = [values_to]
    if variables_from:
        keys = [*(name for name in kept if name != variables_from), names_to]
        frame, values = _spread(frame.collect(), keys, variables_from, values_to)
    ends = stacked[0] if len(stacked) == 1 else f"{stacked[0]} … {stacked[-1]}"
    return data.reshaped(
        frame,
        report.Phrase("sources.longer", count=len(stacked), columns=ends, names=names_to, values=values),
    )


def _stacked(data: report.Dataset, keep: Sequence[str] | None, variables_from: str | None) -> list[str]:
    others = [name for name in data.names if name not in (*(keep or ()), variables_from)]
    text = [name for name in others if not data.schema[name].is_numeric()]
    numbers = [name for name in others if name not in text]
    if keep is None or (numbers and all(map(looks_like_period, numbers))):
        others = [name for name in others if looks_like_period(name)]
    if not others:
        raise report.ReportError(
            "there are no columns to stack", "List in `keep` only the columns that identify a row."
        )
    if numbers and (odd := [name for name in others if name in text]) and len(odd) < len(others):
        raise report.ReportError(
            f"`{odd[0]}` does not hold numbers, unlike the other columns to be stacked",
            "Add it to `keep`, or make it a number with `types` under `dataset`.",
        )
    return [data.resolve(name) for name in others]


def _periods(names: list[str], data: report.Dataset) -> pl.Series | None:
    """None unless every name is a period. Those that read two ways are left for `time` to settle."""
    if not all(looks_like_period(name) or (name.isdecimal() and name[0] != "0") for name in names):
        return None
    try:
        return as_time(pl.Series(names), data.spec.date_format)
    except report.ReportError:
        return None


def _spread(long: pl.DataFrame, keys: list[str], variable: str, value: str) -> tuple[pl.LazyFrame, list[str]]:
    long = long.with_columns(pl.col(variable).cast(pl.String))
    names = long[variable].unique(maintain_order=True).to_list()
    for name in names:
        if name is None or name in keys:
            cause = "is empty in some rows" if name is None else f"holds `{name}`, which is already a column"
            raise report.ReportError(f"`{variable}` {cause}", "Filter out those rows first.")
    if (repeated := long.filter(pl.struct(*keys, variable).is_duplicated())).height:
        example = ", ".join(map(str, repeated.select(*keys, variable).row(0)))
        raise report.ReportError(
            f"more than one row has the values {example}", "Add the column that tells them apart to `keep`."
        )
    return long.pivot(variable, index=keys, values=value).lazy(), names
