"""One formula for several models: fixest's `sw`, `sw0`, `csw`, `csw0` and `c(y1, y2) ~`."""

import itertools
import math
from collections.abc import Callable, Sequence

from report.errors import ReportError
from report.language.nodes import Call, Node, text_of, ungrouped, walk
from report.spec.formula_parts import FormulaParts, Sum, added, spliced

MAX_MODELS = 2_000
#: For a number of arguments, which of them each model has.
STEPWISE: dict[str, Callable[[int], list[slice]]] = {
    "sw": lambda count: [slice(i, i + 1) for i in range(count)],
    "sw0": lambda count: [slice(0), *(slice(i, i + 1) for i in range(count))],
    "csw": lambda count: [slice(i + 1) for i in range(count)],
    "csw0": lambda count: [slice(i) for i in range(count + 1)],
}


def too_many_models() -> ReportError:
    return ReportError(
        f"the spec has more than the limit of {MAX_MODELS:,} models",
        "Use fewer stepwise terms or outcomes, or split the spec.",
    )


def variants(parts: FormulaParts) -> list[FormulaParts] | None:
    """None for a formula of one model. Outcomes change slowest, then effects, and the terms fastest.

    A call that is written twice takes the same step in both places.
    """
    outcomes = _outcomes(parts.outcome)
    calls = dict.fromkeys(call for part in (*parts.sums[1:], parts.terms) for call in _calls(part))
    if outcomes is None and not calls:
        return None
    choices = [_choices(call) for call in calls]
    outcomes = outcomes or [parts.outcome]
    if len(outcomes) * math.prod(map(len, choices)) > MAX_MODELS:
        raise too_many_models()
    found = []
    for outcome, picks in itertools.product(outcomes, itertools.product(*choices)):
        chosen: dict[Node, Sum] = {
            call: added(call.arguments[pick]) for call, pick in zip(calls, picks, strict=True)
        }
        found.append(FormulaParts(outcome, *(spliced(part, chosen.get) for part in parts.sums)))
    return found


def _is_stepwise(node: Node) -> bool:
    return isinstance(node, Call) and node.function in STEPWISE


def _outcomes(outcome: Node) -> Sequence[Node] | None:
    if not (isinstance(outcome, Call) and outcome.function in ("c", "sw")):
        _refuse_inside(outcome)
        return None
    if not outcome.arguments or outcome.keywords:
        raise ReportError(f"`{text_of(outcome)}` must list the outcomes", "Write `c(y1, y2) ~ x`.")
    return [ungrouped(each) for each in outcome.arguments]


def _calls(part: Sum) -> list[Call]:
    found = []

    def note(node: Node) -> None:
        if isinstance(node, Call):
            for inner in node.arguments:
                _refuse_inside(inner)
            if _is_stepwise(node):
                found.append(node)

    spliced(part, note)
    return found


def _refuse_inside(node: Node) -> None:
    if misplaced := next(filter(_is_stepwise, walk(node)), None):
        raise ReportError(
            f"`{text_of(misplaced)}` cannot stand here",
            "Put it among the terms, outside any function: `c(y1, y2) ~ x + sw(log(a), log(b))`.",
        )


def _choices(call: Call) -> list[slice]:
    choices = STEPWISE[call.function](len(call.arguments))
    if call.keywords or not choices:
        raise ReportError(f"`{text_of(call)}` must list terms", f"Write `{call.function}(a, b)`.")
    return choices
