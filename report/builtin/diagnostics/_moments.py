"""Score tests that instruments are unrelated to some residuals, under a model's kind of errors."""

from dataclasses import replace

import numpy as np

import report
from report.kits.stats import Array, Groups


def orthogonal_to(columns: Array) -> Array:
    """An orthonormal basis of the directions that these independent columns do not span."""
    return np.asarray(np.linalg.qr(columns, mode="complete")[0][:, columns.shape[1] :])


def free_rows(model: report.Model) -> int:
    """The rows less the absorbed levels, which leave the residuals fewer dimensions."""
    return model.sample.n - (model.fit.absorbed.parameters - 1 if model.fit.absorbed else 0)


def score_statistic(model: report.Model, moments: Array) -> float:
    """g' S⁻¹ g, where g is the total of `moments` (n × m), and S its uncentred, robust variance."""
    total = moments.sum(axis=0)
    statistic = report.Covariance(variance_of_total(model, moments)).quadratic_form(np.eye(len(total)), total)
    # With as many moments as clusters, the statistic is their count whatever the data.
    if statistic is None or any(groups.count <= len(total) for groups in model.covariance.clusters):
        raise report.NotApplicable(report.Phrase("instruments.singular_moments"), "Use fewer instruments.")
    return statistic


def variance_of_total(model: report.Model, moments: Array) -> Array:
    """Of the columns of `moments`, uncentred, allowing for what the model's `se` allows for."""

    def between(groups: Groups) -> Array:
        totals = np.zeros((moments.shape[1], groups.count))
        groups.add_to(totals, None, moments)
        return totals @ totals.T

    if ways := model.covariance.clusters:
        first, *others = ways
        return between(first) + sum(between(other) - between(first.crossed(other)) for other in others)
    if model.infer and "autocorrelation" in (model.covariance.robust_to or ()):
        # The `se` step knows its own kernel, so it is run on the moments as if they were scores.
        identity = np.eye(moments.shape[1])
        as_fit = report.Fit(identity[0], identity, None, free_rows(model), scores=moments, bread=identity)
        return model.infer(replace(model, fit=as_fit, infer=None)).vcov
    return moments.T @ moments * (model.sample.n / free_rows(model))
