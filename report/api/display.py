"""Outputs as a notebook shows them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from report.api.saving import save
from report.errors import Location, ReportError
from report.pipeline.composing import document_of
from report.pipeline.findings import Findings
from report.pipeline.outputs import elements_of
from report.pipeline.steps import damage_reported
from report.records.document import Chart, Document, Element, Row, Table
from report.records.formatting import format_cell
from report.render.outline import arrange
from report.render.renderer import Renderer
from report.spec.model import Step


@dataclass(frozen=True, repr=False)
class Display:
    """Tables, charts and prose, which a notebook shows as the report would."""

    _document: Document
    _findings: Findings

    @staticmethod
    def of(findings: Findings, name: str, value: object, options: Mapping[str, object]) -> "Display":
        where = Location(f"output({name!r})")
        if options and value is not None:
            remedy = f"Name every option. `report plugins {name}` lists them."
            raise ReportError(f"`{name}` is given both a bare value and named options", remedy, where)
        with damage_reported(findings.spec):
            elements = list(elements_of(Step(name, options or value, where), findings))
        return Display(replace(document_of(elements, findings), colophon=""), findings)

    @property
    def elements(self) -> list[Element]:
        """As an output plugin returns them. A `Chart` holds its altair chart."""
        return list(self._document.elements)

    def save(self, path: str | Path) -> Path:
        """Write them alone, in the format of the path's extension."""
        return save(Path(path), lambda: self._document, self._findings)

    def _repr_html_(self) -> str:
        from report.render.fragment import fragment

        outline = arrange(self._document)
        return fragment(outline, Renderer((), helper=False).draw(outline))

    def __repr__(self) -> str:
        return "\n\n".join(map(_as_text, self.elements))


def _as_text(element: Element) -> str:
    from report.cli.summary import aligned

    if isinstance(element, Table):
        rows = [list(map(format_cell, row.cells if isinstance(row, Row) else row)) for row in element.rows]
        sides = ("<" * element.stub_columns).ljust(len(element.header), ">")
        return "\n".join([element.title, *aligned([list(element.header), *rows], sides)])
    if isinstance(element, Chart):
        return f"[{element.description or element.title}]"
    return next(
        (getattr(element, name) for name in ("markdown", "text", "tex", "title") if hasattr(element, name)),
        "",
    )
