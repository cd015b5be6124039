from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

import report
from report.builtin.diagnostics._density import density_at_cutoff, density_bandwidths, tails
from report.kits import designs
from report.kits.stats import z_test
from report.kits.text import figure, p_equals

#: With fewer distinct values on a side, no fit is local.
_FEWEST = 20


@report.test
def manipulation(
    model: report.Model, *, bandwidth: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None
) -> report.TestResult:
    """Test that the running variable's density has no jump at the cutoff, as it would if units chose a side.

    It is the test of Cattaneo, Jansson and Ma (2020), with rddensity's defaults. It counts every row of the
    model's subset that has the running variable, and uses neither weights nor clusters.

    Example:
        tests: [manipulation]
    """
    design = designs.discontinuity_of(model)
    x = designs.running_values(model) - design.cutoff
    sides = tails(x)
    if min(len(side.distance) for side in sides) < _FEWEST:
        raise report.NotApplicable(report.Phrase("rd.density.discrete"), "Look at `density_plot` instead.")
    widths = [bandwidth] * 2 if bandwidth else density_bandwidths(x, sides)
    (below, v0), (above, v1) = map(density_at_cutoff, sides, widths)
    result = z_test((above - below) / np.sqrt(v0 + v1))
    found = {"below": below, "above": above, "left": widths[0], "right": widths[1]}
    caution = report.Phrase("rd.density.caution", running=design.running.label, p=p_equals(result.p_value))
    return replace(
        result,
        null=report.Phrase("rd.density.null"),
        title=report.Phrase("rd.density.title"),
        note=report.Phrase("rd.density.note", n=len(x), **{k: figure(v) for k, v in found.items()}),
        caution=caution if (result.p_value or 0) < 1 - model.confidence else "",
    )
