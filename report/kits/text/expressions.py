"""A spec's conditions and expressions as readers see them: with labels, printed signs and words."""

from contextlib import suppress

import report
from report.data.columns import BaseDataset, Lost
from report.data.variables import variable_of
from report.language import nodes as syntax
from report.language.parser import parse
from report.text.phrases import Text

_SIGNS = {">=": "≥", "<=": "≤", "==": "=", "!=": "≠", "*": "×", "-": "−"}
_UNSPACED = ("^", "/", ":")
_CONDITIONS = ("data.filtered", "data.filter_unknown")


def in_words(expression: str | syntax.Node, data: BaseDataset, words: report.Words, *, own: str = "") -> str:
    """An expression for readers, such as Year ≠ 2020. The column `own` keeps its name."""

    def said(node: syntax.Node) -> str:
        match node:
            case syntax.Name(name):
                found = data.find(name)
                return (found and found != own and data.label_of(found)) or name
            case syntax.Constant(str(text)):
                return f"“{text}”"
            case syntax.Param(name) if isinstance(value := data.params.get(name), str | int | float):
                return said(syntax.Constant(value))
            case syntax.Group(inner):
                return f"({said(inner)})"
            case syntax.Unary("!", syntax.Call("is.na", (inner,))):
                return words("tables.condition.known", of=said(inner))
            case syntax.Call("is.na", (inner,)):
                return words("tables.condition.missing", of=said(inner))
            case syntax.Unary("!", inner):
                return words("tables.condition.not", condition=said(syntax.ungrouped(inner)))
            case syntax.Unary(operator, inner):
                return _SIGNS.get(operator, operator) + said(inner)
            case syntax.Binary("&" | "|" as operator, left, right):
                key = "and" if operator == "&" else "or"
                return said(left) + words(f"tables.definitions.{key}") + said(right)
            case syntax.Binary("%in%", left, syntax.Call("c", values)):
                listed = words("common.comma").join(value_of(left, each) for each in values)
                return words("tables.condition.among", of=said(left), values=listed)
            case syntax.Binary("==" | "!=" as operator, left, right):
                return f"{said(left)} {_SIGNS[operator]} {value_of(left, right)}"
            case syntax.Binary(operator, left, right):
                sign = operator if operator in _UNSPACED else f" {_SIGNS.get(operator, operator)} "
                return said(left) + sign + said(right)
            case syntax.Call("lag" | "lead" | "diff") if not own and (label := _label_of(node, data)):
                return words.text(label)
            case syntax.Call(function, arguments, keywords):
                inside = [*map(said, arguments), *(f"{key} = {said(value)}" for key, value in keywords)]
                return f"{function}({', '.join(inside)})"
        return syntax.text_of(node)

    def value_of(column: syntax.Node, value: syntax.Node) -> str:
        match column, value:
            case syntax.Name(name), syntax.Constant(float(code)) if found := data.find(name):
                return said(syntax.Constant(data.columns[found].value_labels.get(code, code)))
        return said(value)

    try:
        return said(parse(expression) if isinstance(expression, str) else expression)
    except (report.ReportError, RecursionError):
        return expression if isinstance(expression, str) else syntax.text_of(expression)


def subset_in_words(sample: report.Sample, words: report.Words, *, with_group: bool = True) -> str:
    """A model's `subset` and its `by` group. It is empty if the model has neither."""
    plan = sample.selection.plan
    text = plan.grouped_subset if plan.group else sample.subset
    parts = [in_words(text, sample.data, words)] if text else []
    if plan.group and with_group:
        parts = [f"({part})" if "|" in text else part for part in parts]
        parts += (f"{words.text(by.label)} = {level.name}" for by, level in plan.group)
    return words("tables.definitions.and").join(parts)


def reason_in_words(lost: Lost, source: report.Dataset | report.Sample, words: report.Words) -> str:
    """Why rows were left out of the data or of a sample. The terminal and results.json quote the spec."""
    reason, data = lost.reason, source.data if isinstance(source, report.Sample) else source
    if not isinstance(reason, report.Phrase):
        return reason
    if reason.key == "model.lost.subset" and isinstance(source, report.Sample):
        return words(reason.key, condition=subset_in_words(source, words))
    if reason.key in _CONDITIONS:
        return words(reason.key, condition=in_words(str(reason.values["condition"]), data, words))
    if reason.key == "model.lost.missing":
        with suppress(report.ReportError):
            return words(reason.key, name=variable_of(parse(str(reason.values["name"])), data).label)
    return words.text(reason)


def _label_of(node: syntax.Node, data: BaseDataset) -> Text:
    """Empty if a later transform has removed one of its columns."""
    with suppress(report.ReportError):
        return variable_of(node, data).label
    return ""
