"""Validating a tree with pydantic, and telling each fault at its own line."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from types import UnionType
from typing import Annotated, Any, ClassVar, ParamSpec, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, TypeAdapter, ValidationError, model_validator
from pydantic_core import ErrorDetails

from report.errors import Location, Problems, ReportError, located, suggest
from report.spec.reading import MAX_PROBLEMS, YamlFile
from report.spec.tree import Node
from report.spec.yaml_mistakes import explain_key, fit_to_show

_T = TypeVar("_T")
_P = ParamSpec("_P")
_Path = tuple[str | int, ...]

#: A list, for which one value may stand alone.
OneOrMore = Annotated[list[_T], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]

_WANTED = {
    "string": "text",
    "path": "a path",
    "int": "a whole number",
    "float": "a number",
    "finite": "a finite number",
    "bool": "true or false",
    **dict.fromkeys(("list", "tuple", "set", "frozen", "sequence"), "a list"),
    **dict.fromkeys(("dict", "mapping", "model", "dataclass"), "a mapping"),
}
_HOW_TO_WRITE = {
    "a list": "Write `[a, b]`, or start each item with `- ` on a line of its own.",
    "a mapping": "Write `name: value` for each entry, indented on a line of its own, with no dash before it.",
    "text": "Give one value. If it starts with `[` or `{`, or holds `: `, put it in quotes.",
    "a whole number": "Write it in digits, such as `4`.",
    "a number": "Write it in digits, with a decimal point and no other marks, such as `0.5`.",
}


class Shape(BaseModel):
    """A mapping with known keys. A key that is given no value counts as left out.

    A validator may raise `ValueError(cause, remedy)`. `remedies` answer keys that other programs have.
    """

    remedies: ClassVar[Mapping[str, str]] = {}
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {key: item for key, item in value.items() if item is not None or key not in _fields(cls)}


@dataclass(frozen=True)
class _Fault:
    """One of pydantic's errors, and the deepest node of the tree on its path."""

    details: ErrorDetails
    path: _Path
    node: Node


class Faults(list[ReportError]):
    """Keeps the faults of each part of a spec, so that one part's do not hide the next one's."""

    @contextmanager
    def noted(self, location: Location | None = None) -> Iterator[None]:
        try:
            with located(location):
                yield
        except ReportError as error:
            self.extend(error.errors)

    def attempt(self, read: Callable[_P, _T], *arguments: _P.args, **options: _P.kwargs) -> _T | None:
        with self.noted():
            return read(*arguments, **options)
        return None

    def together(self) -> ReportError:
        return self[0] if len(self) == 1 else Problems(sorted(self, key=_line))


def validate_file(shape: type[_T], file: YamlFile) -> _T:
    """The whole file as this shape. Raises `Problems` with every fault, in the order of their lines."""
    try:
        value: _T = validate(shape, file.root, "the file")
    except Problems as problems:
        raise in_line_order(file.problems, problems.errors) from None
    if file.problems:
        raise Problems(file.problems)
    return value


def in_line_order(misread: Sequence[ReportError], others: Sequence[ReportError]) -> Problems:
    """All of these faults, less those that only follow from a line's being misread."""
    # A fault with no line is a key that the file lacks, and a misread line may have been that key.
    explained = set(map(_line, misread))
    kept = (error for error in others if not misread or (_line(error)[1] and _line(error) not in explained))
    # An inherited fault is met once for each model that inherits it.
    errors = {str(error): error for error in (*misread, *kept)}
    return Problems(sorted(errors.values(), key=_line)[:MAX_PROBLEMS])


def _line(error: ReportError) -> tuple[str, int]:
    return (error.location.file, error.location.line) if error.location and error.location.line else ("", 0)


def validate(annotation: Any, node: Node, name: str) -> Any:
    """The node as a value of this type, or `Problems`. Messages call it `name`.

    Where text is wanted, a number or a truth value is taken as it was typed.
    """
    node = _with_expressions(node, [annotation])
    as_text: set[_Path] = set()
    while True:
        try:
            return adapter(annotation).validate_python(_plain(node, as_text))
        except ValidationError as error:
            faults = [_locate(details, node) for details in error.errors(include_url=False)]
        spelled = {fault.path for fault in faults if _is_text_read_as_number(fault)}
        if spelled <= as_text:
            raise Problems(_explain_all(faults, annotation, name))
        as_text |= spelled


