from dataclasses import replace

import report


@report.transform
def origin(data: report.Dataset) -> report.Dataset:
    """Fit through the origin: models of these data have no intercept.

    Example:
        origin
    """
    return replace(data, through_origin=True)
