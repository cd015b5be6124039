"""Borusyak, Jaravel and Spiess (2024): predict the treated rows from a model of the untreated ones."""

import numpy as np

import report
from report.builtin.estimators._did_regressions import by_event_time, dropped_note
from report.kits.adoption import Effects, Panel
from report.kits.stats import Array, Block, regress, side_by_side

#: What is left of a column after the effects are removed is rounding, below this share of its size.
_ROUNDING = 1e-11


class _UntreatedEffects:
    """The normal equations of unit and period effects on the untreated rows, with the units eliminated."""

    def __init__(self, panel: Panel) -> None:
        self.panel, self.weights = panel, panel.weights * ~panel.treated
        table = panel.wide(self.weights)
        self.sizes = table.sum(axis=0)
        self.shares = table / self.sizes
        values, vectors = np.linalg.eigh(np.diag(table.sum(axis=1)) - self.shares @ table.T)
        is_free = values <= _ROUNDING * table.sum(axis=1).max()
        self.inverse = (vectors[:, ~is_free] / values[~is_free]) @ vectors[:, ~is_free].T
        for shift in vectors[:, is_free].T:
            if np.abs(shift[panel.periods.codes] - (shift @ self.shares)[panel.units.codes]).max() > 1e-6:
                raise report.NotApplicable(
                    "no chain of untreated rows links some treated units to the periods of their treatment",
                    "Use `subset` to keep years in which the units overlap.",
                )

    def solve(self, values: Array) -> Array:
        """D (D'WD)⁻ D' values at every row, where D are the dummies and W is zero for treated rows."""
        units, periods = self.panel.units.codes, self.panel.periods.codes
        by_unit = np.bincount(units, values)
        of_periods = self.inverse @ (np.bincount(periods, values) - self.shares @ by_unit)
        return np.asarray((by_unit / self.sizes - of_periods @ self.shares)[units] + of_periods[periods])

    def swept(self, values: Array) -> Array:
        centred = values - values.mean()
        left = centred - self.solve(self.weights * centred)
        return np.asarray(left * (np.abs(left).max() > _ROUNDING * np.abs(values).max()))


def imputation(panel: Panel, times: list[int]) -> Effects:
    """As R's didimputation. The errors measure each treated row from its cohort's mean in that period.

    Effects before adoption come from a regression of the untreated rows alone, with −1 as the base.
    """
    effects, whole, treated = _UntreatedEffects(panel), panel.sample.whole, panel.treated
    X, residuals, basis, notes = _with_covariates(panel, effects, effects.swept(whole.y))
    since, weights = panel.since[treated], panel.weights[treated]
    gaps = residuals[treated]
    cells = np.unique(since * panel.periods.count + panel.periods.codes[treated], return_inverse=True)[1]
    residuals[treated] -= (np.bincount(cells, weights**2 * gaps) / np.bincount(cells, weights**2))[cells]
    later = [time for time in times if time >= 0]
    estimates, influence = [], []
    for chosen in (since >= 0, *(since == time for time in later)):
        shares = np.zeros(panel.sample.n)
        shares[treated] = weights * chosen / (weights @ chosen)
        estimates.append(shares[treated] @ gaps)
        shares -= effects.weights * (effects.solve(shares) + X @ (basis @ (basis.T @ (shares @ X))))
        influence.append(np.bincount(panel.units.codes, shares * residuals))
    before = panel.without(treated, "")
    # An outcome such as take-up may be the same in every untreated row, which leaves no trend to measure.
    is_lead = (panel.adopts & ~panel.is_base)[~treated] & (np.ptp(whole.y[~treated]) > 0)
    leads = by_event_time(before, before.since, is_lead)
    shown = [place for place, time in enumerate(leads.times) if time in times]
    return Effects(
        [*(leads.times[place] for place in shown), *later],
        np.array([estimates[0], *leads.estimates[shown], *estimates[1:]]),
        np.vstack([influence[0], *leads.influence[shown], *influence[1:]]),
        notes=[*notes, *leads.notes, *([report.Phrase("did.note.imputation_leads")] if shown else [])],
    )


def _with_covariates(
    panel: Panel, effects: _UntreatedEffects, y: Array
) -> tuple[Array, Array, Array, list[report.Phrase]]:
    """The swept covariates that vary, every row's residual, and the root of (X'WX)⁻¹."""
    if not panel.covariates:
        return np.zeros((len(y), 0)), y, np.zeros((0, 0)), []
    X, rows = (
        side_by_side(*(effects.swept(panel.sample.whole.X[:, at]) for at in panel.covariates)),
        ~panel.treated,
    )
    noise = _ROUNDING * np.abs(X).max(axis=0)
    line = regress([Block(X[rows] * (np.abs(X[rows]).max(axis=0) > noise), y[rows], panel.weights[rows])])
    if line.rank < regress([Block(X, y, panel.weights)]).rank:
        raise report.NotApplicable(
            "a covariate varies only where units are treated, so the untreated rows cannot give its slope",
            "Leave that covariate out.",
        )
    dropped = [panel.sample.terms[at].name for k, at in enumerate(panel.covariates) if k not in line.kept]
    X = X[:, line.kept]
    return X, y - X @ line.coef, line.basis, dropped_note(panel, dropped)
