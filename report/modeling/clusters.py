"""Clustered errors: their covariance, their label, and the warning that the clusters are few."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.covariance import Covariance, Sandwich
from report.modeling.groups import Groups
from report.modeling.sample import Sample
from report.text.phrases import Phrase, Text

#: With fewer clusters than this, tests reject too often (Cameron and Miller, 2015).
FEW_CLUSTERS = 30
_ROUNDING = 1e-10


def few_clusters(count: int) -> list[Phrase]:
    """The note that so many clusters are too few, if they are."""
    return [Phrase("covariances.few_clusters", count=count)] if count < FEW_CLUSTERS else []


def clustered_label(ways: Iterable[tuple[Text, int]]) -> Phrase:
    """The name of clustered errors, from each way's label and its count of clusters."""
    each = [Phrase("covariances.clusters", column=label, count=count) for label, count in ways]
    return Phrase("covariances.clustered", ways=each)


def clustered(sandwich: Sandwich, sample: Sample, ways: Sequence[Groups]) -> Covariance:
    """The covariance of `se: cluster`, for one or two ways that each have several clusters."""
    fewest = min(groups.count for groups in ways)
    nested = [effect for effect in sample.effects if any(map(effect.is_nested_in, ways))]
    k = sandwich.k - sum(effect.count - 1 for effect in nested)
    # As in fixest, here even a slope that the other effects determine is counted.
    k += sum(slope.groups.count - slope.rank for slope in sample.slopes)
    k = min(k, sandwich.n - 1)
    factor = fewest / (fewest - 1) * (sandwich.n - 1) / (sandwich.n - k)
    label, notes = clustered_label((each.label, each.count) for each in ways), few_clusters(fewest)
    covariance = sandwich.around(factor * _meat(sandwich, ways), label, fewest - 1, notes, clusters=ways)
    return covariance if len(ways) == 1 else _without_negative_variances(covariance)


def _meat(sandwich: Sandwich, ways: Sequence[Groups]) -> Array:
    """Σ over clusters of the outer product of their total score.

    Two ways add, less what their intersections counted twice (Cameron, Gelbach and Miller, 2011).
    """
    k = len(sandwich.bread)
    signed = [(groups, 1) for groups in ways] + [(ways[0].crossed(other), -1) for other in ways[1:]]
    # A clustering with one row in each cluster needs no totals, which would be as large as the data.
    totals = [
        (groups, sign, np.zeros((k, groups.count))) for groups, sign in signed if groups.count < sandwich.n
    ]
    sign_by_row = sum(sign for groups, sign in signed if groups.count == sandwich.n)
    meat, squares = np.zeros((k, k)), np.zeros(k)
    for rows, scores in sandwich.scores():
        squares += np.einsum("ij,ij->j", scores, scores)
        if sign_by_row:
            meat += sign_by_row * (scores.T @ scores)
        for groups, _, total in totals:
            groups.add_to(total, rows, scores)
    for _, sign, total in totals:
        meat += sign * (total @ total.T)
    cancelled = np.abs(np.diag(meat)) <= _ROUNDING**2 * squares
    if cancelled.all() and squares.any():
        raise NotApplicable(
            Phrase("covariances.scores_cancel"), "Cluster by smaller groups, or use `se: hc1`."
        )
    meat[cancelled] = meat[:, cancelled] = 0
    return meat


def _without_negative_variances(covariance: Covariance) -> Covariance:
    """Negative eigenvalues of the coefficients' covariance become zero, as in fixest."""
    scale = np.sqrt(np.abs(np.diag(covariance.matrix)))
    scale[scale == 0] = 1
    if np.linalg.eigvalsh(covariance.matrix / np.outer(scale, scale))[0] >= -_ROUNDING:
        return covariance
    variances, axes = np.linalg.eigh(covariance.vcov)
    notes = (*covariance.notes, Phrase("covariances.made_positive"))
    return replace(covariance, matrix=(axes * variances.clip(min=0)) @ axes.T, basis=None, notes=notes)
