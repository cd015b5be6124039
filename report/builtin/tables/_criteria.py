"""The table of information criteria for each number of lags."""

import polars as pl

import report
from report.kits.tables import Cell

_CRITERIA, _MOST_ROWS = ("aic", "bic", "hq"), 16


def criteria_table(frame: pl.DataFrame, heading: str, title: str, words: report.Words) -> report.Table:
    is_good = pl.min_horizontal(pl.col(_CRITERIA).rank("ordinal")) <= _MOST_ROWS // 3
    shown = frame if frame.height <= _MOST_ROWS else frame.filter(is_good)
    least = {key: frame[key].min() for key in _CRITERIA}
    rows: list[list[Cell]] = [
        [
            str(row["lags"]),
            *(report.Number(row[key], decimals=4) for key in _CRITERIA),
            words.join(key.upper() for key in _CRITERIA if row[key] == least[key]),
        ]
        for row in shown.iter_rows(named=True)
    ]
    notes = [words("series.lags.note", n=frame["n"][0])]
    notes += (
        [words("series.lags.best", shown=len(rows), total=frame.height)] if len(rows) < frame.height else []
    )
    return report.Table(
        [heading, *map(str.upper, _CRITERIA), words("series.lags.chosen_by")], rows, title, notes
    )
