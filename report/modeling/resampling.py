"""Drawing a sample's rows again, and repeating a computation over many seeded draws."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, TypeAlias, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from report.data.index import PERIOD
from report.errors import NotApplicable
from report.modeling.groups import Groups
from report.modeling.sample import Sample
from report.modeling.threads import in_threads, single_threaded_blas
from report.process import progress
from report.text.phrases import Phrase

_Draw = TypeVar("_Draw")
_Result = TypeVar("_Result")
MAX_DRAWS = 100_000
#: The annotation of a `draws` option. With fewer than 19, no test can reject at 5%.
DrawCount: TypeAlias = Annotated[int, Field(ge=19, le=MAX_DRAWS)]
#: With fewer rows, a draw is mostly Python's own work, and threads only wait for each other.
_ROWS_FOR_THREADS = 20_000


def repeat(
    function: Callable[[np.random.Generator], _Result],
    rng: np.random.Generator,
    draws: int,
    *,
    task: str,
    rows: int,
) -> list[_Result | None]:
    """Call `function` for each draw, with a generator of that draw's own. A draw that declines gives None.

    It shows progress under the name `task`, and uses the cores if each draw works on many `rows`. The results
    do not depend on the number of cores. If every draw declines, so does this, for the first one's reason.
    """
    seeds = rng.integers(2**63, size=draws).tolist()
    return for_each_draw(lambda seed: function(np.random.default_rng(seed)), seeds, task=task, rows=rows)


def for_each_draw(
    function: Callable[[_Draw], _Result], draws: Sequence[_Draw], *, task: str, rows: int
) -> list[_Result | None]:
    """As `repeat`, for draws that are already chosen."""
    refusals: list[NotApplicable] = []

    def attempt(place: int) -> _Result | None:
        try:
            return function(draws[place])
        except NotApplicable as refusal:
            refusals.extend([] if place else [refusal])
            return None

    results, places = [], range(len(draws))
    with single_threaded_blas():
        for result in in_threads(attempt, places) if rows >= _ROWS_FOR_THREADS else map(attempt, places):
            results.append(result)
            progress.advance(task, len(results), len(draws), "draws")
    if refusals and all(result is None for result in results):
        raise NotApplicable(Phrase("resampling.all_failed", reason=refusals[0].reason), refusals[0].remedy)
    return results


def in_batches(function: Callable[[slice], _Result], draws: int, size: int, *, task: str) -> list[_Result]:
    """Call `function` for each run of `size` draws, on every core, and show progress."""
    runs = [slice(start, min(start + size, draws)) for start in range(0, draws, size)]
    results = []
    for run, result in zip(
        runs, in_threads(function, runs) if runs[1:] else map(function, runs), strict=True
    ):
        results.append(result)
        progress.advance(task, run.stop, draws, "draws")
    return results


@dataclass(frozen=True)
class Resampler:
    """Draws `n` rows, or all the `clusters`, with replacement.

    `model.refit(rows=resampler.rows(rng), clusters=resampler.clusters)` is one draw of a bootstrap.
    """

    n: int
    clusters: Groups | None = None

    @staticmethod
    def of(sample: Sample, cluster: str | None = None) -> "Resampler":
        """By `cluster`, or else by the units of a panel, or else by row. It declines a single time series."""
        clusters = sample.groups(cluster) if cluster else repeated_units(sample)
        if clusters and clusters.count == 1:
            raise NotApplicable(
                Phrase("covariances.one_cluster", column=clusters.name),
                "Cluster by a column that varies in the sample.",
            )
        if not clusters and is_time_series(sample):
            raise NotApplicable(
                Phrase("resampling.time_series"),
                "Use `se: newey_west`, or name long runs of periods: `se: {bootstrap: {cluster: decade}}`.",
            )
        return Resampler(sample.n, clusters)

    def counts(self, rng: np.random.Generator) -> NDArray[np.intp]:
        """How often each row is drawn."""
        size = self.clusters.count if self.clusters else self.n
        counts = np.bincount(rng.integers(size, size=size), minlength=size)
        return counts[self.clusters.codes] if self.clusters else counts

    def rows(self, rng: np.random.Generator) -> NDArray[np.intp]:
        """The places of the rows that `counts` would draw. Each copy of a cluster is one run, in order."""
        return self.places(self.counts(rng))

    def places(self, counts: NDArray[np.intp]) -> NDArray[np.intp]:
        """The same, from the counts."""
        if not self.clusters:
            return np.repeat(np.arange(self.n), counts)
        sizes = self.clusters.sizes
        drawn = np.repeat(np.arange(len(sizes)), counts[self.clusters.last_rows])
        shifts = sizes.cumsum()[drawn] - sizes[drawn].cumsum()
        return np.asarray(self._by_cluster[np.repeat(shifts, sizes[drawn]) + np.arange(sizes[drawn].sum())])

    @cached_property
    def _by_cluster(self) -> NDArray[np.intp]:
        assert self.clusters
        return np.argsort(self.clusters.codes, kind="stable")


def repeated_units(sample: Sample) -> Groups | None:
    """The dataset's units, if the sample has several, and more than one row of some."""
    if not (unit := sample.data.unit):
        return None
    if count := sample.values(unit).null_count():
        raise NotApplicable(Phrase("model.rows_without_time", count=count), "Leave them out with `filter`.")
    units = sample.groups(unit)
    return units if 1 < units.count < sample.n else None


def is_time_series(sample: Sample) -> bool:
    """Whether the rows are the periods of one unit. Repeated cross-sections are not."""
    data = sample.data
    if not data.time or (data.unit and sample.values(data.unit).n_unique() > 1):
        return False
    return not sample.select(pl.col(PERIOD)).drop_nulls().collect().is_duplicated().any()
