"""The printed page, in points, which PDF, Word and LaTeX share."""

from typing import Literal, TypeAlias

Paper: TypeAlias = Literal["A4", "Letter"]

PAPER = {"A4": (595.28, 841.89), "Letter": (612.0, 792.0)}
MARGIN = 70.0
POINTS_PER_PIXEL = 0.66  # So that a chart's labels are the size of a table's notes.
_CAPTION_ROOM = 130.0


def text_width(paper: Paper, *, turned: bool = False) -> float:
    """A page that is `turned` is in landscape."""
    return PAPER[paper][turned] - 2 * MARGIN


def tallest_content(paper: Paper, *, turned: bool = False) -> float:
    """The height of the tallest table or picture that fits one page with its caption and notes."""
    return PAPER[paper][not turned] - 2 * MARGIN - _CAPTION_ROOM


def picture_width(width: float, height: float, paper: Paper) -> float:
    """The width in points of a picture of so many pixels, shrunk to fit one page with its caption."""
    return min(width * POINTS_PER_PIXEL, text_width(paper), tallest_content(paper) * width / max(height, 1))
