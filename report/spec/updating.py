"""R's `update`: a formula in which `.` stands for the same part of another."""

from report.language.nodes import Binary, Node, walk, with_children
from report.spec.formula_parts import DOT, FormulaParts, Sum, as_one, is_variable, spliced
from report.spec.stepwise import STEPWISE


def updated(old: FormulaParts, new: FormulaParts, typed: FormulaParts) -> FormulaParts:
    """A part after a bar stays unless it is in `typed`, which is `new` before its params were filled in."""
    parts = zip(old.sums, new.sums, typed.sums, strict=True)
    sums = (_part(before, after) if is_written else before for before, after, is_written in parts)
    return FormulaParts(_outcome(old.outcome, new.outcome), *sums)


def _outcome(old: Node, new: Node) -> Node:
    return old if new == DOT else _in_place_of_dot(as_one((("+", old),)), new)


def _in_place_of_dot(old: Node, node: Node) -> Node:
    return old if node == DOT else with_children(node, lambda child: _in_place_of_dot(old, child))


def _part(old: Sum, new: Sum) -> Sum:
    if all(DOT not in walk(term) for _, term in new):
        return new
    return _simplified(spliced(new, lambda node: old if node == DOT else None))


def _simplified(terms: Sum) -> Sum:
    """`a + b - b` as `a`. To subtract a term that is not there stays, so that a misspelling is caught."""
    if not all(_is_one_term(term) for _, term in terms):
        return terms
    kept: dict[Node, str] = {}
    for sign, term in terms:
        if sign == "-" and kept.get(term) == "+":
            del kept[term]
        else:
            kept[term] = sign
    return tuple((sign, term) for term, sign in kept.items())


def _is_one_term(term: Node) -> bool:
    """Not so for `a * b`, `csw(a, b)` or `lag(x, 1:4)`, which may hold a term that is also written alone."""
    has_range = any(isinstance(each, Binary) and each.operator == ":" for each in walk(term))
    return is_variable(term) and not has_range and getattr(term, "function", "") not in STEPWISE
