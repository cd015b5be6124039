"""Choosing a model's rows, once, and counting those that are lost under their reasons."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.data.columns import Lost
from report.data.index import HIDDEN, PERIOD, ROW, TIME
from report.data.summaries import Summary
from report.data.variables import Variable
from report.errors import ReportError
from report.language.nodes import Name
from report.modeling.design import product_label
from report.modeling.groups import Groups, numbered
from report.modeling.plan import Plan
from report.modeling.shared import SharedWork
from report.modeling.undefined import undefined_value
from report.text.phrases import Phrase, Text

_KEEP = f"{HIDDEN}keep"
_PERIODS = {"yearly": "year", "quarterly": "quarter", "monthly": "month", "weekly": "week", "daily": "day"}


@dataclass(frozen=True)
class Extent:
    """A number's range and its unweighted mean, in the sample."""

    min: float
    max: float
    mean: float


@dataclass(frozen=True, eq=False)
class Selection:
    """The rows of a plan's data that a model uses: those where `keep` is true.

    `outside_subset` is a part of `lost`. Selections with the same `key` have the same rows.
    """

    plan: Plan
    keep: pl.Expr | None
    n: int = 0
    lost: tuple[Lost, ...] = ()
    outside_subset: int = 0
    singletons: int = 0
    effects: tuple[Groups, ...] = ()
    key: Hashable = field(default_factory=object)

    def select(self, *exprs: pl.Expr) -> pl.LazyFrame:
        """Evaluated before rows are left out, so that lags and means see the whole of the data."""
        if self.keep is None:
            return self.plan.data.frame.with_columns(exprs).select(expr.meta.output_name() for expr in exprs)
        chosen = (
            self.plan.frame_for(*exprs, self.keep).with_columns(*exprs, self.keep.alias(_KEEP)).filter(_KEEP)
        )
        return chosen.select(expr.meta.output_name() for expr in exprs)

    def groups(self, variables: Sequence[Variable]) -> Groups:
        name = ":".join(variable.name for variable in variables)
        return self.plan.shared.once((self.key, "groups", name), lambda: self._numbered(name, variables))

    def _numbered(self, name: str, variables: Sequence[Variable]) -> Groups:
        # A column keeps its own type: as a float, two long identifiers could become one.
        exprs = [
            pl.col(v.columns[0]) if isinstance(v.node, Name) and v.columns else v.expr for v in variables
        ]
        columns = self.select(*(e.alias(str(i)) for i, e in enumerate(exprs))).collect() if exprs else None
        label = product_label([variable.label for variable in variables])
        return Groups(name, label, *numbered([] if columns is None else columns.get_columns(), self.n))

    @cached_property
    def extents(self) -> dict[Variable, Extent]:
        numbers = [variable for variable in self.plan.variables if variable.type != "text"]

        whole = _complete_columns(self.plan) if self.keep is None and not isinstance(self, Picked) else {}
        known = {
            variable: Extent(*np.array([summary.min, summary.max, summary.mean], dtype=float).tolist())
            for variable, summary in whole.items()
            if variable.type == "number" and variable not in self.plan.optional
        }
        rest = [variable for variable in numbers if variable not in known]

        def measure(places: list[int]) -> list[Extent]:
            values = self.select(*(self.plan.number(rest[place]).alias(str(place)) for place in places))
            summaries = (getattr(pl.all(), name)().name.suffix(name) for name in ("min", "max", "mean"))
            found = np.array(values.select(summaries).collect().row(0), dtype=float)
            return list(map(Extent, *found.reshape(3, -1).tolist()))

        keys = [(self.key, "extent", each.name, each in self.plan.optional) for each in rest]
        known |= zip(rest, self.plan.shared.together(keys, measure), strict=True)
        return {variable: known[variable] for variable in numbers}


@dataclass(frozen=True, eq=False, kw_only=True)
class Picked(Selection):
    """The rows of `source` at `places`, which may repeat. Each copy of one of `clusters` is a new group."""

    source: Selection
    places: NDArray[np.intp]
    clusters: Groups | None = None

    def select(self, *exprs: pl.Expr) -> pl.LazyFrame:
        return self.source.select(*exprs).collect()[self.places].lazy()

    def _numbered(self, name: str, variables: Sequence[Variable]) -> Groups:
        return self.regrouped(self.source.groups(variables))

    def regrouped(self, groups: Groups) -> Groups:
        codes = [pl.Series(groups.codes[self.places])]
        if self.clusters and groups.is_nested_in(self.clusters):
            codes.append(self._copies)
        return Groups(groups.name, groups.label, *numbered(codes, self.n))

    @cached_property
    def _copies(self) -> pl.Series:
        """How often each row has come before."""
        places = pl.DataFrame({"place": self.places})
        return places.select(pl.int_range(pl.len()).over("place")).to_series()


def pick(
    source: Selection, places: NDArray[np.intp], lost: Sequence[Lost] = (), clusters: Groups | None = None
) -> Selection:
    picked = Picked(
        # What is worked out for one resample is of no use to another, and must not be kept.
        replace(source.plan, shared=SharedWork()),
        None,
        len(places),
        (*source.lost, *lost),
        source.outside_subset,
        source.singletons,
        source=source,
        places=places,
        clusters=clusters,
    )
    return replace(picked, effects=tuple(map(picked.regrouped, source.effects)))