def adapter(annotation: Any) -> TypeAdapter[Any]:
    # Unions that differ only in order are equal, though they validate differently.
    try:
        return _cached_adapter(annotation, repr(annotation))
    except TypeError:  # an annotation need not be hashable
        return TypeAdapter(annotation)


@lru_cache(maxsize=512)
def _cached_adapter(annotation: Any, _spelling: str) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)


def alternatives(annotation: Any) -> list[Any]:
    """The types that an annotation allows, without `Annotated` and without None."""
    if get_origin(annotation) is Annotated:
        return alternatives(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return [each for member in get_args(annotation) for each in alternatives(member)]
    return [] if annotation is type(None) else [annotation]


def describe(node: Node) -> str:
    if isinstance(node.content, dict | list):
        return "a mapping" if isinstance(node.content, dict) else "a list"
    return "empty" if node.content is None else f"`{fit_to_show(node.spelling)}`"


def _with_expressions(node: Node, annotations: Sequence[Any]) -> Node:
    """A param's value is not read as an expression just because it stands where one is wanted."""
    if node.expression:
        is_wanted = any(map(_is_expression, annotations))
        return Node(node.expression, node.location, node.expression) if is_wanted else node
    if not isinstance(node.content, dict | list):
        return node
    is_mapping = isinstance(node.content, dict)
    inner = [
        arguments[is_mapping]
        for annotation in annotations
        for each in alternatives(annotation)
        if (arguments := get_args(each)) and (get_origin(each) in (dict, Mapping)) == is_mapping
    ]
    if is_mapping:
        return Node(
            {key: _with_expressions(item, inner) for key, item in node.entries.items()}, node.location
        )
    return Node([_with_expressions(item, inner) for item in node.items], node.location)


def _is_expression(annotation: Any) -> bool:
    if get_origin(annotation) not in (Annotated, Union, UnionType):
        return isinstance(annotation, Enum) and annotation.value == "expression"
    return any(map(_is_expression, get_args(annotation)))


def _plain(node: Node, as_text: set[_Path], path: _Path = ()) -> Any:
    if isinstance(node.content, dict):
        return {key: _plain(item, as_text, (*path, key)) for key, item in node.content.items()}
    if isinstance(node.content, list):
        return [_plain(item, as_text, (*path, index)) for index, item in enumerate(node.content)]
    return node.spelling if path in as_text else node.content


def _locate(details: ErrorDetails, node: Node) -> _Fault:
    # pydantic's path also holds the names of a union's members, which the tree does not.
    path: list[str | int] = []
    for key in details["loc"]:
        if child := node.child(key):
            node = child
            path.append(key)
    return _Fault(details, tuple(path), node)


def _is_text_read_as_number(fault: _Fault) -> bool:
    wants_text = fault.details["type"] in ("string_type", "path_type", "literal_error")
    return wants_text and bool(fault.node.spelling) and not isinstance(fault.node.content, str)


def _wanted(fault: _Fault) -> str | None:
    kind = fault.details["type"]
    is_about_type = kind.endswith(("_type", "_parsing")) or kind in ("int_from_float", "finite_number")
    return _WANTED.get(kind.partition("_")[0]) if is_about_type else None


def _explain_all(faults: Sequence[_Fault], annotation: Any, name: str) -> list[ReportError]:
    """One error for each value at fault, though a union gives one for each of its members."""
    holders = {fault.path[:length] for fault in faults for length in range(len(fault.path))}
    misspelt = {fault.path[:-1] for fault in faults if fault.details["type"] == "extra_forbidden"}
    by_value: dict[tuple[_Path, object], list[_Fault]] = {}
    for fault in faults:
        is_missing = fault.details["type"] == "missing"
        # A key that is missing beside an unknown one is most often the same slip.
        if fault.path not in (misspelt if is_missing else holders):
            by_value.setdefault((fault.path, is_missing and fault.details["loc"][-1]), []).append(fault)
    groups = list(by_value.values())[:MAX_PROBLEMS]
    return [ReportError(*_explain(group, annotation, name), group[0].node.location) for group in groups]


def _explain(faults: Sequence[_Fault], annotation: Any, name: str) -> tuple[str, str]:
    fault = next((each for each in faults if not _wanted(each)), faults[0])
    details, node = fault.details, fault.node
    keys = [key for key in fault.path if isinstance(key, str)]
    subject = f"`{keys[-1]}`" if keys else name
    if fault.path and isinstance(fault.path[-1], int):
        subject = f"item {fault.path[-1] + 1} of {subject}"
    match details["type"]:
        case "extra_forbidden":
            return _unknown_key(keys[-1], _shapes_at(annotation, fault.path[:-1]))
        case "missing":
            key = details["loc"][-1]
            if fault.path[-1:] == (key,):
                return f"`{key}` has no value", "Write one after the colon, or indented below it."
            return f"{subject} has no `{key}`", f"Add `{key}:` with its value."
        case "literal_error" | "enum":
            listed = re.findall(r"'([^']*)'|([-\d.]+|True|False)", details["ctx"]["expected"])
            choices = [other or (text if len(text) > 1 else f'"{text}"') for text, other in listed]
            remedy = suggest(node.spelling[:99], choices, "choices")
            if numbers := re.fullmatch(r"c?[(（]?((?:\d+ *[,，] *)+\d+)[)）]?", node.spelling[:99]):
                remedy += f" A list goes in square brackets: [{', '.join(re.findall('[0-9]+', numbers[1]))}]."
            return f"{subject} cannot be {describe(node)}", remedy
        case "value_error":
            said = [*map(str, details["ctx"]["error"].args), "", ""]
            return said[0], said[1]
    if not _wanted(fault):
        return f"{subject} cannot be {describe(node)}", f"{details['msg'].replace('Input', 'It', 1)}."
    wanted = list(dict.fromkeys(filter(None, map(_wanted, faults))))
    if "a mapping" in wanted and (slip := explain_key(node.spelling)):
        return slip
    cause = f"{subject} must be {' or '.join(wanted)}, but it is {describe(node)}"
    if re.fullmatch(r"\$\w+", node.spelling):
        return cause, f"If `{fit_to_show(node.spelling[1:])}` is a param, declare it under `params:`."
    if wanted == ["a mapping"] and (assigned := re.fullmatch(r"(\w+) *(?:=|<-) *([^=].*)", node.spelling)):
        return cause, f"Write `{assigned[1]}: {fit_to_show(assigned[2])}`, indented on the next line."
    return cause, _HOW_TO_WRITE.get(wanted[0], f"Write {wanted[0]}.")


def _unknown_key(key: str, shapes: Sequence[type[BaseModel]]) -> tuple[str, str]:
    key = fit_to_show(key)
    remedy = suggest(key, [name for shape in shapes for name in _fields(shape)], "keys here")
    for shape in shapes:
        remedy = getattr(shape, "remedies", {}).get(key, remedy)
    return explain_key(key) or (f"there is no key `{key}` here", remedy)


def _fields(shape: type[BaseModel]) -> dict[str, Any]:
    return {field.alias or key: field.annotation for key, field in shape.model_fields.items()}


def _shapes_at(annotation: Any, path: _Path) -> list[type[BaseModel]]:
    """The pydantic models that this path may lead to."""
    shapes: list[type[BaseModel]] = []
    for each in alternatives(annotation):
        if isinstance(each, type) and issubclass(each, BaseModel):
            shapes += _shapes_at(_fields(each).get(str(path[0])), path[1:]) if path else [each]
        elif arguments := get_args(each):
            is_mapping = get_origin(each) in (dict, Mapping)
            is_entered = path and (is_mapping or isinstance(path[0], int))
            shapes += _shapes_at(arguments[is_mapping], path[1:] if is_entered else path)
    return shapes
