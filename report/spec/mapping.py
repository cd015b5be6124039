"""A spec that is made in Python. Its errors quote the keys that lead to the faulty value."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

from report.errors import Location, ReportError
from report.spec.reading import YamlFile
from report.spec.tree import Node

#: Stands where a file's name would. Paths in the spec are relative to the working directory.
IN_PYTHON = Path("spec")
_MAX_DEPTH = 30


def from_mapping(spec: Mapping[str, Any]) -> YamlFile:
    root = _node(spec, "", 0)
    return YamlFile(root, hashlib.sha256(ascii(root.plain()).encode()).hexdigest(), ())


def _node(value: Any, keys: str, depth: int) -> Node:
    where = Location(str(IN_PYTHON), None, keys)
    if depth > _MAX_DEPTH:
        raise ReportError(
            "the spec holds itself, or is nested too deeply", "Give plain lists and dicts.", where
        )
    if isinstance(value, Mapping):
        return Node({str(k): _node(v, f"{keys}.{k}".lstrip("."), depth + 1) for k, v in value.items()}, where)
    if isinstance(value, list | tuple | range) or getattr(value, "ndim", None) == 1:
        return Node([_node(item, f"{keys}[{place}]", depth + 1) for place, item in enumerate(value)], where)
    value = os.fspath(value) if isinstance(value, os.PathLike) else value
    if not (isinstance(value, str | int | float | date | None) or getattr(value, "ndim", None) == 0):
        raise ReportError(
            f"a spec holds text, numbers, lists and dicts, not {type(value).__name__}",
            "Pass a frame as `data=`, and a plugin's function in `plugins=`; the spec then gives its name.",
            where,
        )
    return Node.of(value, replace(where, text=f"{keys}: {value}"))
