"""Variables, terms and curves as TeX."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import report
from report.kits.columns import Operation, Variable
from report.kits.stats import INTERCEPT, Part
from report.kits.text import Text, syntax, tex_text

_WRAPPERS = {
    "log": r"\ln {}",
    "log10": r"\log_{{10}} {}",
    "log1p": r"\ln(1 + {})",
    "diff": r"\Delta {}",
    "scale": r"z({})",
}
_FUNCTIONS = {"log": r"\ln", "log10": r"\log_{10}", "exp": r"\exp", "sin": r"\sin", "cos": r"\cos"}


@dataclass(frozen=True)
class Notation:
    """`symbols` maps a column or a term to its TeX. Any other is written as its label."""

    words: report.Words
    symbols: Mapping[str, str] = field(default_factory=dict)

    def variable(self, variable: Variable) -> str:
        if variable.name in self.symbols:
            return self.symbols[variable.name]
        lineage = variable.lineage
        if lineage.base not in self.symbols and isinstance(variable.label, str):
            return tex_text(variable.label)
        tex = self.symbols.get(lineage.base) or tex_text(lineage.label)
        is_bare = lineage.base in self.symbols
        for operation in reversed(lineage.operations):
            tex, is_bare = _applied(operation, tex, is_bare=is_bare), False
        return tex

    def term(self, term: report.Term) -> str:
        if term.name in self.symbols:
            return self.symbols[term.name]
        if not term.parts:
            return "" if term.name == INTERCEPT else self.text(term.label)
        return r" \times ".join(map(self._part, term.parts))

    def text(self, text: Text) -> str:
        return tex_text(self.words.text(text))

    def _part(self, part: Part) -> str:
        if part.name in self.symbols:
            return self.symbols[part.name]
        if part.level is None:
            return self.variable(part.variable)
        return tex_text(f"[{self.words.text(part.label)}]")

    def curve(self, node: syntax.Node, known: Mapping[syntax.Node, str]) -> str:
        """`known` holds the TeX of the parameters and of the pieces that are data."""

        def bare(inner: syntax.Node) -> str:
            return self.curve(inner if inner in known else syntax.ungrouped(inner), known)

        if node in known:
            return known[node]
        match node:
            case syntax.Group(inner):
                return rf"\left({bare(inner)}\right)"
            case syntax.Unary(operator, operand):
                return operator + self.curve(operand, known)
            case syntax.Binary("/", left, right):
                return rf"\frac{{{bare(left)}}}{{{bare(right)}}}"
            case syntax.Binary("^", left, right):
                return f"{{{self.curve(left, known)}}}^{{{bare(right)}}}"
            case syntax.Binary(operator, left, right):
                sign = r" \cdot " if operator == "*" else f" {operator} "
                return self.curve(left, known) + sign + self.curve(right, known)
            case syntax.Call("sqrt", (inner,)):
                return rf"\sqrt{{{bare(inner)}}}"
            case syntax.Call(name, (inner,)):
                function = "" if name == "I" else _FUNCTIONS.get(name, tex_text(name))
                return rf"{function}\left({bare(inner)}\right)"
        return tex_text(syntax.text_of(node))


def _applied(operation: Operation, tex: str, *, is_bare: bool) -> str:
    enclosed = tex if is_bare else f"({tex})"
    match operation.name:
        case "power":
            return f"{{{enclosed}}}^{{{operation.amount:g}}}"
        case "lag":
            return f"{{{enclosed}}}_{{t{-operation.amount:+g}}}"
        case "diff" if operation.amount != 1:
            return rf"\Delta_{{{operation.amount:g}}} {enclosed}"
        case "sqrt":
            return rf"\sqrt{{{tex}}}"
        case "demean":
            return rf"({tex} - \overline{{{tex}}}{'_g' if operation.by else ''})"
        case "log1p" | "scale":
            return _WRAPPERS[operation.name].format(tex)
    return _WRAPPERS[operation.name].format(enclosed)


def signed_sum(values: list[float], texts: list[str]) -> str:
    """`texts` are of the values' magnitudes: `a - b`, never `a + -b`."""
    signed = (f"{'-' if value < 0 else '+'} {text}" for value, text in zip(values, texts, strict=True))
    return " ".join(signed).removeprefix("+ ")
