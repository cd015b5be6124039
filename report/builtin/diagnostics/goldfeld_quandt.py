from typing import Annotated

from pydantic import Field

import report
from report.builtin.diagnostics._ordered import fit_to, sorted_rows
from report.builtin.diagnostics._residuals import has_fixed_effects, sentences


@report.test
def goldfeld_quandt(
    least_squares: report.Model,
    *,
    order_by: report.Expression | None = None,
    omit: Annotated[int, Field(ge=0)] = 0,
) -> report.TestResult:
    """Goldfeld and Quandt's test that the error variance does not rise with one variable.

    The rows are sorted by `order_by`, or else by time, and the model is fitted to each half.
    F is the upper half's residual variance over the lower half's. For a falling variance, sort by `-x`.
    `omit` leaves out that many rows in the middle.

    Example:
        tests:
          - goldfeld_quandt: {order_by: income}
    """
    model, n = least_squares, least_squares.sample.n
    if has_fixed_effects(model):
        raise report.NotApplicable(report.Phrase("diagnostics.fixed_effects"), "Use `breusch_pagan`.")
    if omit > n - 2:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Lower `omit`.")
    ranked, by, notes = sorted_rows(model, order_by)
    upper, lower = fit_to(model, ranked[(n + omit) // 2 :]), fit_to(model, ranked[: (n - omit) // 2])
    notes += [report.Phrase("specification.middle_omitted", rows=omit)] if omit else []
    df = (upper.n - upper.rank, lower.n - lower.rank)
    if min(df) < 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    if not lower.ss_residual:
        raise report.NotApplicable(report.Phrase("diagnostics.goldfeld_quandt.exact_half"))
    return report.f_test(
        (upper.ss_residual / df[0]) / (lower.ss_residual / df[1]),
        df,
        title=report.Phrase("diagnostics.goldfeld_quandt.title"),
        null=report.Phrase("diagnostics.goldfeld_quandt.null", by=by),
        note=sentences(notes),
    )
