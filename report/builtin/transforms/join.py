from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import polars as pl

import report
from report.kits import r
from report.kits.columns import Lost, as_time


def _in_r(
    step: r.RTransform, *, dataset: report.DatasetSpec, by: str | list[str] | dict[str, str] | None, how: str
) -> str:
    data, other = step.data, step.data.read(dataset)
    source = other.origins[0].name
    keys, own_names, other = _named_apart(data, other, by)
    if how == "full" and data.time:
        raise report.NotApplicable("it counts the periods again")
    if any(step.after.schema[key].is_temporal() != data.schema[key].is_temporal() for key in keys):
        raise report.NotApplicable("it reads a key as dates")
    own, theirs = zip(*(_comparable(key, data, other, source) for key in keys), strict=True)
    frame = other.frame.with_columns(theirs)
    if how != "full":
        # The other rows may be another report's.
        frame = frame.join(data.frame.select(own), on=keys, how="semi", maintain_order="left")
    other = replace(other, frame=frame, columns={name: step.after.columns[name] for name in other.names})
    lines = [step.rename(own_names)] if own_names else []
    names = r.literal([step.name(key) for key in keys])
    return "\n".join(
        [*lines, f"other <- {step.read(other)}", f"d <- joined(d, other, {names}, {r.literal(how)})"]
    )


@report.transform(r=_in_r)
def join(
    data: report.Dataset,
    *,
    dataset: report.DatasetSpec,
    by: str | list[str] | dict[str, str] | None = None,
    how: Literal["left", "inner", "full"] = "left",
) -> report.Dataset:
    """Add the columns of a second dataset to the rows with the same keys.

    `by` lists the keys, or maps this dataset's names to the other's; left out, it is every column that
    both have. `left` keeps every row here, `inner` only those with a match, and `full` adds the other's
    unmatched rows. Unmatched rows are counted in the report. A key that occurs twice in the second dataset
    is refused, because it would multiply rows. Other columns that share a name get `.x` and `.y`, as in R.

    Example:
        join: {dataset: data/prices.csv, by: [state, year]}
    """
    other = data.read(dataset)
    source = other.origins[0].name
    keys, own_names, other = _named_apart(data, other, by)
    data = data.renamed(own_names)
    left, right = data.frame, other.frame.select(other.names)
    for key in keys:
        own, theirs = _comparable(key, data, other, source)
        left, right = left.with_columns(own), right.with_columns(theirs)
    matched, notes = _matches(left, right, keys, source)
    if how == "full":
        left = left.select(data.names)
    else:
        right = right.join(left.select(keys), on=keys, how="semi")
    frame = left.join(right, on=keys, how=how, coalesce=True, maintain_order="left_right")
    read = [report.Phrase("sources.in_file", file=source, note=note) for note in other.notes]
    joined = data.reshaped(frame, *read, *notes, other=other)
    if how == "inner" and matched < data.rows:
        lost = Lost(report.Phrase("sources.unmatched", source=source), data.rows - matched)
        return replace(joined, lost=(*joined.lost, lost))
    return joined


def _named_apart(
    data: report.Dataset, other: report.Dataset, by: str | list[str] | dict[str, str] | None
) -> tuple[list[str], dict[str, str], report.Dataset]:
    """The keys, new names for the columns here that `other` has too, and `other` with its new names."""
    pairs = _key_pairs(data, other, [by] if isinstance(by, str) else by, other.origins[0].name)
    added = [name for name in other.names if name not in pairs.values()]
    shared = {name: twin for name in added if (twin := data.find(name))}
    other = other.renamed({**{name: f"{name}.y" for name in shared}, **{v: k for k, v in pairs.items()}})
    return list(pairs), {twin: f"{twin}.x" for twin in shared.values() if twin not in pairs}, other


