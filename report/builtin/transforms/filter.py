import report
from report.builtin.transforms import _r


@report.transform(r=_r.filter)
def filter(data: report.Dataset, *, condition: report.Expression) -> report.Dataset:
    """Keep the rows where a condition is true. The others are counted in the report.

    Example:
        filter: year >= 1972
    """
    return data.filter(condition)
