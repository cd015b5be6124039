"""What a worker does with one spec, or with one part of it."""

from __future__ import annotations

import os
import pickle
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from report.batch.entry import Entry, Place, entry_of
from report.building.build import make, read_spec
from report.building.freshness import Start
from report.building.request import Request
from report.data.versions import on_one_version
from report.errors import Location, ReportError

if TYPE_CHECKING:
    from report.render.renderer import Renderer


@dataclass(frozen=True)
class Task:
    """`part` is a pickled part of a spec, which the parent passes on without the cost of importing polars."""

    place: Place
    request: Request
    start: Start
    part: bytes | None = None
    directory: Path = field(default_factory=Path.cwd)


@dataclass(frozen=True)
class Split:
    """A spec's parts, each with its value of the `for_each` column."""

    column: str
    parts: tuple[tuple[str | None, bytes], ...]


def perform(task: Task) -> Entry | Split:
    _enter(task.directory)
    if task.part is not None:
        part = pickle.loads(task.part)
        return entry_of(task.place, make(task.request, task.start, part.spec, _renderer(), part.data))
    spec = read_spec(task.request)
    if not spec.for_each:
        return entry_of(task.place, make(task.request, task.start, spec, _renderer()))

    from report.pipeline.parts import split

    parts = on_one_version(
        lambda: tuple(
            (None if part.value is None else value_name(part.value), pickle.dumps(part))
            for part in split(spec)
        )
    )
    return Split(", ".join(each.text for each in spec.for_each), parts)


@cache
def _renderer() -> Renderer:
    from report.render.renderer import Renderer

    return Renderer((), helper=False)


def _enter(directory: Path) -> None:
    try:
        os.chdir(directory)
    except OSError:
        cause = "a worker cannot see the working directory"
        remedy = "Mount the specs, data, plugins and output at the same paths on every machine."
        raise ReportError(cause, remedy, Location(str(directory))) from None


def value_name(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return str(value)
