"""Choosing a model's rows, once, and counting those that are lost under their reasons."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from report.data.columns import Lost
from report.data.index import HIDDEN, ROW
from report.data.variables import Variable
from report.errors import ReportError
from report.language.nodes import Name
from report.modeling.design import product_label
from report.modeling.groups import Groups, numbered
from report.modeling.plan import Plan
from report.modeling.undefined import undefined_value
from report.text.phrases import Phrase, Text

_KEEP = f"{HIDDEN}keep"


@dataclass(frozen=True)
class Extent:
    """A number's range and its unweighted mean, in the sample."""

    min: float
    max: float
    mean: float


@dataclass(frozen=True)
class Selection:
    """`keep` is true of the chosen rows of the plan's data. `outside_subset` is a part of `lost`."""

    plan: Plan
    keep: pl.Expr | None
    n: int = 0
    lost: tuple[Lost, ...] = ()
    outside_subset: int = 0
    singletons: int = 0
    effects: tuple[Groups, ...] = ()
    extents: Mapping[Variable, Extent] = field(default_factory=dict)

    def select(self, *exprs: pl.Expr) -> pl.LazyFrame:
        """Evaluated before rows are left out, so that lags and means see the whole of the data."""
        if self.keep is None:
            return self.plan.data.frame.with_columns(exprs).select(expr.meta.output_name() for expr in exprs)
        chosen = (
            self.plan.frame_for(*exprs, self.keep).with_columns(*exprs, self.keep.alias(_KEEP)).filter(_KEEP)
        )
        return chosen.select(expr.meta.output_name() for expr in exprs)

    def groups(self, variables: Sequence[Variable]) -> Groups:
        # A column keeps its own type: as a float, two long identifiers could become one.
        exprs = [
            pl.col(v.columns[0]) if isinstance(v.node, Name) and v.columns else v.expr for v in variables
        ]
        columns = self.select(*(e.alias(str(i)) for i, e in enumerate(exprs))).collect() if exprs else None
        label = product_label([variable.label for variable in variables])
        numbering = numbered([] if columns is None else columns.get_columns(), self.n)
        return Groups(":".join(variable.name for variable in variables), label, *numbering)


def select_rows(plan: Plan) -> Selection:
    selection = _usable(plan)
    if selection.n and plan.effects:
        selection = _without_singletons(selection)
    if not selection.n:
        reasons = "; ".join(f"{lost.rows:,} {lost.reason}" for lost in selection.lost) or "the data have none"
        raise ReportError(
            f"no rows are left for the model: {reasons}", "Check the subset, and the columns that it uses."
        )
    return replace(selection, extents=_extents(selection))


def _usable(plan: Plan) -> Selection:
    rules: list[tuple[Text, pl.Expr]] = []
    if plan.subset is not None:
        rules.append((Phrase("model.lost.subset", condition=plan.subset_text), plan.subset.fill_null(False)))
    for variable in plan.variables:
        rules.append((Phrase("model.lost.missing", name=variable.name), variable.expr.is_not_null()))
    if plan.weights:
        rules.append((Phrase("model.lost.zero_weight"), plan.weights.expr != 0))
    frame = plan.frame_for(*(rule for _, rule in rules))
    passed_over = 0 if frame is plan.data.frame else plan.data.rows - frame.select(pl.len()).collect().item()
    # Most rules lose no row, and dropping those spares every later pass their cost.
    holds = frame.select(rule.all().alias(str(i)) for i, (_, rule) in enumerate(rules)).collect().row(0)
    holds = (holds[0] and not passed_over, *holds[1:])
    rules = [rule for rule, always in zip(rules, holds, strict=True) if not always]
    if not rules:
        return Selection(plan, None, plan.data.rows)
    first_broken = pl.coalesce(pl.when(~rule).then(place) for place, (_, rule) in enumerate(rules))
    counted = frame.with_columns(first_broken.alias(_KEEP)).group_by(_KEEP).len().collect()
    counts = Counter(dict(counted.iter_rows())) + Counter({0: passed_over})
    lost = tuple(Lost(reason, counts[place]) for place, (reason, _) in enumerate(rules) if place in counts)
    outside = counts.get(0, 0) if plan.subset is not None and not holds[0] else 0
    return Selection(plan, pl.all_horizontal(rule for _, rule in rules), counts.get(None, 0), lost, outside)


def _without_singletons(selection: Selection) -> Selection:
    """A row alone in its group is fitted exactly, and would only flatter the errors (Correia, 2015)."""
    effects = tuple(map(selection.groups, selection.plan.effects))
    alone = np.zeros(selection.n, dtype=bool)
    sizes = [groups.sizes.copy() for groups in effects]
    while not selection.plan.from_demeaning and any((size == 1).any() for size in sizes):
        newly = ~alone & np.any([(s == 1)[g.codes] for s, g in zip(sizes, effects, strict=True)], axis=0)
        alone |= newly
        for size, groups in zip(sizes, effects, strict=True):
            np.subtract.at(size, groups.codes[newly], 1)
    if not (count := int(alone.sum())):
        return replace(selection, effects=effects)
    place = pl.int_range(pl.len()).alias(_KEEP + "_place")
    keep = ~place.is_in(selection.select(place).collect().to_series().filter(alone).implode())
    n = selection.n - count
    renumbered = (Groups(g.name, g.label, *numbered([pl.Series(g.codes[~alone])], n)) for g in effects)
    return replace(
        selection,
        keep=keep if selection.keep is None else selection.keep & keep,
        n=n,
        singletons=count,
        lost=(*selection.lost, Lost(Phrase("model.lost.singleton"), count)),
        effects=tuple(renumbered) if n else (),
    )


def _extents(selection: Selection) -> dict[Variable, Extent]:
    """The same pass finds undefined values, which make a mean undefined too."""
    plan = selection.plan
    numbers = [variable for variable in plan.variables if variable.type != "text"]
    if not numbers:
        return {}
    values = selection.select(*(v.number.alias(str(place)) for place, v in enumerate(numbers)))
    summaries = (getattr(pl.all(), name)().name.suffix(name) for name in ("min", "max", "mean"))
    low, high, mean = np.reshape(values.select(summaries).collect().row(0), (3, -1)).tolist()
    extents = dict(zip(numbers, map(Extent, low, high, mean), strict=True))
    for variable, extent in extents.items():
        if not np.isfinite([extent.min, extent.max, extent.mean]).all():
            raise undefined_value(variable, plan.data, selection.select)
    if plan.weights and extents[plan.weights].min < 0:
        rows = selection.select(pl.col(ROW), plan.weights.expr.alias("weight")).filter(pl.col("weight") < 0)
        negative = rows.collect()[ROW]
        raise ReportError(
            f"the weights `{plan.weights.name}` are negative in {len(negative):,} rows, "
            f"first in row {negative.min()!s}",
            "Weights must be zero or more: mend them, or leave those rows out with `filter`.",
        )
    return extents