def select_rows(plan: Plan) -> Selection:
    selection = _usable(plan)
    if selection.n and plan.effects:
        effects = tuple(tuple(variable.name for variable in effect) for effect in plan.effects)
        key, usable = (selection.key, "effects", effects, plan.from_demeaning), selection
        selection = replace(plan.shared.once(key, lambda: _without_singletons(usable)), plan=plan)
    if not selection.n:
        reasons = "; ".join(f"{lost.rows:,} {lost.reason}" for lost in selection.lost) or "the data have none"
        raise ReportError(
            f"no rows are left for the model: {reasons}",
            f"{_period_advice(plan)}Check the subset, and the columns that it uses.",
        )
    _refuse_undefined(selection)
    return selection


def _period_advice(plan: Plan) -> str:
    """A lag finds nothing when the data's periods are finer than the steps of its series."""
    data = plan.data
    lags = (v for v in plan.variables if any(each.name in ("lag", "diff") for each in v.lineage.operations))
    if (lagged := next(lags, None)) is None or not data.time:
        return ""
    times = data.frame.select(TIME, PERIOD).drop_nulls().unique(PERIOD).sort(PERIOD).collect()
    if data.frequency:
        period = f"one {_PERIODS[data.frequency]}"
    elif times.height > 1 and times[TIME].dtype.is_numeric():
        step = (times[TIME][-1] - times[TIME][0]) / (times[PERIOD][-1] - times[PERIOD][0])
        period = f"a step of {step:g} in `{data.time}`"
    else:
        period = f"one value of `{data.time}`"
    within = f" of the same `{data.unit}`" if data.unit else ""
    return (
        f"`{lagged.name}` counts periods, and here a period is {period}. It is missing wherever the row that "
        f"many periods earlier{within} is absent or empty; for a longer step write lag(x, K). "
    )


def _complete_columns(plan: Plan) -> dict[Variable, Summary]:
    """The variables that are columns with no value missing. The data's own summaries spare them a pass."""
    names = {v: v.columns[0] for v in plan.variables if isinstance(v.node, Name) and v.columns}
    found = plan.data.summaries.of(names.values())
    return {variable: found[name] for variable, name in names.items() if found[name].n == plan.data.rows}


def _usable(plan: Plan) -> Selection:
    rules: list[tuple[Text, pl.Expr]] = []
    if plan.subset is not None:
        rules.append((Phrase("model.lost.subset", condition=plan.subset_text), plan.subset.fill_null(False)))
    complete = _complete_columns(plan)
    for variable in plan.variables:
        if variable not in plan.optional and variable not in complete:
            rules.append((Phrase("model.lost.missing", name=variable.name), variable.expr.is_not_null()))
    if plan.weights and not plan.keeps_zero_weights:
        rules.append((Phrase("model.lost.zero_weight"), plan.weights.expr != 0))
    frame = plan.frame_for(*(rule for _, rule in rules))
    passed_over = 0 if frame is plan.data.frame else plan.data.rows - frame.select(pl.len()).collect().item()
    scope = (plan.data, plan.subset_text, passed_over)
    keys = [(repr(reason), plan.weights and plan.weights.name) for reason, _ in rules]
    # Most rules lose no row, and dropping those spares every later pass their cost.
    holds = plan.shared.together(
        [(scope, "holds", key) for key in keys],
        lambda places: frame.select(rules[at][1].all().alias(str(at)) for at in places).collect().row(0),
    )
    broken = [place for place, always in enumerate(holds) if not always or (place == 0 and passed_over)]
    rules, key = [rules[place] for place in broken], (scope, tuple(keys[place] for place in broken))
    if not rules:
        return Selection(plan, None, plan.data.rows, key=key)
    counts: Counter[int | None] = Counter()
    if all(holds):
        # A `by` group with nothing missing: only rows that were passed over are lost.
        counts[None] = plan.data.rows - passed_over
    else:
        first_broken = pl.coalesce(pl.when(~rule).then(place) for place, (_, rule) in enumerate(rules))
        counted = frame.with_columns(first_broken.alias(_KEEP)).group_by(_KEEP).len()
        counts.update(dict(plan.shared.once((key, "counts"), counted.collect).iter_rows()))
    counts += Counter({0: passed_over})
    lost = tuple(Lost(reason, counts[place]) for place, (reason, _) in enumerate(rules) if place in counts)
    outside = counts.get(0, 0) if plan.subset is not None and broken[0] == 0 else 0
    keep = pl.all_horizontal(rule for _, rule in rules)
    return Selection(plan, keep, counts.get(None, 0), lost, outside, key=key)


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
        key=object(),
        singletons=count,
        lost=(*selection.lost, Lost(Phrase("model.lost.singleton"), count)),
        effects=tuple(renumbered) if n else (),
    )


def _refuse_undefined(selection: Selection) -> None:
    """An undefined value makes a mean undefined too."""
    plan, extents = selection.plan, selection.extents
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
