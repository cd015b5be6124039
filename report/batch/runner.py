"""One batch, top to bottom: skip what is current, hand the rest to workers, and index them all."""

import json
import queue
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TypeAlias

from report.batch.entry import MISSING_VALUE, Batch, Entry, Place, entry_of, failed, gone
from report.batch.executors import Workers
from report.batch.index import IndexStyle, index_renderer, withdraw_index, write_index
from report.batch.names import folder_names, spec_names
from report.batch.tasks import Split, Task, perform
from report.building.build import already_built, as_last_built
from report.building.publish import exclusive, write_durably, writing
from report.building.record import STATE_FOLDER, digest_of, file_digest, record_path
from report.building.request import Request
from report.errors import Location, Problems, ReportError
from report.records.results import Results

#: Told of each report as it ends, with the number done and the number known so far.
Progress: TypeAlias = Callable[[Entry, int, int], None]
_INDEX_STEM = "index"
_LOCK = Path(STATE_FOLDER, "batch.lock")
#: The names of the reports that the last batch built without trouble.
_SOUND = Path(STATE_FOLDER, "sound")


@dataclass(frozen=True)
class Past:
    """What a schedule knows. `earlier` gives a report's past results by its name, in any process.

    A `for_each` value is listed as gone if its report's name is among the `expected` and the data lack it.
    """

    earlier: Callable[[str], Sequence[Results]]
    expected: Collection[str]


def run_batch(
    requests: Sequence[Request],
    out: Path,
    workers: Workers,
    progress: Progress | None = None,
    past: Past | None = None,
    style: IndexStyle | None = None,
    *,
    only_failed: bool = False,
) -> Batch:
    """Build each spec into a folder of its own under `out`.

    With `only_failed`, the reports that the last batch there built without trouble stay as they are.
    """
    names = spec_names([request.spec for request in requests])
    style = style or IndexStyle()
    with exclusive(out / _LOCK), index_renderer() as renderer:
        if not only_failed:
            with writing(out):
                (out / _SOUND).unlink(missing_ok=True)
        sound = _sound(out)
        run = _BatchRunner(out, _INDEX_STEM, workers, progress, past, sound)
        for request, name, folder in zip(requests, names, folder_names(names), strict=True):
            run.add(Task(Place(name, out / folder), request, request.start()))
        entries = run.finish()
        left_over: list[Path] = []
        date = requests[0].run_date
        for task in run.splits:
            own = _parts_of(task, entries)
            write_index(own, task.request.spec.stem, renderer, style, date)
            left_over += own.left_over
        batch = Batch(out, entries, tuple(left_over))
        # The parts of a spec that now fails as a whole are not among the entries, and stay sound.
        sound -= {entry.place.name for entry in entries}
        sound |= {entry.place.name for entry in entries if entry.files and not entry.trouble}
        with writing(out):
            write_durably(out / _SOUND, json.dumps(sorted(sound)).encode())
        write_index(batch, _INDEX_STEM, renderer, style, date)
    return batch


def _sound(out: Path) -> set[str]:
    """After a batch that was stopped, none is known to be sound."""
    try:
        return set(json.loads((out / _SOUND).read_bytes()))
    except (OSError, ValueError):
        return set()


def run_for_each(request: Request, workers: Workers, progress: Progress | None = None) -> Batch:
    """Build one spec's parts straight into its folder. If none can be built, the fault is the spec's."""
    run = _BatchRunner(request.folder, request.spec.stem, workers, progress)
    task = Task(Place(request.spec.stem, request.folder), request, request.start())
    with exclusive(request.folder / _LOCK), index_renderer() as renderer:
        run.add(task)
        batch = _parts_of(task, run.finish())
        if not any(entry.files for entry in batch.entries):
            if progress:  # It has been told each error.
                raise ReportError(
                    "no report could be built", "Mend what is told above.", Location(str(request.spec))
                )
            raise Problems([entry.error for entry in batch.entries if entry.error])
        write_index(batch, request.spec.stem, renderer, IndexStyle(), request.run_date)
    return batch


def _parts_of(task: Task, entries: Sequence[Entry]) -> Batch:
    folder = task.place.folder
    own = tuple(entry for entry in entries if entry.place.spec == task.place.spec)
    present = {entry.place.folder for entry in own}
    others = sorted(set(folder.glob("*")) - present)
    return Batch(folder, own, tuple(p for p in others if record_path(p, task.request.spec.stem).exists()))


