from dataclasses import replace

import numpy as np

import report
from report.builtin.diagnostics._variance import variance_test
from report.kits.stats import Array, side_by_side

_MOST_LEVELS = 200


@report.test
def breusch_pagan(
    least_squares: report.Model, *, columns: list[report.Expression] | None = None, studentize: bool = True
) -> report.TestResult:
    """Breusch and Pagan's test that the error variance does not change with the regressors.

    It is Koenker's studentized form, n·R² of the squared residuals on a constant and the regressors.
    `columns`, or expressions, are used in place of the regressors; a factor gives its dummies.
    `studentize: false` gives the original form, which needs normal errors.

    Example:
        tests:
          - breusch_pagan: {columns: [income, income^2]}
    """
    model, sample = least_squares, least_squares.sample
    if not columns:
        return replace(variance_test(model, "breusch_pagan", studentize=studentize), checks="variance")
    chosen = side_by_side(np.ones(sample.n), *(_columns(sample, each) for each in columns))
    if not np.ptp(chosen, axis=0).any():
        raise report.NotApplicable(report.Phrase("specification.breusch_pagan.constant"))
    labels = [sample.data.variable(each).label for each in columns]
    return replace(
        variance_test(model, "breusch_pagan", columns=chosen, studentize=studentize),
        null=report.Phrase("specification.breusch_pagan.null", variables=labels),
        checks="variance",
    )


def _columns(sample: report.Sample, text: str) -> Array:
    variable = sample.data.variable(text)
    values = sample.select((variable.expr if variable.is_factor else variable.number).alias("x")).collect()[
        "x"
    ]
    if count := values.null_count() if variable.is_factor else int((~np.isfinite(values.to_numpy())).sum()):
        raise report.NotApplicable(
            report.Phrase("diagnostics.missing", name=text, count=count),
            "Leave those rows out with `subset`.",
        )
    if not variable.is_factor:
        return values.to_numpy().astype(float)
    if values.n_unique() > _MOST_LEVELS:
        raise report.NotApplicable(
            report.Phrase("specification.breusch_pagan.too_many", name=text, limit=_MOST_LEVELS)
        )
    return values.to_dummies().to_numpy().astype(float)
