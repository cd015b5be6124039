from collections.abc import Iterator
from dataclasses import replace

import report
from report.kits.stats import Block, first_stages, side_by_side


@report.test
def wu_hausman(model: report.Model) -> report.TestResult:
    """Test that the instrumented terms are exogenous, so that plain least squares would do.

    The first stages' residuals are added to the least-squares regression, and tested under the model's
    covariance.

    Example:
        tests:
          - wu_hausman
    """
    stages = first_stages(model)
    residuals = [stage.model.whole("residuals") for stage in stages]
    added = [report.Term(f"(residual of {stage.term.name})", "") for stage in stages]

    def blocks() -> Iterator[Block]:
        for block in model.blocks():
            X = side_by_side(block.X, *(each[block.rows] for each in residuals))
            yield replace(block.source, X=X, Z=None)

    control = model.with_columns([*(replace(term, endogenous=False) for term in model.terms), *added], blocks)
    if not (places := [place for place, term in enumerate(control.terms) if term in added]):
        raise report.NotApplicable(report.Phrase("estimators.declined.exact_first_stage"))
    labels = [stage.term.label for stage in stages]
    return replace(
        control.test_zero(places),
        title=report.Phrase("estimators.wu_hausman.title"),
        null=report.Phrase("estimators.wu_hausman.null", terms=labels, count=len(labels)),
    )
