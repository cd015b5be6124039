"""Checks that the pages of a paged reply are all there."""

from collections.abc import Collection
from dataclasses import dataclass

from report.errors import Location, ReportError


@dataclass(frozen=True)
class Page:
    """What one file says of the whole reply. `position` is its page number or its offset."""

    total_rows: int | None
    total_pages: int | None
    position: int | None
    has_next: bool
    has_previous: bool


def check_pages(pages: Collection[Page], rows: int, name: str) -> None:
    if pages and (lack := _lack(pages, rows)):
        raise ReportError(
            f"the JSON is part of a reply that has several pages: {lack}",
            "Ask for a larger page, or save every page and name them by a glob such as `pages/*.json`. "
            f"To use these rows alone, add `rows: {rows}` under `dataset`.",
            Location(name),
        )


def _lack(pages: Collection[Page], rows: int) -> str | None:
    total_rows = max(page.total_rows or 0 for page in pages)
    total_pages = max(page.total_pages or 0 for page in pages)
    positions = [page.position for page in pages]
    found = len(set(positions) - {None}) + positions.count(None)
    if rows < total_rows:
        return f"it holds {rows:,} of {total_rows:,} records"
    if found < total_pages:
        return f"it holds {found:,} of {total_pages:,} pages"
    # Some servers link to a next page even from the last.
    if total_rows or total_pages:
        return None
    if all(page.has_next for page in pages):
        return "it points to a next page"
    return "it points to an earlier page" if all(page.has_previous for page in pages) else None
