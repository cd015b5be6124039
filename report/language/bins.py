"""R's `cut`: numbers as the intervals that they fall in."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from report.errors import ReportError
from report.language.functions import arguments_of
from report.language.nodes import Call, Constant, Name, Node, text_of, value_text
from report.language.operands import Operands, as_number
from report.language.values import Value

MAX_INTERVALS = 1_000


def cut(operands: Operands, call: Call, given: Mapping[str, Node]) -> Value:
    value = operands.repeated(given["x"], 3)
    if value.type == "date":
        raise ReportError("`cut` takes numbers, not dates", "Cut year(x), or use `case_when`.")
    x = as_number(given["x"], value).fill_nan(None)
    breaks = _breaks(operands, given["x"], given["breaks"])
    right = operands.flag(given.get("right"), default=True)
    closed = operands.flag(given.get("include.lowest"))
    inner = pl.Series(breaks[1:-1], dtype=pl.Float64)
    place = x.map_batches(
        lambda each: inner.search_sorted(each, "left" if right else "right"),
        pl.get_index_type(),
        is_elementwise=True,
    )
    inside = x.is_between(breaks[0], breaks[-1], "both" if closed else "right" if right else "left")
    place = pl.when(inside).then(place)
    if given.get("labels") in (Constant(False), Name("F")):
        return Value(place.cast(pl.Float64) + 1, "number")
    names = (
        _labels(operands, given["labels"])
        if "labels" in given
        else _intervals(breaks, right=right, closed=closed)
    )
    if len(names) != len(breaks) - 1:
        raise ReportError(
            f"`{text_of(call)}` has {len(breaks) - 1} intervals and {len(names)} labels",
            "Give a label for each interval. -Inf and Inf make open ends.",
        )
    labelled = place.replace_strict(dict(enumerate(names)), default=None, return_dtype=pl.String)
    return Value(labelled, "text", tuple(dict.fromkeys(names)))


def _breaks(operands: Operands, x: Node, written: Node) -> list[float]:
    nodes = [each for node in operands.listed(written) for each in _each_quantile(operands, node)]
    if len(nodes) > MAX_INTERVALS + 1:
        raise ReportError(
            f"`cut` has more than the limit of {MAX_INTERVALS:,} intervals", "Use fewer breaks."
        )
    breaks = sorted(operands.constant(node, "number") for node in nodes)
    if len(breaks) == 1 and 2 <= breaks[0] <= MAX_INTERVALS:
        low, high = (operands.constant(Call(end, (x,)), "number") for end in ("min", "max"))
        breaks = _evenly(low, high, int(breaks[0]))
    if len(breaks) < 2 or not all(low < high for low, high in itertools.pairwise(breaks)):
        raise ReportError(
            f"`{text_of(written)}` does not give distinct breaks: {', '.join(map(value_text, breaks[:12]))}",
            f"List the ends, as in c(0, 10, Inf), or give a number of intervals from 2 to {MAX_INTERVALS:,}. "
            "For groups of equal size, use ntile(x, 4).",
        )
    return breaks


def _each_quantile(operands: Operands, node: Node) -> Sequence[Node]:
    """`quantile(x, c(0, 0.5, 1))` as a call for each. With no `probs`, R gives the quartiles."""
    if not (isinstance(node, Call) and node.function == "quantile"):
        return [node]
    given = arguments_of(node)
    shares = operands.listed(given.pop("probs")) if "probs" in given else [Constant(i / 4) for i in range(5)]
    x = given.pop("x")
    return [replace(node, arguments=(x, share), keywords=tuple(given.items())) for share in shares]


def _evenly(low: float, high: float, count: int) -> list[float]:
    """The outer ends are moved out by a thousandth of the range, so that they hold the extremes."""
    margin = (high - low or abs(low) or 1) / 1000
    start, stop = (low, high) if high > low else (low - margin, high + margin)
    return [low - margin, *(start + i * ((stop - start) / count) for i in range(1, count)), high + margin]


def _labels(operands: Operands, labels: Node) -> list[str]:
    nodes = operands.listed(labels)
    return [
        value_text(node.value) if isinstance(node, Constant) else operands.constant(node, "text")
        for node in nodes
    ]


def _intervals(breaks: Sequence[float], *, right: bool, closed: bool) -> list[str]:
    """With three significant digits, or as many more as tell the breaks apart."""
    for digits in range(3, 18):
        ends = [f"{each:z.{digits}g}".replace("inf", "Inf") for each in breaks]
        if len(set(ends)) == len(ends):
            break
    ends = [" Inf" if end == "Inf" and "-Inf" in ends else end for end in ends]
    names = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in itertools.pairwise(ends)]
    if closed and right:
        names[0] = f"[{names[0][1:]}"
    elif closed:
        names[-1] = f"{names[-1][:-1]}]"
    return names
