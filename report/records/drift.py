"""Whether an estimate has moved by more than chance over a report's runs.

Two runs that share most of their rows differ little by chance, and two separate samples differ much. So a
move is judged against the spread that the runs' shared rows allow.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from report.records.results import Coefficient, DatasetSummary, Results

#: In standard errors: a smaller move is never news, and a larger one always is.
SMALLEST_MOVE, LARGEST_MOVE = 1.0, 3.9
#: In standard deviations of the move. Separate samples get a new chance in each run, so theirs is higher.
_LIMIT_OF_SHARED, _LIMIT_OF_SEPARATE = 3.2, 3.7
_RECENT_RUNS = 3
_SHARED_EXTREMES, _ENOUGH_EXTREMES = 0.75, 4


@dataclass(frozen=True)
class EstimateInRun:
    """One estimate, with the date of its run and what that run's data were."""

    date: str
    row: Coefficient
    data: DatasetSummary


@dataclass(frozen=True)
class Move:
    """From the mean of the runs `before` to the mean of those `after`."""

    before: Sequence[EstimateInRun]
    after: Sequence[EstimateInRun]

    @property
    def ends(self) -> tuple[float, float]:
        return fmean(e.row.estimate for e in self.before), fmean(e.row.estimate for e in self.after)

    @property
    def in_standard_errors(self) -> float:
        start, end = self.ends
        return (end - start) / fmean(map(_error, self.before))


def estimate_series(runs: Sequence[Results], model: str, key: str) -> list[EstimateInRun]:
    """One estimate in each of the runs, oldest first, since its model last changed.

    A `model` of "" stands for the estimates across models.
    """
    series: list[EstimateInRun] = []
    definition = None
    for results in runs:
        own = results.models.get(model)
        rows = (*own.estimates, *own.coefficients, *own.auxiliary) if own else ()
        row = next((each for each in (rows if model else results.estimates) if each.key == key), None)
        if row is None or row.estimate is None or not math.isfinite(row.estimate):
            continue
        if own and definition != (own.formula, own.estimator):
            series, definition = [], (own.formula, own.estimator)
        series.append(EstimateInRun(results.provenance.run_date, row, results.dataset))
    return series


def latest_move(series: Sequence[EstimateInRun]) -> Move | None:
    """The move that the last run makes news of. Each such move starts a new baseline, so it is told once."""
    baseline: list[EstimateInRun] = []
    move = None
    for now in series:
        move = None
        if _error(now) > 0 and not (baseline and now.row.estimate == baseline[-1].row.estimate):
            move = _move(baseline, now) if baseline else None
            baseline = [*move.after] if move else [*baseline, now]
    return move


def _move(baseline: Sequence[EstimateInRun], now: EstimateInRun) -> Move | None:
    is_shared = shared_rows(baseline[-1].data, now.data) >= now.data.rows / 2
    if is_shared:
        limits = [
            (Move([was], [now]), _LIMIT_OF_SHARED * _spread(was, now)) for was in (baseline[-1], baseline[0])
        ]
    else:
        runs = [*baseline, now]
        limits = [
            (Move(runs[:-count], runs[-count:]), _LIMIT_OF_SEPARATE * _spread_of_means(runs, count))
            for count in range(1, min(_RECENT_RUNS, len(runs) // 2) + 1)
        ]
    for move, limit in limits:
        # A noisy run must move further. With shared rows, only lost rows count as noise, not bad values.
        was = move.before[-1]
        noise = math.sqrt(was.data.rows / now.data.rows) if is_shared else _error(now) / _error(was)
        largest = LARGEST_MOVE * max(1, noise / math.sqrt(2))
        if abs(move.in_standard_errors) >= min(max(limit, SMALLEST_MOVE), largest):
            return move
    return None


def _spread(was: EstimateInRun, now: EstimateInRun) -> float:
    """The standard deviation of their difference, in the earlier standard error."""
    correlation = shared_rows(was.data, now.data) / math.sqrt(was.data.rows * now.data.rows)
    ratio = _error(now) / _error(was)
    return math.sqrt(max(0, 1 + ratio**2 - 2 * correlation * ratio))


def _spread_of_means(runs: Sequence[EstimateInRun], recent: int) -> float:
    before, after = runs[:-recent], runs[-recent:]
    variance = sum(_error(run) ** 2 / len(part) ** 2 for part in (before, after) for run in part)
    return math.sqrt(variance) / fmean(map(_error, before))


def _error(estimate: EstimateInRun) -> float:
    error = estimate.row.std_error
    return error if error is not None and math.isfinite(error) else 0.0


def shared_rows(before: DatasetSummary, after: DatasetSummary) -> float:
    """About how many rows two runs' data have in common, from their times or else from their extremes."""
    same = _same_extremes(before, after)
    if (old := before.span) and (new := after.span):
        # Dates that were not declared may be of birth, and then every new sample spans the same years.
        if after.is_time_guessed and len(same) >= _ENOUGH_EXTREMES and not any(same):
            return 0
        common = min(old[1], new[1]) - max(old[0], new[0])
        share = max(0, common / (old[1] - old[0])) if old[1] > old[0] else float(common == 0)
        return min(share * before.rows, after.rows)
    if not same or fmean(same) < _SHARED_EXTREMES:
        return 0
    return before.rows if after.rows > before.rows else after.rows / 2


def _same_extremes(before: DatasetSummary, after: DatasetSummary) -> list[bool]:
    """Separate samples seldom have the same least or greatest value, unless the values are whole or recur."""
    return [
        was == now
        for name, column in before.columns.items()
        if (other := after.columns.get(name)) and name not in after.discrete
        for was, now in ((column.min, other.min), (column.max, other.max))
        if isinstance(was, float) and not was.is_integer()
    ]
