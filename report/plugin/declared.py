"""A drop-in's signature as its text declares it, for help and schemas, which must not run the file."""

import ast
import inspect
from typing import Any, Literal, Union

from report.plugin.option_types import (
    ColumnName,
    Expression,
    ExtraFormula,
    ExtraTerms,
    Hypothesis,
    MarkdownText,
    Parameters,
)
from report.plugin.signature import ModelName, Option, Signature, one_or_each
from report.spec.model import DatasetSpec

_TYPES: dict[str, Any] = {
    **{kind.__name__: kind for kind in (bool, int, float, str, list, dict, DatasetSpec)},
    "None": None,
    "Sequence": list,
    "Mapping": dict,
    "ColumnName": ColumnName,
    "Expression": Expression,
    "Parameters": Parameters,
    "Model": ModelName,
    "ExtraFormula": ExtraFormula,
    "ExtraTerms": ExtraTerms,
    "Hypothesis": Hypothesis,
    "MarkdownText": MarkdownText,
}


def declared_signature(parameters: ast.arguments) -> Signature:
    needs = tuple(each.arg for each in (*parameters.posonlyargs, *parameters.args))
    options = {
        each.arg: Option(each.arg, _annotation(each.annotation), _default(default))
        for each, default in zip(parameters.kwonlyargs, parameters.kw_defaults, strict=True)
    }
    return Signature(needs, options)


def _annotation(node: ast.expr | None) -> Any:
    """The usual types. Any other is known only by running the file, and so allows anything."""
    union: Any = Union
    literal: Any = Literal
    match node:
        case ast.BinOp(left, ast.BitOr(), right):
            return union[_annotation(left), _annotation(right)]
        case ast.Subscript(generic, inside):
            members = inside.elts if isinstance(inside, ast.Tuple) else [inside]
            if _name(generic) == "Literal" and all(isinstance(each, ast.Constant) for each in members):
                return literal[tuple(map(ast.literal_eval, members))]
            if _name(generic) == "Each":
                return one_or_each(_annotation(members[0]))
            if _name(generic) == "Annotated":
                return _annotation(members[0])
            if (kind := _TYPES.get(_name(generic))) in (list, dict):
                return kind[tuple(map(_annotation, members))]
    return _TYPES.get(_name(node), Any) if node else Any


def _name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2]


def _default(node: ast.expr | None) -> object:
    if node is None:
        return inspect.Parameter.empty
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
