import math
from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl

import report
from report.builtin.estimators import _r_regressions
from report.kits import series, stats

_MOST_MODELS = 20_000


@report.estimator(r=_r_regressions.ardl)
def ardl(sample: report.Sample, *, lags: series.Criterion = "bic") -> report.Fit:
    """Least squares, with the number of each series' lags chosen by `aic`, `bic` or `hq`.

    Write the longest lags to try, as in `y ~ lag(y, 1:8) + lag(x, 1:8)`. Every combination of shorter lags,
    down to none, is fitted to the same rows, and the best one is kept. Other terms are always in.

    Example:
        estimator: {ardl: {lags: aic}}
    """
    if _is_settled(sample):
        return stats.least_squares(sample)
    runs = _runs(sample)
    if not runs:
        raise report.NotApplicable(
            "the formula has no lags to choose among", "Write them, as in lag(y, 1:8)."
        )
    if math.prod(len(run) + 1 for run in runs.values()) > _MOST_MODELS:
        raise report.NotApplicable(f"it compares at most {_MOST_MODELS:,} models", "Write fewer lags.")
    whole, n = np.column_stack([sample.array("X"), sample.array("y")]), sample.n
    triangle = series.orthonormal_part(whole).T @ whole
    fixed = sorted(set(range(len(sample.terms))).difference(*runs.values()))
    choices = list(product(*(range(len(run) + 1) for run in runs.values())))
    columns = [
        sorted(
            [*fixed, *(at for run, count in zip(runs.values(), choice, strict=True) for at in run[:count])]
        )
        for choice in choices
    ]
    fit = np.log([series.triangle_of(triangle[:, [*each, -1]])[-1, -1] ** 2 / n for each in columns])
    sizes = np.array([*map(len, columns)])
    criteria = {name: fit + penalty * sizes / n for name, penalty in series.penalties(n).items()}
    best = int(np.argmin(np.where(sizes > 0, criteria[lags], np.inf)))
    kept = columns[best]
    chosen = replace(
        sample,
        terms=tuple(sample.terms[at] for at in kept),
        blocks=lambda: (replace(block, X=block.X[:, kept]) for block in sample.blocks()),
    )
    counts = [", ".join(map(str, choice)) for choice in choices] if len(runs) > 1 else range(len(choices))
    labels = [sample.terms[run[0]].parts[0].variable.lineage for run in runs.values()]
    names = [replace(each, operations=each.operations[1:]).full_label for each in labels]
    picked = [
        report.Phrase("series.lags.of", name=a, count=b) for a, b in zip(names, choices[best], strict=True)
    ]
    note = report.Phrase("series.lags.ardl", criterion=lags.upper(), lags=picked, count=len(choices))
    return replace(
        stats.least_squares(chosen),
        sample=chosen,
        notes=[note],
        tables={"lag_selection": pl.DataFrame({"lags": counts, **criteria}).with_columns(n=n)},
        labels={"lags": report.Phrase("series.lags.heading", names=names)},
        tests=["breusch_pagan", {"breusch_godfrey": {"order": max(1, min(4, n // 10))}}],
        outputs=["lag_choice"],
    )


def _is_settled(sample: report.Sample) -> bool:
    """Whether this is a refit of the chosen model, perhaps with terms that a test adds."""
    used = {part.variable for term in sample.terms for part in term.parts}
    has_added = any(not term.parts and term.name != stats.INTERCEPT for term in sample.terms)
    return has_added or not used >= set(sample.predictors)


def _runs(sample: report.Sample) -> dict[object, list[int]]:
    """For each lagged series, its columns from the shortest lag to the longest."""
    found: dict[object, list[tuple[float, int]]] = {}
    for place, term in enumerate(sample.terms):
        if len(term.parts) == 1 and term.parts[0].level is None:
            lineage = term.parts[0].variable.lineage
            if lineage.operations and (outer := lineage.operations[0]).name == "lag" and outer.amount > 0:
                found.setdefault((lineage.base, lineage.operations[1:]), []).append((outer.amount, place))
    return {key: [place for _, place in sorted(run)] for key, run in found.items()}
