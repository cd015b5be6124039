"""A spec's `models`, with `defaults`, `from`, params and stepwise formulas written out as a flat list."""

import re
from dataclasses import dataclass, replace
from typing import Any

from report.errors import ReportError, located, suggest
from report.language.nodes import quoted, walk
from report.spec.formula_parts import DOT, FormulaParts, split_formula
from report.spec.model import ModelSpec, PredictAt, Written
from report.spec.shapes import ModelShape
from report.spec.steps import StepReader
from report.spec.stepwise import MAX_MODELS, too_many_models, variants
from report.spec.tree import Node
from report.spec.updating import updated
from report.spec.validation import validate

MODEL_KEYS = frozenset(field.alias or key for key, field in ModelShape.model_fields.items())
_STEP_KEYS = ("estimator", "se", "transforms", "tests")
#: Any formula that this file may have to rewrite. Others are handed on as they were typed.
_MAY_CHANGE = re.compile(r"[$＄]|(?<![\w.])(c|c?sw0?)\s*[(（]|^\s*[.~]|[(（]\s*\.\s*[)）]")
_VARIANT = re.compile(r"(.+)\[(\d{1,9})\]")


@dataclass(frozen=True)
class _Entry:
    """One entry of `models`, with all that it inherits."""

    keys: dict[str, Node]
    formulas: tuple[Written, ...]


def read_models(root: Node, reader: StepReader) -> tuple[ModelSpec, ...]:
    written = root.given.get("models", Node(None)).entries
    defaults = root.given.get("defaults", Node({}))
    if _keys(defaults, "`defaults`", reader) is None:
        defaults = Node({})
    graph = _Graph(written, defaults, reader)
    models: dict[str, ModelSpec] = {}
    for name, node in written.items():
        with reader.faults.noted(node.location):
            entry = graph.entry(name)
            for model in _models(name, entry, reader) if entry else ():
                if models.setdefault(model.name, model) is not model:
                    raise ReportError(f"two models are named `{model.name}`", "Rename one of them.")
        if len(models) > MAX_MODELS:
            with reader.faults.noted(node.location):
                raise too_many_models()
            break
    return tuple(models.values())


def _keys(node: Node, subject: str, reader: StepReader) -> dict[str, Node] | None:
    """A model's own keys, with params filled in. None if they are at fault."""
    keys = {key: _filled(key, value, reader) for key, value in node.entries.items()}
    whole = replace(node, content=keys) if isinstance(node.content, dict) else node
    if reader.faults.attempt(validate, ModelShape, whole, subject) is None:
        _steps(whole, reader)  # for their own faults
        return None
    return keys


def _filled(key: str, node: Node, reader: StepReader) -> Node:
    if key in ("formula", *_STEP_KEYS):
        return node
    filled = reader.substitution.in_value(node, as_data=key == "estimates")
    if key == "estimates" and filled.entries:
        return replace(filled, content={name: _as_expression(each) for name, each in filled.entries.items()})
    return _as_expression(filled) if key in ("weights", "subset") and filled.content is not None else filled


def _as_expression(node: Node) -> Node:
    return Node(node.expression, node.location, node.expression) if node.expression else node


