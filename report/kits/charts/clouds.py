"""A scatter of any size: points while they are few, and shaded cells beyond that."""

from __future__ import annotations

from typing import Any

import numpy as np

import report
from report.kits.charts.axes import Axis
from report.kits.charts.figures import LARGE_PANELS
from report.kits.charts.library import alt
from report.kits.charts.marks import data, hover_texts, line, points, with_hover
from report.kits.charts.summaries import SORTED_ROWS, Grid, local_line
from report.kits.text import row_names
from report.modeling.blocks import Array

#: More points than this make a page slow, and hide one another.
MOST_POINTS = 1500
_FEWEST_FOR_TREND, _FEWEST_DISTINCT, _TREND_POINTS = 30, 8, 40


def points_allowed(panels: int) -> int:
    """The most points in each of this many panels."""
    return min(MOST_POINTS, 2 * MOST_POINTS // panels)


class Cloud:
    """A scatter that is filled a block at a time, and whose size does not grow with the rows.

    `panels` is the number of clouds in the figure, which share its allowance of marks.
    """

    def __init__(self, panels: int = 1) -> None:
        self._limit = points_allowed(panels)
        self._shape = (80, 48) if panels == 1 else (44, 32) if panels <= LARGE_PANELS else (28, 20)
        self._points = np.empty((3, 0))
        self._grid: Grid | None = None
        self.count = 0

    def add(self, x: Array, y: Array, positions: Array | None = None) -> None:
        """`positions` are places in the sample; left out, the points are its next rows."""
        start, self.count = self.count, self.count + len(x)
        if self.count <= self._limit:
            rows = np.arange(start, self.count) if positions is None else positions
            self._points = np.concatenate([self._points, [x, y, rows]], axis=1)
            return
        if self._grid is None:
            self._grid = Grid(self._shape)
            self._grid.add(*self._points[:2])
        self._grid.add(x, y)

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The least x and y, and the greatest."""
        if self._grid:
            return self._grid.low, self._grid.high
        return self._points[:2].min(axis=1), self._points[:2].max(axis=1)

    def marks(
        self,
        x: Axis,
        y: Axis,
        words: report.Words,
        sample: report.Sample | None = None,
        *,
        hover: bool = False,
        **style: Any,
    ) -> alt.Chart:
        """The points, in the `style` of `mark_point`, or else the cells. Hover text names `sample`'s rows."""
        if self._grid:
            return _cells(self._grid, x, y, words, hover=hover)
        across, up, positions = self._points
        names = row_names(sample, positions, words) if sample and hover else []
        told = hover_texts(across, up, x, y, words, names) if hover else None
        return points(across, up, x, y, hover=told, **style)

    def trend(self, across: Axis, up: Axis) -> list[alt.Chart]:
        """A smooth line through the cloud, if there is enough of it to follow."""
        x, y, counts = self._grid.column_means() if self._grid else (*self._points[:2], np.ones(self.count))
        if self.count < _FEWEST_FOR_TREND or len(np.unique(x.astype(np.float32))) < _FEWEST_DISTINCT:
            return []
        at = np.linspace(x.min(), x.max(), _TREND_POINTS)
        return [line(at, local_line(x, y, counts, at), across, up)]

    def notes(self, words: report.Words) -> list[str]:
        """What to say under the figure, if the points became cells."""
        return [words("charts.binned", count=self.count)] if self._grid else []


def thinning_note(n: int, words: report.Words, size: int = SORTED_ROWS) -> list[str]:
    """What to say under the figure, if only `size` of n rows are drawn."""
    return [words("charts.thinned", shown=size, total=n)] if n > size else []


def _cells(grid: Grid, x: Axis, y: Axis, words: report.Words, *, hover: bool) -> alt.Chart:
    left, bottom, (counts, _, _) = grid.occupied()
    decades = [10**power for power in range(int(np.log10(counts.max())) + 1)]
    shades = alt.Fill(
        "rows:Q",
        scale=alt.Scale(type="log", domainMin=1, range=["#d5e5f1", "#0b4f7c"]),
        legend=alt.Legend(
            title=words("tables.sample.rows"),
            orient="right",
            values=decades[::-1],
            format=",d",
            type="symbol",
            symbolType="square",
            symbolSize=160,
            symbolStrokeWidth=0,
        ),
    )
    cells = data(x=left, x2=left + grid.width[0], y=bottom, y2=bottom + grid.width[1], rows=counts)
    told = [words("charts.rows", count=int(count)) for count in counts] if hover else None
    return with_hover(
        alt.Chart(cells).mark_rect().encode(x.x(), y.y(), shades, alt.X2("x2"), alt.Y2("y2")), told
    )
