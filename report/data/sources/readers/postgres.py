"""Runs a query, read-only, on a PostgreSQL server."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from report.data.sources.readers.sql_params import as_date, bind
from report.data.sources.readers.sql_result import SELECT_ONLY, QueryResult
from report.errors import ReportError
from report.spec.model import Param

if TYPE_CHECKING:
    import psycopg

_CONNECTION_FAULTS = {
    "password": "the user or the password was refused",
    "does not exist": "the database or the user does not exist",
    "timeout": "the server did not answer in time",
    "refused": "nothing is listening at that host and port",
    "resolve": "the host is not known",
}
#: How values are written, whatever the server's defaults. The order in which it reads a date's parts stays.
_OUTPUT_SETTINGS = "set datestyle = iso; set intervalstyle = postgres; set extra_float_digits = 3"
_TEXT_TYPES = "select oid from pg_catalog.pg_type where typcategory in ('S', 'E')"
#: SQLSTATEs: a syntax error, an unknown column and an unknown table; and bytes that are not in the encoding.
_NOT_ABOUT_TYPES = ("42601", "42703", "42P01")
_WRONG_ENCODING = "22021"


@contextmanager
def postgres_result(
    variable: str, query: str, params: Mapping[str, Param], encoding: str | None
) -> Iterator[QueryResult]:
    """`encoding` is for a SQL_ASCII database, which stores any bytes and does not know what they mean."""
    connection = _connect(_connection_string(variable))
    import psycopg

    with closing(connection):
        connection.read_only = True
        try:
            connection.execute(_OUTPUT_SETTINGS)
            if encoding and connection.info.parameter_status("server_encoding") == "SQL_ASCII":
                connection.execute("select set_config('client_encoding', %s, false)", [encoding])
            text_types = {oid for (oid,) in connection.execute(_TEXT_TYPES)}
            with _declare(connection, query, params) as cursor:
                columns = cursor.description or ()
                text = [position for position, each in enumerate(columns) if each.type_code in text_types]
                yield QueryResult([column.name for column in columns], iter(cursor), text)
        except psycopg.Error as error:
            reason = (
                error.diag.message_primary or "the connection was lost, or a value could not be converted"
            )
            remedy = f"Correct `query`. {SELECT_ONLY}"
            if error.sqlstate == _WRONG_ENCODING:
                remedy = "Name the encoding of its text under `dataset`, such as `encoding: gbk` or `latin1`."
            raise ReportError(f"PostgreSQL refused the query: {reason}", remedy) from None


def _declare(
    connection: psycopg.Connection[Any], query: str, params: Mapping[str, Param]
) -> psycopg.RawServerCursor[Any]:
    """A server-side cursor streams the rows, takes nothing but a single query, and runs none until read.

    A param has no SQL type, so the first of its readings that the server accepts is used.
    """
    import psycopg

    *earlier, last = _bindings(query, params)

    def declared(text: str, values: list[Any]) -> psycopg.RawServerCursor[Any]:
        cursor = psycopg.RawServerCursor(connection, "report")
        cursor.itersize = 20_000
        try:
            with connection.transaction():
                return cursor.execute(text, values)
        except psycopg.Error:
            cursor.close()
            raise

    for binding in earlier:
        try:
            return declared(*binding)
        except (psycopg.ProgrammingError, psycopg.DataError) as error:
            if error.sqlstate in _NOT_ABOUT_TYPES:
                raise
    return declared(*last)


def _bindings(query: str, params: Mapping[str, Param]) -> Iterator[tuple[str, list[Any]]]:
    """Each use typed by its place; then as one value, for `group by`; then with dates, for `$day - 7`."""
    from psycopg.types.numeric import Int4

    for shared, with_dates in ((False, False), (True, False), (True, True)):
        text, values = bind(query, params, lambda number: f"${number}", shared=shared)
        # As a number typed in the query would be. The driver's smallint overflows in `$a * $b`.
        values = [Int4(each) if type(each) is int and abs(each) < 2**31 else each for each in values]
        yield text, [as_date(each) or each for each in values] if with_dates else values


def _connection_string(variable: str) -> str:
    if not re.fullmatch(r"\w+", variable):
        raise ReportError(
            "`database_env` takes the name of an environment variable, not its value",
            "Put the string in a variable such as DATABASE_URL, and write `database_env: DATABASE_URL`.",
        )
    if not (value := os.environ.get(variable, "").strip()):
        raise ReportError(
            f"the environment variable `{variable}` is not set",
            "Set it to a connection string, such as postgresql://user:password@host/database.",
        )
    return re.sub(r"^postgres(?:ql)?\+\w+:", "postgresql:", value)


def _connect(connection_string: str) -> psycopg.Connection[Any]:
    try:
        import psycopg
    except ImportError:
        raise ReportError(
            "reading PostgreSQL needs psycopg", "Run `pip install 'psycopg[binary]'`."
        ) from None
    try:
        return psycopg.connect(connection_string, connect_timeout=15, client_encoding="utf8")
    except (psycopg.Error, ValueError) as error:
        # In our own words, because the driver's quote the connection string.
        reason = next((text for key, text in _CONNECTION_FAULTS.items() if key in str(error)), "")
        if not isinstance(error, psycopg.OperationalError):
            reason = "the connection string is malformed"
        raise ReportError(
            "PostgreSQL could not be reached" + (f": {reason}" if reason else ""),
            "Check the variable that `database_env` names: postgresql://user:password@host/database.",
        ) from None
