"""The option `stars`, and the note that explains them."""

from typing import Annotated, TypeAlias

from pydantic import Field

import report
from report.records.formatting import STAR_LEVELS

#: An option that is true, false, or the p-values below which a figure gains each star.
Stars: TypeAlias = bool | Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Field(max_length=4)]


def star_levels(stars: Stars) -> list[float]:
    """The levels that the option asks for, from one star to the most."""
    return sorted(set(STAR_LEVELS if stars is True else stars or ()), reverse=True)


def stars_note(words: report.Words, stars: Stars = True) -> str:
    """The note that explains the stars."""
    levels = [
        f"{'*' * count} p < {level:g}".replace(" ", "\N{NO-BREAK SPACE}")
        for count, level in enumerate(star_levels(stars), start=1)
    ]
    return words("tables.note.stars", levels=words("tables.comma").join(levels))
