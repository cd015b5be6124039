from dataclasses import replace

import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._system import ERRORS, equations_of, fit_system
from report.kits import stats


@report.estimator(outcome="several", weights=True, r=_r_regressions.system("SUR"))
def sur(
    sample: report.Sample,
    *,
    iterate: bool = False,
    restrict: list[stats.Hypothesis] | None = None,
    df_correction: bool = False,
) -> report.Fit:
    """Seemingly unrelated regressions: a list of formulas whose errors are correlated in the same row.

    The errors' covariance is that of the least-squares residuals, over n. `iterate` estimates it again until
    nothing changes, which gives maximum likelihood. `restrict` imposes linear equations, as in `a.x = b.x`.
    `df_correction` divides by the equations' degrees of freedom in place of n, as systemfit does by default.

    Example:
        estimator: sur
    """
    equations = equations_of(sample)
    outcomes = {stats.identity_of(each.outcome, sample) for each in equations if each.outcome}
    both = [each.label for each in sample.predictors if stats.identity_of(each, sample) in outcomes]
    return replace(
        fit_system(sample, None, restrict or [], iterate=iterate, df_correction=df_correction).fit,
        method=report.Phrase(f"instruments.sur.{'iterated' if iterate else 'method'}"),
        meaning={each.name: stats.Meaning() for each in equations},
        cautions=[report.Phrase("instruments.sur.simultaneous", terms=both)] if both else [],
        assumes=[
            "sampling",
            stats.Assumption(
                report.Phrase("instruments.sur.exogenous"), report.Phrase("instruments.sur.spreads")
            ),
            ERRORS,
        ],
        tests=["independent_equations"],
    )
