"""Columns' names: which count as the same, which cannot be given, and what an unknown one may have meant."""

import unicodedata
from collections.abc import Callable, Collection

from report.data.index import HIDDEN
from report.errors import ReportError, suggest
from report.language.nodes import GENERATED, quoted


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def check_new_name(name: str) -> None:
    """polars would read `*` and `^a$` as patterns."""
    if name in ("", "*") or name.startswith(HIDDEN) or (name.startswith("^") and name.endswith("$")):
        raise ReportError(f"a column cannot be called `{name}`", "Choose another name.")


def advice(
    name: str, columns: Collection[str], find: Callable[[str], str | None], params: Collection[str]
) -> str:
    if name in params:
        return f"For the param, write ${name}."
    if GENERATED.fullmatch(name):
        return "It is a column only in another model's `formula`, `transforms`, `weights` or `subset`."
    if name.startswith("i.") and find(name[2:]):
        return f"For its categories, write factor({name[2:]})."
    if name.startswith("l") and (logged := find(f"log_{name[1:].removeprefix('n').lstrip('_')}")):
        return f"Did you mean `{logged}`?"
    if "," in name and all(map(find, name.split(","))):
        return f"A list goes in brackets: [{name}]."
    if spaced := [each for each in columns if each.startswith(name) and quoted(each) != each]:
        return f"Did you mean {quoted(spaced[0])}? Such a name goes in backticks."
    nearest = suggest(name, columns, "columns")
    return f"{nearest} {suggest('', columns, 'columns')}" if nearest.startswith("Did you mean") else nearest
