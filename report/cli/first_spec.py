"""A first, commented spec for a user's data."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from report.cli.first_look import FirstLook, as_yaml, look_at
from report.data.dataset import Dataset
from report.language.nodes import quoted, value_text
from report.spec.model import ColumnType
from report.text.phrases import Language

_SOURCE_KEYS = ("path", "database", "query")
_COLUMNS_LISTED = 40


def first_spec(path: str, title: str, folder: Path, language: Language | None) -> str:
    look = look_at(path, folder)
    choice = "# language: zh-Hans    # or zh-Hant, for a report in Chinese"
    lines = chain(
        introduction(look.data),
        [f"title: {as_yaml(title)}", f"language: {language}" if language else choice, ""],
        dataset_lines(look, describes_all=bool(look.periods) or len(look.measures(2)) < 2),
        _reshaping(look.data, look.periods) if look.periods else _model(look),
        ["# With no `outputs`, a complete report is laid out for you. `report plugins` lists every step."],
    )
    return "\n".join(lines) + "\n"


def _comment(text: str, indent: str = "") -> Iterator[str]:
    printable = ("".join(c if c.isprintable() else " " for c in line) for line in text.splitlines())
    return (f"{indent}# {line}".rstrip() for line in printable)


def introduction(data: Dataset) -> Iterator[str]:
    yield from _comment(f"A first spec for {data.origins[0].name}: {data.rows:,} rows, with these columns.")
    for name in data.names[:_COLUMNS_LISTED]:
        dtype, label = data.schema[name], data.columns[name].label
        kind = "number" if dtype.is_numeric() else "date" if dtype.is_temporal() else "categories"
        yield from _comment(f"  {quoted(name)} ({kind})" + (f": {label}" if label else ""))
    if len(data.names) > _COLUMNS_LISTED:
        yield f"#   and {len(data.names) - _COLUMNS_LISTED:,} more"
    for note in data.notes:
        yield from _comment(str(note))
    yield ""


def dataset_lines(look: FirstLook, *, describes_all: bool, unit_label: str = "") -> Iterator[str]:
    data = look.data
    yield "dataset:"
    yield from (f"  {key}: {as_yaml(text)}" for key in _SOURCE_KEYS if (text := getattr(data.spec, key)))
    if data.spec.rows:
        yield f"  rows: {data.spec.rows}    # a total or another table seems to follow these"
    if look.time:
        time = ", ".join(map(as_yaml, look.time))
        time = f"[{time}]" if look.time[1:] else time
        yield f"  time: {time}    # orders the rows, for lags and autocorrelation"
    if look.unit:
        yield f"  unit: {as_yaml(look.unit)}    # each has its own series: a panel"
    if look.unit and unit_label:
        yield f"  labels: {{{as_yaml(look.unit)}: {as_yaml(unit_label)}}}    # the names that readers see"
    else:
        yield f"  # labels: {{{as_yaml(data.names[-1])}: The name that readers see}}"
    yield from _missing_codes(data)
    faults = {name: column.fault for name, column in data.columns.items() if column.fault}
    for fault in list(dict.fromkeys(map(str, faults.values())))[:3]:
        yield from _comment(f"To be settled before the column is used as numbers:\n{fault}", "  ")
    if faults and describes_all:
        # With no model every column is used, so this must build, and no type mends a repeated name.
        types: dict[str, ColumnType] = dict.fromkeys(faults, "text")
        retyped = Dataset.load(replace(data.spec, types=types), {})
        for name in faults:
            retyped.resolve(name)
        yield f"  types: {{{', '.join(f'{as_yaml(name)}: text' for name in types)}}}"
    yield ""


def _missing_codes(data: Dataset) -> Iterator[str]:
    suspects = [each for column in data.columns.values() for each in column.find_codes()]
    if suspects:
        yield "  missing:    # these look like codes for a missing value; write [] if they are real values"
    for each in suspects:
        codes = ", ".join(map(value_text, each.codes))
        yield f"    {as_yaml(each.column)}: [{codes}]    # the others run from {each.low:g} to {each.high:g}"


def _model(look: FirstLook) -> Iterator[str]:
    if len(measures := look.measures(2)) < 2:
        yield "# With no models, the report describes the data. A model is written so:"
        yield from ("# models:", "#   first: outcome ~ regressor + another", "")
        return
    formula = " ~ ".join(map(quoted, measures))
    yield from ("# transforms:", f"#   - log: [{as_yaml(measures[1])}]", "", "models:", "  first:")
    yield "    # Just the first two numeric columns. Put your outcome on the left; join regressors with +."
    yield f"    formula: {as_yaml(formula)}"
    yield f"    # se: {{cluster: {as_yaml(look.unit)}}}" if look.unit else "    # se: robust"
    yield ""


def _reshaping(data: Dataset, periods: Sequence[str]) -> Iterator[str]:
    keep = ", ".join(as_yaml(name) for name in data.names if name not in periods)
    yield "# There is a column for each period. To make a panel, remove the # marks below,"
    yield "# and add `time: period` and `unit: COLUMN` to the dataset."
    yield from ("# transforms:", f"#   - longer: {{keep: [{keep}], names_to: period, values_to: value}}", "")
