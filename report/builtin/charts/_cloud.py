"""A scatter of any size: points while they are few, and shaded cells beyond that."""

from collections.abc import Sequence

import numpy as np

import report
from report.builtin._labels import row_names
from report.builtin.charts._drawing import ACCENT, LARGE_PANELS, Axis, Spec, hover_texts, layer
from report.builtin.charts._folds import SORTED_ROWS, Grid, local_line

MOST_POINTS = 1500
_FEWEST_FOR_TREND, _FEWEST_DISTINCT, _TREND_POINTS = 30, 8, 40


def points_allowed(panels: int) -> int:
    return min(MOST_POINTS, 2 * MOST_POINTS // panels)


class Cloud:
    """`panels` is the number of clouds in the figure, which share its allowance of marks."""

    def __init__(self, panels: int = 1) -> None:
        self._limit = points_allowed(panels)
        self._shape = (80, 48) if panels == 1 else (44, 32) if panels <= LARGE_PANELS else (28, 20)
        self._points = np.empty((3, 0))
        self._grid: Grid | None = None
        self.count = 0

    def add(self, x: report.Array, y: report.Array, positions: report.Array | None = None) -> None:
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
    def bounds(self) -> tuple[report.Array, report.Array]:
        """The least x and y, and the greatest."""
        if self._grid:
            return self._grid.low, self._grid.high
        return self._points[:2].min(axis=1), self._points[:2].max(axis=1)

    def marks(self, x: Axis, y: Axis, sample: report.Sample | None, words: report.Words) -> Spec:
        if self._grid:
            return _cells(self._grid, words)
        across, up, positions = self._points
        names = row_names(sample, positions, words) if sample else None
        return points(across, up, x, y, names, words)

    def trend(self) -> list[Spec]:
        """A smooth line through the cloud, if there is enough of it to follow."""
        x, y, counts = self._grid.column_means() if self._grid else (*self._points[:2], np.ones(self.count))
        if self.count < _FEWEST_FOR_TREND or len(np.unique(x.astype(np.float32))) < _FEWEST_DISTINCT:
            return []
        at = np.linspace(x.min(), x.max(), _TREND_POINTS)
        return [layer({"type": "line", "color": ACCENT}, {"x": at, "y": local_line(x, y, counts, at)})]

    def notes(self, words: report.Words) -> list[str]:
        return [words("charts.binned", count=self.count)] if self._grid else []


def points(
    across: report.Array,
    up: report.Array,
    x: Axis,
    y: Axis,
    names: Sequence[str] | None,
    words: report.Words,
    series: tuple[Sequence[str], Spec] | None = None,
) -> Spec:
    """`series` is each point's series, and the definition of their colours."""
    told, count = hover_texts(across, up, x, y, words), len(across)
    if names:
        told = [words("model.group", label=name, group=text) for name, text in zip(names, told, strict=True)]
    size, opacity = (42, 0.9) if count <= 60 else (24, 0.6) if count <= 300 else (16, 0.45)
    mark = {"type": "point", "size": size, "opacity": opacity}
    columns = {"x": across, "y": up, "description": told}
    return layer(mark, columns | {"fill": series[0]}, fill=series[1]) if series else layer(mark, columns)


def thinning_note(n: int, words: report.Words, size: int = SORTED_ROWS) -> list[str]:
    return [words("charts.thinned", shown=size, total=n)] if n > size else []


def _cells(grid: Grid, words: report.Words) -> Spec:
    x, y, (counts, _, _) = grid.occupied()
    told = [words("charts.rows", count=count) for count in counts.astype(int).tolist()]
    columns = {"x": x, "x2": x + grid.width[0], "y": y, "y2": y + grid.width[1], "fill": counts}
    decades = [10**power for power in range(int(np.log10(counts.max())) + 1)]
    guide = {"title": words("tables.sample.rows"), "orient": "right", "values": decades[::-1], "format": ",d"}
    shades = {
        "type": "quantitative",
        "scale": {"type": "log", "domainMin": 1, "range": ["#d5e5f1", "#0b4f7c"]},
        "legend": guide
        | {"type": "symbol", "symbolType": "square", "symbolSize": 160, "symbolStrokeWidth": 0},
    }
    return layer({"type": "rect"}, columns | {"description": told}, fill=shades)
