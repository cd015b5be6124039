from dataclasses import replace

import report
from report.kits.columns import Variable
from report.kits.stats import periods_back
from report.kits.text import suggest


@report.test
def granger(
    model: report.Model, *, columns: list[report.Expression], outcome: report.Expression | None = None
) -> report.TestResult:
    """Granger's test that the lags of one or more `columns` do not help to predict the outcome.

    It is Wald's test under the model's own covariance. In a `var` it covers the equations of all the other
    outcomes, or only that of `outcome`.

    Example:
        tests:
          - granger: rate
    """
    data = model.sample.data
    causes = [data.variable(text) for text in columns]
    outcomes = {each.name: each.outcome for each in model.sample.equations if each.outcome}
    effects = [name for name, each in outcomes.items() if len(outcomes) == 1 or not _is_of(each, causes)]
    if outcome and (effects := [data.variable(outcome).name])[0] not in outcomes:
        raise report.ReportError(f"`{outcome}` is not an outcome of the model", suggest(outcome, outcomes))
    places = []
    for cause in causes:
        found = [
            place
            for place, term in enumerate(model.terms)
            if (not term.equation or term.equation in effects)
            and any(periods_back(part.variable) > 0 and _is_of(part.variable, [cause]) for part in term.parts)
        ]
        if not found:
            remedy = f"Test a `var`, or a formula with terms such as lag({cause.name}, 1:4)."
            raise report.NotApplicable(report.Phrase("series.granger.no_lags", name=cause.label), remedy)
        places += found
    result, count = model.test_zero(sorted(set(places))), len(outcomes)
    if count > 1 and not outcome:
        result = _of_system(result, model, count)
    names = {"causes": [each.label for each in causes], "effects": [outcomes[name].label for name in effects]}
    return replace(
        result,
        title=report.Phrase("series.granger.title"),
        null=report.Phrase("series.granger.null", count=len(causes), **names),
    )


def _is_of(variable: Variable, causes: list[Variable]) -> bool:
    """A plain column stands for all that is made from it, and a transformed one for its own lags."""
    steps = tuple(each for each in variable.lineage.operations if each.name != "lag")
    return any(
        cause.name in (*variable.columns, *variable.inputs)
        or (
            cause.lineage.base == variable.lineage.base
            and steps[len(steps) - len(cause.lineage.operations) :] == cause.lineage.operations
        )
        for cause in causes
    )


def _of_system(result: report.TestResult, model: report.Model, equations: int) -> report.TestResult:
    """F has the degrees of freedom of all the equations, as in R's vars."""
    if result.distribution != "F" or model.covariance.df or model.covariance.distribution:
        return result
    assert isinstance(result.df, tuple)
    return report.f_test(result.statistic, (int(result.df[0]), equations * model.df_residual))
