"""Building again whenever an input is saved.

The inputs are few and known, so they are polled: that works alike on network drives and in containers, and
is never set off by the build's own output.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from report.batch.entry import Batch
from report.batch.executors import Resources, Workers, start_workers
from report.batch.runner import Progress, run_for_each
from report.building.build import already_built, make, read_spec, warm_renderer
from report.building.freshness import changed_since, plugin_modules
from report.building.request import Built, Request
from report.data.versions import FileStamp, file_stamp, listing
from report.errors import ReportError
from report.render.renderer import Renderer

_POLL_SECONDS = 0.05


@dataclass
class _Watched:
    """While a build fails it is not known what it would read, so the inputs' neighbours are watched too."""

    request: Request
    files: set[Path]
    patterns: set[str]
    broken: bool = False

    def paths(self) -> set[Path]:
        plugins = (module for path in self.request.plugin_paths for module in plugin_modules(path))
        matches = (path for pattern in self.patterns for path in listing(pattern))
        paths = {self.request.spec, *self.files, *plugins, *matches}
        folders = {path.parent for path in paths} if self.broken else ()
        return paths | {path for folder in folders for path in folder.glob("[!.]*")}

    def state(self) -> dict[Path, FileStamp | None]:
        return {path: file_stamp(path) for path in self.paths()}


def watch(request: Request, progress: Progress | None = None) -> Iterator[Built | Batch | ReportError]:
    """The outcome of a first build, and then of one after each change. It never ends by itself."""
    watched = _Watched(request, set(), set())
    with warm_renderer(request) as renderer, start_workers(Resources()) as workers:
        # The first is built even if it is current, so that everything is warm for the first edit.
        force, said = True, ""
        while True:
            started = time.time_ns()
            try:
                outcome = _build(watched, renderer, workers, progress, force=force)
            except ReportError as error:
                watched.broken = True
                watched.files |= {Path(error.location.file)} if error.location else set()
                # A neighbour's change is no reason to repeat it, but a save of the spec gets an answer.
                if (fault := f"{error}{file_stamp(request.spec)}") != said:
                    said = fault
                    yield error
            else:
                if said or not (isinstance(outcome, Built) and outcome.skipped):
                    yield outcome
                force, said = request.force, ""
            _await_change(watched, started)


def _build(
    watched: _Watched, renderer: Renderer, workers: Workers, progress: Progress | None, *, force: bool
) -> Built | Batch:
    request = watched.request
    start = request.start()
    built = None if force else already_built(request, start.key)
    if built is None:
        spec = read_spec(request)
        named = [spec.dataset.folder / name for name in (spec.dataset.path, spec.dataset.database) if name]
        watched.files |= {*named, *spec.extended, *spec.settings.files, *filter(None, (spec.css, spec.logo))}
        if spec.for_each:
            batch = run_for_each(request, workers, progress)
            watched.files |= {path for entry in batch.entries for path in entry.sources}
            watched.patterns |= {pattern for entry in batch.entries for pattern in entry.patterns}
            watched.broken = False
            return batch
        built = make(request, start, spec, renderer)
    watched.files |= set(built.sources)
    watched.patterns |= set(built.patterns)
    watched.broken = False
    return built


def _await_change(watched: _Watched, started_ns: int) -> None:
    state = watched.state()
    # What was saved during the build counts as a change.
    changed = any(
        stamp and path.is_file() and changed_since(path, started_ns) for path, stamp in state.items()
    )
    while True:
        time.sleep(_POLL_SECONDS)
        earlier, state = state, watched.state()
        # One quiet interval lets an editor finish writing.
        if changed and state == earlier:
            return
        changed = changed or state != earlier
