"""Results inside expressions: conditions, and `{{ }}` in text."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import polars as pl

from report.errors import ReportError, located, suggest
from report.language.compiler import compile_node, whole_number
from report.language.functions import arguments_of
from report.language.nodes import Call, Member, Name, Node, Param, text_of, ungrouped, value_text
from report.language.parser import parse
from report.language.values import Scope, Value, literal
from report.modeling.restrictions import spelling
from report.records.document import Number
from report.records.formatting import format_number, tex_number, tex_text
from report.records.results import ModelResults, Results, Scalar, TestOutcome
from report.spec.model import Param as ParamValue
from report.spec.model import Written
from report.text.markdown import substitute, title_text
from report.text.phrases import escape_markdown

_FIELDS = {"coef": "estimate", "se": "std_error", "t": "statistic", "p": "p_value"}
_FIELDS |= {"conf_low": "conf_low", "conf_high": "conf_high"}


class LiveValues(Scope):
    """Fills `{{ }}` in text from the results. An output is given it as `live`."""

    def __init__(self, results: Results, params: Mapping[str, ParamValue]) -> None:
        super().__init__(params)
        self.results = results
        self.read: dict[str, Scalar] = {}

    def value(self, expression: str) -> Number | str:
        """A number that knows how it should be printed, or text."""
        node = ungrouped(parse(expression))
        if isinstance(node, Param) and isinstance(items := self.param(node.name), tuple):
            return ", ".join(map(value_text, items))
        value = pl.select(compile_node(node, self).expr).item()
        if not isinstance(value, float | None):
            return value_text(value)
        if isinstance(node, Call) and node.function == "round":
            return Number(value, decimals=max(0, whole_number(arguments_of(node).get("digits"), self, 0)))
        path = path_of(node) or [""]
        if path[-1].endswith("p_value") or "p" in path[1:-1]:
            return Number(value, "p_value")
        if isinstance(node, Param) or path[-1] in ("min", "max") or "at" in path[1:-1]:
            return Number(value, "exact")
        return Number(
            value, "count" if value is not None and value.is_integer() and abs(value) < 1e15 else "real"
        )

    def in_text(self, text: str) -> str:
        """Plain text, such as a title, with its `{{ }}` filled in."""
        return substitute(text, self._plain, self._plain) if "{{" in text else text

    def in_title(self, text: str) -> str:
        """As `in_text`, but it is `Markdown` if it holds mathematics or refers to something."""
        return title_text(text, self._plain, self._tex)

    def in_markdown(self, markdown: str) -> str:
        return substitute(markdown, lambda expression: escape_markdown(self._plain(expression)), self._tex)

    def _plain(self, expression: str) -> str:
        value = self.value(expression)
        return value if isinstance(value, str) else format_number(value)

    def _tex(self, expression: str) -> str:
        value = self.value(expression)
        return tex_text(value) if isinstance(value, str) else tex_number(value)

    def holds(self, condition: Written) -> bool:
        """A condition on a value that is undefined does not hold."""
        with located(condition.location):
            return bool(pl.select(as_condition(condition.text, self)).item())

    def resolve(self, node: Node) -> Value | None:
        if (path := path_of(node)) is None or path == ["pi"]:
            return None
        found = follow(self._tree, path, "")
        if isinstance(found, float) and not math.isfinite(found):
            found = None
        self.read[text_of(node)] = found
        return Value(pl.lit(None, dtype=pl.Float64), "number") if found is None else literal(found)

    @cached_property
    def _tree(self) -> dict[str, Any]:
        results = self.results
        across = {
            "estimates": {row.term: vars(row) for row in results.estimates},
            "tests": _tests(results.tests),
        }
        models = ((name, m.family, m.variant, _model_tree(m)) for name, m in results.models.items())
        return {
            "dataset": asdict(results.dataset),
            **{k: v for k, v in across.items() if v},
            **by_family(models),
        }


def as_condition(text: str, scope: Scope) -> pl.Expr:
    value = compile_node(parse(text), scope)
    if value.type != "logical":
        raise ReportError(f"`{text}` is not a condition", "Compare it, as in m.coef.x > 0.")
    return value.expr


def by_family(models: Iterable[tuple[str, str, str, dict[str, Any]]]) -> dict[str, Any]:
    """From each model's name, family, variant and branch, the tree in which `m["east"]` finds its branch."""
    tree: dict[str, Any] = {}
    for name, family, variant, branch in models:
        if name != (family or name):
            tree.setdefault(family, {})[variant] = branch
        else:
            tree[name] = branch
    return tree


def _tests(tests: Sequence[TestOutcome]) -> dict[str, Any]:
    return {test.id: {**vars(test), "df": _numbered(test.df)} for test in tests}


def _model_tree(model: ModelResults) -> dict[str, Any]:
    every = (*model.estimates, *model.auxiliary, *model.coefficients)
    uses = Counter(row.term for row in every)
    rows = {row.term: row for row in every if uses[row.term] == 1} | {row.key: row for row in every}
    return {
        **{key: {name: getattr(row, field) for name, row in rows.items()} for key, field in _FIELDS.items()},
        "stats": model.stats,
        "tests": _tests(model.tests),
        "estimates": {row.term: vars(row) for row in model.estimates},
        "predictions": _numbered(
            [{**vars(each), "outside_range": bool(each.outside_range)} for each in model.predictions]
        ),
        "tables": {name: _numbered(table) for name, table in model.tables.items()},
        "label": model.label,
    }


def _numbered(items: Sequence[object]) -> dict[str, object]:
    return {str(place): item for place, item in enumerate(items, start=1)}


def path_of(node: Node) -> list[str] | None:
    match node:
        case Name(name):
            return name.split(".")
        case Member(owner, key) if path := path_of(owner):
            return [*path, *key.split(".")]
    return None


def follow(branch: Any, path: Sequence[str], trail: str) -> Any:
    """Names may hold dots, so the longest run of the path that is a key wins."""
    if not isinstance(branch, Mapping):
        if path:
            raise ReportError(f"`{trail}` is a single value, with no `{path[0]}` in it", f"Write {trail}.")
        return branch
    if not path:
        if "estimate" in branch and "term" in branch:
            return branch["estimate"]
        raise ReportError(f"`{trail}` is not a single value", suggest("", branch, "names after it"))
    keys = {spelling(key): key for key in branch} | {"Intercept": "(Intercept)", "intercept": "(Intercept)"}
    for length in range(len(path), 0, -1):
        wanted = ".".join(path[:length])
        if (key := wanted if wanted in branch else keys.get(spelling(wanted))) in branch:
            return follow(branch[key], path[length:], f"{trail}.{wanted}".lstrip("."))
    if (term := ".".join(path)) in branch.get("coef", ()):
        raise ReportError(f"`{trail}.{term}` does not say which number", f"Write `{trail}.coef.{term}`.")
    place = f" in `{trail}`" if trail else " among the models"
    raise ReportError(f"there is no `{path[0]}`{place}", suggest(path[0], branch))
