"""What a database gives for a query."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

SELECT_ONLY = "The query must be one SELECT, because the database is only read."


@dataclass(frozen=True)
class QueryResult:
    """`text_columns` are the positions that the database declares to be text, or None if it does not say."""

    names: list[str]
    rows: Iterator[Sequence[Any]]
    text_columns: list[int] | None = None
