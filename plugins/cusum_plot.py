import altair as alt
import numpy as np
import polars as pl

import report


@report.output
def cusum_plot(*, model: report.Model) -> report.Chart:
    """The running sum of the residuals, which stays near zero if the coefficients are stable over time.

    Example:
        cusum_plot: keynes
    """
    sample = model.sample
    if not (model.fit.is_least_squares and sample.intercept) or sample.weights or model.is_perfect:
        raise report.NotApplicable("it needs the residuals of unweighted least squares with an intercept")
    if sample.timeline()["unit"].n_unique() > 1:
        raise report.NotApplicable("it is for a single series, not a panel")
    total = model.whole("residuals").cumsum() / (model.stats["sigma"] * np.sqrt(sample.n))
    points = pl.DataFrame({"row": np.arange(1, sample.n + 1), "total": total})
    line = alt.Chart(points.gather_every(1 + sample.n // 1000)).mark_line()
    line = line.encode(alt.X("row", title="Observation, in time order"), alt.Y("total", title="Scaled sum"))
    bounds = (
        alt.Chart(pl.DataFrame({"total": [-1.358, 1.358]})).mark_rule(strokeDash=[4, 4]).encode(y="total")
    )
    note = "With stable coefficients and independent errors, 5% of such lines cross a dashed one."
    return report.Chart(line + bounds, "Cumulative residuals", notes=[note])
