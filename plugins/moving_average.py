from typing import Annotated

from pydantic import Field

import report


@report.transform
def moving_average(
    data: report.Dataset,
    *,
    columns: list[report.ColumnName],
    periods: Annotated[int, Field(ge=2, le=60)] = 4,
) -> report.Dataset:
    """Add each column's mean over the last `periods` periods, this one included, as average_NAME.

    Example:
        moving_average: {columns: [sales], periods: 12}
    """
    for name in columns:
        # `lag` stays within a panel's unit, and is missing after a gap.
        total = " + ".join(f"lag(`{name}`, {k})" for k in range(periods))
        data = data.derive(f"average_{name}", f"({total}) / {periods}")
    return data
