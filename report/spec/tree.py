"""YAML values that remember where, and how, they were written."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

from report.errors import Location
from report.records.results import Scalar

_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **{sign + word: float(f"{sign}inf") for sign in ("", "+", "-") for word in (".inf", ".Inf", ".INF")},
    **dict.fromkeys((".nan", ".NaN", ".NAN"), math.nan),
}
# Longer runs of digits are read as floats, so that every whole number can become one.
_DECIMAL = re.compile(r"[-+]?[0-9]{1,300}")
_OTHER_BASE = re.compile(r"0o[0-7]{1,200}|0x[0-9a-fA-F]{1,200}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


def parse_scalar(text: str) -> Scalar:
    """What unquoted text means in YAML 1.2's core schema: `NO` and `1990:1` are text, `1e-3` is a number."""
    if text in _WORDS:
        return _WORDS[text]
    if _DECIMAL.fullmatch(text):
        return int(text)
    if _OTHER_BASE.fullmatch(text):
        return int(text, 0)
    return float(text) if _FLOAT.fullmatch(text) else text


@dataclass(frozen=True)
class Node:
    """A scalar, a list or a mapping. Keys are always text.

    `spelling` is a scalar as it was typed, so that `2024.10` is still itself where text is wanted.
    A list or a mapping stands on the line of its key.
    A value that came from a param has an `expression`, which stands for it where an expression is wanted.
    It `is_from_data` if that param is the value of a `for_each`.
    """

    content: Scalar | list[Node] | dict[str, Node]
    location: Location | None = None
    spelling: str = ""
    expression: str = ""
    is_from_data: bool = False

    @staticmethod
    def of(value: Any, location: Location | None = None) -> Node:
        """The tree of a value that was made in Python."""
        if isinstance(value, Mapping):
            return Node({str(key): Node.of(item, location) for key, item in value.items()}, location)
        if isinstance(value, list | tuple):
            return Node([Node.of(item, location) for item in value], location)
        if isinstance(value, date):
            value = value.isoformat()
        elif getattr(value, "ndim", None) == 0:
            value = value.item()  # one of numpy's numbers
        return Node(value, location, "" if value is None else str(value))

    def plain(self) -> Any:
        if isinstance(self.content, dict):
            return {key: node.plain() for key, node in self.content.items()}
        if isinstance(self.content, list):
            return [node.plain() for node in self.content]
        return self.content

    @property
    def entries(self) -> dict[str, Node]:
        """A mapping's entries. Anything else has none."""
        return self.content if isinstance(self.content, dict) else {}

    @property
    def given(self) -> dict[str, Node]:
        """The entries that have a value."""
        return {key: node for key, node in self.entries.items() if node.content is not None}

    @property
    def items(self) -> list[Node]:
        """A list's items. Any other value is a list of one, and an empty value a list of none."""
        if isinstance(self.content, list):
            return self.content
        return [] if self.content is None else [self]

    @property
    def inner(self) -> dict[str | int, Location]:
        """Where each key or position directly inside stands."""
        pairs = enumerate(self.content) if isinstance(self.content, list) else self.entries.items()
        return {key: node.location for key, node in pairs if node.location}

    def child(self, key: str | int) -> Node | None:
        if isinstance(key, str):
            return self.entries.get(key)
        return self.content[key] if isinstance(self.content, list) and key < len(self.content) else None

    def at(self, *path: str | int) -> Location | None:
        """Where the value at this path stands, or else the nearest one that holds it."""
        node = self
        for key in path:
            node = node.child(key) or node
        return node.location
