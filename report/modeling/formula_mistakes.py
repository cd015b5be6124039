"""Formulas that can be fitted as written, but would not give what their writers mean."""

from collections.abc import Iterable, Sequence

from report.data.dataset import Dataset
from report.data.scopes import RowScope
from report.data.variables import Variable
from report.errors import ReportError
from report.language.compiler import periods_back
from report.language.functions import arguments_of, is_summary
from report.language.nodes import Call, Name, Node, children

Products = tuple[tuple[Variable, ...], ...]
#: A column's key, and how many periods back it is read.
_Input = tuple[object, int]


def _text(product: Sequence[Variable]) -> str:
    return ":".join(variable.name for variable in product)


def _sum(products: Iterable[Sequence[Variable]]) -> str:
    return " + ".join(map(_text, products))


def refuse_instruments_as_effects(outcome: Variable, regressors: Products, effects: Products) -> None:
    """R's ivreg lists instruments after the bar, where fixest and we list fixed effects."""
    data = outcome.data
    index = {data.time, data.unit}
    shared = [each for each in regressors if set(each) in map(set, effects)]
    endogenous = [each for each in regressors if each not in shared]
    instruments = [each for each in effects if set(each) not in map(set, shared)]
    repeats = [each for each in shared if not all(set(v.inputs) <= index for v in each)]
    if repeats and 1 <= len(endogenous) <= len(instruments):
        raise ReportError(
            f"`{_text(repeats[0])}` is on both sides of `|`, as in ivreg's list of instruments, "
            "but here what follows `|` is fixed effects",
            f"For instruments, write `{outcome.name} ~ {_sum(shared)} | {_sum(endogenous)} ~ "
            f"{_sum(instruments)}`. For fixed effects, remove `{_sum(shared)}` before the `|`.",
        )
    for variable in (variable for effect in effects for variable in effect):
        if variable.is_factor or variable.type != "number" or set(variable.inputs) <= index:
            continue
        is_whole = isinstance(variable.node, Name) and data.schema[variable.columns[0]].is_integer()
        if (
            not is_whole
            and data.frame.select((variable.expr != variable.expr.round()).any()).collect().item()
        ):
            raise ReportError(
                f"`{variable.name}` follows `|`, where fixed effects go, but holds fractions, not groups",
                f"For an instrument, write `{outcome.name} ~ CONTROLS | ENDOGENOUS ~ {variable.name}`. "
                f"For a fixed effect of each of its values, write `| factor({variable.name})`.",
            )


def refuse_endogenous_controls(regressors: Products, endogenous: Products, data: Dataset) -> None:
    """A term that is made from an instrumented variable is endogenous too. Its lags and means need not be."""
    if not endogenous:
        return
    known: dict[object, frozenset[_Input]] = {}

    def inputs(product: Sequence[Variable]) -> frozenset[_Input]:
        return frozenset().union(*(_inputs(variable.node, data, known) for variable in product))

    for instrumented in endogenous:
        own = inputs(instrumented)
        if term := next((each for each in regressors if own and own <= inputs(each)), None):
            raise ReportError(
                f"`{_text(term)}` is made from `{_text(instrumented)}`, which is instrumented, "
                "so it needs an instrument too",
                f"Move it after the `|`, and add an instrument for it, as in "
                f"`… | {_text(instrumented)} + {_text(term)} ~ …`. For x:w, that is z:w.",
            )


def _inputs(node: Node, data: Dataset, known: dict[object, frozenset[_Input]]) -> frozenset[_Input]:
    if isinstance(node, Name):
        if (name := data.find(node.name)) is None:
            return frozenset()
        column = data.columns[name]
        if column.key not in known:
            recipe = column.recipe
            own = _inputs(recipe.node, recipe.before, known) if recipe else frozenset([(column.key, 0)])
            known[column.key] = own
        return known[column.key]
    if is_summary(node):
        return frozenset()
    if isinstance(node, Call) and node.function in ("lag", "lead", "diff"):
        back = periods_back(node, RowScope(data))
        now = _inputs(arguments_of(node)["x"], data, known)
        earlier = frozenset((key, periods + back) for key, periods in now)
        return earlier | now if node.function == "diff" else earlier
    return frozenset().union(*(_inputs(child, data, known) for child in children(node)))
