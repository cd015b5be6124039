"""`expect`: conditions on the results and on the data, each with the values that it found."""

from dataclasses import replace

import polars as pl

from report.data.dataset import Dataset
from report.data.scopes import RowScope
from report.errors import located
from report.language.nodes import Call, Name, Node, names_in, text_of, value_text
from report.language.parser import parse
from report.language.values import Value
from report.pipeline.live import LiveValues, as_condition
from report.records.results import Expectation, Scalar
from report.spec.model import Expect
from report.text.phrases import Words


def expectation(line: Expect, live: LiveValues, data: Dataset, words: Words) -> Expectation:
    """A condition on columns must hold in each row where it is known. Any other must be true."""
    live.read = {}
    with located(line.location):
        condition = as_condition(line.text, _Scope(data, live))
        if condition.meta.root_names():
            found = _of_rows(line.text, condition, data, words)
        else:
            found = Expectation(line.text, bool(pl.select(condition).item()))
        values = {**live.read, **found.values}
        return replace(found, values=values, message=live.in_text(line.message))


def _of_rows(text: str, condition: pl.Expr, data: Dataset, words: Words) -> Expectation:
    """The values are the number of rows that fail, and those of the first."""
    names = [name for name in dict.fromkeys(names_in(parse(text))) if data.find(name)]
    firsts = [pl.col(data.resolve(name)).first().alias(str(place)) for place, name in enumerate(names)]
    count, *first = data.frame.filter(~condition).select(pl.len(), *firsts).collect().row(0)
    values = {
        words("report.first_failing", name=name): _scalar(v) for name, v in zip(names, first, strict=True)
    }
    return Expectation(text, not count, {words("report.failing_rows"): count, **(values if count else {})})


def _scalar(value: object) -> Scalar:
    return value if isinstance(value, str | int | float | None) else value_text(value)


class _Scope(RowScope):
    """The data's columns, and then the results. A summary such as max(x) is noted with what was read."""

    def __init__(self, data: Dataset, live: LiveValues) -> None:
        super().__init__(data)
        self.live = live

    def resolve(self, node: Node) -> Value | None:
        is_column = isinstance(node, Name) and self.data.find(node.name)
        return super().resolve(node) if is_column else self.live.resolve(node)

    def summarized(self, call: Call, summary: Value, by: tuple[str, ...]) -> Value:
        value = super().summarized(call, summary, by)
        if not by:
            self.live.read[text_of(call)] = _scalar(pl.select(value.expr).item())
        return value
