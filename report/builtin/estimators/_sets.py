"""Likelihoods that compare each row with others in a set, so that whatever the set shares cancels."""

from collections.abc import Callable, Sequence

import numpy as np

import report
from report.kits import stats
from report.kits.stats import Array

#: A direction that keeps less than this share of its information at the start is not identified.
_FLAT = 1e-8
#: From orthonormal columns and each row's index: the log-likelihood, its gradient and the information.
Evaluate = Callable[[Array, Array], tuple[float, Array, Array]]


def fit_sets(
    sample: report.Sample,
    centred: Array,
    evaluate: Evaluate,
    scores: Callable[[Array, Array], Array],
    *,
    events: int,
    if_flat: str,
) -> tuple[report.Fit, list[int]]:
    """The fit, and the columns that it kept. `centred` is X less what cancels. BIC counts the `events`."""
    columns = stats.regress([stats.Block(centred, np.zeros(len(centred)))])
    kept, unit = columns.kept, float(sample.array("weights").mean())
    if not kept:
        raise report.ReportError(
            "no term varies among the rows that the model compares", "Add a regressor that does."
        )
    basis = columns.basis * np.sqrt(len(centred))
    Q, terms = centred[:, kept] @ basis, [sample.terms[column] for column in kept]
    null, _, initial = evaluate(Q, np.zeros(len(Q)))
    floor = _FLAT * max(np.trace(initial) / len(kept), unit)

    def at(theta: Array, step: Array) -> stats.Point:
        with np.errstate(all="ignore"):
            value, gradient, information = evaluate(Q, Q @ theta)
        if not np.isfinite(value + information.sum()):
            return stats.Point(theta, -np.inf, gradient, None, np.inf)
        sizes, axes = np.linalg.eigh(information)
        root = axes / np.sqrt(np.maximum(sizes, floor / 100))
        return stats.Point(theta, value, gradient, root, np.abs(Q @ step).max(), True, sizes[0] < floor)

    def diagnose(point: stats.Point) -> None:
        if point.is_at_limit and point.basis is not None:
            raise stats.not_identified(
                _moving(terms, centred[:, kept].std(axis=0) * (basis @ point.basis[:, 0])), if_flat
            )

    best = stats.maximize(at, np.zeros(len(kept)), unit, diagnose, longest_step=2.0)
    assert best.basis is not None
    criteria = stats.information_criteria(best.log_likelihood, len(kept), events)
    fit = report.Fit(
        basis @ best.parameters,
        np.eye(len(kept)),
        terms,
        distribution="z",
        scores=scores(Q, Q @ best.parameters) @ best.basis,
        bread=np.eye(len(kept)),
        basis=basis @ best.basis,
        stats={**criteria, "null_log_likelihood": null},
        labels={"null_log_likelihood": report.Phrase("limited.null_log_likelihood")},
        dropped=[term.name for term in sample.terms if term.parts and term not in terms],
        classical_notes=[report.Phrase("estimators.note.frequency_weights")] if sample.weights else [],
    )
    return fit, kept


def _moving(terms: Sequence[report.Term], direction: Array) -> list[str]:
    sizes = np.abs(direction)
    return [term.name for term, size in zip(terms, sizes, strict=True) if size > sizes.max() / 100]
