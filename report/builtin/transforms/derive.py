import report
from report.builtin.transforms import _r


@report.transform(r=_r.derive)
def derive(data: report.Dataset, *, columns: dict[str, report.Expression]) -> report.Dataset:
    """Add or replace columns, in order, so that each can use the ones before it.

    Example:
        derive:
          saving: income - consumption
    """
    for name, expression in columns.items():
        data = data.derive(name, expression)
    return data
