"""A time that is written in several columns, such as Year and Month."""

import datetime
import re
import unicodedata
from collections.abc import Iterable, Sequence

import polars as pl

from report.data.date_layouts import MONTHS
from report.errors import ReportError
from report.language.nodes import value_text

_NAMES = {
    "year": r"(?:(?:fiscal|calendar|f)[ _.]?)?(?:year|yr)|yyyy|jahr|ann[ée]e|a[ñn]o|(?:会计|會計)?年[份度]?",
    "quarter": r"(?:(?:fiscal|calendar|f)[ _.]?)?(?:quarter|qtr)|q|quartal|trimestre|季度?|季[别別]",
    "month": r"(?:calendar[ _.]?)?(?:month|mon|mth|mo)(?:[ _.]?(?:name|no|num|number))?|mm|monat|mois|mes"
    r"|月[份度别別]?",
    "day": r"day|dd|tag|jour|d[íi]a|日",
}
_CHINESE = ("一", "二", "三", "四", "五", "六", "七", "八", "九", "十", "十一", "十二")
_WORDS = {
    word: number
    for words in (MONTHS, _CHINESE, ("i", "ii", "iii", "iv"))
    for number, word in enumerate(words, 1)
}


def calendar_part(name: str) -> str | None:
    """year, quarter, month or day, if that is what a column's name says."""
    return next((part for part, names in _NAMES.items() if re.fullmatch(names, name.strip(), re.I)), None)


def parts_among(names: Iterable[str]) -> list[tuple[str, ...]]:
    """The sets of these columns that could spell a time, coarsest first."""
    found = {calendar_part(name): name for name in reversed(list(names))}
    sets = (("year", "quarter"), ("year", "month"), ("year", "month", "day"))
    return [tuple(found[part] for part in parts) for parts in sets if found.keys() >= set(parts)]


def with_date(frame: pl.LazyFrame, parts: Sequence[str], name: str) -> pl.LazyFrame:
    """Adds the first day of the period that a year and a quarter, or a month and perhaps a day, spell."""
    written = frame.select(parts).drop_nulls().unique(maintain_order=True).collect()
    months = 3 if len(parts) == 2 and _holds_quarters(written[parts[1]]) else 1
    dates = pl.Series(name, [_date(row, parts, months) for row in written.iter_rows()], pl.Date)
    return frame.join(written.with_columns(dates).lazy(), on=parts, how="left", maintain_order="left")


def _holds_quarters(values: pl.Series) -> bool:
    if (part := calendar_part(values.name)) in ("quarter", "month"):
        return part == "quarter"
    cells = [value_text(value).lower() for value in values.unique()]
    if all(re.search("q|季|^i", cell) for cell in cells):
        return True
    if any(re.search("[a-z月]", cell) or (_number(cell) or 0) == 12 for cell in cells):
        return False
    if set(map(_number, cells)) == {1, 2, 3, 4}:
        return True
    raise ReportError(
        f"`{values.name}` could hold months or quarters", "Name that column `month` or `quarter` in the file."
    )


def _number(value: object) -> int | None:
    """The number in 3, `03`, `Q3`, `March`, `3月` or `第三季度`."""
    text = unicodedata.normalize("NFKC", value_text(value)).lower()
    if digits := re.fullmatch(r"\D*(\d+)\D*", text):
        return int(digits[1])
    return _WORDS.get(text.strip("第季度月份")[:3])


def _date(row: Sequence[object], parts: Sequence[str], months: int) -> datetime.date:
    year, period, day, *_ = (*(_number(value) or 0 for value in row), 1)
    try:
        if year >= 1000:
            return datetime.date(year, (period - 1) * months + 1, day)
    except (ValueError, OverflowError):
        pass
    written = ", ".join(f"{name} `{value_text(value)}`" for name, value in zip(parts, row, strict=True))
    raise ReportError(
        f"{written} is not a date",
        "`time` lists a four-digit year, then a quarter or a month, then any day. "
        "Correct the cell, or list it under `missing`.",
    )
