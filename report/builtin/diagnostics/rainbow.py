import math
from typing import Annotated

from pydantic import Field

import report
from report.builtin.diagnostics._ordered import fit_to, sorted_rows
from report.builtin.diagnostics._residuals import has_fixed_effects, sentences

_Share = Annotated[float, Field(gt=0, lt=1)]


@report.test
def rainbow(
    least_squares: report.Model,
    *,
    order_by: report.Expression | None = None,
    share: _Share = 0.5,
    center: _Share = 0.5,
) -> report.TestResult:
    """Utts's rainbow test that the model fits the whole sample as well as it fits the middle.

    The rows are sorted by `order_by`, or else by time. The middle is that `share` of them, around the
    quantile `center`. It assumes classical errors.

    Example:
        tests:
          - rainbow: {order_by: income}
    """
    model, n = least_squares, least_squares.sample.n
    if has_fixed_effects(model):
        raise report.NotApplicable(report.Phrase("diagnostics.fixed_effects"), "Use `reset`.")
    if not share / 2 <= center <= 1 - share / 2:
        raise report.ReportError("the middle rows pass an end of the sample", "Change `center` or `share`.")
    ranked, by, notes = sorted_rows(model, order_by)
    first, count = math.ceil(round((n - 1) * (center - share / 2), 9)), int(share * n)
    if count <= len(model.coef):
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Raise `share`.")
    whole, middle = fit_to(model, ranked), fit_to(model, ranked[first : first + count])
    df = (whole.n - whole.rank - (middle.n - middle.rank), middle.n - middle.rank)
    if df[0] < 1 or not middle.ss_residual:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Change `share`.")
    notes += [] if model.covariance.is_classical else [report.Phrase("specification.classical")]
    return report.f_test(
        (whole.ss_residual - middle.ss_residual) / df[0] / (middle.ss_residual / df[1]),
        df,
        title=report.Phrase("specification.rainbow.title"),
        null=report.Phrase("specification.rainbow.null", by=by),
        note=sentences(notes),
    )
