"""What a batch keeps of each report: enough for the index, the history and a notice, and no more."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from report.building.ownership import RESULTS
from report.building.request import Built
from report.errors import ReportError
from report.records.alerts import alerts, failure_of
from report.records.changes import focus_of, term_label
from report.records.drift import estimate_series
from report.records.results import Coefficient, Expectation, Results
from report.text.phrases import Language, Phrase, Words

#: `unexpected` is built, but with a failed expectation. `gone` is a `for_each` value of a schedule's last run
#: that has left the data.
Status: TypeAlias = Literal["built", "unchanged", "unexpected", "failed", "gone"]
STATUSES: tuple[Status, ...] = get_args(Status)
MISSING_VALUE = "(missing)"
_PAST_SHOWN = 11


@dataclass(frozen=True)
class Place:
    """Which report. `split_by` is its spec's `for_each` column, and `value` its own, or None if missing."""

    spec: str
    folder: Path
    split_by: str = ""
    value: str | None = None

    @property
    def shown_value(self) -> str:
        return MISSING_VALUE if self.value is None else self.value

    @property
    def name(self) -> str:
        return f"{self.spec}/{self.shown_value}" if self.split_by else self.spec


@dataclass(frozen=True)
class Estimate:
    """A coefficient, or if `derived` one of the model's `estimates`. One across models has no `model`.

    One that `is_focus` has its values in the `past` runs, oldest first.
    """

    model: str
    row: Coefficient
    label: str
    n: float | None
    derived: bool = False
    is_focus: bool = False
    past: tuple[float, ...] = ()


@dataclass(frozen=True)
class Entry:
    """`flags` are the report's own warnings. `changes` are its alerts."""

    place: Place
    status: Status
    error: ReportError | None = None
    language: Language | None = None
    confidence: float = 0.95
    files: tuple[Path, ...] = ()
    estimates: tuple[Estimate, ...] = ()
    unmet: tuple[Expectation, ...] = ()
    flags: tuple[Phrase, ...] = ()
    changes: tuple[Phrase, ...] = ()
    plugins: tuple[Path, ...] = ()
    kept: tuple[Path, ...] = ()
    sources: tuple[Path, ...] = ()
    patterns: tuple[str, ...] = ()
    checksums: Mapping[str, str | None] = field(default_factory=dict)
    rewritten: bool = False
    title: str = ""
    summary: tuple[str, ...] = ()
    omitted_notes: tuple[str, ...] = ()

    @property
    def trouble(self) -> str:
        """Why the report counts as a failure, if it does."""
        unmet = "\n".join(str(failure_of(each)) for each in self.unmet)
        return str(self.error) if self.error else unmet


@dataclass(frozen=True)
class Batch:
    """`left_over` are the folders of `for_each` values that are no longer in the data."""

    folder: Path
    entries: tuple[Entry, ...]
    left_over: tuple[Path, ...] = ()

    def count(self, status: Status) -> int:
        return sum(entry.status == status for entry in self.entries)

    @property
    def status(self) -> int:
        return 1 if self.count("failed") or self.count("unexpected") else 0

    def moved_to(self, folder: Path) -> "Batch":
        """The same batch, once its folder has been renamed."""

        def moved(path: Path) -> Path:
            return folder / path.relative_to(self.folder)

        entries = (
            replace(e, place=replace(e.place, folder=moved(e.place.folder)), files=tuple(map(moved, e.files)))
            for e in self.entries
        )
        return Batch(folder, tuple(entries), tuple(map(moved, self.left_over)))


def words_of(entries: Sequence[Entry]) -> Words:
    """In the language of most of the reports."""
    languages = Counter(entry.language for entry in entries if entry.language)
    return Words(languages.most_common(1)[0][0] if languages else "en")


def failed(place: Place, error: ReportError) -> Entry:
    return Entry(place, "failed", error)


def gone(place: Place) -> Entry:
    return Entry(place, "gone", changes=(Phrase("batch.gone", column=place.split_by),))


def entry_of(place: Place, built: Built) -> Entry:
    results = built.results
    unmet = tuple(each for each in results.expectations if not each.holds)
    status: Status = "unchanged" if built.skipped else "built"
    return Entry(
        place,
        "failed" if built.failure else "unexpected" if unmet else status,
        built.failure,
        results.language,
        results.confidence,
        # The first is the one that the report's name links to.
        tuple(sorted(_own_files(built), key=lambda path: (path.suffix != ".html", path.name == RESULTS))),
        estimates_of(results, built.earlier),
        unmet,
        _flags(results),
        alerts(built.earlier, results),
        built.plugins,
        built.kept,
        built.sources,
        built.patterns,
        built.checksums,
        rewritten=not built.skipped,
        title=results.title,
        summary=results.summary,
        omitted_notes=results.omitted_notes,
    )


def _own_files(built: Built) -> list[Path]:
    """Not the figures that a document draws on."""
    stems = {path.stem for path in built.files if path.suffix == ".tex"}
    return [
        path
        for path in built.files
        if path.parent == built.folder and (not stems or path.stem in stems or path.name == RESULTS)
    ]


def estimates_of(results: Results, earlier: Sequence[Results] = ()) -> tuple[Estimate, ...]:
    focus = {(model, row.key) for model, row, _ in focus_of(results)}

    def estimate(model: str, row: Coefficient, n: float | None, derived: bool) -> Estimate:
        is_focus = (model, row.key) in focus
        series = estimate_series([*earlier[-_PAST_SHOWN:], results], model, row.key) if is_focus else []
        past = tuple(each.row.estimate for each in series if each.row is not row)
        return Estimate(model, row, term_label(results, model, row), n, derived, is_focus, past)

    return (
        *(estimate("", row, None, True) for row in results.estimates),
        *(
            estimate(name, row, model.stats.get("n"), derived)
            for name, model in results.models.items()
            for derived, rows in ((False, model.coefficients), (True, model.estimates))
            for row in rows
        ),
    )


def _flags(results: Results) -> tuple[Phrase, ...]:
    flags = []
    for name, model in results.models.items():
        rejected = [
            test.title or test.id
            for test in model.tests
            if test.p_value is not None and test.p_value < 1 - results.confidence
        ]
        if rejected:
            flags.append(Phrase("batch.flag.rejects", model=name, tests=rejected))
        if model.dropped_terms:
            flags.append(Phrase("batch.flag.dropped", model=name, count=len(model.dropped_terms)))
    if notes := len(results.notes) + sum(len(model.notes) for model in results.models.values()):
        flags.append(Phrase("batch.flag.notes", count=notes))
    return tuple(flags)
