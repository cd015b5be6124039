from dataclasses import replace

import report
from report.builtin.transforms import _r


@report.transform(r=_r.origin)
def origin(data: report.Dataset) -> report.Dataset:
    """Fit through the origin: models of these data have no intercept.

    Example:
        origin
    """
    return replace(data, through_origin=True)
