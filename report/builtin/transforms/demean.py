import report
from report.builtin.transforms import _r


@report.transform(r=_r.demean)
def demean(
    data: report.Dataset, *, columns: list[report.ColumnName], by: list[report.ColumnName] | None = None
) -> report.Dataset:
    """Add each column less its mean, overall or within groups, as demean_NAME.

    Example:
        demean: [income, consumption]
    """
    for name in columns:
        data = data.demean(f"demean_{name}", name, by or ())
    return data
