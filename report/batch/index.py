"""A batch's index page: what broke, what moved, and every report's key estimates."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from report.batch.entry import STATUSES, Batch, Entry, Estimate
from report.batch.estimates import estimates_csv
from report.batch.index_chart import estimate_chart
from report.building.publish import publish
from report.errors import ReportError
from report.records.document import Callout, Cell, Document, Element, Heading, Number, Prose, Row, Table
from report.records.formatting import format_number
from report.render.renderer import Renderer
from report.text.phrases import Markdown, Phrase, Words, escape_markdown

INDEX = "index.html"
ESTIMATES = "estimates.csv"
_KEY_ESTIMATES = 3
_INTERCEPT = "(Intercept)"
_CHANGES_SHOWN = 4


def index_renderer() -> Renderer:
    """Charts are drawn in another process, so that a scheduler neither holds that engine nor dies with it."""
    return Renderer(["html"], helper=True)


def write_index(batch: Batch, stem: str, renderer: Renderer) -> None:
    page = renderer.render(_IndexPage(batch).document(), "index", ["html"]).files[INDEX]
    publish(batch.folder, stem, {INDEX: page, ESTIMATES: estimates_csv(batch.entries)})


def withdraw_index(folder: Path, stem: str) -> None:
    """Once a report has been rebuilt the last index is out of date, and this batch may yet be killed."""
    with suppress(ReportError):  # Writing the new index meets the same fault, after the reports are built.
        publish(folder, stem, {})


class _IndexPage:
    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self.entries = batch.entries
        languages = Counter(entry.language for entry in self.entries if entry.language)
        self.words = Words(languages.most_common(1)[0][0] if languages else "en")
        columns = {(entry.place.spec, entry.place.split_by) for entry in self.entries}
        self.spec, self.split_by = columns.pop() if len(columns) == 1 else ("", "")

    def document(self) -> Document:
        words = self.words
        counts = (words(f"batch.count.{s}", count=n) for s in STATUSES if (n := self.batch.count(s)))
        summary = words.markdown(
            "batch.summary",
            count=len(self.entries),
            counts=words("common.comma").join(counts),
            link=Markdown(f"[{ESTIMATES}]({ESTIMATES})"),
        )
        elements = [Prose(summary), *self._left_over(), *self._broken(), *self._moved(), *self._all()]
        if self.split_by:
            return Document(
                words("batch.title_of_parts", column=self.split_by), elements, words.language, self.spec
            )
        return Document(words("batch.title"), elements, words.language)

    def _left_over(self) -> Iterator[Element]:
        if folders := [path.relative_to(self.batch.folder).as_posix() for path in self.batch.left_over]:
            yield Callout(self.words("batch.left_over", folders=folders), "warning")

    def _broken(self) -> Iterator[Element]:
        by_trouble: dict[str, list[Entry]] = {}
        for entry in self.entries:
            if trouble := self._trouble(entry):
                by_trouble.setdefault(trouble, []).append(entry)
        if by_trouble:
            yield Heading(self.words("batch.broken"))
            yield Prose("\n".join(self._item(entries, trouble) for trouble, entries in by_trouble.items()))

    def _trouble(self, entry: Entry) -> str:
        if entry.error:
            errors = entry.error.errors
            return " ".join(f"{f'{e.location}: ' if e.location else ''}{e.cause}. {e.remedy}" for e in errors)
        return self._sentences([Phrase("batch.unmet", condition=condition) for condition in entry.unmet])

    def _moved(self) -> Iterator[Element]:
        moved = [entry for entry in self.entries if entry.changes]
        quiet = sum(bool(entry.data_changes) and not entry.changes for entry in self.entries)
        if moved or quiet:
            yield Heading(self.words("batch.moved"))
        if moved:
            yield Prose("\n".join(self._item([entry], self._changes(entry)) for entry in moved))
        if quiet:
            yield Prose(self.words.markdown("batch.steady", count=quiet))

    def _changes(self, entry: Entry) -> str:
        phrases = [*entry.data_changes, *entry.changes[:_CHANGES_SHOWN]]
        if len(entry.changes) > _CHANGES_SHOWN:
            phrases.append(Phrase("changes.more", count=len(entry.changes) - _CHANGES_SHOWN))
        return self._sentences(phrases)

    def _sentences(self, phrases: Sequence[Phrase]) -> str:
        return self.words("batch.space").join(map(self.words.text, phrases))

    def _item(self, entries: Sequence[Entry], text: str) -> str:
        names = [self._linked_name(entry) for entry in entries]
        return f"- {self.words.markdown('batch.item', name=names, text=text)}"

    def _all(self) -> Iterator[Element]:
        words = self.words
        yield Heading(words("batch.reports"))
        shared = _shared_estimates(self.entries)
        labels = _labels(shared, self.entries)
        if shared:
            points = [(self._name(e), found.row) for e in self.entries if (found := _find(e, shared[0]))]
            levels = {entry.confidence for entry in self.entries if entry.estimates}
            yield from estimate_chart(points, labels[0], levels, words)
        # Reports with little in common each show their own estimates.
        in_columns = bool(shared) and all(_find(e, shared[0]) for e in self.entries if e.estimates)
        middle = labels if in_columns else [words("batch.column.estimates")]
        header = [self.split_by or words("batch.column.report"), words("batch.column.status"), *middle]
        rows = [self._row(entry, shared if in_columns else ()) for entry in self.entries]
        ends = [words("batch.column.flags"), words("batch.column.files")]
        yield Table([*header, *ends], rows, words("batch.table"), [words("batch.table_note")])

    def _row(self, entry: Entry, columns: Sequence[tuple[str, str]]) -> Row:
        words = self.words
        found = [_find(entry, column) for column in columns]
        middle: list[Cell] = [_with_error(each) if each else None for each in found]
        if not columns:
            own = _key_estimates(entry)[:_KEY_ESTIMATES]
            middle = ["; ".join(f"{each.label} {_with_error(each)}" for each in own)]
        flags = words("batch.between_flags").join(map(words.text, entry.flags))
        links = Markdown("\u00a0".join(self._link(path.suffix[1:], path) for path in entry.files))
        return Row([self._linked_name(entry), words(f"batch.status.{entry.status}"), *middle, flags, links])

    def _name(self, entry: Entry) -> str:
        place = entry.place
        value = self.words("batch.missing") if place.value is None else place.value
        return value if self.split_by else f"{place.spec} / {value}" if place.split_by else place.spec

    def _linked_name(self, entry: Entry) -> Markdown:
        name = self._name(entry)
        return self._link(name, entry.files[0]) if entry.files else escape_markdown(name)

    def _link(self, text: str, path: Path) -> Markdown:
        address = quote(os.fsencode(path.relative_to(self.batch.folder).as_posix()))
        return Markdown(f"[{escape_markdown(text)}]({address})")


def _key_estimates(entry: Entry) -> list[Estimate]:
    """What the author named under `estimates` comes first, and an intercept last."""
    return sorted(entry.estimates, key=lambda each: (not each.derived, each.row.term == _INTERCEPT))


def _shared_estimates(entries: Sequence[Entry]) -> list[tuple[str, str]]:
    """The models and terms that most reports have."""
    uses = Counter((each.model, each.row.term) for entry in entries for each in _key_estimates(entry))
    keys = [key for key, count in uses.most_common() if count > 1]
    return ([key for key in keys if key[1] != _INTERCEPT] or keys)[:_KEY_ESTIMATES]


def _find(entry: Entry, key: tuple[str, str]) -> Estimate | None:
    return next((each for each in entry.estimates if (each.model, each.row.term) == key), None)


def _labels(shared: Sequence[tuple[str, str]], entries: Sequence[Entry]) -> list[str]:
    """A term keeps its name where the reports label it differently."""
    labels = []
    for model, term in shared:
        used = {found.label for entry in entries if (found := _find(entry, (model, term)))}
        label = used.pop() if len(used) == 1 else term
        labels.append(label if all(model == other for other, _ in shared) else f"{model}: {label}")
    return labels


def _with_error(estimate: Estimate) -> str:
    row = estimate.row
    return f"{format_number(Number(row.estimate))}\u00a0({format_number(Number(row.std_error, digits=2))})"
