import numpy as np

import report
from report.kits.stats import Block, regress


@report.test
def independent_equations(model: report.Model) -> report.TestResult:
    """Breusch and Pagan's LM test that the errors of a system's equations are uncorrelated.

    It is n times the sum of the squared correlations between the equations' least-squares residuals.

    Example:
        tests:
          - independent_equations
    """
    sample, named = model.sample, {term.equation for term in model.terms}
    equations = [each for each in sample.equations if each.outcome and each.name in named]
    is_system = model.estimator.accepts.outcome == "several" and len(equations) > 1
    if not is_system or any(term.endogenous for term in model.terms) or not all(e.columns for e in equations):
        raise report.NotApplicable(
            report.Phrase("instruments.independent.not_system"), "Use `estimator: sur`."
        )
    whole, residuals = sample.whole, []
    for equation in equations:
        X, y = whole.weighted(whole.X[:, equation.columns]), whole.weighted(sample.y_of(equation))
        line = regress([Block(X, y)])
        residuals.append(y - X[:, line.kept] @ line.coef)
    scaled = np.array(residuals) / np.linalg.norm(residuals, axis=1, keepdims=True)
    correlations = (scaled @ scaled.T)[np.triu_indices(len(equations), 1)]
    return report.chi_squared_test(
        sample.n * np.square(correlations).sum(),
        len(correlations),
        title=report.Phrase("instruments.independent.title"),
        null=report.Phrase("instruments.independent.null"),
        note="" if model.covariance.is_classical else report.Phrase("estimators.sargan.classical"),
    )