def _key_pairs(
    data: report.Dataset, other: report.Dataset, by: Sequence[str] | Mapping[str, str] | None, source: str
) -> dict[str, str]:
    names = by or [name for name in data.names if other.find(name)]
    if not names:
        raise report.ReportError(
            f"`{source}` has no column in common with the data", "Name the keys: `by: {here: there}`."
        )
    pairs = names if isinstance(names, Mapping) else dict(zip(names, names, strict=True))
    for theirs in pairs.values():
        if not other.find(theirs):
            raise report.ReportError(
                f"`{source}` has no column `{theirs}`", other.unknown_column(theirs).remedy
            )
    return {data.resolve(own): other.resolve(theirs) for own, theirs in pairs.items()}


def _comparable(
    key: str, data: report.Dataset, other: report.Dataset, source: str
) -> tuple[pl.Expr, pl.Expr]:
    """The key on each side, in one type. Periods match however each side writes them."""
    own, theirs = data.schema[key], other.schema[key]
    column = pl.col(key)
    if own == theirs:
        return column, column
    if own.is_numeric() and theirs.is_numeric():
        common = pl.Int64 if own.is_integer() and theirs.is_integer() else pl.Float64
        return column.cast(common), column.cast(common)
    if {own.base_type(), theirs.base_type()} <= {pl.String, pl.Enum}:
        return column.cast(pl.String), column.cast(pl.String)
    if own.is_temporal() or theirs.is_temporal():
        (left, own), (right, theirs) = _as_time(key, data), _as_time(key, other)
        if own.is_temporal() and theirs.is_temporal():
            common_time = own if own == theirs else pl.Datetime("us")
            return left.cast(common_time), right.cast(common_time)
    raise report.ReportError(
        f"the key `{key}` holds {_kind(own)} here but {_kind(theirs)} in `{source}`",
        f"Make them alike with `types: {{{key}: number}}`, or derive a key such as year(date).",
    )


def _as_time(key: str, data: report.Dataset) -> tuple[pl.Expr, pl.DataType]:
    written = data.frame.select(pl.col(key).drop_nulls().unique(maintain_order=True)).collect().to_series()
    times = as_time(written, data.spec.date_format)
    return pl.col(key).replace_strict(written, times, default=None), times.dtype


def _kind(dtype: pl.DataType) -> str:
    return "numbers" if dtype.is_numeric() else "dates" if dtype.is_temporal() else "text"


def _matches(
    left: pl.LazyFrame, right: pl.LazyFrame, keys: list[str], source: str
) -> tuple[int, list[report.Phrase]]:
    """How many rows find a match, and the notes that say so. Refuses repeated keys, and no match at all."""
    own, theirs = (
        side.group_by(pl.struct(keys).alias("key"), maintain_order=True).len().collect()
        for side in (left, right)
    )
    complete = pl.all_horizontal(pl.col("key").struct.unnest().is_not_null())
    used = theirs.filter(complete).join(own, on="key", how="semi", maintain_order="left")
    unmatched = own.join(used, on="key", how="anti", maintain_order="left")
    if (repeated := used.filter(pl.col("len") > 1)).height:
        raise report.ReportError(
            f"`{source}` has {repeated['len'][0]:,} rows for {_examples(repeated, 1)[0]} in "
            f"{', '.join(keys)}, so the join would multiply rows",
            "Add the column that tells them apart to `by`, or make that file the main dataset.",
        )
    if used.is_empty():
        raise report.ReportError(
            f"no row has a match in `{source}`: keys here look like {'; '.join(_examples(own, 2))}, "
            f"and there like {'; '.join(_examples(theirs, 2))}",
            "Check `by`, and that both spell their keys alike.",
        )
    rows, other_rows, missed = (int(side["len"].sum()) for side in (own, theirs, unmatched))
    counts = {"rows": rows, "matched": rows - missed, "unmatched": missed, "other_rows": other_rows}
    notes = [
        report.Phrase("sources.joined", source=source, keys=keys, unused=other_rows - used.height, **counts)
    ]
    if missed:
        notes.append(report.Phrase("sources.unmatched_keys", source=source, examples=_examples(unmatched, 3)))
    return rows - missed, notes


def _examples(counts: pl.DataFrame, most: int) -> list[str]:
    return [
        " / ".join("NA" if v is None else str(v) for v in key.values()) for key in counts["key"].head(most)
    ]
