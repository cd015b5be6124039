"""The one grammar, with R's operator precedence."""

import re
from typing import NoReturn

from report.errors import ReportError
from report.language.nodes import (
    Binary,
    Call,
    Constant,
    Group,
    Member,
    Name,
    Node,
    Param,
    Unary,
    children,
    text_of,
)
from report.language.tokens import Token, tokenize

MAX_DEPTH = 100
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_BINDING = {
    **{"=": 1, "~": 2, "|": 3, "&": 4},
    **dict.fromkeys(COMPARISONS, 6),
    **{"+": 7, "-": 7, "*": 8, "/": 8, "%in%": 9, "%%": 9, ":": 10, "^": 12},
}
_PREFIX_BINDING = {"!": 5, "-": 11, "+": 11}
_CONSTANTS = {"TRUE": True, "FALSE": False, "true": True, "false": False, "NA": None}
_WORD_OPERATORS = {"and": "&", "or": "|", "not": "!", "in": "%in%"}


def parse(source: str) -> Node:
    return within_depth(_whole(_Parser(source)))


def parse_unbounded(source: str) -> Node:
    """For formulas, whose long sums are taken apart in a loop and so need no bound."""
    return _whole(_Parser(source, is_formula=True))


def _whole(parser: "_Parser") -> Node:
    node = parser.expression(0, 0)
    if parser.next.kind != "end":
        parser.reject()
    return node


def within_depth(node: Node) -> Node:
    level = [node]
    for _ in range(MAX_DEPTH):
        level = [child for each in level for child in children(each)]
        if not level:
            return node
    raise _too_deep()


def _too_deep() -> ReportError:
    return ReportError(
        f"the expression is deeper than the limit of {MAX_DEPTH} operations",
        "Split it into steps with `derive`.",
    )


def _generated(call: Call) -> Name:
    """residuals(m) is the name of a column, which is added to the data once m is fitted."""
    match call:
        case Call(part, (Name(model),), ()):
            return Name(f"{part}({model})")
        case Call(part, (Member(Name(family), variant),), ()):
            return Name(f"{part}({family}[{variant}])")
    raise ReportError(
        f"`{call.function}` takes the name of one model", f"Write it as in {call.function}(first)."
    )


class _Parser:
    def __init__(self, source: str, *, is_formula: bool = False) -> None:
        self.is_formula = is_formula
        self.tokens = tokenize(source)
        self.position = 0

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def take(self) -> Token:
        self.position += 1
        return self.tokens[self.position - 1]

    def accept(self, operator: str) -> bool:
        if found := (self.next.kind, self.next.text) == ("operator", operator):
            self.position += 1
        return found

    def close(self, bracket: str) -> None:
        if self.next.kind == "end":
            raise ReportError("a bracket is never closed", f"Add `{bracket}`.")
        if not self.accept(bracket):
            self.reject()

    def reject(self) -> NoReturn:
        token, before = self.next, self.tokens[self.position - 1]
        if token.kind == "end":
            cause = f"the expression ends after `{before.text}`" if self.position else "nothing is written"
            raise ReportError(cause, "Complete it with a name or a number.")
        if word := next((each.text for each in (token, before) if each.text in _WORD_OPERATORS), None):
            remedy = f"Write `{_WORD_OPERATORS[word]}` in place of `{word}`."
        elif token.kind == "operator":
            remedy = "Check the brackets, and that each operator has a value on both sides."
        elif re.fullmatch(r"\d{4}(?:[QqMm]\d\d?|年.*)", period := before.text + token.text):
            remedy = f'A period goes in quotes: "{period}".'
        else:
            remedy = "Put an operator such as + or * before it. A name with spaces goes in backticks."
        raise ReportError(f"unexpected `{token.text}` at character {token.start + 1}", remedy)

    def expression(self, floor: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise _too_deep()
        left = self.operand(depth)
        while self.next.kind == "operator" and _BINDING.get(self.next.text, 0) > floor:
            operator = self.take().text
            if operator in COMPARISONS and isinstance(left, Binary) and left.operator in COMPARISONS:
                raise ReportError("comparisons cannot be chained", "Write `a < x & x < b`.")
            right = self.expression(_BINDING[operator] - (operator == "^"), depth + 1)
            left = Binary(operator, left, right)
        return left

    def operand(self, depth: int) -> Node:
        if self.next.kind == "operator" and self.next.text in _PREFIX_BINDING:
            operator = self.take().text
            return Unary(operator, self.expression(_PREFIX_BINDING[operator], depth + 1))
        if self.accept("("):
            inner = self.expression(0, depth + 1)
            self.close(")")
            return Group(inner)
        if self.accept("$"):
            if self.next.kind not in ("name", "quoted"):
                self.reject()
            return Param(self.take().text)
        if self.next.kind in ("operator", "end"):
            self.reject()
        token = self.take()
        if token.kind in ("number", "text"):
            return Constant(float(token.text) if token.kind == "number" else token.text)
        if token.kind == "name" and token.text in _CONSTANTS:
            return Constant(_CONSTANTS[token.text])
        if token.kind == "name" and self.accept("("):
            call = self.call(token.text, depth)
            if call.function in ("residuals", "fitted"):
                return _generated(call)
            return self.with_slopes(self.with_level(call), depth)
        return self.members(self.with_slopes(Name(token.text), depth))

    def with_slopes(self, groups: Node, depth: int) -> Node:
        """fixest's `state[year]` and `state[[year]]`."""
        if not (self.is_formula and self.accept("[")):
            return groups
        if self.next.kind in ("text", "number"):
            self.position -= 1
            return groups
        opener = "[[" if self.accept("[") else "["
        variables = [self.expression(0, depth + 1)]
        while self.accept(","):
            variables.append(self.expression(0, depth + 1))
        for _ in opener:
            self.close("]")
        return Call(opener, (groups, *variables))

    def call(self, function: str, depth: int) -> Call:
        arguments, keywords = [], []
        if not self.accept(")"):
            while True:
                match self.expression(0, depth + 1):
                    case Binary("=", Name(key), value) if function != "ifelse":
                        keywords.append((key, value))
                    case argument:
                        arguments.append(argument)
                if not self.accept(","):
                    break
            self.close(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def touches(self) -> bool:
        return self.next.start == self.tokens[self.position - 1].end

    def with_level(self, call: Call) -> Node:
        """A term such as `factor(year)1950` is one name."""
        if self.next.kind in ("name", "number") and self.touches():
            return Name(text_of(within_depth(call)) + self.take().text)
        return call

    def members(self, node: Node) -> Node:
        while True:
            if self.accept("["):
                if self.next.kind not in ("text", "number"):
                    raise ReportError("unexpected name inside [ ]", 'Quote it, as in m.coef["log(x)"].')
                node = Member(node, self.take().text)
                self.close("]")
            elif self.next.kind == "name" and self.next.text.startswith(".") and self.touches():
                node = Member(node, self.take().text[1:])
            else:
                return node
