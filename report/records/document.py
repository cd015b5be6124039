"""A report as plain data. Outputs return these blocks, and each format has one renderer for them.

A plain `str` is always literal text. Only a `Markdown` string is read as markup.
"""

from __future__ import annotations

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from report.errors import Location
from report.records.settings import DocumentSettings
from report.text.phrases import Language, Markdown

if TYPE_CHECKING:
    import altair as alt

#: How a `Number` is printed.
NumberKind: TypeAlias = Literal["real", "count", "p_value", "percent", "exact"]


class Caveat(str):
    """A note that changes what a reader should believe. It stays when the spec replaces the notes."""

    __slots__ = ()


class WhereFound(str):
    """A name from the report-wide defaults. A table that lacks it passes it over."""

    __slots__ = ()


class SpecText(Markdown):
    """A title or caption with mathematics or references in it. `location` is the line to blame for those."""

    location: Location | None = None

    @staticmethod
    def at(text: str, location: Location | None) -> str:
        """Plain text stays as it is."""
        if isinstance(text, Markdown):
            text = SpecText(text)
            text.location = location
        return text


@dataclass(frozen=True)
class Number:
    """A number that is formatted at the last step. None or NaN prints as a dash.

    `real` keeps significant digits; `count` is an integer with thousands marks; `percent` takes a share;
    `exact` is a datum or a year, with its own digits and no thousands marks. With `is_log`, what prints is
    exp(value), which may be too large or too small for a float.
    """

    value: float | None
    kind: NumberKind = "real"
    digits: int | None = None
    decimals: int | None = None
    stars: int = 0
    parenthesized: bool = False
    is_log: bool = False


@dataclass(frozen=True)
class Interval:
    """A cell that holds two ends, which are rounded alike."""

    low: float | None
    high: float | None
    digits: int | None = None
    decimals: int | None = None
    is_log: bool = False

    @property
    def ends(self) -> tuple[Number, ...]:
        return tuple(
            Number(end, digits=self.digits, decimals=self.decimals, is_log=self.is_log)
            for end in (self.low, self.high)
        )


#: What a table's cell may hold.
Cell: TypeAlias = str | Number | Interval | int | float | None


@dataclass(frozen=True)
class Row:
    """A table's row, with a rule above it if need be.

    `attached` keeps a row with the one above it, as a standard error stays with its estimate.
    With `spans`, its first cell is a title that runs across the table.
    """

    cells: Sequence[Cell]
    rule_above: bool = False
    attached: bool = False
    spans: bool = False


@dataclass(frozen=True)
class Table:
    """Typed cells under a header. `spanners` is a row above it, of (text, number of columns) pairs.

    The first `stub_columns` name the rows, and are repeated when a wide table is split.
    `foot` holds (label, value) pairs that belong to no column, such as a model's R².
    """

    header: Sequence[str]
    rows: Sequence[Row | Sequence[Cell]]
    title: str = ""
    notes: Sequence[str] = ()
    spanners: Sequence[tuple[str, int]] = ()
    stub_columns: int = 1
    id: str = ""
    foot: Sequence[tuple[str, Cell]] = ()


@dataclass(frozen=True)
class ChartLook:
    """What a spec may change in any chart. Sizes are in centimetres, and None leaves the chart's own."""

    x_title: str | None = None
    y_title: str | None = None
    x_limits: Sequence[float | datetime.date | None] | None = None
    y_limits: Sequence[float | datetime.date | None] | None = None
    width: float | None = None
    height: float | None = None
    orientation: Literal["horizontal", "vertical"] | None = None
    black_and_white: bool = False
    bands: bool = True


@dataclass(frozen=True)
class Chart:
    """An altair chart. `description` is its alternative text."""

    chart: alt.TopLevelMixin
    title: str = ""
    description: str = ""
    notes: Sequence[str] = ()
    id: str = ""
    look: ChartLook = ChartLook()


@dataclass(frozen=True)
class Image:
    """A picture, numbered with the charts. `description` is its alternative text.

    `content` is the bytes of a PNG, JPEG or SVG file. An output may give a `Path`, a matplotlib figure
    or a Pillow image instead.
    """

    content: Any
    title: str = ""
    description: str = ""
    notes: Sequence[str] = ()
    id: str = ""


@dataclass(frozen=True)
class Heading:
    """Level 1 is a section of the report."""

    text: str
    level: int = 1
    id: str = ""


@dataclass(frozen=True)
class Prose:
    """Markdown, which may hold headings, lists, tables, images and `$maths$`.

    `location` is the line of the spec to blame for bad TeX or a missing image.
    """

    markdown: str
    location: Location | None = None


@dataclass(frozen=True)
class Formula:
    """Displayed mathematics, in TeX. With an `id`, it is numbered."""

    tex: str
    id: str = ""


@dataclass(frozen=True)
class Callout:
    """Something that the reader must not miss."""

    text: str | Markdown
    tone: Literal["note", "warning", "failure"] = "note"


#: The elements that have a title, notes and an id.
Captioned: TypeAlias = Table | Chart | Image
#: Any part of a document.
Element: TypeAlias = Heading | Prose | Formula | Captioned | Callout


@dataclass(frozen=True)
class Document:
    """`folder` is the spec's: images in prose are found from there. `colophon` closes the report."""

    title: str
    elements: Sequence[Element]
    language: Language = "en"
    subtitle: str = ""
    author: str = ""
    date: str = ""
    paper: Literal["A4", "Letter"] = "A4"
    css: Path | None = None
    logo: Path | None = None
    folder: Path = Path()
    colophon: str = ""
    abstract: Prose | None = None
    keywords: Sequence[str] = ()
    settings: DocumentSettings = field(default_factory=DocumentSettings)
