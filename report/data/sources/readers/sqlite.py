"""Runs a query, read-only, on a SQLite file."""

import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from report.data.sources.readers.sql_params import TOKENS, as_date, bind
from report.data.sources.readers.sql_result import SELECT_ONLY, QueryResult
from report.errors import ReportError
from report.spec.model import Param

_REMEDIES = {
    **dict.fromkeys(("authoriz", "one statement", "readonly", "vtable constructor"), SELECT_ONLY),
    "no such column": "Correct its name. Text goes in single quotes, and a name in double ones.",
}


@contextmanager
def sqlite_result(path: Path, query: str, params: Mapping[str, Param]) -> Iterator[QueryResult]:
    _check_date_arithmetic(query, params)
    query, values = bind(_with_strict_names(query), params, lambda _: "?")
    try:
        with closing(sqlite3.connect(read_only_uri(path.resolve()), uri=True)) as connection:
            _allow_one_select(connection)
            cursor = connection.execute(query, values)
            if cursor.description is None:
                raise ReportError("the query selects nothing", SELECT_ONLY)
            yield QueryResult([column[0] for column in cursor.description], cursor)
    except (sqlite3.Error, OverflowError) as error:
        remedy = next((text for key, text in _REMEDIES.items() if key in str(error)), "Correct `query`.")
        raise ReportError(f"SQLite refused the query: {error}", remedy) from None


def read_only_uri(path: PurePath) -> str:
    """SQLite refuses a URI that names a host, so a network path's server goes in the path."""
    return re.sub("^file://(?!/)", "file:////", path.as_uri()) + "?mode=ro"


def _allow_one_select(connection: sqlite3.Connection) -> None:
    """The first thing that SQLite asks leave for tells the kind of statement.

    Within a SELECT, virtual tables such as json_each ask leave for pragmas and for writes that they never
    make, and `query_only` would stop those. ATTACH, which VACUUM INTO uses, could still create a file.
    """
    connection.execute("pragma query_only = on")
    is_select = False

    def authorize(action: int, *_: object) -> int:
        nonlocal is_select
        is_select |= action == sqlite3.SQLITE_SELECT
        return sqlite3.SQLITE_OK if is_select and action != sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_DENY

    connection.set_authorizer(authorize)


def _check_date_arithmetic(query: str, params: Mapping[str, Param]) -> None:
    """To SQLite, '2020-03-01' - 7 is 2013, which every date is then greater than."""
    for match in TOKENS.finditer(query):
        if (name := match["name"]) and as_date(params.get(name)):
            follows = not match["close"] and re.match(r"\s*(\+|-(?!-))", query[match.end() :])
            precedes = not match["open"] and query[: match.start()].rstrip().endswith(("+", "-"))
            if follows or precedes:
                raise ReportError(
                    f"SQLite would add to or subtract from the year of `${name}`, and not the date",
                    f"Write `date(${name}, '-7 days')` for a date, or `julianday(${name})` to count days.",
                )


def _with_strict_names(query: str) -> str:
    """SQLite takes an unknown "name" for text, so `where "yaer" > 1990` would keep every row. Not `name`."""

    def in_backticks(match: re.Match[str]) -> str:
        if match["identifier"] is None:
            return match[0]
        return "`" + match["identifier"].replace('""', '"').replace("`", "``") + "`"

    return TOKENS.sub(in_backticks, query)
