"""Floating tables and figures, which WeasyPrint lacks.

WeasyPrint fills a page by asking one function to place each block in turn. `floating` puts itself in
between, and chooses which block of `<main>` comes next.

None of this is WeasyPrint's public interface: tests/render/test_paging.py holds it.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from report.render.float_boxes import (
    GAP_TO_FLOAT,
    TURNED,
    PageBlock,
    PagePosition,
    blocks_of,
    fill,
    fit,
    reduced_table,
    stand_in,
)

_GAP_TO_LEAVE_SECTION = 0.25  # Of a page's height.
_FOOTER = 65  # Pixels kept under the last block, which the closing line would otherwise take to a new page.
_MOST_WAITING = 4
_ARGUMENTS = {"index", "child", "new_children", "page_is_empty", "skip_stack", "position_y", "bottom_space"}


@contextmanager
def floating(*, has_footer: bool) -> Iterator[None]:
    """Under a WeasyPrint that is built differently, blocks stay in their order."""
    from weasyprint.layout import block

    place = getattr(block, "_in_flow_layout", None)
    names = list(inspect.signature(place).parameters) if place else []
    if not place or not _ARGUMENTS.issubset(names):
        yield
        return
    typesetter = _Typesetter(place, _FOOTER * has_footer)

    def place_block(context: Any, box: Any, *others: Any) -> Any:
        if box.element_tag != "main" or box.is_column:
            return place(context, box, *others)
        return typesetter.place(dict(zip(names, (context, box, *others), strict=True)))

    block._in_flow_layout = place_block
    try:
        yield
    finally:
        block._in_flow_layout = place


@dataclass
class _Typesetter:
    """`orders` has the order at the top of each page. A page is made again when its page numbers change."""

    place_in_order: Callable[..., Any]
    footer: float
    order: list[PageBlock] = field(default_factory=list)
    orders: dict[int, list[PageBlock]] = field(default_factory=dict)
    page: int = 0

    def place(self, arguments: dict[str, Any]) -> tuple[Any, ...]:
        """Takes and returns what WeasyPrint's own function does."""
        index, position = arguments["index"], (arguments["child"].position_x, arguments["position_y"])
        self.order = self.order or blocks_of(arguments["box"].children)
        self._turn_to(arguments["context"].current_page)
        content = None
        if arguments["skip_stack"]:  # The rest of a block that began on the page before.
            child = self.order[index].box
        else:
            child, content = self._next(index, self._place(arguments))
        child.position_x, child.position_y = position
        result = self.place_in_order(**arguments | {"child": child})
        abort, stop, resume_at, bottom, margins, next_page, placed, lines = result
        if content is not None and not (abort or stop):
            fill(placed[-1], content)
        if abort:  # Nothing fits under the title. Stopping instead lets the next page be turned.
            stop, resume_at, placed = True, {0: None}, []
        if stop:
            ((start, inside),) = resume_at.items()
            if not inside:
                self._restore(start)
            # With `blocks`, WeasyPrint sees when a page that it makes again leaves others to the next.
            ahead = [each.rank for each in self.order[start : start + _MOST_WAITING + 1]]
            next_page = next_page | {"page": TURNED if self.order[start].turned else "", "blocks": ahead}
        return False, stop, resume_at, bottom, margins, next_page, placed, lines

    def _turn_to(self, page: int) -> None:
        if page == self.page + 1 or page not in self.orders:
            self.orders[page] = list(self.order)
        elif page != self.page:
            self.order = list(self.orders[page])
        self.page = page

    def _place(self, arguments: dict[str, Any]) -> PagePosition:
        context, placed, index = arguments["context"], arguments["new_children"], arguments["index"]
        top = arguments["position_y"]
        holding = 0
        while holding < len(placed) and self.order[index - holding - 1].holds_next:
            holding += 1
        margin = max(arguments["adjoining_margins"], default=0)
        if index + 1 == len(self.order):
            margin += self.footer
        return PagePosition(
            context,
            arguments["box"],
            room=context.page_bottom - arguments["bottom_space"] - top - margin,
            held=top - placed[-holding].border_box_y() if holding else 0,
            is_first=arguments["page_is_empty"] and holding == len(placed),
        )

    def _restore(self, index: int) -> None:
        """Back into the order of the text. Only the few blocks that waited can be out of it."""
        self.order[index:] = sorted(self.order[index:], key=lambda block: block.rank)

    def _next(self, index: int, place: PagePosition) -> tuple[Any, Any]:
        """The box to place at this index, and the content to put into it if it stands for a figure."""
        self._restore(index)
        last = self.order[index - 1] if index else None
        waiting: list[PageBlock] = []
        for block in self.order[index : index + _MOST_WAITING + 1]:
            if waiting and not _may_pass(block, waiting, last, place):
                break
            in_turn = not block.is_figure or all(each.is_picture != block.is_picture for each in waiting)
            fitted = fit(block, place, first_in_line=not waiting) if in_turn else None
            if fitted:
                self.order.insert(index, self.order.pop(index + len(waiting)))
                return fitted
            if not block.floats:
                break
            waiting.append(block)
        if reduced := reduced_table(self.order[index], place):
            return reduced
        # A box that cannot fit ends the page, and takes along the headings above it.
        return stand_in(self.order[index].box, 2 * place.page.height), None


def _may_pass(
    block: PageBlock, waiting: list[PageBlock], last: PageBlock | None, place: PagePosition
) -> bool:
    if block.starts_page or block.ends_text or place.turned or place.gap < GAP_TO_FLOAT:
        return False
    if block.is_heading and last and last.holds_next:
        return False  # Its section would have nothing under its heading.
    # Once a heading has passed, what belongs under it follows.
    has_passed = last is not None and last.rank > waiting[-1].rank and last.holds_next
    return has_passed or not block.is_heading or place.gap >= _GAP_TO_LEAVE_SECTION
