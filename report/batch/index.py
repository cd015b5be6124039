"""A batch's index page: what needs attention, and then every report's key estimates."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from report.batch.attention import concern_phrase, news, troubles
from report.batch.entry import STATUSES, Batch, Entry, words_of
from report.batch.estimates import estimates_csv
from report.batch.index_chart import estimate_chart
from report.batch.index_table import ReportsTable, address_of, find, shared_estimates
from report.building.publish import publish
from report.errors import ReportError
from report.records.document import Callout, Document, Element, Heading, Prose
from report.render.renderer import Renderer
from report.text.phrases import Markdown, escape_markdown

INDEX = "index.html"
ESTIMATES = "estimates.csv"


@dataclass(frozen=True)
class IndexStyle:
    title: str = ""
    logo: Path | None = None
    css: Path | None = None


def index_renderer() -> Renderer:
    """Charts are drawn in another process, so that a scheduler neither holds that engine nor dies with it."""
    return Renderer(["html"], helper=True)


def write_index(batch: Batch, stem: str, renderer: Renderer, style: IndexStyle, day: date) -> None:
    from report.render.html import page_around
    from report.render.outline import arrange

    index = _IndexPage(batch)
    outline = arrange(index.document(style, day))
    table = ReportsTable(batch, index.words, index.split_by or index.words("batch.column.report"), index.name)
    page = page_around(outline, renderer.draw(outline), table.html(), "index").encode(errors="replace")
    publish(batch.folder, stem, {INDEX: page, ESTIMATES: estimates_csv(batch.entries)})


def withdraw_index(folder: Path, stem: str) -> None:
    """Once a report has been rebuilt the last index is out of date, and this batch may yet be killed."""
    with suppress(ReportError):  # Writing the new index meets the same fault, after the reports are built.
        publish(folder, stem, {})


class _IndexPage:
    def __init__(self, batch: Batch) -> None:
        self.batch, self.entries, self.words = batch, batch.entries, words_of(batch.entries)
        columns = {(entry.place.spec, entry.place.split_by) for entry in self.entries}
        self.spec, self.split_by = columns.pop() if len(columns) == 1 else ("", "")

    def document(self, style: IndexStyle, day: date) -> Document:
        words = self.words
        title = words("batch.title_of_parts", column=self.split_by) if self.split_by else words("batch.title")
        return Document(
            style.title or title,
            [*self._attention(), *self._all()],
            words.language,
            subtitle=self.spec if self.split_by and not style.title else "",
            date=day.isoformat(),
            css=style.css,
            logo=style.logo,
        )

    def _attention(self) -> Iterator[Element]:
        words, items = self.words, []
        for concern in (*troubles(self.entries, words), *news(self.entries, words)):
            phrase = concern_phrase(
                concern, self._linked(concern.entries), self._linked(concern.alike), len(self.entries)
            )
            items.append(f"- {words.markdown(phrase.key, **phrase.values)}")
        if items:
            yield from (Heading(words("batch.attention")), Prose("\n".join(items)))
        else:
            yield Prose(words.markdown("batch.calm"))
        if folders := [path.relative_to(self.batch.folder).as_posix() for path in self.batch.left_over]:
            yield Callout(words("batch.left_over", folders=folders), "warning")

    def _all(self) -> Iterator[Element]:
        words = self.words
        counts = (words(f"batch.count.{s}", count=n) for s in STATUSES if (n := self.batch.count(s)))
        link = Markdown(f"[{ESTIMATES}]({ESTIMATES})")
        yield Heading(words("batch.reports"))
        yield Prose(
            words.markdown(
                "batch.summary", count=len(self.entries), counts=words("common.comma").join(counts), link=link
            )
        )
        for key, label in list(shared_estimates(self.entries).items())[:1]:
            points = [(self.name(entry), found.row) for entry in self.entries if (found := find(entry, key))]
            levels = {entry.confidence for entry in self.entries if entry.estimates}
            yield from estimate_chart(points, label, levels, words) if len(points) > 1 else ()

    def name(self, entry: Entry) -> str:
        place = entry.place
        value = self.words("batch.missing") if place.value is None else place.value
        return value if self.split_by else f"{place.spec} / {value}" if place.split_by else place.spec

    def _linked(self, entries: Sequence[Entry]) -> list[Markdown]:
        names = ((escape_markdown(self.name(entry)), entry.files) for entry in entries)
        return [
            Markdown(f"[{name}]({address_of(files[0], self.batch)})") if files else name
            for name, files in names
        ]
