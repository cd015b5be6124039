"""Difference in differences by regression, with effects for units and periods."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

import report
from report.kits.adoption import NEVER, Effects, Panel
from report.kits.stats import Array, Block, least_squares

_BLOCK_CELLS = 2**20
_MOST_DUMMIES = 3000


@dataclass(frozen=True)
class _DummyFit:
    """A regression on a set of dummies. `kept` are those not collinear, and `fit` has them first."""

    panel: Panel
    fit: report.Fit
    kept: list[int]

    @property
    def parameters(self) -> int:
        """As fixest counts them when errors are clustered by unit."""
        assert self.fit.absorbed is not None
        others = [each for each in self.fit.absorbed.groups if not each.is_nested_in(self.panel.units)]
        return len(self.fit.coef) + 1 + sum(each.count - 1 for each in others)

    def combined(self, weights: Array) -> tuple[Array, Array]:
        """Rows of `weights` times the kept dummies' coefficients, and each unit's influence on those."""
        fit, count, start = self.fit, len(self.kept), 0
        assert callable(fit.scores) and fit.basis is not None
        root, influence = (weights @ fit.basis[:count]).T, np.zeros((len(weights), self.panel.units.count))
        for scores in fit.scores():
            self.panel.units.add_to(influence, slice(start, start := start + len(scores)), scores @ root)
        return weights @ fit.coef[:count], influence


def on_dummies(panel: Panel, codes: NDArray[np.int64], count: int) -> _DummyFit:
    """Regress on `count` dummies and the covariates. `codes` has each row's dummy, or −1 for none."""
    if count > _MOST_DUMMIES:
        raise report.NotApplicable(
            f"its regression would have {count:,} dummies, and the limit is {_MOST_DUMMIES:,}",
            "Use `estimator: did`, or longer periods.",
        )
    sample, names = panel.sample, [f"dummy {place}" for place in range(count)]
    terms = (*map(report.Term, names), *(sample.terms[column] for column in panel.covariates))
    size = max(_BLOCK_CELLS // len(terms), len(terms))

    def blocks() -> Iterator[Block]:
        for start in range(0, sample.n, size):
            block = sample.whole.at(slice(start, min(start + size, sample.n)))
            X, own = np.zeros((len(block.y), len(terms)), order="F"), codes[block.rows]
            rows = np.flatnonzero(own >= 0)
            X[rows, own[rows]], X[:, count:] = 1, block.X[:, panel.covariates]
            yield replace(block, X=X)

    fit = least_squares(replace(panel.absorbing, terms=terms, blocks=blocks))
    return _DummyFit(panel, fit, [place for place, name in enumerate(names) if name not in fit.dropped])


def dropped_note(panel: Panel, dropped: list[str]) -> list[report.Phrase]:
    names = [term.name for at in panel.covariates if (term := panel.sample.terms[at]).name in dropped]
    return [report.Phrase("did.note.dropped", terms=names)] if names else []


def by_event_time(panel: Panel, since: NDArray[np.int64], rows: NDArray[np.bool_]) -> Effects:
    """A dummy for each value of `since` in these rows. It gives no average effect, so `estimates` lacks it.

    The earliest comes last, so that it is the one left out where a second base period is needed.
    """
    times = np.unique(since[rows])
    if not len(times):
        return Effects([], np.zeros(0), np.zeros((0, panel.units.count)))
    found = on_dummies(panel, np.where(rows, len(times) - 1 - np.searchsorted(times, since), -1), len(times))
    kept = [int(times[-1 - place]) for place in reversed(found.kept)]
    lost = [str(time).replace("-", "−") for time in times if time not in kept]
    notes = [report.Phrase("did.note.second_base", times=lost)] if lost else []
    return Effects(kept, *found.combined(np.eye(len(kept))[::-1]), found.parameters, notes)


def twfe(panel: Panel, low: int, high: int) -> Effects:
    """The treatment's coefficient, and a second regression whose end periods pool those beyond them."""
    static = on_dummies(panel, panel.treated.astype(np.int64) - 1, 1)
    if not static.kept:
        raise report.NotApplicable(
            "the treatment cannot be told apart from the effects of units and periods",
            "Add units that are treated later, or never.",
        )
    estimate, influence = static.combined(np.ones((1, 1)))
    since, n = panel.since.clip(low, high), panel.sample.n
    path = by_event_time(panel, since, panel.adopts & ~panel.is_base & (since != -1))
    # Each regression keeps its own small-sample factor.
    scale = np.sqrt((n - static.parameters) / (n - (path.parameters or 0)))
    notes = [*dropped_note(panel, list(static.fit.dropped)), *path.notes]
    notes += [report.Phrase("did.note.pooled")] if (since != panel.since)[panel.adopts].any() else []
    estimates = np.append(estimate, path.estimates)
    return Effects(
        path.times, estimates, np.vstack([influence, scale * path.influence]), static.parameters, notes
    )


def with_base_and_controls(panel: Panel) -> Panel:
    """Sun and Abraham's dummies need controls in each period, and each cohort in its base period."""
    is_control = (panel.adopted == NEVER)[panel.units.codes]
    lacking = np.bincount(panel.periods.codes, is_control) == 0
    panel = panel.without(lacking[panel.periods.codes], report.Phrase("did.lost.no_controls"))
    cohort = panel.adopted[panel.units.codes]
    lacking = (cohort != NEVER) & ~np.isin(cohort, np.unique(cohort[panel.is_base]))
    return panel.without(lacking, report.Phrase("did.lost.no_base")).without_lone_rows()


def sun_abraham(panel: Panel, times: list[int]) -> Effects:
    """Sun and Abraham (2021), as fixest's sunab: a dummy for each cohort in each period but its base.

    The averages weight each dummy by its rows, and the errors take those weights as fixed.
    """
    rows, codes = panel.adopts & ~panel.is_base, np.full(panel.sample.n, -1)
    keys = panel.since[rows] * panel.periods.count + panel.periods.codes[rows]
    cells, codes[rows] = np.unique(keys, return_inverse=True)
    since, sizes = cells // panel.periods.count, np.bincount(codes[rows], panel.weights[rows])
    if not (since >= 0).any() or len((found := on_dummies(panel, codes, len(cells))).kept) < len(cells):
        raise report.NotApplicable(
            "some cohort cannot be compared with the controls in some period",
            "Use `estimator: {did: imputation}`, or fewer fixed effects.",
        )
    times = [time for time in times if time in since]
    weights = np.array([since >= 0, *(since == time for time in times)]) * sizes
    estimates, influence = found.combined(weights / weights.sum(axis=1, keepdims=True))
    return Effects(
        times, estimates, influence, found.parameters, dropped_note(panel, list(found.fit.dropped))
    )
