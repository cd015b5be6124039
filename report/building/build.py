"""One run, top to bottom. The heavy layers are imported only once it is known that there is work to do."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from report.building.freshness import InputsRead, Start, current_record, observe
from report.building.ownership import RESULTS, previous_results, stored_results
from report.building.publish import publish
from report.building.record import file_digest, read_record
from report.building.request import Built, Request
from report.data.versions import on_one_version
from report.errors import ReportError

if TYPE_CHECKING:
    from report.data.dataset import Dataset
    from report.pipeline.analysis import Analysis
    from report.records.results import Results
    from report.render.renderer import Renderer
    from report.spec.model import Spec


def build_one(request: Request) -> Built | None:
    """Build a report, unless it is current. None means that the spec has `for_each`, and is a batch."""
    start = request.start()
    if built := already_built(request, start.key):
        return built
    with warm_renderer(request) as renderer:
        spec = read_spec(request)
        return None if spec.for_each else make(request, start, spec, renderer)


def already_built(
    request: Request, key: str, digest: Callable[[Path], str | None] = file_digest
) -> Built | None:
    """The last build, if neither its inputs nor its files have changed."""
    if request.force:
        return None
    folder = request.folder
    record = current_record(folder, request.spec.stem, key, request.run_date.isoformat(), digest)
    if record is None or record.inputs is None or (results := stored_results(folder)) is None:
        return None
    inputs = record.inputs
    built = _unchanged(request, results, record.written)
    return replace(
        built, sources=tuple(map(Path, inputs.files)), patterns=tuple(inputs.patterns), checksums=inputs.files
    )


def as_last_built(request: Request) -> Built | None:
    """The last build, whatever has become of its inputs, if its files are all there."""
    record, results = read_record(request.folder, request.spec.stem), stored_results(request.folder)
    if record and results and all((request.folder / name).exists() for name in record.written):
        return _unchanged(request, results, record.written)
    return None


def _unchanged(request: Request, results: Results, names: Iterable[str]) -> Built:
    files, earlier = (
        tuple(request.folder / name for name in names),
        request.earlier() if request.earlier else (),
    )
    return Built(results, request.folder, files, skipped=True, earlier=earlier)


def warm_renderer(request: Request) -> Renderer:
    """It warms up in other processes while this one imports polars and fits the models."""
    from report.render.renderer import Renderer

    return Renderer(request.formats or ("html", "pdf"), helper=True)


def read_spec(request: Request) -> Spec:
    from report.spec.load import load_spec

    return load_spec(request.spec, request.params, request.run_date)


def make(
    request: Request, start: Start, spec: Spec, renderer: Renderer, data: Dataset | None = None
) -> Built:
    """Analyse, render and publish. Nothing is written until everything has been computed."""
    from report.modeling.threads import blas_threads_only_if_wide
    from report.pipeline.analysis import analyse
    from report.plugin.registry import Registry
    from report.render.renderer import Rendered

    folder, stem = request.folder, request.spec.stem
    formats = [
        name for name in (*(request.formats or spec.formats), *request.extra_formats) if name != "json"
    ]
    registry = Registry.discover(request.plugins, drop_ins=request.drop_ins)
    earlier = request.earlier() if request.earlier else None
    previous = previous_results(folder, request.spec) if earlier is None else next(reversed(earlier), None)
    with blas_threads_only_if_wide():
        analysis = on_one_version(
            lambda: analyse(
                spec,
                registry,
                data=data,
                previous=previous,
                earlier=earlier,
                with_document=any(name != "r" for name in formats),
                r_script=stem if "r" in formats else None,
            )
        )

    document = analysis.document
    rendered = renderer.render(document, stem, formats) if document else Rendered({})
    files = rendered.files | dict(analysis.r_files) | {RESULTS: analysis.results.to_json().encode()}
    for name in analysis.files:
        if name.casefold() in map(str.casefold, files):
            raise ReportError(f"an output saves `{name}`, which is one of the report's files", "Rename it.")
    files |= analysis.files

    plugins = tuple(dict.fromkeys(path for plugin in registry.used for path in plugin.files))
    reading = _reading(request, analysis, [*spec.extended, *plugins, *rendered.inputs])
    # A report that lacks a format has no inputs on record, so the next build tries again.
    inputs = None if rendered.failure else observe(reading, start)
    sources = tuple(map(Path, reading.files))
    published = publish(folder, stem, files, inputs, sources, request.spec)
    return Built(
        analysis.results,
        folder,
        published.files,
        plugins=tuple(dict.fromkeys(plugin.path for plugin in registry.used)),
        kept=published.kept,
        failure=rendered.failure,
        earlier=earlier or [*filter(None, [previous])],
        sources=sources,
        patterns=reading.patterns,
        checksums={o.pattern or str(o.files[0]): o.sha256() for o in analysis.origins if o.files},
    )


def _reading(request: Request, analysis: Analysis, others: Sequence[Path]) -> InputsRead:
    from report.data.sources.formats import catalogue_of

    files: dict[Path, str | None] = dict.fromkeys([request.spec, *others])
    for origin in analysis.origins:
        files |= dict.fromkeys(origin.files, None if origin.pattern else origin.sha256())
        files |= dict.fromkeys(filter(None, map(catalogue_of, origin.files)))
    return InputsRead(
        {str(path.absolute()): known or file_digest(path) for path, known in files.items()},
        patterns=tuple(origin.pattern for origin in analysis.origins if origin.pattern),
        run_date=request.run_date.isoformat() if analysis.dated else None,
        live=any(not origin.files for origin in analysis.origins),
    )
