"""Runs a query, read-only, on SQLite or PostgreSQL. A `$param` is bound, and never becomes SQL."""

import hashlib
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TypeAlias

from report.data.source import Origin, Source
from report.data.sources.values.cells import TextBatch, TextTable, frames_of
from report.data.sources.values.spool import Spool
from report.data.sources.values.table import typed_source
from report.errors import Location, ReportError, suggest
from report.spec.model import DatasetSpec, Param
from report.text.phrases import Text

#: The columns' names, and the rows.
Result: TypeAlias = tuple[list[str], Iterator[Sequence[Any]]]

_TOKENS = re.compile(
    r"""\b[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"(?P<identifier>(?:[^"]|"")*)"|`[^`]*`"""
    r"""|--[^\n]*|/\*.*?\*/|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"""
    r"|(?P<open>\(\s*)?(?<![\w$])\$(?P<name>[^\W\d]\w*)(?P<close>\s*\))?",
    re.DOTALL,
)
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_SELECT_ONLY = "The query must be one SELECT, because the database is only read."
_SQLITE_REMEDIES = {
    **dict.fromkeys(("authoriz", "one statement"), _SELECT_ONLY),
    "no such column": "Correct its name. Text goes in single quotes, and a name in double ones.",
}
_CONNECTION_FAULTS = {
    "password": "the user or the password was refused",
    "does not exist": "the database or the user does not exist",
    "timeout": "the server did not answer in time",
    "refused": "nothing is listening at that host and port",
    "resolve": "the host is not known",
}


def query_source(spec: DatasetSpec, params: Mapping[str, Param]) -> Source:
    """SQLite lets any cell hold any type, so the rows are typed by the same rules as a file's."""
    name, running = _run(spec, params)
    text, digest = Spool(), hashlib.sha256()
    with running as (names, rows):
        digest.update(repr(names).encode())
        is_empty = True
        for frame in frames_of(enumerate(islice(rows, spec.rows), 1), len(names)):
            digest.update(frame.write_csv(include_header=False).encode())
            text.add(frame)
            is_empty = False
    if is_empty:
        raise ReportError(
            "the query returned no rows", "Check its conditions and the values of its parameters."
        )

    def batches(notes: list[Text]) -> Iterator[TextBatch]:
        return (TextBatch(name, frame, by_line=False) for frame in text.batches())

    table = TextTable(names, batches, header=Location(name), decimal=".")
    return typed_source(table, spec, Origin(name, digest.hexdigest))


def _run(spec: DatasetSpec, params: Mapping[str, Param]) -> tuple[str, AbstractContextManager[Result]]:
    query = spec.query or ""
    if spec.database_env:
        address = _connection_string(spec.database_env)
        return "PostgreSQL", _postgres(address, *_bind(query, params, lambda number: f"${number}"))
    if re.search(r"://|password=", spec.database or ""):
        raise ReportError(
            "`database` takes a SQLite file, not a connection string",
            "Put the string in an environment variable, and name that with `database_env`.",
        )
    path = spec.folder / Path(spec.database or "").expanduser()
    if not path.is_file():
        raise ReportError(f"there is no database file `{spec.database}`", "Paths are relative to the spec.")
    return path.name, _sqlite(path, *_bind(_with_strict_names(query), params, lambda _: "?"))


def _with_strict_names(query: str) -> str:
    """SQLite takes an unknown "name" for text, so `where "yaer" > 1990` would keep every row. Not `name`."""

    def in_backticks(match: re.Match[str]) -> str:
        if match["identifier"] is None:
            return match[0]
        return "`" + match["identifier"].replace('""', '"').replace("`", "``") + "`"

    return _TOKENS.sub(in_backticks, query)


def _bind(query: str, params: Mapping[str, Param], mark: Callable[[int], str]) -> tuple[str, list[Any]]:
    """The query with placeholders, and their values. A list serves `IN $list` and `IN ($list)`."""
    values: list[Any] = []

    def placeholder(match: re.Match[str]) -> str:
        if not (name := match["name"]):
            return match[0]
        if name not in params:
            raise ReportError(
                f"the query uses `${name}`, which is not in `params`", suggest(name, params, "params")
            )
        value = params[name]
        items = value if isinstance(value, tuple) else (value,)
        text = ", ".join(mark(len(values) + number) for number in range(1, len(items) + 1))
        values.extend(items)
        if isinstance(value, tuple) and not (match["open"] and match["close"]):
            text = f"({text})"
        return f"{match['open'] or ''}{text}{match['close'] or ''}"

    return _TOKENS.sub(placeholder, query), values


@contextmanager
def _sqlite(path: Path, query: str, values: list[Any]) -> Iterator[Result]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as connection:
            # Read-only mode alone would still let ATTACH and VACUUM INTO write other files.
            connection.set_authorizer(
                lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY
            )
            cursor = connection.execute(query, values)
            if cursor.description is None:
                raise ReportError("the query selects nothing", _SELECT_ONLY)
            yield [column[0] for column in cursor.description], cursor
    except (sqlite3.Error, OverflowError) as error:
        remedy = next(
            (text for key, text in _SQLITE_REMEDIES.items() if key in str(error)), "Correct `query`."
        )
        raise ReportError(f"SQLite refused the query: {error}", remedy) from None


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


@contextmanager
def _postgres(connection_string: str, query: str, values: list[Any]) -> Iterator[Result]:
    try:
        import psycopg
    except ImportError:
        raise ReportError(
            "reading PostgreSQL needs psycopg", "Run `pip install 'psycopg[binary]'`."
        ) from None
    try:
        connection = psycopg.connect(connection_string, connect_timeout=15)
    except (psycopg.Error, ValueError) as error:
        # In our own words, because the driver's quote the connection string.
        reason = next((text for key, text in _CONNECTION_FAULTS.items() if key in str(error)), "")
        if not isinstance(error, psycopg.OperationalError):
            reason = "the connection string is malformed"
        raise ReportError(
            "PostgreSQL could not be reached" + (f": {reason}" if reason else ""),
            "Check the variable that `database_env` names: postgresql://user:password@host/database.",
        ) from None
    with closing(connection):
        connection.read_only = True
        try:
            # A server-side cursor streams the rows, and takes nothing but a single query.
            with psycopg.RawServerCursor(connection, "report") as cursor:
                cursor.itersize = 20_000
                cursor.execute(query, values)
                yield [column.name for column in cursor.description or ()], iter(cursor)
        except psycopg.Error as error:
            reason = (
                error.diag.message_primary or "the connection was lost, or a value could not be converted"
            )
            raise ReportError(
                f"PostgreSQL refused the query: {reason}", f"Correct `query`. {_SELECT_ONLY}"
            ) from None
