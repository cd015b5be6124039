"""What the names in an expression mean when it is evaluated on a dataset."""

from __future__ import annotations

import polars as pl

from report.data.columns import BaseDataset
from report.data.dates import as_time, read_date
from report.data.index import ROW, lagged
from report.errors import ReportError, suggest
from report.language.functions import SIGNATURES
from report.language.nodes import Call, Constant, Name, Node, Param, quoted, text_of
from report.language.values import Scope, Value, all_whole, literal, value_of


class RowScope(Scope):
    """One value for each row."""

    def __init__(self, data: BaseDataset) -> None:
        super().__init__(data.params)
        self.data = data

    def resolve(self, node: Node) -> Value | None:
        if (
            isinstance(node, Call)
            and node.function not in SIGNATURES
            and (found := self.data.find(text_of(node)))
        ):
            raise ReportError(
                f"the column `{found}` has brackets in its name, so it reads as a function",
                f"Put it in backticks, as in log({quoted(found)}), or `rename` it.",
            )
        if not isinstance(node, Name) or self.data.find(node.name) is None:
            return None
        name = self.data.resolve(node.name)
        return value_of(pl.col(name), pl.String() if self.data.is_long_code(name) else self.data.schema[name])

    def unknown(self, name: Name) -> ReportError:
        return self.data.unknown_column(name.name)

    def as_date(self, node: Node, value: Value) -> Value:
        if value.type not in ("text", "number"):
            return value
        if isinstance(node, Constant | Param):
            text = node.value if isinstance(node, Constant) else self.param(node.name)
            if (date := read_date(str(text))) is None:
                raise ReportError(
                    f"`{text}` is not a date", 'Write it as "2020-12-31", "2020-12" or "2020Q4".'
                )
            return literal(date)
        distinct = self.data.frame.select(value.expr.drop_nulls().unique(maintain_order=True))
        written = distinct.collect().to_series().rename(text_of(node))
        if value.type == "number" and (written == written.round()).all():
            written = written.cast(pl.Int64, strict=False)
        times = as_time(written, self.data.spec.date_format)
        if times.dtype.is_numeric():
            return value
        return Value(value.expr.cast(written.dtype).replace_strict(written, times, default=None), "date")

    def as_labels(self, node: Node, value: Value, label: Node) -> Value:
        name = self.data.find(node.name) if isinstance(node, Name) else None
        if not (name and value.type == "number" and (labels := self.data.columns[name].value_labels)):
            return value
        if isinstance(label, Constant) and label.value not in labels.values():
            remedy = suggest(str(label.value), labels.values(), "labels")
            raise ReportError(f"`{name}` has no value label `{label.value}`", remedy)
        return Value(value.expr.replace_strict(labels, default=value.expr.cast(pl.String)), "text")

    def are_whole(self, numbers: pl.Expr) -> bool:
        return bool(self.data.frame.select(all_whole(numbers)).collect().item())

    def pinned(self, value: Value) -> Value:
        rows, values = self.data.frame.select(ROW, value.expr.alias("value")).collect()
        order = rows.arg_sort()
        rows, values = rows.gather(order), values.gather(order)
        # polars' own `gather` and `replace_strict` would copy the whole lookup again and again.
        found = pl.col(ROW).map_batches(
            lambda wanted: values.gather(rows.search_sorted(wanted)), values.dtype, is_elementwise=True
        )
        return Value(found, value.type)

    def lagged(self, call: Call, value: Value, periods: int) -> Value:
        self.data.require_time_order(f"`{text_of(call)}`")
        return Value(lagged(value.expr, periods), value.type)

    def summarized(self, call: Call, summary: Value, by: tuple[str, ...]) -> Value:
        if not by:
            # As a constant it lets later passes stream, and a prediction reuse the data's own mean.
            found = self.data.frame.select(summary.expr).collect().to_series()
            return Value(pl.lit(found.first(), dtype=found.dtype), summary.type)
        return self._within(summary, by)

    def windowed(self, call: Call, values: Value, by: tuple[str, ...]) -> Value:
        if call.function == "cumsum" and self.data.unit and not by:
            raise ReportError(
                f"`{text_of(call)}` would run on from one `{self.data.unit}` into the next",
                f"Add `by = {quoted(self.data.unit)}`.",
            )
        # Found once, so that later passes can stream and a subset does not change them.
        return self.pinned(self._within(values, by) if by else values)

    def _within(self, value: Value, by: tuple[str, ...]) -> Value:
        groups = [pl.col(self.data.resolve(name)) for name in by]
        known = pl.all_horizontal(group.is_not_null() for group in groups)
        return Value(pl.when(known).then(value.expr.over(groups)), value.type)


class GroupScope(RowScope):
    """One value for each group of a `group_by`."""

    def summarized(self, call: Call, summary: Value, by: tuple[str, ...]) -> Value:
        if by:
            raise ReportError(f"`{text_of(call)}` is already taken within each group", "Leave out `by =`.")
        return summary

    def windowed(self, call: Call, values: Value, by: tuple[str, ...]) -> Value:
        return self.summarized(call, values, by)

    def are_whole(self, numbers: pl.Expr) -> bool:
        """The groups are not known here."""
        return False
