import report
from report.builtin.tables._criteria import criteria_table


@report.output
def lag_choice(words: report.Words, *, model: report.Model) -> report.Table:
    """The information criteria by which a `var` or an `ardl` chose its lags. Of many, the best are shown.

    Example:
        lag_choice: economy
    """
    if (frame := model.tables.get("lag_selection")) is None:
        raise report.NotApplicable(
            "it did not choose its lags", "Use `estimator: {var: {lags: aic}}`, or `ardl`."
        )
    return criteria_table(frame, words.text(model.fit.labels["lags"]), words("series.lags.title"), words)
