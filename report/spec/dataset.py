"""The `dataset` of a spec, or of a step that reads a second source."""

from pathlib import Path
from typing import Any

from report.errors import ReportError, located
from report.spec.encodings import codec_named
from report.spec.model import DatasetSpec
from report.spec.shapes import DatasetShape
from report.spec.tree import Node
from report.spec.validation import validate


def read_dataset(node: Node, folder: Path) -> DatasetSpec:
    """`dataset: FILE` is short for `dataset: {path: FILE}`."""
    if isinstance(node.content, list):
        remedy = "Name one file, or stack several by a glob such as `data/*.csv`, or add one by `join`."
        raise ReportError("`dataset` is one source, not a list", remedy, node.location)
    if node.spelling:
        node = Node({"path": node}, node.location)
    # Else a spec could send what one query reads to an address, or run what the data hold as SQL.
    for key, value in node.entries.items():
        if value.is_from_data and (key == "query" or "://" in value.spelling):
            cause = "a value of `for_each` cannot be a source's address or query"
            raise ReportError(
                cause, "Write it in the spec. A query may compare with `$name`.", value.location
            )
    shape: DatasetShape = validate(DatasetShape, node, "`dataset`")
    _check_source(shape, node)
    if shape.encoding is not None:
        with located(node.at("encoding")):
            codec_named(shape.encoding)
    fields: dict[str, Any] = dict(shape) | {"missing": tuple(shape.missing)}
    if isinstance(shape.missing, dict):
        by_column = {name: tuple(marks) for name, marks in shape.missing.items()}
        fields |= {"missing": (), "missing_by_column": by_column}
    if isinstance(shape.time, list):
        if not 0 < len(set(shape.time)) == len(shape.time) <= 3:
            remedy = "Name one column, or list `[year, quarter]`, `[year, month]` or `[year, month, day]`."
            raise ReportError("`time` must list one to three different columns", remedy, node.at("time"))
        fields |= {"time": "_".join(shape.time), "time_parts": tuple(shape.time) if shape.time[1:] else ()}
    return DatasetSpec(**fields, folder=folder, location=node.location, inner=node.inner)


def _check_source(shape: DatasetShape, node: Node) -> None:
    databases = [key for key in ("database", "database_env") if getattr(shape, key)]
    if shape.path and (others := ["query"] * bool(shape.query) + databases):
        remedy = "Keep `path` for a file. For SQL, give `query` with `database` or `database_env`."
        raise ReportError(f"`dataset` has both `path` and `{others[0]}`", remedy, node.at(others[0]))
    if not shape.path and not shape.query:
        remedy = "Add `query: SELECT ...`." if databases else "Add `path: FILE`."
        raise ReportError("`dataset` does not say which data to read", remedy, node.location)
    if shape.query and len(databases) != 1:
        raise ReportError(
            "`query` needs one database to run on",
            "Give either `database: FILE` for SQLite, or `database_env: VARIABLE` for a server.",
            node.at("query"),
        )
    if shape.database_env and not shape.database_env.isidentifier():
        raise ReportError(
            "`database_env` is the name of an environment variable, not the connection string",
            "Keep the string in a variable, and write its name: `database_env: DATABASE_URL`.",
            node.at("database_env"),
        )
