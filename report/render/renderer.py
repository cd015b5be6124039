"""Turns documents into files. Importing this module loads none of the heavy libraries that do the work."""

from __future__ import annotations

import operator
import pkgutil
from collections.abc import Callable, Collection
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from report.errors import ReportError
from report.records.formats import DOCUMENT_FORMATS
from report.render.engine_process import EngineProcess

if TYPE_CHECKING:
    from report.records.document import Document
    from report.render.outline import Outline

_CHART_ENGINE = "report.render.charts"


@dataclass(frozen=True)
class Rendered:
    """`files` are keyed by relative POSIX name. `inputs` are the styles and images that were read.

    `failure` is set when the PDF alone is missing, for want of Pango.
    """

    files: dict[str, bytes]
    failure: ReportError | None = None
    inputs: tuple[Path, ...] = ()


def check_document(document: Document) -> None:
    """Raises for text that cannot be set, and for a template that cannot be opened."""
    from report.render.outline import arrange

    outline = arrange(document)
    if template := document.settings.template:
        from report.render.word_template import open_template

        open_template(template, outline.assets)


class Renderer:
    """Renders any number of documents, and remembers the last one's charts.

    With `helper`, the chart and PDF engines load at once, each in a process of its own, while this one
    fits the models. The same functions run either way.
    """

    def __init__(self, formats: Collection[str], *, helper: bool) -> None:
        wanted = [each for name, each in DOCUMENT_FORMATS.items() if helper and name in formats]
        engines = [_CHART_ENGINE for each in wanted if each.has_charts] + [each.engine for each in wanted]
        self._processes = {engine: EngineProcess(engine) for engine in dict.fromkeys(engines) if engine}
        self._drawn: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes.values():
            process.close()

    def render(self, document: Document, stem: str, formats: Collection[str]) -> Rendered:
        """The files of each format, named after `stem`. Formats that are not documents are passed over."""
        wanted = [each for name, each in DOCUMENT_FORMATS.items() if name in formats]
        if not wanted:
            return Rendered({})
        from report.render.outline import arrange
        from report.render.pdf import PangoMissing

        outline = arrange(document)
        drawings = self.draw(outline) if any(each.has_charts for each in wanted) else {}
        files: dict[str, bytes] = {}
        failure = None
        for each in wanted:
            options = {"run": self._runner(each.engine)} if each.engine else {}
            try:
                files |= pkgutil.resolve_name(each.writer)(outline, drawings, stem, **options)
            except PangoMissing as missing:
                failure = missing
        return Rendered(files, failure, outline.assets.paths)

    def _runner(self, engine: str) -> Callable[..., Any]:
        """Calls a function in the engine's process or, if it has none, in this one."""
        return self._processes[engine].call if engine in self._processes else operator.call

    def draw(self, outline: Outline) -> dict[str, str]:
        """Each chart's SVG, by its anchor."""
        from report.render.charts import draw, specify

        run, charts = self._runner(_CHART_ENGINE), outline.charts
        specs = {anchor: specify(chart, outline.document.language) for anchor, chart in charts.items()}
        self._drawn = {
            spec: self._drawn.get(spec) or run(draw, spec, str(charts[anchor].title))
            for anchor, spec in specs.items()
        }
        return {anchor: self._drawn[spec] for anchor, spec in specs.items()}
