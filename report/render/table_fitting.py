"""How a table goes onto the page in any format: narrow, full width, in small type, turned or split."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from report.records.document import Table
from report.render.outline import NumberedHeading, NumberedTable, OutlineItem
from report.render.page import TextArea
from report.render.table_layout import FONT_POINTS, TableLayout, lay_out_table, panels, text_width

_WIDEST_GAP = 3.0  # Ems added between columns. Across more, the eye loses its row.
# Shares of the text's width.
_NARROWEST, _NARROWEST_WITH_FOOT, _NEARLY_FULL, _FOR_NOTES = 0.5, 0.7, 0.85, 0.3
_LINE = 1.45  # The height of a table's line, in ems.


@dataclass(frozen=True)
class FittedTable:
    """A table, or one part of a split table. It takes a `share` of the width of `area`, centred."""

    layout: TableLayout
    area: TextArea
    share: float = 1.0
    turned: bool = False

    @property
    def width(self) -> float:
        return self.share * self.area.width

    @cached_property
    def fits_page(self) -> bool:
        """By estimate, for the formats whose pages we do not see."""
        lines = self.area.tallest / (_LINE * FONT_POINTS * self.layout.scale)
        return self.layout.is_short(self.width, int(lines))


def on_paper(
    table: Table, area: TextArea, squeeze: float = 1.0, *, may_turn: bool = True
) -> list[FittedTable]:
    """`squeeze` narrows the room of a table that came out wider than it was reckoned."""
    room = squeeze * area.width
    parts = panels(table, room)
    if len(parts) == 1:
        return [FittedTable(parts[0], area, _share(table, parts[0], room))]
    if not may_turn or area.height <= area.width:  # A template's page may be in landscape already.
        return [FittedTable(part, area) for part in parts]
    return [FittedTable(part, area.turned, turned=True) for part in panels(table, squeeze * area.height)]


def on_screen(table: Table, area: TextArea) -> FittedTable:
    """Whole, since it can scroll."""
    layout = lay_out_table(table)
    return FittedTable(layout, area, _share(table, layout, area.width))


def turned_blocks(blocks: Sequence[OutlineItem], area: TextArea) -> list[bool]:
    """Which blocks are on a turned page: the wide tables, and the headings just above them."""
    turned = [False] * (len(blocks) + 1)
    for index, block in reversed(list(enumerate(blocks))):
        if isinstance(block, NumberedTable):
            turned[index] = on_paper(block.table, area)[0].turned
        elif isinstance(block, NumberedHeading):
            turned[index] = turned[index + 1]
    return turned[:-1]


def _share(table: Table, layout: TableLayout, room: float) -> float:
    share = (layout.widest + _WIDEST_GAP * (len(layout.columns) - 1)) * FONT_POINTS / room
    if len(layout.columns) > 2:  # Long notes are as wide as the table, which gives way a little.
        two_lines = text_width(" ".join(table.notes)) * FONT_POINTS / (2 * room)
        share = max(share, min(two_lines, share + _FOR_NOTES))
    least = _NARROWEST_WITH_FOOT if table.foot else _NARROWEST
    return 1.0 if share > _NEARLY_FULL else round(max(share, least), 2)
