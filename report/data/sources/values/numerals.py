"""Numbers as people write them: 1.234,5, $1,200, (35), 2.27%, 2850 d.

A cell is judged by its shape, its text with every digit written as 9. A column has few shapes, so the
rules run once for each of them in Python, and polars does the work for each cell.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import polars as pl

Decimal: TypeAlias = Literal[".", ","]

SCALES = {"K": 1e3, "k": 1e3, "M": 1e6, "B": 1e9, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8, "万亿": 1e12}
ACCOUNTING = "(…)"

# Not NFKC, which would turn the footnote mark of 12² into a digit.
_PLAIN = dict(
    zip(
        "０１２３４５６７８９．，％＋－−–（）＄￥’\xa0\u202f\u2009\u3000",
        "0123456789.,%+---()$¥'    ",
        strict=True,
    )
)
_TO_PLAIN = str.maketrans(_PLAIN)
_TO_NINES = str.maketrans(_PLAIN | dict.fromkeys("0123456789０１２３４５６７８９", "9"))
_FLAG = r"(?:[bcdefnprsuz]{1,3}|[EPR]|@[A-Z])"
_BRACKETED_FLAG = r"(?:\([A-Za-z]\)|\[[a-z]\]|[*†‡]+|[ⓟⓡⓔⓕ])"
_CURRENCY = r"(?:(?:US|HK|NT|[ACRS])?\$|[€£¥₹₩₽]|USD|EUR|GBP|CNY|RMB|JPY|CHF|TWD|[美日欧歐港]?元)"
_MISSING = re.compile(
    r"(?i:na|nan|n/a|n\.a\.?|#n/a|#na|<na>|\(na\)|null|none|nd|\\n)|\.{1,4}|\*{2,5}|…{1,2}|[-—―]{1,3}"
    rf"|: ?(?:{_FLAG}|m)?|\([DNSX]\)|\[[cuxz]\]"
)
_NUMBER = re.compile(
    rf"(?:(?P<lead>{_BRACKETED_FLAG}|[efpr](?= )) ?)?(?P<signs>[-+(]? ?(?P<before>{_CURRENCY})? ?[-+(]?)"
    r"(?P<span>(?P<digits>\d(?:[\d.,' ]*\d)?(?:\.(?!\w))?|[.,]\d+)(?:[eE][-+]?\d+)?)"
    rf"(?P<early>\))?(?: ?(?P<after>{_CURRENCY}|%))?(?P<close>[-)])?"
    rf"(?: (?!bn)(?P<flag>{_FLAG})| ?(?P<note>{_BRACKETED_FLAG})| ?(?P<unit>[^\W\d][^\d]{{0,11}}|[°‰].?))?",
)
_DIGITS = {
    ".": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|[1-9]\d{0,2}(?:[' ]\d{3})+)(?:\.\d*)?"),
    ",": re.compile(r"(?:\d*|[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d{0,2}(?:[' ]\d{3})+)(?:,\d+)?"),
}


@dataclass(frozen=True)
class Numeral:
    """Where a cell's digits lie, the decimal marks that they can be read with, and what surrounds them."""

    start: int
    length: int
    negative: bool
    decimals: tuple[Decimal, ...]
    punctuation: str
    currency: str
    marks: tuple[str, ...]
    unit: str
    flag: str
    has_trailing_minus: bool

    @property
    def reads_two_ways(self) -> bool:
        return len(self.decimals) == 2 and bool(self.punctuation)


def is_multiplier(unit: str) -> bool:
    """Whether a unit, such as `m` or `万元`, may scale its number."""
    return (
        re.match(r"(?i:(?:k|m|mm|mn|mln|mio|bn|tn|thousand|[mb]illion)s?\b)|[千万萬亿億]|百[万萬]", unit)
        is not None
    )


def is_missing_mark(cell: str) -> bool:
    return not cell[-1:].isdigit() and _MISSING.fullmatch(cell.translate(_TO_PLAIN)) is not None


def is_infinite(cell: str) -> bool:
    return cell.lstrip("+-").lower() in ("inf", "infinity")


def numeral(cell: str) -> Numeral | None:
    """How this cell, or this shape, is a number. None if it is not one."""
    nines = cell.translate(_TO_NINES)
    if (first := nines.find("9")) < 0 or len(cell) > 400:
        return None
    return _numeral(nines.replace("9", "0", 1) if cell[first] in "0０" else nines)


@lru_cache(maxsize=8192)
def _numeral(shape: str) -> Numeral | None:
    match = _NUMBER.fullmatch(shape)
    if match is None:
        return None
    bracketed, closing = "(" in match["signs"], (match["early"] or "") + (match["close"] or "")
    minuses = match["signs"].count("-") + closing.count("-") + bracketed
    marks: tuple[Decimal, ...] = (".", ",")
    decimals = tuple(mark for mark in marks if _DIGITS[mark].fullmatch(match["digits"]))
    if not decimals or minuses > 1 or match["signs"].count("(") != closing.count(")"):
        return None
    # A status letter may touch a number with decimals. After a whole number it may be part of a code.
    touching = match["unit"] if match["unit"] in tuple("eprEPR") and not match["digits"].isdecimal() else None
    found = (
        *match.group("before", "after", "lead", "flag", "note"),
        touching,
        ACCOUNTING if bracketed else None,
    )
    return Numeral(
        start=match.start("span"),
        length=len(match["span"]),
        negative=minuses == 1,
        decimals=decimals,
        punctuation="".join(mark for mark in marks if mark in match["digits"]),
        currency=match["before"] or (match["after"] or "").strip("%"),
        marks=tuple(filter(None, found)),
        unit="" if touching else match["unit"] or "",
        flag=match["flag"] or touching or "",
        has_trailing_minus=match["close"] == "-",
    )


def plain(cells: pl.Expr) -> pl.Expr:
    """Full-width and typographic characters as their ASCII twins, one for one."""
    return cells.str.replace_many(_PLAIN)


def shape(plain_cells: pl.Expr) -> pl.Expr:
    """Every digit as 9, but for a leading zero, which tells 0,125 from a number in the thousands."""
    nines = plain_cells.str.replace_many(list("012345678"), ["9"])
    leading_zero = plain_cells.str.contains(r"^[^0-9]*0")
    return pl.when(leading_zero).then(nines.str.replace("9", "0", literal=True)).otherwise(nines)


def value(digits: pl.Expr, decimal: pl.Expr) -> pl.Expr:
    """The number that a numeral's digits make under its decimal mark."""
    with_point = digits.str.replace_many([",", "'", " "], [""])
    with_comma = digits.str.replace_many([".", "'", " ", ","], ["", "", "", "."])
    return pl.when(decimal == ",").then(with_comma).otherwise(with_point).cast(pl.Float64, strict=False)
