"""What is matched: the rows themselves or, on a panel, each unit once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.kits import designs
from report.kits.columns import TIME
from report.kits.stats import Array, Groups
from report.kits.text import Text

_PLACE = f"{TIME}place"


@dataclass(frozen=True)
class Candidates:
    """Each array has a value for each candidate. `strata` numbers their `by` groups.

    `rows` are their places in the sample. `of_row` gives each row of the data its candidate, or −1.
    """

    sample: report.Sample
    X: Array
    treated: Array
    weights: Array
    strata: NDArray[np.int32]
    rows: NDArray[np.intp]
    of_row: NDArray[np.intp]
    clusters: Groups | None
    notes: Sequence[Text]


def candidates_of(
    data: report.Dataset,
    formula: str,
    by: Sequence[str],
    weights: str | None,
    subset: str | None,
    per: str | None,
) -> Candidates:
    """On a panel whose treatment never switches off, the treated are the units that ever are."""
    if per == "unit" and (not data.unit or data.time in by):
        raise report.ReportError(
            "`per: unit` needs a panel, and cannot be done period by period",
            "Add `unit` and `time` to the dataset, and leave the time out of `by`.",
        )
    data = replace(data, frame=data.frame.with_row_index(_PLACE))
    columns = [*by, *filter(None, [data.unit])]
    sample = designs.sample_of(data, formula, columns=columns, weights=weights, subset=subset)
    if sample.effects or sample.instruments or sample.offset or not sample.intercept or len(sample.terms) < 2:
        raise report.ReportError(
            "`match` needs a treatment, an intercept and covariates, with no offset and nothing after a bar",
            "Write `formula: treated ~ age + income`. To match within groups, add `by: COLUMN`.",
        )
    places = sample.select(pl.col(_PLACE)).collect().to_series().to_numpy()
    own = designs.zero_or_one(sample.outcome, data)
    strata = sample.selection.groups([data.column(name) for name in by]).codes
    of_row, every = np.full(data.rows, -1), np.arange(sample.n)
    of_row[places] = every
    units = sample.groups(data.unit) if data.unit else None
    treated = data.frame.select(own).collect().to_series().to_numpy()[places]
    rows = Candidates(
        sample, sample.array("X"), treated, sample.array("weights"), strata, every, of_row, units, []
    )
    if data.unit and per != "row":
        history = _history(data, own)
        if per == "unit" or not history["stops"].any():
            rows = replace(rows, treated=history["ever"].to_numpy()[places])
            rows = replace(
                rows, notes=[report.Phrase("matching.note.ever")] if history["starts"].any() else []
            )
            if data.time not in by:
                return _units(rows, history, places, subset)
    wanted = data.frame.filter(sample.in_subset).select(pl.len())
    return replace(rows, notes=[*rows.notes, *_incomplete(wanted.collect().item() - sample.n)])


def _history(data: report.Dataset, treatment: pl.Expr) -> pl.DataFrame:
    """For each row: its `unit`, whether that is `ever` treated, and whether the row is `early`."""
    assert data.unit
    frame = data.frame.select(
        unit=pl.col(data.unit).rank("dense").cast(pl.Int64).fill_null(0),
        time=pl.col(TIME) if data.time else pl.col(_PLACE),
        on=treatment,
    )
    on, time = pl.col("on"), pl.col("time")
    change = on.forward_fill().diff().over("unit").fill_null(0) * (pl.col("unit") > 0)
    frame = frame.with_columns(ever=on.max().over("unit"), starts=change > 0, stops=change < 0)
    is_early = (time < time.filter("starts").min()) & (on == 0)
    return frame.with_columns(early=is_early.fill_null(False)).collect()


def _units(
    rows: Candidates, history: pl.DataFrame, places: NDArray[np.intp], subset: str | None
) -> Candidates:
    """A unit's covariates are its means before the treatment, which may itself change them."""
    unit = history["unit"].to_numpy()
    codes, is_used = unit[places], np.ones(len(places), dtype=bool)
    if subset:
        note = report.Phrase("matching.note.units_subset", condition=subset)
    elif history["starts"].any():
        is_used, note = history["early"].to_numpy()[places], report.Phrase("matching.note.units_before")
    else:
        is_used, note = np.diff(codes, prepend=-1) != 0, report.Phrase("matching.note.units_first")
    used = np.flatnonzero(is_used)
    found, first, inverse, sizes = np.unique(
        codes[used], return_index=True, return_inverse=True, return_counts=True
    )
    first = used[first]
    if (rows.strata[first][inverse] != rows.strata[used]).any():
        raise report.ReportError(
            "a unit is in several `by` groups, so it cannot be matched once",
            "Choose one period with `subset`, or add the time to `by` to match period by period.",
        )

    def mean(values: Array) -> Array:
        return np.asarray(np.bincount(inverse, values[used]) / sizes)

    of_unit = np.full(unit.max() + 1, -1)
    of_unit[found] = np.arange(len(found))
    return Candidates(
        rows.sample,
        np.column_stack([mean(column) for column in rows.X.T]),
        rows.treated[first],
        mean(rows.weights),
        rows.strata[first],
        first,
        of_unit[unit],
        None,
        [*rows.notes, note, *_incomplete(int(unit.max()) - len(found))],
    )


def _incomplete(count: int) -> list[Text]:
    return [report.Phrase("matching.note.incomplete", count=count)] if count else []
