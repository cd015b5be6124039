"""Models that use each other's residuals or fitted values, and fitting them all again to one resample."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
import polars as pl
from numpy.typing import NDArray

from report.data.index import ROW
from report.errors import NotApplicable, ReportError
from report.modeling.blocks import Array
from report.modeling.fit import Fit
from report.modeling.groups import Groups, numbered
from report.modeling.model import Model
from report.modeling.sample import Sample
from report.text.phrases import Phrase

Integers = NDArray[np.intp]
_row_numbers: WeakKeyDictionary[Sample, Integers] = WeakKeyDictionary()


def rows_of(sample: Sample) -> Integers:
    """`sample.row_numbers()`, found once."""
    if sample not in _row_numbers:
        _row_numbers[sample] = sample.row_numbers().to_numpy().astype(np.intp)
    return _row_numbers[sample]


def values_by_row(models: Sequence[Model], part: str) -> Array:
    """The `residuals` or `fitted` values at each row's number: NaN outside the samples, and at the end."""
    values = np.full(max(rows_of(model.sample).max() for model in models) + 2, np.nan)
    for model in models:
        if len(np.unique(rows := rows_of(model.sample))) < model.sample.n:
            raise NotApplicable(Phrase("several.rows_repeat", name=model.name))
        values[rows] = model.whole(part)
    return values


def by_row_number(values: Array) -> pl.Expr:
    """Such values as a column of the data."""

    def look_up(rows: pl.Series) -> pl.Series:
        return pl.Series(values.take(rows.to_numpy(), mode="clip"), nan_to_null=True)

    return pl.col(ROW).map_batches(look_up, pl.Float64, is_elementwise=True)


def by_row(models: Sequence[Model], part: str) -> pl.Expr:
    """The `residuals` or `fitted` values of a model's groups, as a column of its data."""
    return by_row_number(values_by_row(models, part))


@dataclass(frozen=True)
class Generated:
    """A column such as residuals(m). There are several `models` where m has `by`."""

    part: str
    models: Sequence[Model]


class SampleMaker(Protocol):
    def __call__(self, values: Mapping[str, Array], /) -> Sample:
        """The model's sample, given other `values_by_row` for its generated columns."""


@dataclass(eq=False)
class Chain:
    """What a model takes from others. `was_redone` tells whether anything has resampled them."""

    columns: Mapping[str, Generated]
    sample_with: SampleMaker
    was_redone: bool = False
    _populations: dict[str, "Population"] = field(default_factory=dict)

    def refit(self, model: Model, rows: Integers, clusters: Groups | None) -> Fit:
        """Units that only the earlier models use are drawn too, as a stratum of their own, if rows repeat."""
        name = clusters.name if clusters else ""
        if name not in self._populations:
            self._populations[name] = Population.of([model], name)
        population = self._populations[name]
        own = population.units[rows_of(model.sample)]
        sizes, drawn = (np.bincount(each, minlength=population.count) for each in (own, own[rows]))
        counts, others = drawn // np.maximum(sizes, 1), np.flatnonzero(sizes == 0)
        if counts.max() > 1 and len(others):
            rng = generator_from(rows)
            counts[others] = np.bincount(rng.integers(len(others), size=len(others)), minlength=len(others))
        else:
            counts[others] = 1
        return Resample(population, counts).refitted(model).fit


def generator_from(draws: NDArray[np.generic]) -> np.random.Generator:
    """Further draws that follow from these, and so from the spec's seed."""
    return np.random.default_rng(list(hashlib.sha256(draws.tobytes()).digest()))


def _with_sources(models: Sequence[Model]) -> Iterator[Model]:
    seen, pending = set(), list(models)
    while pending:
        if (model := pending.pop()) not in seen:
            seen.add(model)
            yield model
            if isinstance(model.chain, Chain):
                pending += [source for each in model.chain.columns.values() for source in each.models]


