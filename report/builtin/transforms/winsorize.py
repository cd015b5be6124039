from typing import Annotated

import polars as pl
from pydantic import Field

import report
from report.builtin.transforms import _r


@report.transform(r=_r.winsorize)
def winsorize(
    data: report.Dataset,
    *,
    columns: list[report.ColumnName],
    share: Annotated[float, Field(gt=0, lt=0.5)] = 0.01,
    by: list[report.ColumnName] | None = None,
) -> report.Dataset:
    """Pull in the `share` of each column's values at each end to that quantile, in place.

    The quantiles are R's default, of the rows that there are at this step. With `by` they are each group's
    own, and a row with no group becomes missing. Labels are kept, and the report says what was done.

    Example:
        winsorize: {columns: [wage, hours], share: 0.05}
    """
    columns = list(dict.fromkeys(columns))
    if not columns:
        return data
    groups = f", by = c({', '.join(f'`{name}`' for name in by)})" if by else ""
    values = {name: _pulled_in(data, name, share, groups) for name in columns}
    changes = pl.sum_horizontal((new != pl.col(name).cast(pl.Float64)).sum() for name, new in values.items())
    note = report.Phrase(
        "transforms.winsorized_by" if by else "transforms.winsorized",
        columns=[data.column(name).label for name in columns],
        low=f"{100 * share:g}%",
        high=f"{100 * (1 - share):.10g}%",
        groups=[data.column(name).label for name in by or ()],
        count=data.frame.select(changes).collect().item(),
    )
    return data.cleaned(values, note)


def _pulled_in(data: report.Dataset, name: str, share: float, groups: str) -> pl.Expr:
    variable = data.variable(name)
    if variable.type != "number" or variable.is_factor or name in (data.time, data.unit):
        raise report.ReportError(
            f"`{name}` is not a quantity, so it cannot be winsorized", "Leave it out of `columns`."
        )
    x = variable.number
    # An undefined value, such as the log of 0, stays so, to be refused if a model uses it.
    finite = f"ifelse(abs(`{name}`) < 1 / 0, `{name}`, NA)"
    low, high = (data.variable(f"quantile({finite}, {each!r}{groups})").expr for each in (share, 1 - share))
    return (
        pl.when(~x.is_finite())
        .then(x)
        .when(x < low)
        .then(low)
        .when(x > high)
        .then(high)
        .when(x >= low)
        .then(x)
    )
