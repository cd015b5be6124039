"""`for_each`: the source is read once, and split before the transforms."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from report.data.dataset import Dataset
from report.errors import ReportError, located
from report.language.nodes import value_text
from report.pipeline.steps import damage_reported
from report.records.results import Scalar
from report.spec.load import for_one_part
from report.spec.model import Spec

MAX_PARTS = 100_000


@dataclass(frozen=True)
class ForEachPart:
    """One value's rows, and the spec with that value bound. It can be sent to another process.

    With several columns or params, `value` is their values' texts, joined by commas.
    """

    value: Scalar
    spec: Spec
    data: Dataset


@dataclass(frozen=True)
class _Digest:
    text: str

    def __call__(self) -> str:
        return self.text


def split(spec: Spec, data: Dataset | None = None) -> list[ForEachPart]:
    """In the order of each column's levels, with rows that have no value last, and of each param's list."""
    with damage_reported(spec):
        data = data or Dataset.load(spec.dataset, spec.params)
        with located(spec.for_each[0].location):
            return _split(spec, data)


def _split(spec: Spec, data: Dataset) -> list[ForEachPart]:
    names = [each.text for each in spec.for_each]
    listed = {
        name: v for name in names if isinstance(v := spec.params.get(name), tuple) and not data.find(name)
    }
    columns = {name: data.resolve(name) for name in names if name not in listed}
    groups = data.frame.select(pl.struct(*columns.values()).n_unique()).collect().item() if columns else 1
    if not 0 < (count := groups * math.prod(map(len, listed.values()))) <= MAX_PARTS:
        raise ReportError(
            f"`{', '.join(names)}` has {count:,} values, and `for_each` takes from 1 to {MAX_PARTS:,}",
            "Name a column of categories, or a param that lists values.",
        )
    origins = tuple(replace(origin, sha256=_Digest(origin.sha256())) for origin in data.origins)
    parts: dict[Scalar, ForEachPart] = {}
    for key, frame in _groups(data, list(columns.values())):
        found = dict(
            zip(columns, (v if isinstance(v, str | int | float | None) else str(v) for v in key), strict=True)
        )
        for chosen in itertools.product(*listed.values()):
            values = found | dict(zip(listed, chosen, strict=True))
            own = for_one_part(
                spec, {columns[name]: each for name, each in found.items()} | values, frozenset(listed)
            )
            value = (
                values[names[0]] if len(names) == 1 else ", ".join(value_text(values[name]) for name in names)
            )
            if value in parts:
                raise ReportError(f"two reports would both be named `{value}`", "Give each its own value.")
            rows = replace(data, frame=frame.lazy(), params=own.params, origins=origins, keep_alive=())
            parts[value] = ForEachPart(value, own, rows)
    return list(parts.values())


def _groups(data: Dataset, columns: Sequence[str]) -> list[tuple[tuple[Any, ...], pl.DataFrame]]:
    whole = data.frame.collect()
    frames = whole.partition_by(columns, as_dict=True) if columns else {(): whole}
    ranks = []
    for place, name in enumerate(columns):
        levels = data.column(name).shown_levels({key[place] for key in frames} - {None})
        ranks.append({level.value: rank for rank, level in enumerate(levels)})
    return sorted(
        frames.items(), key=lambda item: [r.get(v, len(r)) for r, v in zip(ranks, item[0], strict=True)]
    )
