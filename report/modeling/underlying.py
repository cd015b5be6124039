"""A model's predictors as functions of the variables beneath them: age beneath `age` and `I(age^2)`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from report.data.columns import Recipe
from report.data.dataset import Dataset
from report.data.variables import Variable, variable_of
from report.language.calculus import Function, Smooth, is_smooth, smooth
from report.language.functions import WRAPPERS, is_summary, standardized
from report.language.nodes import Binary, Call, Name, Node, children, names_in, ungrouped
from report.modeling.sample import Sample

#: Derived columns that build on one another are followed for at most this many steps in all.
_MAX_RECIPES = 200


@dataclass(frozen=True)
class Underlying:
    """A model's predictors as functions of the variables beneath them.

    `columns` hold what the `functions` read, by place. The places in `variables` can be varied.

    The others are held fixed: constants, and the means and deviations that standardise a variable.
    """

    columns: tuple[pl.Expr, ...]
    variables: Mapping[int, Variable]
    functions: Mapping[Variable, Smooth]
    reads: Mapping[Variable, frozenset[int]]


def underlying(sample: Sample) -> Underlying:
    """What is not smooth, such as a condition or a lag, counts as a variable of its own."""
    columns = [
        sample.data.columns[name] for v in sample.predictors for name in _plain_columns(v, sample.data)
    ]
    tracer = _Tracer(sample.data, {column.key for column in columns})
    functions, reads = {}, {}
    for predictor in sample.prediction_inputs:
        tracer.read, tracer.recipes = set(), 0
        if predictor.is_factor:
            functions[predictor] = Smooth(tracer.varying(_unwrapped(predictor.node), sample.data))
        else:
            functions[predictor] = tracer.traced(predictor.node, sample.data)
        reads[predictor] = frozenset(tracer.read)
    return Underlying(tuple(tracer.columns), tracer.variables, functions, reads)


def _plain_columns(variable: Variable, data: Dataset) -> Iterator[str]:
    yield from variable.columns
    yield from filter(None, [data.find(variable.lineage.base)])


def _unwrapped(node: Node) -> Node:
    match node := ungrouped(node):
        case Call(function, (inner,), ()) if function in WRAPPERS:
            return _unwrapped(inner)
    return node


def _spelled_out(node: Node) -> Node:
    match node:
        case Call("scale", (x, *_)):
            return standardized(x, node)
        case Call("log", (x, base), ()) | Call("log", (x,), (("base", base),)):
            return Binary("/", Call("log", (x,)), Call("log", (base,)))
    return node


def _is_arithmetic(node: Node) -> bool:
    """Smooth in its columns throughout, with no summary by group."""
    node = _spelled_out(node)
    if is_summary(node):
        return isinstance(node, Call) and not node.keywords
    if isinstance(node, Name) or not names_in(node):
        return True
    return is_smooth(node) and all(map(_is_arithmetic, children(node)))


@dataclass
class _Tracer:
    """`used` are the keys of the columns that the model names, or is plainly made from."""

    data: Dataset
    used: set[object]
    columns: list[pl.Expr] = field(default_factory=list)
    variables: dict[int, Variable] = field(default_factory=dict)
    read: set[int] = field(default_factory=set)
    recipes: int = 0

    def traced(self, node: Node, source: Dataset) -> Smooth:
        return smooth(node, lambda each: self._leaf(each, source))

    def _leaf(self, node: Node, source: Dataset) -> Function | None:
        if is_summary(node) or not any(map(source.find, names_in(node))):
            expr = variable_of(node, source).expr
            # A transform's mean is of the rows that there were then.
            return self._held(
                expr if source is self.data else pl.lit(source.frame.select(expr).collect().item())
            )
        if (spelled_out := _spelled_out(node)) is not node:
            return self.traced(spelled_out, source).function
        # Arithmetic on dates is in days, so it is not that of their own numbers.
        if is_smooth(node) and all(variable_of(each, source).type != "date" for each in children(node)):
            return None
        if isinstance(node, Name):
            column = source.columns[source.resolve(node.name)]
            if column.recipe and not column.is_factor and self._is_followed(column.recipe):
                self.recipes += 1
                return self._through(column.recipe, self._current(node.name, source))
        return self.varying(node, source)

    def _is_followed(self, recipe: Recipe) -> bool:
        """`log_x`, and `x * z` beside `x`, are followed. A ratio of two other columns stands for itself."""
        before, is_demeaned = recipe.before, recipe.demeaned_by is not None
        node = children(recipe.node)[0] if is_demeaned else recipe.node
        names = list(filter(None, map(before.find, names_in(node))))
        if self.recipes >= _MAX_RECIPES or not _is_arithmetic(node):
            return False
        if not all(self._current(name, before) for name in names):
            return False
        bases = (before.find(before.column(name).lineage.base) or name for name in names)
        return is_demeaned or any(before.columns[name].key in self.used for name in (*names, *bases))

    def _through(self, recipe: Recipe, name: str) -> Function:
        if recipe.demeaned_by is None:
            return self.traced(recipe.node, recipe.before).function
        plain = children(recipe.node)[0]
        value = self.traced(plain, recipe.before).function
        mean = self._held(pl.col(self._current(names_in(plain)[0], recipe.before)) - pl.col(name))
        return lambda parameters, columns: np.subtract(value(parameters, columns), mean(parameters, columns))

    def _current(self, name: str, source: Dataset) -> str:
        """The name that an earlier column has now; empty if it was overwritten or dropped."""
        return self.data.names_by_key.get(source.columns[source.resolve(name)].key, "")

    def varying(self, node: Node, source: Dataset) -> Function:
        variable = variable_of(
            Name(self._current(node.name, source)) if isinstance(node, Name) else node, self.data
        )
        place = next(
            (at for at, known in self.variables.items() if known.name == variable.name), len(self.columns)
        )
        if place == len(self.columns):
            self.variables[place] = variable
            self.columns.append(variable.expr)
        self.read.add(place)
        return lambda _, columns: columns[place]

    def _held(self, expr: pl.Expr) -> Function:
        place = len(self.columns)
        self.columns.append(expr.cast(pl.Float64))
        return lambda _, columns: columns[place]
