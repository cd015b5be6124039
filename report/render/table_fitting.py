"""How a table goes onto the page in any format: narrow, full width, in small type, turned or split."""

from dataclasses import dataclass

from report.records.document import Table
from report.render import page
from report.render.table_layout import FONT_POINTS, TableLayout, lay_out_table, panels

_WIDEST_GAP = 3.0  # Ems added between columns. Across more, the eye loses its row.
# Shares of the text's width.
_NARROWEST, _NARROWEST_WITH_FOOT, _NEARLY_FULL = 0.5, 0.7, 0.85
_LINE = 1.45  # The height of a table's line, in ems.


@dataclass(frozen=True)
class FittedTable:
    """A table, or one part of a split table. It takes a `share` of the text's width, and is centred."""

    layout: TableLayout
    paper: page.Paper
    share: float = 1.0
    turned: bool = False

    @property
    def room(self) -> float:
        """The width of the text on its page, in points."""
        return page.text_width(self.paper, turned=self.turned)

    @property
    def width(self) -> float:
        return self.share * self.room

    @property
    def fits_page(self) -> bool:
        """By estimate, for the formats whose pages we do not see."""
        height = page.tallest_content(self.paper, turned=self.turned)
        return self.layout.is_short(self.width, int(height / (_LINE * FONT_POINTS * self.layout.scale)))


def on_paper(table: Table, paper: page.Paper, squeeze: float = 1.0) -> list[FittedTable]:
    """`squeeze` narrows the room of a table that came out wider than it was reckoned."""
    room = squeeze * page.text_width(paper)
    parts = panels(table, room)
    if len(parts) == 1:
        return [FittedTable(parts[0], paper, _share(table, parts[0], room))]
    parts = panels(table, squeeze * page.text_width(paper, turned=True))
    return [FittedTable(part, paper, turned=True) for part in parts]


def on_screen(table: Table, paper: page.Paper) -> FittedTable:
    """Whole, since it can scroll."""
    layout = lay_out_table(table)
    return FittedTable(layout, paper, _share(table, layout, page.text_width(paper)))


def _share(table: Table, layout: TableLayout, room: float) -> float:
    share = (layout.widest + _WIDEST_GAP * (len(layout.columns) - 1)) * FONT_POINTS / room
    least = _NARROWEST_WITH_FOOT if table.foot else _NARROWEST
    return 1.0 if share > _NEARLY_FULL else round(max(share, least), 2)
