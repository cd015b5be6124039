from dataclasses import replace as changed
from typing import Annotated

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.kits.columns import Lost

MAX_ROWS_REPEATED = 10_000_000
_DRAWN, _COPY = "__sample_drawn", "__sample_copy"


@report.transform
def sample(
    data: report.Dataset,
    rng: np.random.Generator,
    *,
    rows: Annotated[int, Field(ge=1, le=10**12)] | None = None,
    units: Annotated[int, Field(ge=1, le=10**12)] | None = None,
    share: Annotated[float, Field(gt=0, le=1)] | None = None,
    replace: bool = False,
) -> report.Dataset:
    """Keep a random sample: a number of `rows`, or a `share` of them. The same `seed` gives the same sample.

    A panel is drawn by whole units: give a number of `units`, or a `share` of them. With `replace: true` a
    row or a unit may be drawn again; a unit's second copy is a unit of its own, named as in `Ohio (2)`.

    Example:
        sample: {rows: 30, seed: 7}
    """
    kind, count, other = ("units", units, rows) if data.unit else ("rows", rows, units)
    if other is not None or (count is None) == (share is None):
        reason = "a panel is drawn by whole units" if data.unit else "the dataset has no `unit`"
        raise report.ReportError(
            f"`sample` needs either `{kind}` or `share`" + ("" if other is None else f", since {reason}"),
            f"Write `sample: {{{kind}: 30}}` or `sample: {{share: 0.5}}`.",
        )
    names = data.frame.select(pl.col(data.unit).drop_nulls().unique().sort()).collect() if data.unit else None
    total = data.rows if names is None else names.height
    count = count or max(1, round(total * (share or 1)))
    if not total or (count > total and not replace):
        raise report.ReportError(
            f"`sample` asks for {count:,} {kind}, and there are {total:,}",
            "Ask for fewer, or add `replace: true`.",
        )
    if count > total and count * data.rows / total > MAX_ROWS_REPEATED:
        cause = f"`sample` would enlarge the data past the limit of {MAX_ROWS_REPEATED:,} rows"
        raise report.ReportError(cause, f"Ask for fewer {kind}.")

    drawn = pl.Series(_DRAWN, np.sort(rng.choice(total, count, replace=replace)), pl.get_index_type())
    key = pl.col(data.unit or _DRAWN)
    frame = data.frame if data.unit else data.frame.with_row_index(_DRAWN)
    picks = drawn.to_frame() if names is None else names[drawn]
    note = report.Phrase(f"transforms.sampled_{kind}{'_again' * replace}", drawn=count, total=total)
    if not replace:
        kept = data.reshaped(
            frame.filter(key.is_in(picks.to_series().implode())).drop(_DRAWN, strict=False), note
        )
        lost = Lost(report.Phrase("transforms.not_drawn"), data.rows - kept.rows)
        return changed(kept, lost=(*kept.lost, lost)) if lost.rows else kept
    copies = picks.with_columns(key.cum_count().over(key).alias(_COPY))
    frame = frame.join(copies.lazy(), on=key, maintain_order="left_right")
    if data.unit:
        data, frame = _with_copies_named(data, frame, data.unit)
    # Without the rows' numbers, which repeat and so are made afresh.
    return data.reshaped(frame.select(pl.col([*data.names, *data.period_columns])), note)


def _with_copies_named(
    data: report.Dataset, frame: pl.LazyFrame, unit: str
) -> tuple[report.Dataset, pl.LazyFrame]:
    variable = data.column(unit)
    levels = variable.levels(data.frame.select(variable.expr.drop_nulls().unique()).collect().to_series())
    name = variable.expr.replace_strict({each.value: each.name for each in levels}, return_dtype=pl.String)
    again = pl.format("{} ({})", name, _COPY)
    named = frame.with_columns(pl.when(pl.col(_COPY) == 1).then(name).otherwise(again).alias(unit))
    column = changed(data.columns[unit], value_labels={}, recipe=None, find_codes=tuple)
    return data.described(unit, column), named
