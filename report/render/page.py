"""The printed page, in points, which PDF, Word and LaTeX share."""

from typing import Literal

PAPER = {"A4": (595.28, 841.89), "Letter": (612.0, 792.0)}
MARGIN = 70.0
POINTS_PER_PIXEL = 0.66  # So that a chart's labels are the size of a table's notes.
_CAPTION_ROOM = 130.0


def text_width(paper: Literal["A4", "Letter"]) -> float:
    return PAPER[paper][0] - 2 * MARGIN


def picture_width(width: float, height: float, paper: Literal["A4", "Letter"]) -> float:
    """The width in points of a picture of so many pixels, shrunk to fit one page with its caption."""
    tallest = PAPER[paper][1] - 2 * MARGIN - _CAPTION_ROOM
    return min(width * POINTS_PER_PIXEL, text_width(paper), tallest * width / max(height, 1))
