"""Turns a query's `$param`s into placeholders. Their values are sent apart, and never become SQL."""

import datetime
import re
from collections.abc import Callable, Mapping
from typing import Any

from report.errors import ReportError, suggest
from report.spec.model import Param

#: Quoted text, quoted names and comments are matched so as to be passed over.
TOKENS = re.compile(
    r"""\b[eE]'(?:[^'\\]|\\.)*'|'[^']*'|"(?P<identifier>(?:[^"]|"")*)"|`[^`]*`"""
    r"""|--[^\n]*|/\*.*?\*/|\$(?P<tag>\w*)\$.*?\$(?P=tag)\$"""
    r"|(?P<open>\(\s*)?(?<![\w$])\$(?P<name>[^\W\d]\w*)(?P<close>\s*\))?",
    re.DOTALL,
)


def bind(
    query: str, params: Mapping[str, Param], mark: Callable[[int], str], *, shared: bool = False
) -> tuple[str, list[Any]]:
    """The query with placeholders, and their values. A list serves `IN $list` and `IN ($list)`.

    If `shared`, every use of a param has the same placeholders.
    """
    values: list[Any] = []
    marks: dict[str, str] = {}

    def placeholder(match: re.Match[str]) -> str:
        if not (name := match["name"]):
            return match[0]
        if name not in params:
            raise ReportError(
                f"the query uses `${name}`, which is not in `params`", suggest(name, params, "params")
            )
        value = params[name]
        if not (shared and name in marks):
            items = value if isinstance(value, tuple) else (value,)
            marks[name] = ", ".join(mark(len(values) + number) for number in range(1, len(items) + 1))
            values.extend(items)
        is_bare_list = isinstance(value, tuple) and not (match["open"] and match["close"])
        text = f"({marks[name]})" if is_bare_list else marks[name]
        return f"{match['open'] or ''}{text}{match['close'] or ''}"

    return TOKENS.sub(placeholder, query), values


def as_date(value: object) -> datetime.date | None:
    """A param holds a date, or a date and time, as ISO text."""
    if not (isinstance(value, str) and re.match(r"\d{4}-\d\d-\d\d", value)):
        return None
    try:
        return (datetime.date if len(value) == 10 else datetime.datetime).fromisoformat(value)
    except ValueError:
        return None
