import report
from report.builtin.transforms import _r


@report.transform(r=_r.log)
def log(data: report.Dataset, *, columns: list[report.ColumnName]) -> report.Dataset:
    """Add the natural logarithm of each column, as log_NAME.

    Example:
        log: [income, consumption]
    """
    for name in columns:
        data = data.derive(f"log_{name}", f"log(`{name}`)")
    return data
