"""A formula taken apart into R's terms, fixed effects and instruments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from report.errors import ReportError
from report.language.nodes import Binary, Call, Constant, Group, Name, Node, Unary, names_in, text_of, walk
from report.language.parser import parse_unbounded, within_depth

MAX_TERMS = 5_000
_FORM = "Write it as `outcome ~ x1 + x2`."

#: The variables that are multiplied together in one term.
Product: TypeAlias = tuple[Node, ...]


@dataclass(frozen=True)
class ModelFormula:
    outcome: Node
    terms: tuple[Product, ...]
    intercept: bool = True
    effects: tuple[Product, ...] = ()
    endogenous: tuple[Product, ...] = ()
    instruments: tuple[Product, ...] = ()
    slopes: tuple[tuple[Product, Node], ...] = ()
    #: The term that was written first, wherever R's order puts it.
    first: Product = ()


def too_many_terms() -> ReportError:
    return ReportError(
        f"the formula has more than the limit of {MAX_TERMS:,} terms",
        "Absorb a factor with many levels as a fixed effect: y ~ x | firm.",
    )


def sides_of(source: str) -> tuple[Node, Node, Node | None]:
    """The outcome, the right side and, after a second `~`, the instruments."""
    try:
        whole = parse_unbounded(source)
    except ReportError as error:
        if error.cause.startswith("unexpected") and ("~" not in source or "`,`" in error.cause):
            error.remedy = f"{_FORM} A name with spaces goes in backticks."
        raise
    match whole:
        case Binary("~", Binary("~", outcome, right), instruments):
            return within_depth(outcome), right, instruments
        case Binary("~", outcome, right):
            return within_depth(outcome), right, None
        case Call(function, (Binary("~") as inner, *_)):
            raise ReportError(f"the formula is inside {function}()", f"Write only `{text_of(inner)}`.")
    raise ReportError("the formula has no `~` between its two sides", _FORM)


def parse_formula(
    source: str,
    other_columns: Callable[[Sequence[str]], Sequence[str]],
    resolve: Callable[[str], str],
    members: Callable[[Node], Sequence[Node]] = lambda node: [node],
    forms_groups: Callable[[Node], bool] = lambda node: False,
) -> ModelFormula:
    """`other_columns` gives what `.` stands for, from the names that have another part in the model.

    `resolve` gives a name's column, so that two spellings of it are one variable, and refuses an unknown one.
    `members` gives the variables that a call stands for. `a / b` is nesting if either side `forms_groups`.
    """
    outcome, right, instruments = sides_of(source)
    main, *parts = _operands(right, "|")
    if len(parts) > 1 + (instruments is not None) or (instruments is not None and not parts):
        raise ReportError(
            "the formula's parts are not in an order that can be read",
            "Write `y ~ x | effects | endogenous ~ instruments`, leaving out the parts you do not need.",
        )
    endogenous = None if instruments is None else parts.pop()
    effects = parts[0] if parts else None
    others = [part for part in (effects, endogenous, instruments) if part is not None]
    for part in (outcome, main, endogenous, instruments):
        if misplaced := part and next(filter(_has_slopes, walk(part)), None):
            raise ReportError(
                f"`{text_of(misplaced)}` absorbs a slope for each group, so it belongs after the `|`",
                "Write y ~ x | state[year]. To see the slopes, write factor(state):year as a term.",
            )
    taken = [name for part in (outcome, *others) for name in names_in(part)]
    dot = other_columns(taken) if "." in names_in(main) else ()
    expansion = _Expansion(resolve, members, forms_groups, dot)
    terms = expansion.terms(main)
    if (expansion.as_first_spelt(outcome),) in terms:
        raise ReportError(
            f"`{text_of(outcome)}` is on both sides of the formula", "Remove it from the right."
        )

    def expanded(part: Node | None, is_group: Callable[[Node], bool] = forms_groups) -> tuple[Product, ...]:
        return () if part is None else _Expansion(resolve, members, is_group).terms(part)

    absorbed = expanded(effects and _carets_as_colons(effects), lambda node: True)
    groups, slopes = _without_slopes(absorbed, members)
    return ModelFormula(
        outcome,
        terms,
        expansion.intercept,
        groups,
        expanded(endogenous),
        expanded(instruments),
        slopes,
        expansion.first,
    )


def _has_slopes(node: Node) -> bool:
    return isinstance(node, Call) and node.function in ("[", "[[")


def _without_slopes(
    absorbed: Sequence[Product], members: Callable[[Node], Sequence[Node]]
) -> tuple[tuple[Product, ...], tuple[tuple[Product, Node], ...]]:
    """`a[x]` is the effect `a` and its slopes on x. `a[[x]]` is only the slopes, and `a^b[x]` is of pairs."""
    effects: dict[frozenset[Node], Product] = {}
    slopes: list[tuple[Product, Node]] = []
    for product in absorbed:
        calls = [node for node in product if isinstance(node, Call) and _has_slopes(node)]
        if len(calls) > 1 or sum(_has_slopes(each) for node in product for each in walk(node)) > len(calls):
            raise ReportError(
                f"`{':'.join(map(text_of, product))}` is not an effect with slopes",
                "Write state[year], state[year, x] for two slopes, or state^sector[year] for pairs.",
            )
        groups = tuple(calls[0].arguments[0] if node in calls else node for node in product)
        if not calls or calls[0].function == "[":
            effects.setdefault(frozenset(groups), groups)
        for variable in calls[0].arguments[1:] if calls else ():
            if not isinstance(variable, Name | Call):
                raise _needs_identity(variable)
            slopes += ((groups, each) for each in members(variable))
    return tuple(effects.values()), tuple(dict.fromkeys(slopes))


def _carets_as_colons(effects: Node) -> Node:
    """fixest writes an effect for each pair as `firm^year`."""
    match within_depth(effects):
        case Binary("+" | "^" as operator, left, right) if not isinstance(right, Constant):
            return Binary(operator.replace("^", ":"), _carets_as_colons(left), _carets_as_colons(right))
    return effects


def _operands(node: Node, operator: str) -> list[Node]:
    found = []
    while isinstance(node, Binary) and node.operator == operator:
        found.append(node.right)
        node = node.left
    return [node, *reversed(found)]


_Terms: TypeAlias = list[frozenset[Node]]


class _Expansion:
    def __init__(
        self,
        resolve: Callable[[str], str],
        members: Callable[[Node], Sequence[Node]],
        forms_groups: Callable[[Node], bool],
        dot: Sequence[str] = (),
    ) -> None:
        self.resolve = resolve
        self.members = members
        self.forms_groups = forms_groups
        self.spellings: dict[str, Node] = {}
        self.dot = dot
        self.first: Product = ()
        self.intercept = True
        self.order: dict[Node, int] = {}

    def terms(self, node: Node) -> tuple[Product, ...]:
        """As R orders them: by degree, and within a term by each variable's first mention."""
        written = [tuple(sorted(term, key=self.order.__getitem__)) for term in self.sum(node)]
        self.first = written[0] if written else ()
        return tuple(sorted(written, key=len))

    def sum(self, node: Node) -> _Terms:
        signed = []
        while isinstance(node, Binary) and node.operator in ("+", "-"):
            signed.append((node.operator, node.right))
            node = node.left
        signed.append((node.operator, node.operand) if isinstance(node, Unary) else ("+", node))
        terms: dict[frozenset[Node], None] = {}
        for sign, part in reversed(signed):
            if sign == "!":
                raise _needs_identity(node)
            if part in (Constant(0), Constant(1)):
                self.intercept = (part == Constant(1)) == (sign == "+")
            elif sign == "+":
                terms.update(dict.fromkeys(self.product(within_depth(part))))
            else:
                for term in self.product(within_depth(part)):
                    terms.pop(term, None)
            if len(terms) > MAX_TERMS:
                raise too_many_terms()
        return list(terms)

    def product(self, node: Node) -> _Terms:
        match node:
            case Group(inner):
                return self.sum(inner)
            case Name("."):
                return [self.variable(Name(name)) for name in self.dot]
            case Name() | Call():
                return list(dict.fromkeys(map(self.variable, self.members(node))))
            case Binary("/", left, right) if names_in(left) and names_in(right):
                first, second = self.product(left), self.product(right)
                # Between two measurements, the writer almost surely means their ratio.
                if any(map(self.forms_groups, frozenset().union(*first, *second))):
                    return list(dict.fromkeys(first + _crossed([frozenset().union(*first)], second)))
            case Binary(":" | "*" as operator, left, right):
                first, second = self.product(left), self.product(right)
                crossed = _crossed(first, second)
                return crossed if operator == ":" else list(dict.fromkeys(first + second + crossed))
            case Binary("^", base, Constant(float(power))) if power >= 1 and power.is_integer():
                result = terms = self.product(base)
                if len(terms) > 1:
                    for _ in range(min(int(power), len(terms)) - 1):
                        result = _crossed(result, terms)
                    return result
        raise _needs_identity(node)

    def variable(self, node: Node) -> frozenset[Node]:
        node = self.as_first_spelt(node)
        self.order.setdefault(node, len(self.order))
        return frozenset([node])

    def as_first_spelt(self, node: Node) -> Node:
        return self.spellings.setdefault(self.resolve(node.name), node) if isinstance(node, Name) else node


def _crossed(first: _Terms, second: _Terms) -> _Terms:
    if len(first) * len(second) > 20 * MAX_TERMS:
        raise too_many_terms()
    return list(dict.fromkeys(one | other for one in first for other in second))


def _needs_identity(node: Node) -> ReportError:
    text = text_of(within_depth(node))
    if not any(isinstance(each, Name) for each in walk(node)):
        return ReportError(
            f"`{text}` is not a term",
            "For arithmetic write I(2 * x). A column whose name is a number goes in backticks.",
        )
    remedy = f"Write I({text})."
    if isinstance(node, Binary) and node.operator == "/" and not isinstance(node.right, Constant):
        outer, inner = text_of(node.left), text_of(node.right)
        remedy = f"For the ratio write I({text}); for nesting, {outer} + {outer}:{inner}."
    return ReportError(f"in a formula, `{text}` does not mean arithmetic", remedy)
