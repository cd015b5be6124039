"""The blocks of the PDF as WeasyPrint's boxes: which of them float, and how one fits the room on a page.

A table or figure is laid out once, to learn its height. An empty box of that height is placed, and then
given the content.
"""

from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any

# Shares of a page's height. A gap is closed by the mildest means that its size justifies.
GAP_TO_FLOAT = 0.12
_GAP_TO_SHRINK_TABLE = 0.3
_SMALLEST_PICTURE, _SMALLEST_TABLE = 0.75, 0.8  # Of the usual size.
_MOST_ROWS = 90  # No page holds more, so a longer table is not measured.
TURNED = "turned"  # A figure's class, and the name of its page in the style sheet.
_HEADINGS = ("h2", "h3", "h4", "h5", "h6")
_FORCED_BREAKS = ("page", "left", "right", "recto", "verso")


@dataclass(eq=False)
class PageBlock:
    """A child of `<main>`. `rank` is its place in the text, and `measured` its layout at full size."""

    box: Any
    rank: int
    kinds: list[str]
    is_heading: bool
    is_lead_in: bool
    is_figure: bool
    floats: bool
    starts_page: bool
    measured: Any = None
    ends_text: bool = False

    @property
    def turned(self) -> bool:
        return TURNED in self.kinds

    @property
    def holds_next(self) -> bool:
        return self.is_heading or self.is_lead_in

    @property
    def is_picture(self) -> bool:
        return "chart" in self.kinds


def blocks_of(boxes: list[Any]) -> list[PageBlock]:
    blocks: list[PageBlock] = []
    may_move = all(box.is_in_normal_flow() for box in boxes)  # WeasyPrint places the others by their index.
    for rank, box in enumerate(boxes):
        element, before = box.element, blocks[-1] if blocks else None
        is_figure = box.element_tag == "figure"
        text = "".join(element.itertext()).rstrip() if box.element_tag == "p" else ""
        is_lead_in = text.endswith((":", "："))
        if is_lead_in:
            box.style = box.style.copy()
            box.style["break_after"] = "avoid"
        # Without a number, a reader could not find it elsewhere.
        floats = is_figure and element.find("figcaption") is not None and not (before and before.is_lead_in)
        breaks = (box.style["break_before"], before and before.box.style["break_after"])
        blocks.append(
            PageBlock(
                box,
                rank,
                element.get("class", "").split(),
                box.element_tag in _HEADINGS,
                is_lead_in,
                is_figure,
                floats and may_move,
                any(each in _FORCED_BREAKS for each in breaks),
            )
        )
    for block, following in reversed(list(pairwise(blocks))):
        if block.holds_next and following.turned:  # It goes onto the page of its table.
            block.kinds.append(TURNED)
        block.ends_text = block.is_heading and "bibliography" in following.kinds
    for block in blocks:
        if block.turned and block.starts_page:  # WeasyPrint names the page after such a break itself.
            block.box.style = block.box.style.copy()
            block.box.style["page"] = TURNED
    return blocks


@dataclass(frozen=True)
class PagePosition:
    """Where the next block goes. `room` is the height left, and `held` that of the headings just above."""

    context: Any
    main: Any
    room: float
    held: float
    is_first: bool

    @property
    def page(self) -> Any:
        return self.context.current_footnote_area.page

    @property
    def turned(self) -> bool:
        return bool(self.page.page_type.name == TURNED)

    @property
    def gap(self) -> float:
        """The share of the page that would stay empty if it ended here."""
        return float((self.room + self.held) / self.page.height)


def fit(block: PageBlock, place: PagePosition, *, first_in_line: bool) -> tuple[Any, Any] | None:
    """The box for the block, and its content, or None if it has no place here."""
    must = place.is_first and first_in_line
    if block.turned != place.turned and not must:
        return None
    if not block.is_figure:
        return block.box, None
    is_long = sum(1 for _ in block.box.element.iter("tr")) > _MOST_ROWS
    if not is_long:
        block.measured = block.measured or _measured(block.box, place)
        lacking = block.measured.border_height() + block.measured.margin_top - place.room
        if lacking <= 0:
            return stand_in(block.box, block.measured.height), block.measured
        if block.is_picture and (smaller := _shrunk(block, lacking, place, must=must)):
            return stand_in(block.box, smaller.height), smaller
        is_long = block.measured.border_height() > place.page.height
    # A table that is longer than a page starts here, unless a figure would have to wait for its end.
    if must and not is_long and (reduced := reduced_table(block, place)):
        return reduced
    return (block.box, None) if must or (is_long and first_in_line) else None


def _measured(box: Any, place: PagePosition) -> Any:
    from weasyprint.layout.block import block_level_layout

    box.position_x = box.position_y = 0
    return block_level_layout(place.context, box, -inf, None, place.main, False, [], [], [])[0]


def _shrunk(block: PageBlock, lacking: float, place: PagePosition, *, must: bool) -> Any:
    """The figure laid out with a picture that is so much lower, if that is still large enough."""
    pictures = [each for each in block.measured.children if each.element_tag == "img"]
    scale = 1 - (lacking + 1) / pictures[0].height if pictures else 0
    if scale <= 0 or not (must or (scale >= _SMALLEST_PICTURE and place.gap >= GAP_TO_FLOAT)):
        return None
    box = block.box.deepcopy()
    picture = next(each for each in box.children if each.element_tag == "img")
    picture.style = _with_length(picture.style, "width", scale * pictures[0].width)
    return _measured(box, place)


def reduced_table(block: PageBlock, place: PagePosition) -> tuple[Any, Any] | None:
    """The last resort for a table: all of it a little smaller, unless its type is small already."""
    from weasyprint.css.properties import Dimension

    content = block.measured
    if not content or block.is_picture or block.turned != place.turned or place.gap < _GAP_TO_SHRINK_TABLE:
        return None
    scale = (place.room - content.margin_top - 1) / content.border_height()
    if scale < _SMALLEST_TABLE or block.box.element.find(".//table[@style]") is not None:
        return None
    box = stand_in(block.box, scale * content.height)
    box.style["transform"] = (("scale", (scale, scale)),)
    box.style["transform_origin"] = (Dimension(50, "%"), Dimension(0, "px"))
    return box, content


def stand_in(box: Any, height: float) -> Any:
    empty = box.copy_with_children([])
    empty.style = _with_length(box.style, "height", height)
    empty.style["break_inside"] = "avoid"
    return empty


def _with_length(style: Any, name: str, pixels: float) -> Any:
    from weasyprint.css.properties import Dimension

    style = style.copy()
    style[name] = Dimension(pixels, "px")
    return style


def fill(box: Any, content: Any) -> None:
    content.translate(
        box.content_box_x() - content.content_box_x(), box.content_box_y() - content.content_box_y()
    )
    box.children = content.children
