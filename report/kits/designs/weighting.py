"""Weights that make treated and control rows alike, and how well they do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

import report
from report.modeling.blocks import Array
from report.modeling.design import Part, Term
from report.modeling.groups import Groups
from report.text.phrases import Text

#: A standardized difference beyond this is the usual sign of imbalance (Austin, 2009).
IMBALANCED = 0.1
_NAMED = 5


@dataclass(frozen=True)
class Balance:
    """One covariate's two means, their standardized difference, and the p-value of their equality."""

    label: Text
    treated: float
    control: float
    difference: float | None
    p_value: float | None


@dataclass(frozen=True, eq=False)
class Weighting:
    """Rows before and after matching, or weighting by the propensity.

    Each array has a value for each row that was weighted. `terms` name the columns of X.
    `is_for_all`: both groups are weighted towards the whole sample, and not towards the treated.
    `notes` say how it was done, and `doubts` what was wrong with the overlap.
    """

    terms: Sequence[Term]
    X: Array
    treated: Array
    propensity: Array
    before: Array
    after: Array
    clusters: Groups | None = None
    is_for_all: bool = False
    notes: Sequence[Text] = ()
    doubts: Sequence[Text] = ()

    @cached_property
    def cautions(self) -> list[Text]:
        """The doubts about overlap, and any imbalance that is left."""
        sizes = [(abs(each.difference or 0), each.label) for each in self.balance_after]
        worst = sorted((each for each in sizes if each[0] > IMBALANCED), key=lambda each: -each[0])
        if not worst:
            return list(self.doubts)
        terms, largest = [label for _, label in worst[:_NAMED]], f"{worst[0][0]:.2f}"
        left = report.Phrase("matching.caution.imbalanced", limit=IMBALANCED, terms=terms, largest=largest)
        return [*self.doubts, left]

    @property
    def counts(self) -> Text:
        """How many rows each group has, and how many of them have weight."""
        treated, controls = self.after[self.treated == 1], self.after[self.treated == 0]
        return report.Phrase(
            "matching.note.counts",
            treated=len(treated),
            controls=len(controls),
            treated_used=int(np.count_nonzero(treated)),
            controls_used=int(np.count_nonzero(controls)),
            effective=f"{effective_size(controls):,.0f}",
        )

    @cached_property
    def balance_before(self) -> list[Balance]:
        return [self._balance(label, x, self.before) for label, x in self._covariates()]

    @cached_property
    def balance_after(self) -> list[Balance]:
        return [self._balance(label, x, self.after) for label, x in self._covariates()]

    def _covariates(self) -> Iterator[tuple[Text, Array]]:
        """A factor of several levels has a row for its reference level too."""
        for place, term in enumerate(self.terms):
            if len(term.parts) == 1 and (part := term.parts[0]).reference:
                own = [
                    i for i, t in enumerate(self.terms) if [p.variable for p in t.parts] == [part.variable]
                ]
                if len(own) > 1 and place == own[0]:
                    yield Part(part.variable, part.reference).label, 1 - self.X[:, own].sum(axis=1)
            if term.parts:
                yield term.label, np.ascontiguousarray(self.X[:, place])

    def _balance(self, label: Text, x: Array, weights: Array) -> Balance:
        arms = [self.treated, 1 - self.treated]
        shares = [weights * arm / (weights @ arm) for arm in arms]
        treated, control = (float(each @ x) for each in shares)
        if x.min() == x.max():
            return Balance(label, treated, control, None, None)
        # One yardstick before and after, so that only the means move the difference.
        variances = [_variance(x, self.before * arm) for arm in arms]
        is_pooled = self.is_for_all or variances[0] <= 1e-20 * variances[1]
        scale = np.sqrt(np.mean(variances) if is_pooled else variances[0])
        influence = shares[0] * (x - treated) - shares[1] * (x - control)
        used = weights > 0
        if self.clusters:
            influence = np.bincount(self.clusters.codes, influence).astype(float)
            used = np.bincount(self.clusters.codes, weights) > 0
        count = int(used.sum())
        error = np.sqrt(influence @ influence * count / max(count - 1, 1))
        gap = treated - control if abs(treated - control) > 1e-9 * scale else 0.0
        p_value = float(2 * special.stdtr(count - 1, -abs(gap) / error)) if error and count > 1 else None
        return Balance(label, treated, control, float(gap / scale) if scale else None, p_value)


def _variance(x: Array, weights: Array) -> float:
    """As in MatchIt: p(1 − p) for a share, and otherwise the sample variance."""
    shares = weights / weights.sum()
    spread, room = shares @ np.square(x - shares @ x), 1 - shares @ shares
    return float(spread if ((x == 0) | (x == 1)).all() or room <= 0 else spread / room)


def effective_size(weights: Array) -> float:
    """Kish's (Σw)² / Σw²: how many rows of equal weight would give as precise a mean."""
    return float(weights.sum() ** 2 / (weights @ weights))
