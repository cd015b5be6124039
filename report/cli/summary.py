"""A build's results as plain text for a terminal, laid out as R prints a model."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from report.records.document import Number
from report.records.formatting import LOWERED, MINUS, MISSING, STAR_LEVELS, format_number, star_count
from report.records.results import Coefficient, DatasetSummary, ModelResults, Results, Scalar, TestOutcome

#: A factor can have thousands of levels. The documents and results.json have them all.
MAX_ROWS = 60
_ASCII = LOWERED | str.maketrans({MINUS: "-", MISSING: "NA", "∞": "Inf"})
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_STATISTICS = (
    {"n": "Observations", "df_residual": "Residual df", "sigma": "Residual standard error"},
    {
        "r_squared": "R-squared",
        "adj_r_squared": "Adjusted R-squared",
        "r_squared_centered": "Centred R-squared",
        "r_squared_within": "Within R-squared",
        "pseudo_r_squared": "Pseudo R-squared",
        "deviance": "Deviance",
    },
    {"f": "F", "f_p_value": "p-value", "wald": "Wald chi-squared", "wald_p_value": "p-value"},
    {"log_likelihood": "Log-likelihood", "aic": "AIC", "bic": "BIC"},
)
#: Any statistic that is neither here nor above is an estimator's own, and is printed under its key.
_LEFT_OUT = frozenset({"n_dropped", "ss_total", "ss_model", "ss_residual"})


def tell(news: object, *, is_bad: bool = False) -> None:
    """Names come from data files, which must not be able to send codes to the terminal."""
    print(_CONTROL.sub(" ", str(news)), file=sys.stderr if is_bad else sys.stdout, flush=True)


def tell_plugins(paths: Iterable[Path]) -> None:
    for path in dict.fromkeys(paths):
        tell(f"Ran the plugin file {path}")


def tell_kept(paths: Iterable[Path]) -> None:
    for path in paths:
        tell(f"An earlier document had been edited, and is kept as {path}", is_bad=True)


def summary(results: Results) -> str:
    parts = [[results.title]] if results.title else []
    for name, model in results.models.items():
        parts += _model(name, model)
    parts += [_coefficients("Across models", results.estimates), _tests(results.tests)]
    parts.append([f"Note: {note}" for note in results.joint_notes])
    if results.models:
        legend = ", ".join(f"{'*' * count} p < {level}" for count, level in enumerate(STAR_LEVELS, 1))
        parts.append([f"Significance: {legend}"])
    else:
        parts.append(_columns(results.dataset))
    parts.append([f"Note: {note}" for note in results.notes])
    if results.expectations:
        held = sum(expectation.holds for expectation in results.expectations)
        parts.append([f"Expectations that hold: {held} of {len(results.expectations)}"])
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def failed_expectations(results: Results) -> Iterator[str]:
    for expectation in results.expectations:
        if not expectation.holds:
            values = "".join(f"\n  {name} is {value}" for name, value in expectation.values.items())
            lead = expectation.message or "This expectation failed"
            yield f"{lead}: {expectation.condition}{values}"


def aligned(rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    """Lines in columns. `sides` has `<` or `>` for each column. A Chinese character is two cells wide."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for row in rows:
        pads = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        cells = [
            cell + pad if side == "<" else pad + cell
            for cell, pad, side in zip(row, pads, sides, strict=True)
        ]
        lines.append("  ".join(cells).rstrip())
    return lines


def _width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in text
    )


def _model(name: str, model: ModelResults) -> list[list[str]]:
    heading = [
        f"== {name}: {model.formula}",
        f"Estimator: {model.estimator}. Standard errors: {model.covariance}.",
    ]
    remarks = [f"Rows lost: {lost.rows:,} ({lost.reason})" for lost in model.lost_rows]
    if model.dropped_terms:
        remarks.append(f"Dropped as collinear: {', '.join(model.dropped_terms[:MAX_ROWS])}")
    return [
        heading,
        _coefficients("", model.coefficients),
        _coefficients("Auxiliary", [replace(row, statistic=None, p_value=None) for row in model.auxiliary]),
        [*_statistics(model), *remarks],
        _coefficients("Function", model.estimates),
        _tests(model.tests),
        _predictions(model),
        *(_rows(name, rows) for name, rows in model.tables.items()),
        [*(f"Note: {note}" for note in model.notes), *(f"Advice: {line}" for line in model.advice)],
    ]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], sides: str) -> list[str]:
    more = [f"... and {len(rows) - MAX_ROWS:,} more rows"] if len(rows) > MAX_ROWS else []
    return [*aligned([header, *rows[:MAX_ROWS]], sides), *more] if rows else []


