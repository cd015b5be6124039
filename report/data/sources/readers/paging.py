"""Reads what a JSON reply says about being one page of several."""

import re
from collections.abc import Iterator
from typing import Any

from report.data.sources.values.pages import Page

# Keys are compared in lower case, without punctuation: `total_pages` and `totalPages` are one.
_PAGES = r"(?:total|num|nb|numberof)?pages|pages?(?:count|total)|(?:last|total)page"
_TOTAL = (
    r"total(?:count|results?|records?|elements|items|rows|entries|hits|size)"
    r"|odatacount|numfound|nbhits|numbermatched"
)
#: These may count something else, so they are believed only beside another word of paging.
_BARE_TOTAL = r"total|count|recordcount"
_POSITION = r"(?:current)?page(?:no|num|number|index)?|offset|skip|start(?:at|index)?"
_SIZE = r"limit|perpage|pagesize|maxresults"
_MORE = r"has(?:more|next)(?:pages?)?|more|exceededtransferlimit|(?:is)?truncated"
_LAST = r"(?:is)?last(?:page)?|done"
_NEXT = r"(?:odata)?next(?:page|records)?(?:token|cursor|link|url|uri|offset)?|continuationtoken"
_PREVIOUS = r"(?:has)?prev(?:ious)?(?:page)?(?:token|cursor|link|url|uri)?"
_DEPTH = 4


def page_of(document: Any, rows: int) -> Page | None:
    """`document` is the reply, and `rows` the number of its records."""
    facts = list(_facts(document, _DEPTH))

    def values(keys: str) -> list[Any]:
        return [value for key, value in facts if re.fullmatch(keys, key)]

    def number(keys: str) -> int | None:
        return next((int(str(each)) for each in values(keys) if re.fullmatch(r"\d{1,18}", str(each))), None)

    is_paged = bool(values("|".join((_PAGES, _POSITION, _SIZE, _MORE, _LAST, _NEXT, _PREVIOUS))))
    total = number(_TOTAL) or (number(_BARE_TOTAL) if is_paged else None)
    if not is_paged and total is None:
        return None
    has_next = (
        any(value is True for value in values(_MORE))
        or any(value is False for value in values(_LAST))
        or any(values(_NEXT))
        # Airtable's `offset` is a cursor.
        or any(isinstance(value, str) and value.strip("0123456789") for value in values("offset"))
    )
    # A bare `count` that equals the rows may be this page's own.
    if total == rows and has_next and not number(f"{_TOTAL}|total") and not values("previous"):
        total = None
    return Page(total, number(_PAGES), number(_POSITION), has_next, any(values(_PREVIOUS)))


def _facts(part: Any, depth: int) -> Iterator[tuple[str, Any]]:
    """The keys around the records, outermost first. Lists inside the reply hold data, not facts."""
    if isinstance(part, list) and depth == _DEPTH:
        for each in part:
            yield from _facts(each, depth - 1)
    elif isinstance(part, dict) and depth:
        for key, value in part.items():
            if not isinstance(value, list):
                yield re.sub("[^a-z]", "", key.lower()), value
        for value in part.values():
            yield from _facts(value, depth - 1)
