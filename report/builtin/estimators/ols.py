import report


@report.estimator
def ols(sample: report.Sample, effects: object, instruments: object) -> report.Fit:
    """Least squares, with any weights, fixed effects and instruments that the model has. The default.

    Example:
        estimator: ols
    """
    return report.least_squares(sample)