class _Graph:
    """Settles each entry after the one that it is `from`. An entry that is at fault is None."""

    def __init__(self, written: dict[str, Node], defaults: Node, reader: StepReader) -> None:
        self.written, self.reader = written, reader
        self.defaults = {key: _filled(key, node, reader) for key, node in defaults.given.items()}
        self.settled: dict[str, _Entry | None] = {}

    def entry(self, name: str) -> _Entry | None:
        # A loop, as a chain may be longer than Python's stack.
        chain: dict[str, tuple[dict[str, Node], Node | None]] = {}
        current: str | None = name
        while current is not None and current not in self.settled:
            self.settled[current] = None
            if (own := self._own_keys(current)) is None:
                break
            link = self._link(current, own)
            chain[current] = own, link
            current = self._parent(link, list(chain)) if link else None
        for current, (own, link) in reversed(chain.items()):
            self.settled[current] = self._settle(current, own, link)
        return self.settled[name]

    def _own_keys(self, name: str) -> dict[str, Node] | None:
        node = self.written[name]
        if node.spelling or node.content is None:
            node = Node({"formula": node}, node.location)
        return _keys(node, f"the model `{name}`", self.reader)

    def _link(self, name: str, own: dict[str, Node]) -> Node | None:
        link = own.get("from", self.defaults.get("from"))
        is_the_default_itself = link and "from" not in own and link.spelling == name
        return link if link and link.spelling and not is_the_default_itself else None

    def _family(self, link: Node) -> tuple[str, int | None]:
        found = None if link.spelling in self.written else _VARIANT.fullmatch(link.spelling)
        return (found[1], int(found[2])) if found else (link.spelling, None)

    def _parent(self, link: Node, chain: list[str]) -> str:
        parent, _ = self._family(link)
        if parent not in self.written:
            remedy = suggest(parent, (name for name in self.written if name != chain[-1]), "other models")
            raise ReportError(f"`from` names `{parent}`, which is not a model", remedy, link.location)
        if parent in chain:
            circle = " is from ".join(f"`{name}`" for name in (*chain[chain.index(parent) :], parent))
            remedy = "Remove one `from`, and give that model a whole formula."
            raise ReportError(f"the models form a circle: {circle}", remedy, link.location)
        return parent

    def _settle(self, name: str, own: dict[str, Node], link: Node | None) -> _Entry | None:
        inherited = _Entry(self.defaults, ())
        if link:
            if (parent := self._inherited(link)) is None:
                return None
            inherited = parent
        keys = {**inherited.keys, **own}
        formulas = inherited.formulas
        if "formula" in own or not link:
            nodes = keys.get("formula", Node(None)).items
            olds = formulas if len(formulas) == len(nodes) else [None] * len(nodes)
            formulas = tuple(map(self._formula, nodes, olds))
        if not formulas:
            place = keys.get("formula", self.written[name]).location
            if "formula" in keys:
                raise ReportError(
                    "`formula` has no value", "Write one after the colon, or indented below it.", place
                )
            remedy = "Add `formula:` with its value, or `from:` with the name of another model."
            raise ReportError(f"the model `{name}` has no `formula`", remedy, place)
        return _Entry(keys, formulas)

    def _inherited(self, link: Node) -> _Entry | None:
        family, number = self._family(link)
        if (parent := self.settled[family]) is None or number is None:
            return parent
        formulas = _variants(parent.formulas) or []
        if not 1 <= number <= len(formulas):
            remedy = (
                f"Its models are numbered from 1 to {len(formulas)}."
                if formulas
                else f"Write `from: {family}`."
            )
            raise ReportError(f"`{family}` has no model `{link.spelling}`", remedy, link.location)
        return replace(parent, formulas=(formulas[number - 1],))

    def _formula(self, node: Node, old: Written | None) -> Written:
        with located(node.location):
            text = self.reader.substitution.whole_formula(node.spelling)
            if (old is None and not _MAY_CHANGE.search(text)) or (
                text[:1] == "$" and self.reader.substitution.is_later(text[1:])
            ):
                return Written(text, node.location)
            typed = split_formula(f". {text}" if old and text.lstrip().startswith(("~", "～")) else text)
            parts = self.reader.substitution.in_formula(typed)
            if old:
                parts = updated(_parts(old), parts, typed)
            elif DOT in walk(parts.outcome):
                remedy = "Add `from: MODEL`. For a system, list as many formulas as that model has."
                raise ReportError("`.` stands for another model's outcome, and there is none", remedy)
            return Written(text if parts == typed and not old else parts.text, node.location)


def _parts(formula: Written) -> FormulaParts:
    with located(formula.location):
        return split_formula(formula.text)


def _variants(formulas: tuple[Written, ...]) -> list[Written] | None:
    for formula in formulas:
        with located(formula.location):
            if (found := variants(_parts(formula)) if _MAY_CHANGE.search(formula.text) else None) is None:
                continue
            if len(formulas) > 1:
                remedy = "Write a model for each variant, with `from`."
                raise ReportError("an equation of a system cannot stand for several models", remedy)
            return [Written(each.text, formula.location) for each in found]
    return None


def _steps(node: Node, reader: StepReader) -> dict[str, Any]:
    chosen = {key: reader.step(node.given[key]) for key in ("estimator", "se") if key in node.given}
    return {
        **{key: step for key, step in chosen.items() if step},
        "transforms": reader.steps(node, "transforms") or (),
        "tests": reader.steps(node, "tests"),
    }


def _as_one(columns: list[str]) -> str | None:
    """Several are written c(a, b), as in a function's `by`."""
    if len(columns) > 1:
        return f"c({', '.join(each if '(' in each or '`' in each else quoted(each) for each in columns)})"
    return columns[0] if columns else None


def _models(name: str, entry: _Entry, reader: StepReader) -> list[ModelSpec]:
    node = Node(entry.keys)
    shape: ModelShape = validate(ModelShape, node, f"the model `{name}`")

    def written(text: str | None, *path: str | int) -> Any:
        return None if text is None else Written(text, node.at(*path))

    model = ModelSpec(
        name=name,
        formula=entry.formulas[0],
        other_formulas=entry.formulas[1:],
        label=shape.label,
        weights=written(shape.weights, "weights"),
        subset=written(shape.subset, "subset"),
        by=written(_as_one(shape.by), "by"),
        focus=tuple(written(text, "focus", i) for i, text in enumerate(shape.focus)),
        estimates={term: written(text, "estimates", term) for term, text in shape.estimates.items()},
        predict=tuple(PredictAt(values, node.at("predict", i)) for i, values in enumerate(shape.predict)),
        forecast=shape.forecast.spec(node.at("forecast")) if shape.forecast else None,
        **_steps(node, reader),
    )
    if (formulas := _variants(entry.formulas)) is None:
        return [model]
    return [
        replace(
            model,
            name=f"{name}[{number}]",
            label=model.label and f"{model.label} [{number}]",
            formula=formula,
            family=name,
            variant=str(number),
        )
        for number, formula in enumerate(formulas, start=1)
    ]
