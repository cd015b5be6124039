import math
from collections.abc import Sequence

import numpy as np

import report
from report.kits.columns import LARGEST_LOG, Variable
from report.kits.stats import Array, named_effects, product, solve_upper
from report.kits.tables import Cell, sample_note


@report.output
def vif(words: report.Words, *, model: report.Model) -> report.Table:
    """Variance inflation factors: how much each regressor's overlap with the others widens its error.

    A factor's dummies are taken together, by the generalized VIF of Fox and Monette (1992), as in R's car.

    Example:
        vif: wages
    """
    if not model.line:
        raise report.NotApplicable(report.Phrase("diagnostics.not_linear"))
    slopes = [place for place, term in enumerate(model.terms) if term.parts]
    groups: dict[tuple[Variable, ...], list[int]] = {}
    for column, place in enumerate(slopes):
        groups.setdefault(tuple(part.variable for part in model.terms[place].parts), []).append(column)
    if len(groups) < 2:
        raise report.NotApplicable("it has fewer than two regressors, so none can overlap")
    logs = _log_inflation(model.fit, slopes, list(groups.values()))
    generalized = any(len(columns) > 1 for columns in groups.values())
    rows: list[list[Cell]] = [
        [
            " × ".join(words.text(variable.label) for variable in variables),
            report.Number(log, is_log=True)
            if log > LARGEST_LOG
            else report.Number(math.exp(log), decimals=2),
            *([len(columns)] if generalized else []),
            report.Number(math.exp(log / (2 * len(columns))), decimals=2),
        ]
        for (variables, columns), log in zip(groups.items(), logs, strict=True)
    ]
    header = [
        "",
        *(["GVIF", words("tables.vif.df")] if generalized else ["VIF"]),
        words("tables.vif.widening"),
    ]
    notes = [words("tables.vif.note"), *([words("tables.vif.generalized")] if generalized else [])]
    notes += [] if model.sample.has_constant else [words("tables.vif.uncentered")]
    notes += [words("tables.vif.within")] if named_effects(model.sample) else []
    title = words("tables.vif.title")
    return report.Table(header, rows, title, [*notes, sample_note(model, words)])


def _log_inflation(fit: report.Fit, slopes: Sequence[int], groups: Sequence[Sequence[int]]) -> list[float]:
    """The log of det(V[g, g]) · det(V⁻¹[g, g]) for the slopes' classical covariance V.

    It works on roots of V and V⁻¹, which keeps its digits just where the regressors are nearly collinear.
    A group has the same value as all the other columns together, so the smaller of the two is measured.
    """
    try:
        root = np.asarray(np.linalg.cholesky(fit.vcov if fit.bread is None else fit.bread), dtype=float)
    except np.linalg.LinAlgError:
        raise report.NotApplicable("its covariance is singular") from None
    root = (root if fit.basis is None else product(fit.basis, root))[list(slopes)]
    root = root[:, root.any(axis=0)] / np.linalg.norm(root, axis=1, keepdims=True)
    if root.shape[1] != len(root) or np.tril(root, -1).any():
        # An upper triangle with the same product, root @ root.T.
        root = np.asarray(np.linalg.qr(root[::-1].T, mode="r")).T[::-1, ::-1]
    every = np.arange(len(root))
    smaller = [group if 2 * len(group) <= len(root) else np.delete(every, group) for group in groups]
    needed = np.unique(np.concatenate(smaller))
    inverse = solve_upper(root, np.equal.outer(every, needed).astype(float))

    def log_volume(columns: Array) -> float:
        return float(np.log(np.square(np.diag(np.linalg.qr(columns, mode="r")))).sum())

    return [log_volume(root[own].T) + log_volume(inverse[:, needed.searchsorted(own)]) for own in smaller]
