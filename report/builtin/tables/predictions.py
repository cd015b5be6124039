import math
from collections.abc import Sequence

import numpy as np

import report
from report.kits.columns import LARGEST_LOG, is_logged, undone
from report.kits.stats import Array
from report.kits.tables import Cell, Interval, model_notes, precision
from report.kits.text import capitalized, percent, predicted, quantile_name, with_unit

_FLAG = "†"
_MOST_INPUT_COLUMNS = 4


@report.output
def predictions(words: report.Words, *, model: report.Model) -> list[report.Table]:
    """A model's `predict` points, with an interval for the mean and one for a new observation.

    A point outside the sample's range is flagged. A log outcome gets a second table, in levels: the
    median, and the mean by Duan's smearing estimate.

    Example:
        predictions: keynes
    """
    if not model.predictions:
        raise report.NotApplicable("it predicts nothing", "Add `predict: [{COLUMN: VALUE}]` to the model.")
    points, outcome = model.predictions, model.sample.outcome
    columns: dict[str, Sequence[Cell]] = {
        "fit": [report.Number(each.fit) for each in points],
        "mean_interval": [_interval(each.conf_low, each.conf_high) for each in points],
    }
    notes = []
    if any(each.pred_low is not None for each in points):
        columns["new_interval"] = [_interval(each.pred_low, each.pred_high) for each in points]
        notes.append(words("tables.predictions.intervals"))
    if any(each.conf_low is None for each in points):
        notes.append(words("tables.predictions.no_interval"))
    notes += model_notes(model, words)
    tables = [_table(model, "title", predicted(model, words), columns, notes, words)]
    # Levels follow from logs only where the error is added to the prediction.
    is_additive = not model.fit.link and not model.fit.predict
    return [*tables, _in_levels(model, words)] if is_logged(outcome) and is_additive else tables


def _interval(low: float | None, high: float | None) -> Interval:
    """With a prediction's own digits, unless it is too narrow for those to tell its ends apart."""
    if low is None or high is None or high - low > max(-low, high) / 1000:
        return Interval(low, high)
    return precision(max(-low, high), (high - low) / 2).interval(low, high)


def _in_levels(model: report.Model, words: report.Words) -> report.Table:
    lineage = model.sample.outcome.lineage
    logs = [
        (each.fit, each.conf_low, each.conf_high, each.pred_low, each.pred_high) for each in model.predictions
    ]
    levels = undone(lineage.operations, np.array(logs, dtype=float))
    # log(1 + y) is undone by an exponential too, less this shift.
    shift = 1 - undone(lineage.operations, np.zeros(1))[0]
    powers = np.array(logs, dtype=float) * math.log(undone(lineage.operations, np.ones(1))[0] + shift)
    # A level that no float can hold is printed from its natural log.
    is_extreme = (powers > LARGEST_LOG) | ((powers < -LARGEST_LOG) & (shift == 0))

    def numbers(values: Array, log_factor: float = 0) -> list[Cell]:
        return [
            report.Number(power + log_factor, is_log=True) if extreme else report.Number(value)
            for value, power, extreme in zip(
                values.tolist(), powers[:, 0].tolist(), is_extreme[:, 0], strict=True
            )
        ]

    def intervals(ends: slice) -> list[Cell]:
        return [
            Interval(power[0], power[1], is_log=True) if extreme.any() else _interval(*level)
            for level, power, extreme in zip(
                levels[:, ends].tolist(), powers[:, ends].tolist(), is_extreme[:, ends], strict=True
            )
        ]

    columns: dict[str, Sequence[Cell]] = {
        "median": numbers(levels[:, 0]),
        "median_interval": intervals(slice(1, 3)),
    }
    outcome = with_unit(lineage.label, lineage.unit, words)
    if quantile_name(model):
        columns = dict(zip(("fit", "mean_interval"), columns.values(), strict=True))
        return _table(model, "levels_title", outcome, columns, [words("quantile.in_levels")], words)
    notes = [words("tables.predictions.median_note")]
    if model.sample.weights:
        notes.append(words("tables.predictions.no_mean"))
    else:
        factor = sum((undone(lineage.operations, b.residuals) + shift).sum() for b in model.blocks())
        factor /= model.sample.n
        columns["mean"] = numbers((levels[:, 0] + shift) * factor - shift, math.log(factor))
        notes.append(words("tables.predictions.smearing", factor=report.format_number(factor)))
    if np.isfinite(powers[:, 3]).any():
        columns["new_interval"] = intervals(slice(3, 5))
    return _table(model, "levels_title", outcome, columns, notes, words)


def _table(
    model: report.Model,
    title: str,
    outcome: str,
    columns: dict[str, Sequence[Cell]],
    notes: list[str],
    words: report.Words,
) -> report.Table:
    stub_header, stubs = _inputs(model, words)
    if len(model.outcomes) > 1:
        stub_header = [*stub_header, words("estimators.margins.outcome")]
        stubs = [[*stub, each.outcome] for stub, each in zip(stubs, model.predictions, strict=True)]
    level = percent(model.confidence)
    header = [words(f"tables.predictions.{key}", level=level) for key in columns]
    if quantile := quantile_name(model):
        header[:2] = capitalized(words.text(quantile)), words("quantile.interval", level=level)
    rows = [[*stub, *cells] for stub, *cells in zip(stubs, *columns.values(), strict=True)]
    if any(each.outside_range for each in model.predictions):
        notes = [words("tables.predictions.outside", flag=_FLAG), *notes]
    caption = words(f"tables.predictions.{title}")
    spanners = [("", len(stub_header)), (outcome, len(header))]
    return report.Table([*stub_header, *header], rows, caption, notes, spanners, len(stub_header))


def _inputs(model: report.Model, words: report.Words) -> tuple[list[str], list[list[str]]]:
    """A column for each input, or one for them all when they are many."""
    data = model.sample.data
    names = list(dict.fromkeys(name for each in model.predictions for name in each.at))
    found = {name: data.find(name) for name in names}
    labels = {name: (column and data.label_of(column)) or name for name, column in found.items()}
    values = [
        {name: _value(value) + f" {_FLAG}" * (name in each.outside_range) for name, value in each.at.items()}
        for each in model.predictions
    ]
    if 0 < len(names) <= _MOST_INPUT_COLUMNS:
        header = [with_unit(labels[name], data.unit_of(c) if c else "", words) for name, c in found.items()]
        return header, [[each.get(name, "") for name in names] for each in values]
    comma = words("tables.comma")
    stated = [comma.join(f"{labels[name]} = {value}" for name, value in each.items()) for each in values]
    return [words("tables.predictions.at")], [[text] for text in stated]


def _value(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return str(value)
    return report.format_number(report.Number(value, "exact"))
