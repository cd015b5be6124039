"""Turns documents into files. Importing this module loads none of the heavy libraries that do the work."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from report.errors import ReportError
from report.render.engine_process import EngineProcess

if TYPE_CHECKING:
    from report.records.document import Document
    from report.render.outline import Outline

_T = TypeVar("_T")
# The module that each format's text comes from.
_WRITERS = {"html": "html", "pdf": "html", "docx": "word", "tex": "latex", "xlsx": "excel"}
_DOCUMENT_FORMATS = frozenset(_WRITERS)
# Each slow engine, and the formats that need it.
_ENGINES = {"report.render.charts": _DOCUMENT_FORMATS - {"xlsx"}, "report.render.pdf": frozenset({"pdf"})}


@dataclass(frozen=True)
class Rendered:
    """`files` are keyed by relative POSIX name. `inputs` are the styles and images that were read.

    `failure` is set when the PDF alone is missing, for want of Pango.
    """

    files: dict[str, bytes]
    failure: ReportError | None = None
    inputs: tuple[Path, ...] = ()


class Renderer:
    """Renders any number of documents, and remembers the last one's charts.

    With `helper`, the chart and PDF engines load at once, each in a process of its own, while this one
    fits the models. The same functions run either way.
    """

    def __init__(self, formats: Collection[str], *, helper: bool) -> None:
        engines = [module for module, users in _ENGINES.items() if helper and users.intersection(formats)]
        self._helpers = {module: EngineProcess(module) for module in engines}
        self._drawn: dict[str, str] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        for helper in self._helpers.values():
            helper.close()

    def render(
        self, document: Document, stem: str, formats: Collection[str], needed_next: Collection[str] = ()
    ) -> Rendered:
        """The files of each format, named after `stem`. Formats that are not documents are passed over.

        The writers, and the modules in `needed_next`, are imported while a helper draws the charts.
        """
        wanted = _DOCUMENT_FORMATS.intersection(formats)
        if not wanted:
            return Rendered({})
        from report.render.outline import arrange

        outline = arrange(document)
        modules = [*(f"report.render.{_WRITERS[name]}" for name in wanted), *needed_next]
        drawings = self._draw(outline, modules) if wanted != {"xlsx"} else {}
        files: dict[str, bytes] = {}
        failure = None
        if "html" in wanted:
            from report.render.html import web_page

            files[f"{stem}.html"] = web_page(outline, drawings).encode()
        if "pdf" in wanted:
            from report.render.pdf import PangoMissing, typeset

            try:
                files[f"{stem}.pdf"] = typeset(outline, drawings, self._run)
            except PangoMissing as missing:
                failure = missing
        if "docx" in wanted:
            from report.render.word import word_file

            files[f"{stem}.docx"] = word_file(outline, drawings)
        if "tex" in wanted:
            from report.render.latex import latex_files

            files |= latex_files(outline, drawings, stem)
        if "xlsx" in wanted:
            from report.render.excel import workbook

            files[f"{stem}.xlsx"] = workbook(outline)
        return Rendered(files, failure, outline.assets.paths)

    def _run(self, function: Callable[..., _T], *arguments: object) -> _T:
        helper = self._helpers.get(function.__module__)
        return helper.call(function, *arguments) if helper else function(*arguments)

    def _draw(self, outline: Outline, modules: Collection[str]) -> dict[str, str]:
        """Each figure's SVG, by its anchor."""
        from report.render.charts import draw, specify

        figures = [
            (anchor, chart.title, specify(chart, outline.document.language))
            for anchor, chart in outline.charts.items()
        ]
        with _importing(modules) if self._helpers else nullcontext():
            self._drawn = {
                spec: self._drawn.get(spec) or self._run(draw, spec, str(title)) for _, title, spec in figures
            }
        return {anchor: self._drawn[spec] for anchor, _, spec in figures}


@contextmanager
def _importing(modules: Collection[str]) -> Iterator[None]:
    """Use a wait to import these."""

    def load() -> None:
        with suppress(Exception):  # The import that needs the module raises it again.
            for module in modules:
                importlib.import_module(module)

    thread = threading.Thread(target=load)
    thread.start()
    try:
        yield
    finally:
        thread.join()
