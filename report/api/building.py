"""Building a spec from Python."""

import datetime
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from report.building.build import build_one
from report.building.ownership import stored_results
from report.building.request import Request, known_format
from report.errors import Location, Problems, ReportError
from report.records.results import Results

_PathLike: TypeAlias = str | os.PathLike[str]


def build(
    spec: _PathLike,
    *,
    out: _PathLike | None = None,
    formats: Iterable[str] | None = None,
    params: Mapping[str, Any] | None = None,
    plugins: _PathLike | Iterable[_PathLike] = (),
    drop_ins: bool = True,
    force: bool = False,
    run_date: datetime.date | None = None,
) -> Results | dict[str | None, Results]:
    """Do what `report build` does, and return the results: for a spec with `for_each`, those of each value.

    A fault of the spec, the data or a plugin raises `ReportError`. A failed `expect` line does not: see
    `Results.expectations_hold`.
    """
    if isinstance(plugins, str | os.PathLike):
        plugins = [plugins]
    request = Request(
        Path(spec),
        None if out is None else Path(out),
        None if formats is None else _formats(formats),
        dict(params or {}),
        tuple(map(Path, plugins)),
        drop_ins,
        force,
        run_date or datetime.date.today(),
    )
    built = build_one(request)
    if built is None:
        return _for_each(request)
    if built.failure:
        raise built.failure
    return built.results


def _formats(formats: Iterable[str]) -> tuple[str, ...]:
    words = formats.replace(",", " ").split() if isinstance(formats, str) else list(formats)
    return tuple(dict.fromkeys(known_format(word, Location("formats")) for word in words or ["json"]))


def _for_each(request: Request) -> dict[str | None, Results]:
    from report.batch.executors import Resources, start_workers
    from report.batch.runner import run_for_each

    with start_workers(Resources()) as workers:
        batch = run_for_each(request, workers)
    if errors := [_named(entry.place.name, entry.error) for entry in batch.entries if entry.error]:
        raise Problems(errors)
    return {
        each.place.value: results for each in batch.entries if (results := stored_results(each.place.folder))
    }


def _named(name: str, error: ReportError) -> ReportError:
    return Problems([ReportError(f"in {name}, {e.cause}", e.remedy, e.location) for e in error.errors])
