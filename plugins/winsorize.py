from typing import Annotated

import polars as pl
from pydantic import Field

import report


@report.transform
def winsorize(
    frame: pl.LazyFrame,
    *,
    columns: list[report.ColumnName],
    share: Annotated[float, Field(gt=0, lt=0.5)] = 0.01,
) -> pl.LazyFrame:
    """Add each column with `share` of its values at each end pulled in to the quantile, as winsorized_NAME.

    Example:
        winsorize: {columns: [wage], share: 0.05}
    """
    values = pl.col(columns).cast(pl.Float64)
    low, high = values.quantile(share, "linear"), values.quantile(1 - share, "linear")
    return frame.with_columns(values.clip(low, high).name.prefix("winsorized_"))
