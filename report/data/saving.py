"""A frame as the bytes of a CSV, Parquet or Stata file."""

import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from report.data.columns import Column
from report.data.dataset import Dataset
from report.data.index import ROW
from report.errors import ReportError
from report.process.temporary import temporary_folder
from report.text.phrases import Phrase, Text

#: How a spreadsheet's formula may start. A signed number is no formula.
_FORMULA = r"^(\s*[=+@＝＋＠－-]|[\t\r])"
_NUMBER = r"^[+-]?[0-9.]*([eE][+-]?[0-9]+)?$"
_STATA_NAME, _STATA_LABEL = 32, 80
_STATA_WORDS = re.compile(
    r"_all|_b|byte|_coef|_cons|double|float|if|in|int|long|_n|_N|_pi|_pred|_rc|_se|_skip|str\d+|strL|using|with"
)
_TEXT = pl.selectors.string(include_categorical=True) | pl.selectors.enum()


@dataclass(frozen=True)
class SavedData:
    """`notes` tell what had to change for the format."""

    content: bytes
    notes: Sequence[Text] = ()


def data_file(frame: pl.DataFrame, columns: Mapping[str, Column], name: str) -> SavedData:
    """In the format that the `name` ends in: .csv, .parquet or .dta. Stata keeps the columns' labels."""
    if (write := _WRITERS.get(Path(name).suffix.lower())) is None:
        raise ReportError(f"the format of `{name}` is not known", "End the name in .csv, .parquet or .dta.")
    for column, dtype in frame.schema.items():
        is_plain = dtype.is_numeric() or dtype in (pl.String, pl.Categorical, pl.Enum, pl.Boolean, pl.Null)
        if write is not _parquet and not (is_plain or dtype in (pl.Date, pl.Datetime, pl.Time)):
            raise ReportError(
                f"`{name}` cannot hold the column `{column}`, whose type is {dtype}",
                "Save as .parquet, or list the other columns in `columns`.",
            )
    return write(frame, columns)


def _parquet(frame: pl.DataFrame, _: Mapping[str, Column]) -> SavedData:
    frame.write_parquet(buffer := io.BytesIO())
    return SavedData(buffer.getvalue())


def _csv(frame: pl.DataFrame, _: Mapping[str, Column]) -> SavedData:
    """Excel needs the byte order mark to read UTF-8, and an apostrophe not to run text as a formula."""
    texts = [pl.Series(frame.columns), *frame.select(_TEXT.cast(pl.String))]
    risky = [each.str.contains(_FORMULA) & ~each.str.contains(_NUMBER) for each in texts]
    header, *safe = (
        ("'" + each).zip_with(mask, each).alias(each.name) for each, mask in zip(texts, risky, strict=True)
    )
    frame = frame.with_columns(safe)
    frame.columns = list(_distinct(header.to_list()))
    frame.write_csv(buffer := io.BytesIO(), include_bom=True, quote_style="non_numeric")
    count = sum(mask.sum() for mask in risky)
    return SavedData(buffer.getvalue(), [Phrase("several.saved.apostrophes", count=count)] if count else [])


def _distinct(names: Sequence[str], longest: int = 10_000) -> Iterator[str]:
    taken: set[str] = set()
    for name in names:
        own, number = name[:longest], 1
        while own in taken:
            number += 1
            own = f"{name[: longest - 1 - len(str(number))]}_{number}"
        taken.add(own)
        yield own


def _stata_name(name: str) -> str:
    plain = "".join(each if each.isalpha() or each in "0123456789" else "_" for each in name)
    return f"_{plain}" if not plain or plain[0].isdigit() or _STATA_WORDS.fullmatch(plain) else plain


def _stata(frame: pl.DataFrame, columns: Mapping[str, Column]) -> SavedData:
    import pyreadstat

    # Names that are valid already are settled first, so that they stay as they are.
    order = sorted(frame.columns, key=lambda name: _stata_name(name)[:_STATA_NAME] != name)
    names = dict(zip(order, _distinct(list(map(_stata_name, order)), _STATA_NAME), strict=True))
    changed = [f"{old} → {new}" for old, new in names.items() if old != new]
    labels = {new: columns[old].label or (old if old != new else "") for old, new in names.items()}
    values: dict[str, dict[float, str]] = {
        new: {int(code): text for code, text in columns[old].value_labels.items() if code == int(code)}
        for old, new in names.items()
        if frame.schema[old].is_numeric()
    }
    frame = frame.with_columns(_TEXT.cast(pl.String).fill_null("")).rename(names)
    frame = frame.with_columns(map(_stata_values, frame))
    with temporary_folder() as folder:
        path = Path(folder) / "data.dta"
        try:
            pyreadstat.write_dta(
                frame,
                path,
                column_labels={name: label[:_STATA_LABEL] for name, label in labels.items() if label},
                variable_value_labels={name: each for name, each in values.items() if each},
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
            raise ReportError(f"Stata's format cannot hold the data: {error}", "Save as .parquet.") from None
        return SavedData(path.read_bytes(), [Phrase("several.saved.renamed", names=changed)] * bool(changed))


def _stata_values(column: pl.Series) -> pl.Series:
    """Stata's integers have 32 bits, with the top ones kept for missing values. It has no infinity."""
    if column.dtype.is_integer() or column.dtype in (pl.Boolean, pl.Null):
        largest = column.cast(pl.Float64).abs().fill_null(0).to_numpy().max(initial=0)
        return column.cast(pl.Int32 if largest < 2e9 else pl.Float64 if largest < 2**53 else pl.String)
    if column.dtype.is_numeric():
        column = column.cast(pl.Float64)
        return column.set(~column.is_finite().fill_null(True), None)
    return column


_WRITERS: dict[str, Callable[[pl.DataFrame, Mapping[str, Column]], SavedData]] = {
    ".csv": _csv,
    ".parquet": _parquet,
    ".dta": _stata,
}


def in_source_order(data: Dataset) -> pl.LazyFrame:
    """The rows as the source had them, and not in unit and time order."""
    return data.frame.sort(ROW) if data.time else data.frame
