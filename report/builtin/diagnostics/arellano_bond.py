from dataclasses import replace
from typing import Annotated

from pydantic import Field

import report
from report.kits.stats import MomentFit


@report.test
def arellano_bond(model: report.Model, *, order: Annotated[int, Field(ge=1)] = 2) -> report.TestResult:
    """Arellano and Bond's test that a dynamic panel's differenced errors have no autocorrelation of an order.

    Differencing itself makes order 1 reject. If order 2 rejects, second lags are not valid instruments.

    Example:
        tests:
          - arellano_bond: 2
    """
    if not isinstance(model.fit, MomentFit) or model.fit.serial_correlation is None:
        raise report.NotApplicable(
            report.Phrase("panels.arellano_bond.not_dynamic"), "Use `wooldridge` for a static panel."
        )
    return replace(
        model.fit.serial_correlation(order),
        title=report.Phrase("panels.arellano_bond.title", order=order),
        null=report.Phrase("panels.arellano_bond.null", order=order),
        note=report.Phrase("panels.arellano_bond.first") if order == 1 else "",
    )