class _BatchRunner:
    """The reports in hand. A task that turns out to have `for_each` adds a task for each part."""

    def __init__(
        self,
        out: Path,
        stem: str,
        workers: Workers,
        progress: Progress | None,
        past: Past | None = None,
        sound: Collection[str] = (),
    ) -> None:
        self.splits: list[Task] = []
        self._out, self._workers, self._progress, self._past = out, workers, progress, past
        self._stem, self._sound, self._expected = stem, sound, past.expected if past else ()
        self._withdraw_once = cache(withdraw_index)
        self._order: dict[Place, tuple[int, ...]] = {}
        self._entries: dict[Place, Entry] = {}
        self._pending: dict[Future[Entry | Split | ReportError], Task] = {}
        self._ended: queue.SimpleQueue[Future[Entry | Split | ReportError]] = queue.SimpleQueue()
        # The parts of a spec share its data, which is hashed once.
        self._digest = cache(file_digest)

    def add(self, task: Task, within: tuple[int, ...] = ()) -> None:
        self._order[task.place] = (*within, len(self._order))
        earlier = partial(self._past.earlier, task.place.name) if self._past else None
        request = replace(task.request, out=task.place.folder, earlier=earlier)
        future: Future[Entry | Split | ReportError]
        kept = as_last_built(request) if task.place.name in self._sound else None
        if built := kept or already_built(request, task.start.key, self._digest):
            future = Future()
            future.set_result(entry_of(task.place, built))
        else:
            future = self._workers.submit(perform, replace(task, request=request))
        self._pending[future] = replace(task, part=None)
        future.add_done_callback(self._ended.put)

    def finish(self) -> tuple[Entry, ...]:
        while self._pending:
            try:
                # On Windows an endless wait is deaf to Ctrl-C.
                future = self._ended.get(timeout=1)
            except queue.Empty:
                if error := self._workers.lost():
                    for future in list(self._pending):
                        self._settle(self._pending.pop(future), error)
            else:
                self._settle(self._pending.pop(future), _outcome(future))
        for whole in self.splits:
            self._refuse_mixed_versions(whole)
        return tuple(self._entries[place] for place in sorted(self._entries, key=self._order.__getitem__))

    def _settle(self, task: Task, outcome: Entry | Split | ReportError) -> None:
        if isinstance(outcome, Split):
            self._add_parts(task, outcome)
            return
        entry = failed(task.place, outcome) if isinstance(outcome, ReportError) else outcome
        if entry.rewritten:
            self._withdraw_once(self._out, self._stem)
            if entry.place.split_by:
                self._withdraw_once(entry.place.folder.parent, task.request.spec.stem)
        self._record(entry)

    def _record(self, entry: Entry) -> None:
        self._entries[entry.place] = entry
        if self._progress:
            self._progress(entry, len(self._entries), len(self._entries) + len(self._pending))

    def _add_parts(self, whole: Task, split: Split) -> None:
        self.splits.append(whole)
        folders = folder_names([value for value, _ in split.parts])
        for (value, part), folder in zip(split.parts, folders, strict=True):
            place = Place(whole.place.spec, whole.place.folder / folder, split.column, value)
            start = replace(whole.start, key=digest_of(whole.start.key, value))
            self.add(replace(whole, place=place, start=start, part=part), self._order[whole.place])
        self._add_gone(whole.place, split.column)

    def _add_gone(self, whole: Place, column: str) -> None:
        prefix = f"{whole.spec}/"
        if not (names := [name for name in self._expected if name.startswith(prefix)]):
            return
        present = {place.name for place in self._order}
        for value in (name.removeprefix(prefix) for name in names if name not in present):
            known = None if value == MISSING_VALUE else value
            place = Place(whole.spec, whole.folder / folder_names([known])[0], column, known)
            self._order[place] = (*self._order[whole], len(self._order))
            self._record(gone(place))

    def _refuse_mixed_versions(self, whole: Task) -> None:
        """The main source is read once, but each part reads a joined file for itself."""
        parts = _parts_of(whole, list(self._entries.values())).entries
        versions = Counter(
            source for source, _ in {pair for part in parts for pair in part.checksums.items()}
        )
        for part in parts:
            if changed := next((source for source in part.checksums if versions[source] > 1), None):
                error = ReportError(
                    "this file was saved while the reports were being built, so they used different data",
                    "Build them again.",
                    Location(changed),
                )
                self._record(failed(part.place, error))


def _outcome(future: Future[Entry | Split | ReportError]) -> Entry | Split | ReportError:
    try:
        return future.result()
    except CancelledError:
        return ReportError(
            "the connection to the cluster was lost", "Start its scheduler, and run the batch again."
        )
    except Exception as error:  # The executor's own: a worker without report, or no room for another process.
        cause = f"no worker could build the report: {type(error).__name__}: {error}"
        return ReportError(cause, "Check that the workers are running, with this version of report.")
