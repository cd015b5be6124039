"""Building a spec from Python."""

import datetime
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from report.build import build_one
from report.errors import ReportError
from report.request import Request
from report.results import Results


def build(
    spec: str | os.PathLike[str],
    *,
    out: str | os.PathLike[str] | None = None,
    formats: Iterable[str] | None = None,
    params: Mapping[str, Any] | None = None,
    plugins: Iterable[str | os.PathLike[str]] = (),
    drop_ins: bool = True,
    force: bool = False,
    run_date: datetime.date | None = None,
) -> Results:
    """Do what `report build` does, and return the results."""
    request = Request(
        Path(spec),
        None if out is None else Path(out),
        None if formats is None else tuple(formats),
        dict(params or {}),
        tuple(map(Path, plugins)),
        drop_ins,
        force,
        run_date or datetime.date.today(),
    )
    built = build_one(request)
    if built is None:
        raise ReportError("this spec has `for_each`", "Use `report batch`.")
    if built.failure:
        raise built.failure
    return built.results
