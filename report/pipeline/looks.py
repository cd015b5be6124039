"""The options that every table and chart takes, applied to what an output returned."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from numbers import Integral, Real
from typing import Any

from report.errors import ReportError
from report.modeling.model import Model
from report.modeling.remarks import model_remarks
from report.pipeline.defaults import looks_of
from report.plugin.bound import Bound
from report.plugin.looks import CHART_LOOKS, TABLE_LOOKS
from report.records.band_note import BandNote
from report.records.document import Caveat, Cell, Chart, Element, Image, Interval, Number, Row, Table
from report.records.formatting import decimals_to_show
from report.spec.model import Spec
from report.text.brief import in_brief
from report.text.phrases import Phrase, Text

_DESCRIBING = ("terms.", "model.note.absorbed_", "model.note.no_overall", "model.note.prediction_")


def with_looks(
    elements: Sequence[Element],
    bound: Bound,
    spec: Spec,
    warnings: Callable[[], Collection[str]],
    filled: Callable[[str], str],
) -> list[Element]:
    """`warnings` stay when notes are replaced. `filled` gives the user's text its live values."""
    _refuse_unused(elements, bound)
    changed: list[Element] = []
    for element in elements:
        if isinstance(element, Table | Chart | Image):
            looks = looks_of(bound, spec, "tables" if isinstance(element, Table) else "charts")
            if (notes := looks.pop("notes", None)) is not None:
                own = [notes] if isinstance(notes, str) else notes or []
                element = replace(
                    element, notes=[*map(filled, filter(None, own)), *_kept(element.notes, warnings())]
                )
            if isinstance(element, Table) and looks:
                element = _with_decimals(element, looks["decimals"])
            elif isinstance(element, Chart) and looks:
                shown = element.notes if looks.get("bands", True) else _without_bands(element.notes)
                element = replace(element, notes=shown, look=replace(element.look, **looks))
        changed.append(element)
    return changed


def model_warnings(model: Model) -> list[Text]:
    """The remarks that must stay beside the numbers, whatever notes a table has."""
    return [
        form
        for each in model_remarks(model)
        for form in (each, in_brief(each))
        if each not in model.fit.notes and not (isinstance(each, Phrase) and each.key.startswith(_DESCRIBING))
    ]


def _refuse_unused(elements: Sequence[Element], bound: Bound) -> None:
    takers: dict[type, Collection[str]] = {Table: TABLE_LOOKS, Chart: CHART_LOOKS, Image: ["notes"]}
    for name in bound.looks:
        if elements and not any(name in takers.get(type(element), ()) for element in elements):
            kind = "table" if name in TABLE_LOOKS else "chart"
            raise ReportError(
                f"`{name}` is for a {kind}, and `{bound.name}` makes none", "Remove it.", bound.given[name]
            )


def _without_bands(notes: Sequence[str]) -> list[str]:
    return list(filter(None, (note.without if isinstance(note, BandNote) else note for note in notes)))


def _kept(notes: Sequence[str], warnings: Collection[str]) -> list[str]:
    return [
        note for note in notes if isinstance(note, Caveat) or any(each and each in note for each in warnings)
    ]


def _with_decimals(table: Table, decimals: int) -> Table:
    def line(cells: Sequence[Cell]) -> list[Cell]:
        stubs = table.stub_columns
        return [*cells[:stubs], *(_fixed(cell, decimals) for cell in cells[stubs:])]

    rows = [replace(row, cells=line(row.cells)) if isinstance(row, Row) else line(row) for row in table.rows]
    return replace(table, rows=rows, foot=[(label, _fixed(cell, decimals)) for label, cell in table.foot])


def _fixed(cell: Any, decimals: int) -> Any:
    """Counts, years and percentages keep their form, and a p-value keeps at least three decimals."""
    if isinstance(cell, Real) and not isinstance(cell, Integral):
        cell = Number(float(cell))
    if isinstance(cell, Interval) and not cell.is_log:
        return replace(cell, decimals=max(decimals_to_show(end, decimals) for end in (cell.low, cell.high)))
    if isinstance(cell, Number) and cell.kind == "real" and not cell.is_log:
        return replace(cell, decimals=decimals_to_show(cell.value, decimals))
    if isinstance(cell, Number) and cell.kind == "p_value" and decimals > 3:
        return replace(cell, decimals=decimals)
    return cell
