"""One run, top to bottom. The heavy layers are imported only once it is known that there is work to do."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from report.request import Built, Request
from report.store.freshness import current_record, observe, stored_results
from report.store.publish import RESULTS, publish
from report.store.record import Inputs, file_digest

if TYPE_CHECKING:
    from report.data.dataset import Dataset
    from report.pipeline.analysis import Analysis
    from report.render.press import Press
    from report.spec.model import Spec


@dataclass(frozen=True)
class Start:
    """Taken before anything is read, so that what changes during a build is not recorded as current."""

    time_ns: int
    key: str

    @staticmethod
    def of(request: Request) -> Start:
        return Start(time.time_ns(), request.key())


def build_one(request: Request) -> Built | None:
    """Build a report, unless it is current. None means that the spec has `for_each`, and is a batch."""
    start = Start.of(request)
    if built := already_built(request, start.key):
        return built

    from report.render.press import Press

    # The press warms up in another process while this one imports polars and fits the models.
    with closing(Press(request.formats or ("html", "pdf"), helper=True)) as press:
        spec = read_spec(request)
        return None if spec.for_each else make(request, start, spec, press)


def already_built(
    request: Request, key: str, digest: Callable[[Path], str | None] = file_digest
) -> Built | None:
    if request.force:
        return None
    folder = request.folder
    record = current_record(folder, request.spec.stem, key, request.run_date.isoformat(), digest)
    if record is None or (results := stored_results(folder)) is None:
        return None
    return Built(results, folder, tuple(folder / name for name in record.written), skipped=True)


def read_spec(request: Request) -> Spec:
    from report.spec.load import load_spec

    return load_spec(request.spec, request.params, request.run_date)


def make(request: Request, start: Start, spec: Spec, press: Press, data: Dataset | None = None) -> Built:
    """Analyse, render and publish. Nothing is written until everything has been computed."""
    from report.pipeline.analysis import analyse
    from report.plugin.registry import Registry

    folder, stem = request.folder, request.spec.stem
    formats = [name for name in request.formats or spec.formats if name != "json"]
    registry = Registry.discover(request.plugins, drop_ins=request.drop_ins)
    previous = stored_results(request.previous or folder)
    analysis = analyse(spec, registry, data=data, previous=previous, with_document=bool(formats))

    rendered = press.render(analysis.document, stem, formats) if analysis.document else None
    files = {**(rendered.files if rendered else {}), RESULTS: analysis.results.to_json().encode()}
    failure = rendered.failure if rendered else None

    plugins = tuple(registry.used)
    read = [*plugins, *(rendered.inputs if rendered else ())]
    inputs = None if failure else _inputs(request, start, analysis, read)
    sources = [request.spec, *read, *(path for origin in analysis.origins for path in origin.files)]
    kept = publish(folder, stem, files, inputs, sources)
    paths = tuple(folder / name for name in files)
    return Built(analysis.results, folder, paths, plugins=plugins, kept=kept, failure=failure)


def _inputs(request: Request, start: Start, analysis: Analysis, read: Sequence[Path]) -> Inputs | None:
    files: dict[Path, str | None] = dict.fromkeys([request.spec, *read])
    for origin in analysis.origins:
        if not origin.files:
            return None  # a query or an address, which is always read again
        files |= dict.fromkeys(origin.files, None if origin.pattern else origin.sha256())
    patterns = [origin.pattern for origin in analysis.origins if origin.pattern]
    run_date = request.run_date.isoformat() if analysis.dated else None
    return observe(start.key, files, patterns, run_date, start.time_ns)
