"""`$name` as a whole value in a step or a model, and as a term of a formula."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from report.errors import ReportError, suggest
from report.language import nodes as syntax
from report.language.nodes import Binary, Call, Constant, Group, Name, Unary, quoted, text_of, with_children
from report.language.parser import parse
from report.spec.formula_parts import DOT, FormulaParts, Sum, added, as_one, spliced
from report.spec.model import Param, is_same_name
from report.spec.stepwise import STEPWISE
from report.spec.tree import Node
from report.spec.yaml_mistakes import fit_to_show

_REFERENCE = re.compile(rf"[$＄]({syntax.NAME})|[$＄]`([^`]+)`")
#: Functions whose arguments are a list of terms, so that a list param gives one argument for each item.
_LISTS_TERMS = (*STEPWISE, "c", "cbind")
#: Functions that can use text, so that a param in them is that text, and not a column's name.
_TAKES_TEXT = {"c", "ifelse", "case_when", "coalesce", "paste", "paste0", "startsWith", "endsWith", "grepl"}
_ARITHMETIC = ("+", "-", "*", "/", "^", "%%")


@dataclass(frozen=True)
class Substitution:
    """`declared` is the spec's `params` as written. The params in `from_data` are only ever names.

    `later` are the names of `for_each`, which have no value until the data are read.
    """

    params: Mapping[str, Param]
    declared: Node | None = None
    from_data: frozenset[str] = frozenset()
    later: tuple[str, ...] = ()

    def is_later(self, name: str) -> bool:
        return any(is_same_name(name, each) for each in self.later)

    def in_value(self, node: Node, *, as_data: bool = False) -> Node:
        """The value with each `$name` that stands alone replaced. Other text is left as it is.

        Where an expression is wanted, text names a term; or, `as_data`, is itself, as in any expression.
        """
        if isinstance(node.content, dict):
            entries = {key: self.in_value(each, as_data=as_data) for key, each in node.entries.items()}
            return replace(node, content=entries)
        if isinstance(node.content, list):
            items: list[Node] = []
            for each in node.items:
                filled = self.in_value(each, as_data=as_data)
                items += filled.items if self._named_by(each) else [filled]
            return replace(node, content=items)
        if (name := self._named_by(node)) is None:
            return node
        value = self.params[name]
        if isinstance(value, tuple):
            return Node([self._scalar(name, each, node) for each in value], node.location)
        filled = replace(self._scalar(name, value, node), is_from_data=name in self.from_data)
        return (
            replace(filled, expression=f"${quoted(name)}")
            if as_data or not isinstance(value, str)
            else filled
        )

    def whole_formula(self, text: str) -> str:
        """The formula that a lone `$name` holds, or else the text itself."""
        if (name := self._named_by(Node(text))) is None or not isinstance(value := self.params[name], str):
            return text
        return text_of(self._term(name, value))

    def in_formula(self, parts: FormulaParts) -> FormulaParts:
        def terms_of(node: syntax.Node) -> Sum | None:
            if isinstance(node, syntax.Param) and not self.is_later(node.name):
                terms = self._terms(node.name)
                return None if terms is None else added(terms)
            if isinstance(node, Call) and node.function in _LISTS_TERMS:
                return (("+", replace(node, arguments=tuple(listed(node.arguments)))),)
            return (("+", self._in_call(node)),) if isinstance(node, Call) else None

        def listed(arguments: tuple[syntax.Node, ...]) -> Iterator[syntax.Node]:
            for each in arguments:
                if (
                    isinstance(each, syntax.Param)
                    and not self.is_later(each.name)
                    and (terms := self._terms(each.name)) is not None
                ):
                    yield from terms
                elif inner := spliced(added([each]), terms_of):
                    yield as_one(inner)

        outcome = parts.outcome
        if isinstance(outcome, syntax.Param) and isinstance(self.params.get(outcome.name), tuple):
            outcome = Call("c", (outcome,))
        if isinstance(outcome, Binary | Unary | Group):
            outcome = self._column(outcome)
        elif not (named := list(listed((outcome,)))):
            raise ReportError(f"the outcome `{text_of(outcome)}` is empty", "Give the param a column's name.")
        else:
            outcome = named[0]
        return FormulaParts(outcome, *(spliced(part, terms_of) for part in parts.sums))

    def _named_by(self, node: Node) -> str | None:
        found = _REFERENCE.fullmatch(node.content) if isinstance(node.content, str) else None
        name = found and (found[1] or found[2])
        return name if name in self.params else None

    def _scalar(self, name: str, value: object, place: Node) -> Node:
        node = Node.of(value, place.location)
        if not isinstance(value, str):
            return node
        try:
            term = self._term(name, value)
        except ReportError:
            return replace(node, expression=f"${quoted(name)}" if "`" in value else f"`{value}`")
        return replace(node, expression=text_of(term) if isinstance(term, Name) else value)

    def _terms(self, name: str) -> list[syntax.Node] | None:
        """None for a number, which a nonlinear formula may use as a constant."""
        if name not in self.params:
            raise ReportError(f"unknown param `${name}`", suggest(name, self.params, "params"))
        value = self.params[name]
        if not isinstance(value, str | tuple | None):
            return None
        items = value if isinstance(value, tuple) else (value,)
        terms = [self._term(name, str(each)) for each in items if each not in (None, "")]
        if parted := next((term for term in terms if _operators(term) & {"~", "|"}), None):
            cause = f"`${name}` stands for terms, but it holds `{fit_to_show(text_of(parted))}`"
            raise ReportError(cause, "Write `~` and `|` in the formula, with a param for each part.")
        return terms

    def _term(self, name: str, text: str) -> syntax.Node:
        """A value that is set may use only the operators that the declared value uses."""
        term = None if name in self.from_data else _read(text)
        if term is None or isinstance(term, Constant):
            if "`" in text:
                cause = f"`${name}` cannot be read as a term: {fit_to_show(text)}"
                raise ReportError(cause, "Give a column's name, or a term such as log(x).")
            return Name(text)
        written = self.declared.entries.get(name, Node(None)).items if self.declared else []
        if (used := _operators(term)) and all(each.spelling != text for each in written):
            allowed = (_operators(own) for each in written if (own := _read(each.spelling)))
            if foreign := used.difference(*allowed):
                raise ReportError(
                    f"`${name}` cannot be `{fit_to_show(text)}`: as declared, it has no `{min(foreign)}`",
                    "For several terms, declare a list and set it as `a,b`. "
                    "A name that holds such a mark goes in backticks.",
                )
        return term

    def _in_call(self, node: syntax.Node) -> syntax.Node:
        """Text names a column where it could be nothing else, as in log($x), but not in x == $x."""
        if isinstance(node, Call) and node.function not in _TAKES_TEXT:
            keywords = tuple(
                (key, self._column(each) if key == "by" else self._in_call(each))
                for key, each in node.keywords
            )
            return Call(node.function, tuple(map(self._column, node.arguments)), keywords)
        is_arithmetic = isinstance(node, Binary | Unary) and node.operator in _ARITHMETIC
        return with_children(node, self._column if is_arithmetic else self._in_call)

    def _column(self, node: syntax.Node) -> syntax.Node:
        if not (isinstance(node, syntax.Param) and isinstance(text := self.params.get(node.name), str)):
            return self._in_call(node)
        # A date, as in year($run_date), stays a value.
        is_date = re.fullmatch(r"\d{4}[-/.QqMm]?[-/.\d: TQ]*", text)
        terms = None if is_date else self._terms(node.name)
        return as_one(added(terms)) if terms else node


def _read(text: str) -> syntax.Node | None:
    try:
        return parse(text)
    except ReportError:
        return None


def _operators(node: syntax.Node) -> set[str]:
    """The syntax by which this is more than one variable."""
    match node:
        case Call(function) if function in _LISTS_TERMS:
            return {function}
        case Call():
            return set()
        case Name():
            return {"."} if node == DOT else set()
        case syntax.Param():
            return {"$"}
    own = {node.operator} if isinstance(node, Binary | Unary) else set()
    return own.union(*map(_operators, syntax.children(node)))
