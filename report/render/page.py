"""The printed page, in points, which PDF, Word and LaTeX share."""

from dataclasses import dataclass
from typing import Literal

PAPER = {"A4": (595.28, 841.89), "Letter": (612.0, 792.0)}
MARGIN = 70.0
POINTS_PER_PIXEL = 0.66  # So that a chart's labels are the size of a table's notes.
_CAPTION_ROOM = 130.0


@dataclass(frozen=True)
class TextArea:
    """The page inside its margins."""

    width: float
    height: float

    @property
    def turned(self) -> "TextArea":
        return TextArea(self.height, self.width)

    @property
    def tallest(self) -> float:
        """The height of the tallest table or picture that fits with its caption and notes."""
        return self.height - _CAPTION_ROOM


def text_area(paper: Literal["A4", "Letter"]) -> TextArea:
    return TextArea(*(side - 2 * MARGIN for side in PAPER[paper]))


def picture_width(width: float, height: float, paper: Literal["A4", "Letter"]) -> float:
    """The width in points of a picture of so many pixels, shrunk to fit one page with its caption."""
    area = text_area(paper)
    return min(width * POINTS_PER_PIXEL, area.width, area.tallest * width / max(height, 1))