@dataclass(frozen=True)
class Population:
    """The rows of some models and of their sources, in the units that a bootstrap draws.

    `units` has each row's unit at the row's number, and −1 for a row that no model uses.
    """

    units: Integers
    count: int
    cluster: str

    @staticmethod
    def of(models: Sequence[Model], cluster: str = "") -> "Population":
        """A unit is a value of the column `cluster`, or else one row."""
        every = list(_with_sources(models))
        used = np.unique(np.concatenate([rows_of(model.sample) for model in every]))
        codes = np.arange(len(used))
        if cluster:
            name = cluster.strip("`")
            datasets = {model.sample.data: None for model in every if model.sample.data.find(name)}
            known = pl.concat(
                [each.frame.select(ROW, value=name) for each in datasets], how="vertical_relaxed"
            )
            rows = pl.LazyFrame({ROW: used}, schema={ROW: known.collect_schema()[ROW]})
            values = rows.join(known.drop_nulls().unique(ROW), ROW, "left", maintain_order="left")
            ranks = values.select(pl.col("value").rank("dense").fill_null(0)).collect().to_series().to_numpy()
            codes = np.unique(np.where(ranks > 0, ranks.astype(np.intp), -1 - codes), return_inverse=True)[1]
        units = np.full(used[-1] + 2, -1, dtype=np.intp)
        units[used] = codes
        return Population(units, int(codes.max()) + 1, cluster)

    def draw(self, rng: np.random.Generator) -> "Resample":
        return Resample(self, np.bincount(rng.integers(self.count, size=self.count), minlength=self.count))


@dataclass(frozen=True)
class Refitted:
    """`whole` is the model's sample with its generated columns made again, and `drawn` the rows of it."""

    whole: Sample
    drawn: Sample
    fit: Fit


@dataclass(frozen=True)
class Resample:
    """One draw: how often each unit of the population is taken. Each model is fitted to it once."""

    population: Population
    counts: Integers
    _done: dict[Model, Refitted] = field(default_factory=dict)

    def refitted(self, model: Model) -> Refitted:
        """It raises NotApplicable if this model, or one that it draws on, cannot be fitted."""
        if model not in self._done:
            whole = self._whole(model)
            units = self.population.units.take(rows_of(whole), mode="clip")
            counts = np.where(units < 0, 0, self.counts[units])
            if not counts.any():
                raise NotApplicable(Phrase("model.other_parameters"))
            # Copy by copy, so that each copy of a unit keeps its rows together and in order.
            rows = np.concatenate([np.flatnonzero(counts > copy) for copy in range(counts.max())])
            name = self.population.cluster
            clusters = Groups(name, name, *numbered([pl.Series(units)], whole.n)) if name else None
            drawn = whole.changed(rows=rows, clusters=clusters)
            self._done[model] = Refitted(whole, drawn, model.fit_to(drawn))
        return self._done[model]

    def _whole(self, model: Model) -> Sample:
        if not isinstance(chain := model.chain, Chain):
            return model.sample
        self._refuse_lags_of_undrawn_rows(model, chain)
        try:
            sample = chain.sample_with({name: self._values(each) for name, each in chain.columns.items()})
        except ReportError as error:
            raise NotApplicable(error.cause, error.remedy) from error
        if [term.key for term in sample.terms] != [term.key for term in model.sample.terms]:
            raise NotApplicable(Phrase("model.other_parameters"))
        chain.was_redone = True
        return sample

    def _values(self, column: Generated) -> Array:
        values = np.full(len(self.population.units), np.nan)
        for model in column.models:
            try:
                again = self.refitted(model)
            except NotApplicable:
                # One of many small groups may be too thin in a draw, and its rows then have no value.
                if len(column.models) > 1:
                    continue
                raise
            sample = again.fit.sample or again.drawn
            if _predicts_any_row(model):
                sample = again.whole
            else:
                values[rows_of(model.sample)] = model.whole(column.part)
            values[rows_of(sample)] = replace(model, sample=sample, fit=again.fit).whole(column.part)
        return values

    def _refuse_lags_of_undrawn_rows(self, model: Model, chain: Chain) -> None:
        variables, unit = model.sample.selection.plan.variables, model.sample.data.unit
        if (
            self.population.cluster.strip("`") != unit
            and not all(_predicts_any_row(m) for each in chain.columns.values() for m in each.models)
            and any(
                operation.name in ("lag", "diff")
                for variable in variables
                if chain.columns.keys() & variable.inputs
                for operation in variable.lineage.operations
            )
        ):
            raise NotApplicable(Phrase("several.lag_not_drawn"), "Draw whole units, with `cluster`.")


def _predicts_any_row(model: Model) -> bool:
    """Whether its fitted values follow from the coefficients alone, even in rows that were not drawn."""
    return not model.sample.effects and model.fit.fitted is None
