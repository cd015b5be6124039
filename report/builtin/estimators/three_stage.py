from dataclasses import fields, replace

import numpy as np

import report
from report.builtin.estimators import _r_regressions
from report.builtin.estimators._system import ERRORS, equations_of, fit_system
from report.kits import stats


@report.estimator(outcome="several", weights=True, r=_r_regressions.system("3SLS"))
def three_stage(
    sample: report.Sample,
    *,
    exogenous: stats.ExtraTerms,
    iterate: bool = False,
    restrict: list[stats.Hypothesis] | None = None,
    df_correction: bool = False,
) -> report.Fit:
    """Three-stage least squares of a list of simultaneous equations.

    `exogenous` lists all of the system's exogenous variables. With a constant, they are the instruments of
    every equation. Any other regressor is endogenous. The errors' covariance is that of the two-stage
    residuals, over n. `iterate`, `restrict` and `df_correction` are as for `sur`.

    Example:
        three_stage: [spending, taxes, lag(profits)]
    """
    equations, whole = equations_of(sample), sample.whole
    if (listed := sample.equations[-1]).outcome:
        raise report.ReportError("`exogenous` is empty", "List the system's exogenous variables.")
    names = {term.name for term in listed.terms}
    if twice := [each.outcome.name for each in equations if each.outcome and each.outcome.name in names]:
        raise report.ReportError(
            f"`{twice[0]}` is an outcome, so it is not exogenous", "Remove it from the list."
        )
    Z = whole.weighted(whole.X[:, listed.columns])
    found = stats.regress([stats.Block(Z, whole.y)])
    if found.rank >= sample.n:
        raise report.NotApplicable(
            f"{sample.n:,} rows are too few for {len(names):,} instruments", "Use fewer."
        )
    instruments = Z[:, found.kept] @ found.basis
    system = fit_system(sample, instruments, restrict or [], iterate=iterate, df_correction=df_correction)
    moments, spare = instruments.T @ system.residuals, found.rank * len(equations) - len(system.fit.coef)
    spare += len(restrict or [])

    def overidentification() -> report.TestResult:
        if not spare:
            raise stats.exactly_identified()
        return report.chi_squared_test(
            float(np.sum(moments.T @ moments * system.precision)),
            spare,
            title=report.Phrase("instruments.three_stage.test"),
            note=report.Phrase("estimators.sargan.classical"),
        )

    meaning = stats.Meaning(lead=report.Phrase("instruments.three_stage.lead"))
    validity = stats.Assumption(
        report.Phrase("assumptions.name.validity"),
        report.Phrase("instruments.three_stage.spreads"),
        "hansen",
        report.Phrase("assumptions.validity.rejected"),
    )
    fit = replace(
        system.fit,
        terms=[
            replace(term, equation=each.name, endogenous=bool(term.parts) and term.name not in names)
            for each in equations
            for term in each.terms
        ],
        # An equation's right side holds other outcomes, so its value is no prediction of the system.
        predict=None,
        predicts=(),
        method=report.Phrase(f"instruments.three_stage.{'iterated' if iterate else 'method'}"),
        meaning={each.name: meaning for each in equations},
        notes=[
            *system.fit.notes,
            report.Phrase(
                "instruments.three_stage.note", terms=[term.label for term in listed.terms if term.parts]
            ),
        ],
        assumes=["sampling", validity, ERRORS],
        tests=["hansen"],
    )
    parts = {each.name: getattr(fit, each.name) for each in fields(fit)}
    return stats.MomentFit(**parts, overidentification=overidentification)
