import polars as pl

import report
from report.kits.tables import Cell, interval_heading, model_notes, precision
from report.kits.text import percent, suggest

_MOST_ROWS = 200
#: Pairs of columns that are printed as one interval.
_INTERVALS = {"conf_low": "conf_high", "pred_low": "pred_high"}
#: The names that have labels in the locale files.
_KNOWN = ("estimate", "std_error", "statistic", "p_value", "step", "time", "fit", "term", "forecast")
_ON_ONE_SCALE = ("estimate", "fit", "std_error")


@report.output
def model_table(
    words: report.Words, *, model: report.Model, keep: list[str] | None = None
) -> list[report.Table]:
    """The tables that a model's estimator adds to its coefficients, such as a forecast.

    `keep` chooses among them, by their names under `tables` in results.json. At most 200 rows are printed.

    Example:
        model_table: {model: inflation, keep: forecast}
    """
    for each in keep or ():
        if each not in model.tables:
            remedy = suggest(each, model.tables, "tables")
            raise report.ReportError(f"`{model.name}` has no table `{each}`", remedy)
    if not (names := keep or list(model.fit.tables)):
        raise report.NotApplicable("its estimator gives no further table")
    return [_table(each, model, words) for each in names]


def _label(name: str, model: report.Model, words: report.Words) -> str:
    if name in model.fit.labels:
        return words.text(model.fit.labels[name])
    if name == "conf_low":
        return interval_heading(model.confidence, words)
    if name == "pred_low":
        return words("tables.model_table.prediction_interval", level=percent(model.confidence))
    return words(f"tables.model_table.{name}") if name in _KNOWN else name


def _table(name: str, model: report.Model, words: report.Words) -> report.Table:
    frame: pl.DataFrame = model.tables[name]
    if frame.schema.get("term") == pl.String:
        labels = {term.name: words.text(term.label) for term in model.sample.terms}
        frame = frame.with_columns(pl.col("term").replace(labels))
    pairs = {low: high for low, high in _INTERVALS.items() if low in frame and high in frame}
    columns = [column for column in frame.columns if column not in pairs.values()]
    rows = [
        [_cell(row, column, pairs.get(column), model.sample.data) for column in columns]
        for row in frame.head(_MOST_ROWS).iter_rows(named=True)
    ]
    notes = model_notes(model, words)
    if frame.height > _MOST_ROWS:
        notes.insert(0, words("tables.data.some_rows", shown=_MOST_ROWS, total=frame.height))
    header = [_label(column, model, words) for column in columns]
    return report.Table(header, rows, _label(name, model, words), notes)


def _cell(row: dict[str, object], column: str, high: str | None, data: report.Dataset) -> Cell:
    numbers = {name: value for name, value in row.items() if isinstance(value, float)}
    value, centre = row[column], numbers.get("estimate", numbers.get("fit", 0.0))
    shown = precision(centre, numbers.get("std_error"))
    if high:
        return shown.interval(numbers.get(column), numbers.get(high))
    if column == "time" and value is not None:
        return data.period_text(value).replace("-", "−", int(isinstance(value, int | float)))
    if column in _ON_ONE_SCALE:
        return shown.number(numbers.get(column))
    if column in ("statistic", "p_value"):
        is_p = column == "p_value"
        return report.Number(numbers.get(column), "p_value" if is_p else "real", decimals=None if is_p else 2)
    return value if isinstance(value, int | float | None) else str(value)
