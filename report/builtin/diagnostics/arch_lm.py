from typing import Annotated

import numpy as np
from pydantic import Field

import report
from report.builtin.diagnostics._residuals import sentences, weight_notes
from report.builtin.diagnostics._serial import order_without_effects
from report.kits.series import innovations, lag_matrix
from report.kits.stats import Block, regress


@report.test
def arch_lm(model: report.Model, *, lags: Annotated[int, Field(ge=1, le=100)] = 4) -> report.TestResult:
    """Engle's test that the errors' variance does not depend on the sizes of the last `lags` errors.

    The statistic is n·R² of the squared residuals on their own lags, in the periods that have them all.

    Example:
        tests:
          - arch_lm: 4
    """
    squares, order = np.square(innovations(model)), order_without_effects(model)
    X = np.column_stack([np.ones(len(squares)), lag_matrix(squares[:, None], order, lags)])
    rows = ~np.isnan(X).any(axis=1)
    if rows.sum() <= lags + 2:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Lower `lags`.")
    if np.ptp(squares[rows]) <= 1e-10 * squares.max():
        raise report.NotApplicable(report.Phrase("diagnostics.equal_residuals"))
    fit = regress([Block(X[rows], squares[rows])])
    return report.chi_squared_test(
        fit.n * fit.r_squared,
        lags,
        title=report.Phrase("series.arch_lm.title"),
        null=report.Phrase("series.arch_lm.null", lags=lags),
        note=sentences([*order.notes, *weight_notes(model)]),
    )
