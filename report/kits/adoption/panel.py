"""When each unit of a panel adopts a treatment, and which rows can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.data.index import HIDDEN, PERIOD
from report.language.nodes import value_text
from report.modeling.blocks import Array
from report.modeling.groups import Groups, numbered
from report.text.phrases import Text

Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

#: The adoption period of a unit that is not treated by the end of the sample.
NEVER = 2**40
#: A table of every unit in every period may have this many cells, or four for each row if that is more.
_MOST_CELLS = 50_000_000
_ALL_TREATED = report.Phrase("did.lost.all_treated")


@dataclass(frozen=True)
class Effects:
    """The average effect on the treated, and then the effect at each of `times` since adoption.

    `influence` has a row for each of those, with each unit's share of its error. `parameters` is the k of a
    regression's small-sample factor, and None for a method that has no such factor.
    """

    times: list[int]
    estimates: Array
    influence: Array
    parameters: int | None = None
    notes: Sequence[Text] = ()


@dataclass(frozen=True)
class Panel:
    """A sample whose X has a 0/1 treatment in `column`. `period` counts time, with any gaps left open.

    `period` and `treated` have a value for each row. `adopted` has each unit's first treated period.
    """

    sample: report.Sample
    column: int
    units: Groups
    period: Integers
    time: pl.Series
    treated: Mask
    adopted: Integers

    @cached_property
    def periods(self) -> Groups:
        """The rows by period, numbered in order."""
        name = str(self.sample.data.time)
        label = self.sample.data.column(name).label
        return Groups(name, label, *numbered([pl.Series(self.period)], self.sample.n))

    @property
    def absorbing(self) -> report.Sample:
        """The sample with effects for units and periods, and any others that its formula has."""
        others = (
            each for each in self.sample.effects if each.name not in (self.units.name, self.periods.name)
        )
        return self.sample.absorbing(self.units, self.periods, *others)

    @cached_property
    def calendar(self) -> Integers:
        """The periods that the sample has."""
        return self.period[self.periods.last_rows]

    @cached_property
    def cohorts(self) -> list[int]:
        """The periods in which units adopt, after being seen untreated."""
        return [int(each) for each in np.unique(self.adopted[~self.is_always_treated]) if each != NEVER]

    @cached_property
    def first_rows(self) -> Integers:
        return np.flatnonzero(_starts_run(self.units.codes))

    @cached_property
    def is_always_treated(self) -> Mask:
        return self.treated[self.first_rows]

    @cached_property
    def adopts(self) -> Mask:
        """The rows of the units in `cohorts`."""
        return np.asarray(((self.adopted != NEVER) & ~self.is_always_treated)[self.units.codes])

    @cached_property
    def since(self) -> Integers:
        """Each row's periods since adoption."""
        return self.period - self.adopted[self.units.codes]

    @cached_property
    def is_base(self) -> Mask:
        """The rows in the sample's last period before their unit adopts."""
        return np.asarray(self.periods.codes == self.base_of(self.adopted)[self.units.codes])

    def base_of(self, adopted: Integers) -> Integers:
        """The place in `calendar` of the last period before each of these."""
        return np.searchsorted(self.calendar, adopted) - 1

    @property
    def has_never_treated(self) -> bool:
        """The last cohort does not count, though the periods in which it is treated were left out."""
        return bool((self.adopted == NEVER).any()) and all(x.reason != _ALL_TREATED for x in self.sample.lost)

    @cached_property
    def covariates(self) -> list[int]:
        """Their columns in X."""
        return covariate_columns(self.sample, self.column)

    @cached_property
    def weights(self) -> Array:
        return self.sample.array("weights")

    def wide(self, values: Array) -> Array:
        """Periods × units, with zero where there is no row."""
        shape = (self.periods.count, self.units.count)
        if shape[0] * shape[1] == self.sample.n:
            return np.ascontiguousarray(values.reshape(shape[::-1]).T)
        if shape[0] * shape[1] > max(_MOST_CELLS, 4 * self.sample.n):
            raise report.NotApplicable(
                f"{shape[1]:,} units and {shape[0]:,} periods are too many for {self.sample.n:,} rows",
                "Use longer periods, with the `aggregate` transform.",
            )
        table = np.zeros(shape)
        table[self.periods.codes, self.units.codes] = values
        return table

    def period_text(self, period: int) -> str:
        """The time of a period or, if the sample lacks it, of the next one."""
        row = self.periods.last_rows[np.searchsorted(self.calendar, period)]
        return self.sample.data.period_text(self.time[int(row)])

    def without(self, rows: Mask, reason: Text) -> "Panel":
        """The panel less these rows."""
        if not rows.any():
            return self
        sample, kept = self.sample.without(rows, reason), ~rows
        codes, count = numbered([pl.Series(self.units.codes[kept])], sample.n)
        period, adopted = self.period[kept], self.adopted[np.unique(self.units.codes[kept])]
        units = replace(self.units, codes=codes, count=count)
        adopted = np.where(adopted > period.max(), NEVER, adopted)
        return Panel(sample, self.column, units, period, self.time.filter(kept), self.treated[kept], adopted)

    def without_weightless(self, *, whole_units: bool) -> "Panel":
        """Less the rows of weight zero, or only the units that have no other rows."""
        if not self.sample.weights:
            return self
        codes = self.units.codes
        weights = np.bincount(codes, self.weights)[codes] if whole_units else self.weights
        return self.without(weights == 0, report.Phrase("model.lost.zero_weight"))

    def without_lone_rows(self) -> "Panel":
        """A unit with one row shows no change."""
        is_alone = np.diff(self.first_rows, append=self.sample.n) == 1
        return self.without(is_alone[self.units.codes], report.Phrase("did.lost.one_row"))


