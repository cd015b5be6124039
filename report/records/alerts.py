"""What a run of a report is news of: what someone should be told without opening it."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from report.records.changes import flips, focus_of, move_sentence, structure_changes
from report.records.document import Number
from report.records.drift import Move, estimate_series, latest_move, shared_rows
from report.records.formatting import format_number
from report.records.results import DatasetSummary, Expectation, Results, Scalar
from report.text.phrases import Phrase, Text

#: A window that moves on varies in size by itself, as months do. So does a new sample, and by more.
_LOST_OF_WINDOW, _LOST_OF_SAMPLE = 0.05, 0.25
#: Data that have grown over this many runs are taken to be data that only grow.
_STEADY_RUNS = 3


def alerts(earlier: Sequence[Results], now: Results) -> tuple[Phrase, ...]:
    """Lost rows and groups, changed models, and moves beyond chance. `earlier` is oldest first."""
    if not earlier:
        return ()
    last = earlier[-1]
    recovered = {each.condition for each in now.expectations if each.holds} & {
        each.condition for each in last.expectations if not each.holds
    }
    return (
        *_losses(earlier, now),
        *structure_changes(last, now),
        *(phrase for name, move in focus_moves(earlier, now) for phrase in _told(name, move, last, now)),
        *(Phrase("changes.now_holds", condition=condition) for condition in sorted(recovered)),
    )


def failure_of(expectation: Expectation) -> Phrase:
    """In its author's words, if it has a message, and with the actual values."""
    values = [f"{name} = {_shown(value)}" for name, value in expectation.values.items()]
    if expectation.message and values:
        return Phrase("report.expectation_message", message=expectation.message.rstrip(".。"), values=values)
    if expectation.message:
        return Phrase("report.expectation_alone", message=expectation.message.rstrip(".。"))
    key = "report.expectation_failed_with" if values else "report.expectation_failed"
    return Phrase(key, condition=expectation.condition, values=values)


def _shown(value: Scalar) -> str:
    if isinstance(value, str | bool):
        return str(value)
    return format_number(
        int(value) if value is not None and abs(value) < 1e15 and value == int(value) else value
    )


def focus_moves(earlier: Sequence[Results], now: Results) -> Iterator[tuple[Text, Move]]:
    """Each estimate of the focus that has moved beyond chance, under its name for readers."""
    for model, row, name in focus_of(now):
        series = estimate_series([*earlier, now], model, row.key)
        if series and series[-1].row is row and (move := latest_move(series)):
            yield name, move


def is_drift(move: Move, last: Results) -> bool:
    """Whether it is a move from a baseline, and not just from the last run."""
    return [each.data for each in move.before] != [last.dataset] or len(move.after) > 1


def drift_sentence(name: Text, move: Move) -> Phrase:
    """That the estimate of this name has moved from its baseline."""
    size, (start, end) = move.in_standard_errors, move.ends
    kind = "drifted" if len(move.before) == 1 else "left_mean" if len(move.after) == 1 else "means"
    return Phrase(
        f"changes.{kind}_{'up' if size > 0 else 'down'}",
        term=name,
        before=format_number(Number(start)),
        after=format_number(Number(end)),
        size=format_number(Number(abs(size), digits=2)),
        date=move.before[0].date,
        earlier=len(move.before),
        recent=len(move.after),
    )


def _told(name: Text, move: Move, last: Results, now: Results) -> Iterator[Phrase]:
    before, after = move.before[-1].row, move.after[-1].row
    if is_drift(move, last):
        yield drift_sentence(name, move)
    else:
        yield move_sentence(name, before, after, move.in_standard_errors)
    if len(move.before) == 1:
        yield from flips(name, before, after, now.confidence)


def _losses(earlier: Sequence[Results], now: Results) -> Iterator[Phrase]:
    last, past = earlier[-1], [each.dataset for each in earlier]
    old, new = last.dataset, now.dataset
    grows = _only_grows(past, new)
    is_new_sample = not grows and not shared_rows(old, new)
    # The latest period's rows would hide as many that are lost from earlier ones.
    if grows and new.new_rows and (kept := new.rows - new.new_rows) < old.rows:
        yield Phrase("changes.old_rows_removed", count=old.rows - kept, before=old.rows, after=kept)
    elif _is_loss(old.rows, new.rows, grows=grows, is_new_sample=is_new_sample):
        yield Phrase("changes.rows_removed", count=old.rows - new.rows, before=old.rows, after=new.rows)
    else:
        for name, model in now.models.items():
            was, n = name in last.models and last.models[name].stats.get("n"), model.stats.get("n")
            if was and n is not None and _is_loss(was, n, grows=grows, is_new_sample=is_new_sample):
                values = {"count": int(was - n), "before": int(was), "after": int(n)}
                yield Phrase("changes.model_lost_rows", model=model.label, **values)
    if old.units and new.units is not None and _is_loss(old.units, new.units, grows=grows):
        yield Phrase("changes.units_removed", count=old.units - new.units, before=old.units, after=new.units)


def _only_grows(past: Sequence[DatasetSummary], new: DatasetSummary) -> bool:
    """Whether these data should keep every row. A window that moves on does not, nor does a new sample."""
    old = past[-1]
    if not (old.span and new.span):
        steps = {later.rows - each.rows for each, later in pairwise(past[-_STEADY_RUNS:])}
        return len(past) >= _STEADY_RUNS and len(steps) == 1 and steps.pop() > 0
    if not shared_rows(old, new):
        return False
    starts = [each.span[0] for each in past if each.span and each.span[1] != old.span[1]][-_STEADY_RUNS:]
    has_kept_start = len(starts) == _STEADY_RUNS and set(starts) == {old.span[0]}
    return has_kept_start or new.span[0] <= old.span[0] or new.span[1] < old.span[1]


def _is_loss(before: float, after: float, *, grows: bool, is_new_sample: bool = False) -> bool:
    lost = before - after
    if is_new_sample:
        return lost >= min(before / 2, max(_LOST_OF_SAMPLE * before, 4 * math.sqrt(before + after)))
    return lost > (0 if grows else _LOST_OF_WINDOW * before)