def _coefficients(corner: str, coefficients: Sequence[Coefficient]) -> list[str]:
    rows = [
        [
            row.key,
            *map(_number, (row.estimate, row.std_error, row.statistic)),
            _p_value(row.p_value),
            "*" * star_count(row.p_value),
        ]
        for row in coefficients
    ]
    return _table([corner, "Estimate", "Std. error", "Statistic", "p-value", ""], rows, "<>>>><")


def _statistics(model: ModelResults) -> Iterator[str]:
    known = _LEFT_OUT.union(*_STATISTICS)
    for labels in (*_STATISTICS, {key: key for key in model.stats if key not in known}):
        if "r_squared" in labels and model.stats.get("r_squared_centered") is not None:
            labels = labels | {"r_squared": "Uncentred R-squared"}
        values = {key: value for key in labels if (value := model.stats.get(key)) is not None}
        if values:
            yield "   ".join(f"{labels[key]}: {_statistic(key, value)}" for key, value in values.items())


def _statistic(key: str, value: float) -> str:
    is_count = isinstance(value, int) or key in ("n", "df_residual")
    return _p_value(value) if key.endswith("p_value") else _count(value) if is_count else _number(value)


def _tests(tests: Sequence[TestOutcome]) -> list[str]:
    rows = [
        [
            test.id,
            _number(test.statistic),
            ", ".join(f"{df:.10g}" for df in test.df),
            _p_value(test.p_value),
            test.null,
        ]
        for test in tests
    ]
    return _table(["Test", "Statistic", "df", "p-value", "Null hypothesis"], rows, "<>>><")


def _predictions(model: ModelResults) -> list[str]:
    rows = [
        [
            ", ".join(f"{name} = {value}" for name, value in row.at.items())
            + (row.outcome and f": {row.outcome}"),
            _number(row.fit),
            _interval(row.conf_low, row.conf_high),
            _interval(row.pred_low, row.pred_high),
            "outside the data's range" if row.outside_range else "",
        ]
        for row in model.predictions
    ]
    centre = "For the quantile" if "quantile" in model.stats else "For the mean"
    return _table(["Prediction at", "Fit", centre, "For a new value", ""], rows, "<>>><")


def _rows(name: str, rows: Sequence[Mapping[str, Scalar]]) -> list[str]:
    if not 0 < len(rows) <= MAX_ROWS:
        return [f"Table {name}: {len(rows):,} rows, in results.json"]
    cells = [[_datum(value) for value in row.values()] for row in rows]
    return [f"Table {name}", *_table(list(rows[0]), cells, ">" * len(rows[0]))]


def _columns(dataset: DatasetSummary) -> list[str]:
    rows = [
        [
            name,
            column.type,
            _count(column.n),
            _count(column.missing),
            *map(_datum, (column.mean, column.sd, column.min, column.max)),
        ]
        for name, column in dataset.columns.items()
    ]
    header = ["Column", "Type", "n", "Missing", "Mean", "SD", "Min", "Max"]
    return [f"Rows: {dataset.rows:,}", *_table(header, rows, "<<>>>>>>")]


def _number(value: float | None) -> str:
    return format_number(Number(value)).replace(" × 10", "e").translate(_ASCII)


def _count(value: float | None) -> str:
    return format_number(Number(value, "count"))


def _p_value(value: float | None) -> str:
    if value is None:
        return "NA"
    return f"{value:.4f}" if value >= 1e-3 else f"{value:.2e}" if value else "< 1e-300"


def _interval(low: float | None, high: float | None) -> str:
    return "" if low is None and high is None else f"[{_number(low)}, {_number(high)}]"


def _datum(value: Scalar) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() and abs(value) < 1e4 else _number(value)
    return "" if value is None else str(value)
