"""How numbers read, in every format, and how numbers and text enter mathematics."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Integral

from report.records.document import Cell, Interval, Number

#: The p-values below which an estimate has one, two and three stars.
STAR_LEVELS = (0.1, 0.05, 0.01)
MINUS = "−"
MISSING = "—"
DIGITS = 4
SMALLEST_P = 0.001
# Up to this size, exp(x) and exp(−x) are floats of full precision, with room to scale them.
_LARGEST_LOG = 690
# Past this, the power of ten is itself too long to read.
_LARGEST_POWER = 1e6

# Outside this range, positional notation is a row of zeros to count.
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-4, 1e12
_MOST_DECIMALS = 10
RAISED, _LEVEL = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789"
LOWERED = str.maketrans(RAISED, _LEVEL)
RAISED_RUN = re.compile(f"([{RAISED}]+)")
_POWER = re.compile(f" × 10([{RAISED}]+)")
_TEX_NUMBER = str.maketrans(
    {MINUS: "-", ",": "{,}", "%": r"\%", "∞": r"\infty ", MISSING: rf"\text{{{MISSING}}}"}
)
TEX_ESCAPES = {character: rf"\{character}" for character in "{}$&#%_"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "|": r"\textbar{}",
}


def star_count(p_value: float | None, levels: Sequence[float] = STAR_LEVELS) -> int:
    """How many of the levels the p-value is below."""
    return 0 if p_value is None else sum(bool(p_value < level) for level in levels)


def decimals_to_show(value: float | None, decimals: int) -> int:
    """`decimals`, or as many as reach the first digit of a figure that would otherwise read as zero."""
    if not value or not math.isfinite(value) or round(value, decimals):
        return decimals
    needed = -int(f"{value:.0e}".partition("e")[2])
    return needed if needed <= _MOST_DECIMALS else decimals


def as_number(number: Number | float | int | None) -> Number:
    """A bare integer may be a year, so it takes thousands marks only from five digits on."""
    if isinstance(number, Number):
        if number.is_log and number.value is not None and not _LARGEST_LOG < abs(number.value) < math.inf:
            return replace(number, value=math.exp(number.value), is_log=False)
        return number
    if isinstance(number, Integral):
        return Number(int(number), "exact" if abs(int(number)) < 10_000 else "count")
    return Number(number)


def format_number(number: Number | float | int | None) -> str:
    """The number as a reader sees it: `−67.58`, `0.9793***`, `64,435.1`, `< 0.001`, `1.200 × 10⁻⁷`."""
    number = as_number(number)
    if number.value is None or math.isnan(number.value):
        return MISSING
    if number.is_log:
        text = _exponential(number.value, number)
    else:
        text = (MINUS if number.value < 0 else "") + _magnitude(abs(number.value), number)
    return (f"({text})" if number.parenthesized else text) + "*" * number.stars


def format_cell(cell: Cell) -> str:
    """Any cell of a table as text. A bare None is an empty cell, and `Number(None)` a dash."""
    if isinstance(cell, str):
        return cell
    if cell is None or isinstance(cell, bool):
        return "" if cell is None else str(cell)
    if isinstance(cell, Interval):
        low, high = map(format_number, cell.ends)
        return MISSING if low == high == MISSING else f"[{low}, {high}]"
    return format_number(cell)


def tex_number(number: Number | float | int | None) -> str:
    """The same digits as `format_number`, for use inside mathematics."""
    text = _POWER.sub(
        lambda power: rf" \times 10^{{{power[1].translate(LOWERED)}}}",
        format_number(number).translate(_TEX_NUMBER),
    )
    return re.sub(r"\*+$", r"{}^{\g<0>}", text)


def tex_text(text: str) -> str:
    """Any text, upright and harmless, for use inside mathematics."""
    escaped = re.sub(r"\s", " ", text).translate(str.maketrans(TEX_ESCAPES))
    return rf"\text{{{escaped}}}"


def _exponential(log: float, number: Number) -> str:
    """exp(log), where no float can hold it."""
    scale, unit = (100, "%") if number.kind == "percent" else (1, "")
    if abs(log) >= _LARGEST_POWER:
        return f"exp({format_number(Number(log + math.log(scale), digits=number.digits))}){unit}"
    return _with_power(f"{Decimal(log).exp() * scale:.{(number.digits or DIGITS) - 1}e}") + unit


def _magnitude(size: float, number: Number) -> str:
    if math.isinf(size):
        return "∞"
    match number.kind:
        case "count":
            return f"{round(size):,}"
        case "p_value":
            decimals = number.decimals or 3
            floor = SMALLEST_P if number.decimals is None else 10.0**-decimals
            return f"< {floor:.{decimals}f}" if size < floor else f"{size:.{decimals}f}"
        case "percent":
            whole = math.isclose(100 * size, round(100 * size)) and number.digits is None
            decimals_shown = 0 if whole and number.decimals is None else number.decimals
            return _real(100 * size, number.digits or 3, decimals_shown) + "%"
        case "exact" if number.decimals is not None:
            return _real(size, number.digits, number.decimals).replace(",", "")
        case "exact" if isinstance(size, int):
            return str(size)
        case "exact":
            return _with_power(f"{size:.{number.digits or 15}g}")
    return _real(size, number.digits, number.decimals)


def _real(size: float, digits: int | None, decimals: int | None) -> str:
    if decimals is not None and size < _LARGEST_PLAIN:
        if size == 0 or round(size, decimals) != 0:
            return f"{size:,.{decimals}f}"
        digits = 2  # What is not zero is never shown as zero.
    if size == 0:
        return "0"
    scientific = f"{size:.{(digits or DIGITS) - 1}e}"
    if not _SMALLEST_PLAIN <= float(scientific) < _LARGEST_PLAIN:
        return _with_power(scientific)
    # By default a decimal is kept up to a million, so that a column of sums of squares visibly adds up.
    fewest = 1 if digits is None and size < 1e6 else 0
    exponent = int(scientific.partition("e")[2])
    return f"{size:,.{max((digits or DIGITS) - 1 - exponent, fewest)}f}"


def _with_power(text: str) -> str:
    mantissa, _, exponent = text.partition("e")
    if not exponent:
        return text
    return f"{mantissa} × 10{str(int(exponent)).translate(str.maketrans(_LEVEL, RAISED))}"
