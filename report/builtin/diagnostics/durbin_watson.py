import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.diagnostics._quadratic_form import probability_negative
from report.builtin.diagnostics._residuals import has_fixed_effects, regressors, sentences, weight_notes
from report.builtin.diagnostics._serial import lagged_outcome
from report.kits.stats import Array, FittedBlock, order_of, side_by_side, weighted_residuals

#: The exact p-value needs the eigenvalues of an n × n matrix.
EXACT_ROWS = 1000
_ROUNDING = 1e-9


@report.test
def durbin_watson(least_squares: report.Model) -> report.TestResult:
    """Durbin and Watson's test against positive first-order autocorrelation of the errors.

    The p-value is exact for up to 1,000 rows, and a close approximation beyond. Only consecutive periods of
    the same unit are compared. It declines a model with a lagged outcome: use `breusch_godfrey` there.

    Example:
        tests: [durbin_watson]
    """
    model = least_squares
    if term := lagged_outcome(model):
        raise report.NotApplicable(
            report.Phrase("diagnostics.serial.lagged_outcome", term=term.name), "Use `breusch_godfrey`."
        )
    if model.sample.slopes:
        raise report.NotApplicable(report.Phrase("terms.no_slopes"), "Use `se: {cluster: UNIT}`.")
    order = order_of(model.sample)
    follows = np.diff(order.positions) == 1
    if not follows.any():
        raise report.NotApplicable(report.Phrase("diagnostics.serial.no_pairs"))
    is_exact = model.sample.n <= EXACT_ROWS
    eigenvalues, counts = (_exact_spectrum if is_exact else _matched_spectrum)(model, follows)
    if np.ptp(eigenvalues) < _ROUNDING:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"))
    residuals = weighted_residuals(model)
    statistic = np.square(np.diff(residuals)[follows]).sum() / (residuals @ residuals)
    approximate = (
        [] if is_exact else [report.Phrase("diagnostics.durbin_watson.approximate", limit=EXACT_ROWS)]
    )
    return report.TestResult(
        statistic,
        probability_negative(eigenvalues - statistic, counts),
        title=report.Phrase("diagnostics.durbin_watson.title"),
        null=report.Phrase("diagnostics.durbin_watson.null"),
        distribution="d",
        note=sentences([*order.notes, *weight_notes(model), *approximate]),
    )


def _orthonormal_regressors(model: report.Model) -> Array:
    """Weighted, and swept of any fixed effects."""

    def columns(block: FittedBlock) -> Array:
        if model.fit.absorbed and has_fixed_effects(model):
            return model.regressors(model.fit.absorbed.swept(block.source)[:, :-1])
        return regressors(model, block)

    return np.linalg.qr(np.concatenate([block.source.weighted(columns(block)) for block in model.blocks()])).Q


def _exact_spectrum(model: report.Model, follows: NDArray[np.bool_]) -> tuple[Array, Array]:
    """Under the null, d is Σ λⱼzⱼ² / Σ zⱼ²: these are the λ, of the differencing on the residuals' space."""
    root = np.sqrt(model.whole("weights"))[:, None]
    dummies = [root * np.eye(groups.count)[groups.codes] for groups in model.sample.effects]
    columns = side_by_side(_orthonormal_regressors(model), *dummies)
    axes, lengths, _ = np.linalg.svd(columns / np.linalg.norm(columns, axis=0), full_matrices=False)
    Q = axes[:, lengths > _ROUNDING]
    differences = np.diff(np.eye(len(Q)) - Q @ Q.T, axis=0)[follows]
    # Each of the model's own dimensions adds an eigenvalue of zero.
    eigenvalues = np.linalg.eigvalsh(differences.T @ differences)[Q.shape[1] :]
    return eigenvalues, np.ones_like(eigenvalues)


def _matched_spectrum(model: report.Model, follows: NDArray[np.bool_]) -> tuple[Array, Array]:
    """The differencing's own eigenvalues, moved and scaled to the exact mean and variance of the λ.

    For the differencing A and the residual maker M, Σλ = tr(MA) and Σλ² = tr(MAMA).
    """
    effects = [groups for groups in model.sample.effects if groups.count > 1]
    # Effects that never change between consecutive rows lie in A's null space, and drop out of both traces.
    if effects and (model.sample.weights or any(np.diff(g.codes)[follows].any() for g in effects)):
        raise report.NotApplicable(report.Phrase("diagnostics.durbin_watson.effects", limit=EXACT_ROWS))
    steps = np.diff(_orthonormal_regressors(model), axis=0)
    steps *= follows[:, None]
    QAQ, pairs, m = steps.T @ steps, int(follows.sum()), model.df_residual
    squared_AQ = 2 * np.trace(QAQ) - 2 * np.einsum("ij,ij->", steps[1:], steps[:-1])
    squared_A = 4 * pairs + 2 * int((follows[1:] & follows[:-1]).sum())
    mean = (2 * pairs - np.trace(QAQ)) / m
    variance = (squared_A - 2 * squared_AQ + np.square(QAQ).sum()) / m - mean**2
    values, counts = _spectrum_of_differencing(follows, absorbed=sum(groups.count for groups in effects))
    values -= np.average(values, weights=counts)
    spread = np.average(values**2, weights=counts)
    scale = np.sqrt(max(variance, 0) / spread) if spread > _ROUNDING**2 else 0
    return mean + scale * values, counts * m / counts.sum()


def _spectrum_of_differencing(follows: NDArray[np.bool_], absorbed: int) -> tuple[Array, Array]:
    """An unbroken run of T rows has 2 − 2·cos(πj / T) for j < T. They are counted in bins of the angle."""
    lengths = np.diff(np.flatnonzero(np.concatenate([[True], ~follows, [True]])))
    counts = np.zeros(EXACT_ROWS + 1)
    for length, runs in zip(*np.unique(lengths, return_counts=True), strict=True):
        bins = np.rint(np.arange(length) * EXACT_ROWS / length).astype(int)
        counts += runs * np.bincount(bins, minlength=len(counts))
    counts[0] -= absorbed
    values = 2 - 2 * np.cos(np.linspace(0, np.pi, len(counts)))
    return values[counts > 0], counts[counts > 0]