def _starts_run(values: NDArray[np.integer]) -> Mask:
    return np.append(True, values[1:] != values[:-1])


def treatment_column(sample: report.Sample) -> int:
    """The column of X for the term that was written first."""
    if not (own := {variable.name for variable in sample.first_term}):
        raise report.NotApplicable("it needs a treatment", "Write y ~ treated + covariates.")
    # A factor with no constant, or in a product, has a column for each level. The last is the treated one.
    return max(at for at, term in enumerate(sample.terms) if _variables(term) == own)


def _variables(term: report.Term) -> set[str]:
    return {part.variable.name for part in term.parts}


def covariate_columns(sample: report.Sample, treatment: int) -> list[int]:
    """The columns of X that are neither the constant nor a level of the treatment."""
    names = list(map(_variables, sample.terms))
    return [at for at, each in enumerate(names) if each and each != names[treatment]]


def panel_of(sample: report.Sample, column: int) -> Panel:
    """Read the adoption dates from a column of X. It must be 0 or 1, and must stay on once it is on."""
    data, name = sample.data, sample.terms[column].name
    if not (data.unit and data.time):
        raise report.NotApplicable(
            "it needs a panel", "Add `unit: COLUMN` and `time: COLUMN` to the dataset."
        )
    values = np.concatenate([block.X[:, column] for block in sample.blocks()])
    treated = values == 1
    many_levels = any(len(sample.levels.get(p.variable, ())) > 2 for p in sample.terms[column].parts)
    if many_levels or np.count_nonzero(values) != np.count_nonzero(treated):
        raise report.NotApplicable(
            f"its first term must be a treatment that is 0 or 1, and `{name}` is not",
            "Write y ~ treated + covariates, or y ~ group:post + covariates.",
        )
    line = sample.timeline()
    is_first = _starts_run(line["unit"].to_numpy())
    codes, period = np.cumsum(is_first, dtype=np.int32) - 1, line["period"].to_numpy()
    was_treated = np.append(False, treated[:-1]) & ~is_first
    if len(off := np.flatnonzero(was_treated & ~treated)):
        row, others = int(off[0]), len(np.unique(codes[off])) - 1
        raise report.ReportError(
            f"the treatment `{name}` switches off: {data.unit} {value_text(sample.values(data.unit)[row])} "
            f"is treated, and then untreated in {data.period_text(line['time'][row])}"
            + (f" (it switches off in {others:,} more units)" if others else ""),
            "These methods need a treatment that stays on. Correct the column, or use `subset` to leave out "
            "such units, or their rows from then on.",
        )
    units = Groups(data.unit, data.column(data.unit).label, codes, int(codes[-1]) + 1)
    adopted, starts = np.full(units.count, NEVER), np.flatnonzero(treated & ~was_treated)
    adopted[codes[starts]] = period[starts]
    panel = Panel(sample, column, units, period, line["time"], treated, adopted)
    return _dated_by_all_rows(panel) if sample.lost else panel


def _dated_by_all_rows(panel: Panel) -> Panel:
    """A unit may adopt in a row that the sample lacks, as when its outcome is missing."""
    sample, unit = panel.sample, panel.units.name
    is_on = pl.all_horizontal(
        p.variable.expr == p.level.value if p.level else p.variable.number == 1
        for p in sample.terms[panel.column].parts
    ).alias(on := f"{HIDDEN}on")
    own = sample.select(pl.col(unit), is_on).collect()
    if not np.array_equal(own[on].to_numpy(), panel.treated):
        return panel  # A refit has replaced the treatment.
    firsts = sample.data.frame.select(unit, PERIOD, is_on).filter(on).group_by(unit).agg(pl.min(PERIOD))
    found = own[panel.first_rows].join(firsts.collect(), on=unit, how="left", maintain_order="left")
    dates = found[PERIOD].fill_null(NEVER).to_numpy()
    last_untreated = np.maximum.reduceat(np.where(panel.treated, -1, panel.period), panel.first_rows)
    fits = (last_untreated < dates) & (dates <= panel.period.max())
    return replace(panel, adopted=np.where(fits, dates, panel.adopted))


def comparable(panel: Panel) -> Panel:
    """Without the units that are never seen untreated, and the periods in which no unit is untreated."""
    if not panel.cohorts:
        raise report.NotApplicable(
            f"no unit is seen both before and after `{panel.sample.terms[panel.column].name}` turns to 1",
            "The first term must be 0 until a unit is treated and 1 from then on, as group:post is.",
        )
    panel = panel.without(panel.is_always_treated[panel.units.codes], report.Phrase("did.lost.always"))
    panel = panel.without_lone_rows()
    if not (panel.adopted == NEVER).any():
        panel = panel.without(panel.period >= panel.adopted.max(), _ALL_TREATED)
    untreated = np.bincount(panel.periods.codes, ~panel.treated)
    panel = panel.without((untreated == 0)[panel.periods.codes], report.Phrase("did.lost.no_controls"))
    if not panel.treated.any():
        raise report.NotApplicable(
            "in no period are there both treated and untreated units to compare",
            "Add units that are treated later, or never.",
        )
    return panel.without_lone_rows()
