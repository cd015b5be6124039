"""Finds numbers such as -99.99 or 9999 that stand far from the rest of a column, and may mean missing."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial

import polars as pl

from report.data.summaries import Summaries
from report.errors import Location, ReportError
from report.language.functions import FACTORS
from report.language.nodes import Binary, Call, Constant, Name, Node, value_text, walk

_NINES = [10**digits - 1 for digits in range(1, 11)]
_SIZES = {
    *(nines - less for nines in _NINES for less in (0, 1, 2)),
    *(nines // 9 * digit for nines in _NINES[1:] for digit in (7, 8)),
    *(round(nines + part, 3) for nines in _NINES[1:6] for part in (0.9, 0.99, 0.999)),
}
#: -999.25 is the code of well logs, and -32768 that of 16-bit grids.
_CODES = sorted(map(float, {*_SIZES, *(-size for size in _SIZES), -999.25, -32768}))
_FEWEST_OTHERS = 5
_TESTS = ("==", "!=", "<", "<=", ">", ">=", "%in%")


@dataclass(frozen=True)
class SuspectCodes:
    """The doubtful `codes` of a source's `column`, whose other values run from `low` to `high`."""

    column: str
    codes: tuple[float, ...]
    low: float
    high: float

    def are_in(self, frame: pl.LazyFrame, name: str) -> bool:
        return bool(frame.select(_rounded(name).is_in(self.codes).any()).collect().item())

    def refusal(self, location: Location | None) -> ReportError:
        codes, name = ", ".join(map(value_text, self.codes)), yaml_key(self.column)
        return ReportError(
            f"`{self.column}` holds {codes}, which may be a code for a missing value: "
            f"its other values run from {self.low:g} to {self.high:g}",
            f"If it is, add `missing: {{{name}: [{codes}]}}` under `dataset`, or `missing: [{codes}]` for "
            f"every column. If it is a real value, add `missing: {{{name}: []}}`.",
            location,
        )


class CodeSearch:
    """Runs a search when first called. Pickled for a worker, it takes its result along and not the data."""

    def __init__(self, search: Callable[[], Sequence[SuspectCodes]]) -> None:
        self._search = cache(search)

    def __call__(self) -> Sequence[SuspectCodes]:
        return self._search()

    def __reduce__(self) -> tuple[object, ...]:
        return partial, (tuple, self())


def yaml_key(name: str) -> str:
    return name if name.isidentifier() else json.dumps(name, ensure_ascii=False)


def suspect_codes(summaries: Summaries, name: str, labelled: Collection[float] = ()) -> list[SuspectCodes]:
    """One pass for most columns, whose least and greatest values are no codes. A label explains its code."""
    frame, whole = summaries.frame, summaries.of([name])[name]
    ends = pl.DataFrame({"end": [None if end is None else float(end) for end in (whole.min, whole.max)]})
    if not ends.select(_rounded("end").is_in(_CODES).any()).item():
        return []
    value = _rounded(name)
    is_code = value.is_in(_CODES)
    others = pl.col(name).cast(pl.Float64).filter(~is_code)
    # Prices such as 49.99 and 199 make a 99.99 or a 999 ordinary.
    ends_in_nine = (others * 100).round().cast(pl.String).str.contains(r"90*\.0$")
    counts, summary = pl.collect_all(
        [
            frame.filter(is_code).group_by(value).len("number of rows"),
            frame.select(low=others.min(), high=others.max(), n=others.count(), prices=ends_in_nine.mean()),
        ]
    )
    low, high, n, prices = summary.row(0)
    if n < _FEWEST_OTHERS or low == high:
        return []
    found = {code: count for code, count in counts.iter_rows() if code not in labelled}
    below = {code: count for code, count in found.items() if code < min(low, 0)}
    above = {code: count for code, count in found.items() if code > max(high, 0) and prices < 0.5}
    codes = [code for code in below if _is_far_below(code, sum(below.values()), low, high)]
    codes += [code for code in above if _is_far_above(code, sum(above.values()), low, high)]
    # 77, 88 and 98 are codes only beside a 99.
    if not any(set(value_text(code)) <= set("-.9") or code in (-999.25, -32768) for code in codes):
        return []
    ordinary = [low, high, *(code for code in found if code not in codes)]
    return [SuspectCodes(name, tuple(sorted(codes)), min(ordinary), max(ordinary))]


def _is_far_below(code: float, count: int, low: float, high: float) -> bool:
    if code > -10:
        return low >= 0 and count > 1
    # A real value seldom recurs to the last digit at the very end of the range.
    is_heaped = count > 2 and code < -99
    return low >= 0 or low - code > (high - low) * (0.1 if is_heaped else 1)


def _is_far_above(code: float, count: int, low: float, high: float) -> bool:
    """Stricter, since counts and amounts have long right tails."""
    if code < 10:
        return count > 1 and low in (0, 1) and code - high >= 3 * (high - low)
    # The years 95 to 99 are close together, however narrow the range of the rest.
    return high < 0.9 * code and code - high > (high - low) * (1 if count > 1 else 5)


def _rounded(name: str) -> pl.Expr:
    """Single precision holds -99.99 as -99.98999786."""
    return pl.col(name).cast(pl.Float64).round(3)


def is_dealt_with(node: Node, name: str, codes: Sequence[float]) -> bool:
    """Whether an expression allows for the codes: `factor(x)`, `x != -99` or `ifelse(x < 0, NA, x)`."""
    if isinstance(node, Call) and node.function in FACTORS:
        return True
    gives_missing = Constant(None) in walk(node)
    for test in walk(node):
        if isinstance(test, Binary) and Name(name) in (test.left, test.right):
            numbers = {each.value for each in walk(test) if isinstance(each, Constant)}
            if test.operator in _TESTS and (gives_missing or not numbers.isdisjoint(map(abs, codes))):
                return True
    return False
