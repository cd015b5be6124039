from dataclasses import replace
from typing import Literal

import numpy as np

import report
from report.builtin.diagnostics._moments import free_rows, orthogonal_to, score_statistic
from report.kits import stats


@report.test
def kleibergen_paap(model: report.Model, *, method: Literal["wald", "lm"] = "wald") -> report.TestResult:
    """Kleibergen and Paap's (2006) test that the instruments fail to identify the instrumented terms.

    `wald` gives the rk Wald F, which measures the instruments' strength, and `lm` the rk LM statistic.
    Both follow the model's `se`. With classical errors they are Cragg and Donald's F and Anderson's LM.

    Example:
        tests:
          - kleibergen_paap
    """
    columns = stats.columns_of(model, stats.instrumented(model))
    terms, instruments = stats.partialled(model)
    # The last canonical variate is the combination of the terms that the instruments explain least.
    left, correlations, right = np.linalg.svd(instruments.values.T @ terms.values, full_matrices=False)
    explained, is_classical = left[:, :-1], model.covariance.is_classical
    if method == "lm":
        spare = orthogonal_to(explained)
        moments = instruments.values @ spare * (terms.values @ right[-1])[:, None]
        value = free_rows(model) * correlations[-1] ** 2 if is_classical else score_statistic(model, moments)
        result = report.chi_squared_test(value, spare.shape[1])
    else:
        weakest = stats.on_instruments(model, lambda block: block.X[:, columns] @ terms.basis @ right[-1])
        result = _wald(weakest, stats.excluded_in(weakest, model), instruments.basis, explained)
    return replace(
        result,
        title=report.Phrase(f"instruments.rank.{method}{'_classical' if is_classical else ''}"),
        null=report.Phrase("instruments.rank.null"),
    )


def _wald(
    weakest: report.Model, places: list[int], basis: stats.Array, explained: stats.Array
) -> report.TestResult:
    """The Wald statistic over the number of instruments, which is the scale of Stock and Yogo's tables."""
    if weakest.is_perfect:
        raise report.NotApplicable(report.Phrase("estimators.declined.exact_first_stage"))
    gradients = orthogonal_to(explained).T @ np.linalg.solve(basis, np.eye(len(weakest.coef))[places])
    test = weakest.inference.joint(gradients, gradients @ weakest.coef)
    test = replace(test, note=report.Phrase("instruments.rank.note"))
    if len(gradients) == len(places):
        return test
    return replace(test, statistic=test.statistic * len(gradients) / len(places), df=(), distribution="rk F")
