import report


@report.covariance
def quasi(model: report.Model) -> report.Covariance:
    """Quasi-Poisson errors: the classical variance times `dispersion`, as in R's `quasipoisson`.

    They assume a variance that is proportional to the mean. Tests are z and χ², where R uses t and F.
    Least squares estimates its own scale, so it keeps its classical errors.

    Example:
        se: quasi
    """
    own, dispersion = model.covariance, model.stats.get("dispersion")
    if model.fit.is_least_squares:
        return own
    if not dispersion or model.sample.effects:
        raise report.NotApplicable(report.Phrase("specification.quasi_declined"), "Use `se: robust`.")
    return report.Covariance(
        own.matrix * dispersion, report.Phrase("specification.quasi"), basis=own.basis, robust_to=()
    )
