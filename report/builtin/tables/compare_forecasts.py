import numpy as np
from scipy.special import stdtr

import report
from report.kits.series import RivalForecasts, rival_forecasts
from report.kits.stats import Array
from report.kits.tables import Cell, model_headings, precision

#: With fewer one-step errors the test says nothing.
_FEWEST_TESTED = 8


@report.output
def compare_forecasts(words: report.Words, *, models: list[report.Model]) -> list[report.Table]:
    """Several models' out-of-sample forecast errors side by side, on the periods that they share.

    The errors come from a `subset` that ends early, or from `backtest`. Each RMSE is also given relative to
    the first model's. A backtest of 8 periods or more adds Diebold and Mariano's test against that model.

    Example:
        compare_forecasts: [arima, random_walk]
    """
    if not (found := rival_forecasts(models)):
        raise report.NotApplicable(
            "no two of the models forecast one series over the same known periods",
            "Give each model the same `forecast`, and either a `subset` that ends early or a `backtest`.",
        )
    return [_table(each, words) for each in found]


def _table(rivals: RivalForecasts, words: report.Words) -> report.Table:
    errors, rmse, count = rivals.errors, rivals.rmse, len(rivals.actual)
    shown = precision(float(rmse.min()), float(rmse.min()))
    columns: dict[str, list[Cell]] = {
        "label.mean_error": [shown.number(each) for each in errors.mean(axis=1).tolist()],
        "label.rmse": [shown.number(each) for each in rmse.tolist()],
        "label.mae": [shown.number(each) for each in np.abs(errors).mean(axis=1).tolist()],
    }
    kind = "one_step" if rivals.is_one_step else "from_end"
    notes = [words(f"series.rivals.{kind}", count=count), words("series.forecast.errors")]
    # A share of a log or of a difference means nothing.
    if (rivals.actual > 0).all() and not rivals.outcome.lineage.operations:
        shares = 100 * np.abs(errors / rivals.actual).mean(axis=1)
        columns["rivals.mape"] = [report.Number(each, decimals=2) for each in shares.tolist()]
        notes.append(words("series.rivals.mape_note"))
    if rmse[0]:
        columns["rivals.ratio"] = [report.Number(each, decimals=3) for each in (rmse / rmse[0]).tolist()]
        notes.append(words("series.rivals.ratio_note"))
    if rivals.is_one_step and count >= _FEWEST_TESTED:
        columns["rivals.test"] = [_diebold_mariano(errors[0], each) for each in errors]
        notes.append(words("series.rivals.test_note"))
    names = model_headings(rivals.models, words)
    return report.Table(
        [words("series.label.model"), *(words(f"series.{key}") for key in columns)],
        [list(row) for row in zip(names, *columns.values(), strict=True)],
        words(f"series.rivals.title_{kind}", name=rivals.outcome.label),
        notes,
    )


def _diebold_mariano(first: Array, second: Array) -> Cell:
    """The two-sided p-value for equal squared loss, one step ahead.

    With Harvey, Leybourne and Newbold's (1997) correction, it is the t test of the differences in loss.
    """
    loss = first**2 - second**2
    if np.allclose(first, second, rtol=1e-9, atol=0) or not (spread := loss.std(ddof=1)):
        return None
    statistic = loss.mean() / spread * np.sqrt(len(loss))
    return report.Number(float(2 * stdtr(len(loss) - 1, -abs(statistic))), "p_value")
