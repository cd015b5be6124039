"""`for_each`: the source is read once, and split before the transforms."""

from dataclasses import dataclass, replace

import polars as pl

from report.data.dataset import Dataset
from report.errors import ReportError, located
from report.pipeline.steps import damage_reported
from report.records.results import Scalar
from report.spec.load import for_one_part
from report.spec.model import Spec

MAX_PARTS = 100_000


@dataclass(frozen=True)
class ForEachPart:
    """One value's rows, and the spec with that value bound. It can be sent to another process."""

    value: Scalar
    spec: Spec
    data: Dataset


@dataclass(frozen=True)
class _Digest:
    text: str

    def __call__(self) -> str:
        return self.text


def split(spec: Spec) -> list[ForEachPart]:
    """In the order of the column's levels; rows that have no value make the last part."""
    with damage_reported(spec):
        return _split(spec)


def _split(spec: Spec) -> list[ForEachPart]:
    assert spec.for_each is not None
    data = Dataset.load(spec.dataset, spec.params)
    with located(spec.for_each.location):
        name = data.resolve(spec.for_each.text)
        count = data.frame.select(pl.col(name).n_unique()).collect().item()
        if not 0 < count <= MAX_PARTS:
            raise ReportError(
                f"`{name}` has {count:,} values, and `for_each` takes from 1 to {MAX_PARTS:,}",
                "Name a column of categories.",
            )
    frames = {key[0]: frame for key, frame in data.frame.collect().partition_by(name, as_dict=True).items()}
    values = [
        level.value
        for level in data.column(name).shown_levels(value for value in frames if value is not None)
    ]
    origins = tuple(replace(origin, sha256=_Digest(origin.sha256())) for origin in data.origins)
    parts = []
    for value in [*values, *([None] if None in frames else [])]:
        bound = value if isinstance(value, str | int | float | None) else str(value)
        own = for_one_part(spec, {spec.for_each.text: bound, name: bound})
        rows = replace(data, frame=frames[value].lazy(), params=own.params, origins=origins, keep_alive=())
        parts.append(ForEachPart(bound, own, rows))
    return parts
