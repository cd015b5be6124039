"""A sample in which some columns take other rows' values, and all that is made from them follows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.data.dataset import Dataset
from report.data.index import HIDDEN
from report.data.variables import Variable, variable_of
from report.errors import NotApplicable
from report.language.nodes import Name, names_in
from report.modeling.blocks import Array, blocks_of
from report.modeling.design import level_codes, matrix
from report.modeling.sample import Sample
from report.modeling.selection import Selection
from report.modeling.shared import SharedWork
from report.text.phrases import Phrase

_KEPT = f"{HIDDEN}in_sample"


class Reassignment:
    """Moves the values of `columns` between the data's rows. The sample keeps its rows, outcome and weights.

    `sources` gives, for each row of the data, the row whose values it takes. `places` are the sample's rows
    among those. `moving` are the columns of X that change, and `reads_other_rows` says if a lag does.
    """

    def __init__(self, sample: Sample, columns: Sequence[str]) -> None:
        self._sample, self._columns, data = sample, list(columns), sample.data
        self._frame = data.frame.collect()
        places = sample.select(pl.int_range(pl.len()).alias(_KEPT)).collect()
        self.places: NDArray[np.intp] = places.to_series().to_numpy()
        if fixed := [each for each in sample.selection.plan.absorbed_variables if self._follows(each)]:
            raise NotApplicable(f"the fixed effect `{fixed[0].name}` would move too", "Name another term.")
        self.moving, self._moving_instruments = (
            [place for place, term in enumerate(terms) if any(self._follows(p.variable) for p in term.parts)]
            for terms in (sample.terms, sample.instruments)
        )
        self._terms = [
            *(sample.terms[place] for place in self.moving),
            *(sample.instruments[place] for place in self._moving_instruments),
        ]
        variables = list(dict.fromkeys(part.variable for term in self._terms for part in term.parts))
        self._derived: dict[str, pl.Expr] = {}
        self._derive([name for variable in variables for name in variable.columns])
        own = self._frame.select(self._coded(each).alias(str(at)) for at, each in enumerate(variables))
        self._values = {each: column.to_numpy() for each, column in zip(variables, own, strict=True)}
        self._taken = [v for v in variables if isinstance(v.node, Name) and v.columns[0] in self._columns]
        self._computed = [v for v in variables if self._follows(v) and v not in self._taken]
        exprs = [*self._derived.values(), *(each.expr for each in self._computed)]
        self.reads_other_rows = not all(each.meta.is_row_separable(schema=data.schema) for each in exprs)
        self._check()

    def _follows(self, variable: Variable) -> bool:
        """Whether it is made from a moving column, by any chain of recipes."""
        data = self._sample.data
        moving, seen = {data.columns[name].key for name in self._columns}, set()
        pending = [data.columns[name] for name in variable.columns]
        while pending:
            column = pending.pop()
            if column.key not in seen and (recipe := column.recipe):
                names = filter(None, map(recipe.before.find, names_in(recipe.node)))
                pending += (recipe.before.columns[name] for name in names)
            seen.add(column.key)
        return bool(seen & moving)

    def _coded(self, variable: Variable) -> pl.Expr:
        levels = self._sample.levels.get(variable)
        return (level_codes(variable.expr, levels) if levels else variable.number).cast(pl.Float64)

    def _derive(self, names: Sequence[str]) -> None:
        """Find the recipes of the columns that follow, each after those that it needs."""
        data = self._sample.data
        for name in names:
            recipe = data.columns[name].recipe
            if recipe and name not in (*self._columns, *self._derived) and self._follows(data.column(name)):
                made = variable_of(recipe.node, recipe.before)
                if any(data.names_by_key.get(recipe.before.columns[c].key) != c for c in made.columns):
                    raise _cannot_follow(name)
                self._derive(made.columns)
                self._derived[name] = made.expr

    def _check(self) -> None:
        """A lag or a mean that was taken before rows were filtered out cannot be worked out again."""
        whole, rebuilt = self._sample.whole, self._built(np.arange(self._frame.height))
        for at, place in enumerate(self.moving):
            if not np.allclose(rebuilt[:, at], whole.X[:, place], rtol=1e-9, atol=0):
                raise _cannot_follow(self._terms[at].name)

    def _moved(self, sources: NDArray[np.intp]) -> pl.DataFrame:
        frame = self._frame.with_columns(self._frame[name].gather(sources) for name in self._columns)
        for name, expr in self._derived.items():
            frame = frame.with_columns(expr.alias(name))
        return frame

    def _built(self, sources: NDArray[np.intp]) -> Array:
        values = {
            variable: column[sources[self.places] if variable in self._taken else self.places]
            for variable, column in self._values.items()
        }
        if self._computed:
            found = self._moved(sources).select(
                self._coded(v).alias(str(i)) for i, v in enumerate(self._computed)
            )
            values |= {v: c.to_numpy()[self.places] for v, c in zip(self._computed, found, strict=True)}
        if not all(np.isfinite(column).all() for column in values.values()):
            raise NotApplicable(Phrase("resampling.placebo.undefined"))
        return matrix(self._terms, values, self._sample.levels, len(self.places))

    def columns(self, sources: NDArray[np.intp]) -> Array:
        """The `moving` columns of X. It declines if a value is missing or undefined."""
        return self._built(sources)[:, : len(self.moving)]

    def sample(self, sources: NDArray[np.intp]) -> Sample:
        """Both X and the data are changed, as an estimator may read either."""
        sample, built = self._sample, self._built(sources)
        X, Z = sample.whole.X.copy("F"), None if sample.whole.Z is None else sample.whole.Z.copy("F")
        X[:, self.moving] = built[:, : len(self.moving)]
        if Z is not None:
            Z[:, self._moving_instruments] = built[:, len(self.moving) :]
        kept = np.zeros(self._frame.height, dtype=bool)
        kept[self.places] = True
        data: Dataset = replace(
            sample.data, frame=self._moved(sources).with_columns(pl.Series(_KEPT, kept)).lazy()
        )
        old = sample.selection
        plan = replace(old.plan, data=data, subset_rows=None, shared=SharedWork())
        selection = Selection(
            plan, pl.col(_KEPT), old.n, old.lost, old.outside_subset, old.singletons, old.effects
        )
        return replace(sample, selection=selection, blocks=blocks_of(replace(sample.whole, X=X, Z=Z)))


def _cannot_follow(name: str) -> NotApplicable:
    return NotApplicable(
        f"`{name}` is made from the permuted column, and cannot be made again after the steps that follow it",
        "Write it in the formula, or derive it in the last transform.",
    )
