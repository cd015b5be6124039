"""Gives every column a name of its own, and finds the columns that the spec names."""

from collections import Counter
from collections.abc import Mapping, Sequence

from report.data.index import HIDDEN
from report.data.sources.values.cells import clean_name
from report.errors import Location, ReportError, suggest
from report.spec.model import ColumnType, DatasetSpec


def distinct_names(
    written: Sequence[str], header: Location | None
) -> tuple[list[str], dict[str, ReportError]]:
    """A blank name becomes V and its position. A repeated name is a fault of each column that bears it."""
    cleaned = [clean_name(name) for name in written]
    counts, taken = Counter(cleaned), set(cleaned)
    names: list[str] = []
    faults: dict[str, ReportError] = {}
    for position, own in enumerate(cleaned, 1):
        name = own or f"V{position}"
        if name.startswith(HIDDEN):
            name = name.lstrip("_")
        elif name.startswith("^") and name.endswith("$"):
            name = name[1:]  # polars would take it for a pattern,
        elif name == "*":
            name = "(*)"  # and this for every column.
        if name != own or own in faults:
            while name in taken:
                name += f"_{position}"
        taken.add(name)
        names.append(name)
        if own and counts[own] > 1:
            faults[name] = faults.get(own) or _repeated(own, cleaned, header)
    return names, faults


def given_types(spec: DatasetSpec, names: Sequence[str]) -> Mapping[str, ColumnType]:
    """`types`, keyed by the columns' own spelling."""
    types = {}
    for written, column_type in spec.types.items():
        wanted = clean_name(written)
        alike = [wanted] if wanted in names else [n for n in names if n.casefold() == wanted.casefold()]
        if len(alike) != 1:
            raise ReportError(
                f"`types` names `{written}`, which is not a column",
                suggest(written, names, "columns"),
                spec.inner.get("types"),
            )
        types[alike[0]] = column_type
    return types


def _repeated(name: str, names: Sequence[str], header: Location | None) -> ReportError:
    positions = " and ".join(str(position) for position, each in enumerate(names, 1) if each == name)
    return ReportError(
        f"the column name `{name}` appears more than once, in columns {positions}",
        "Give each of those columns its own name.",
        header,
    )
