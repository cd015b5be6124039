"""The model that is reported: its fit as the columns amend it, under the errors that the spec names."""

from dataclasses import replace

from report.modeling.fit import AmendsFits
from report.modeling.model import Model
from report.modeling.sample import Sample


def with_errors(model: Model, sample: Sample, *, names_errors: bool) -> Model:
    """A column may change the default errors, but not those that the spec names."""
    fit = model.fit
    for column in sample.data.columns.values():
        if column.details and isinstance(column.details, AmendsFits):
            fit = column.details.amended(fit, model.sample)
    if names_errors and fit is not model.fit:
        fit = replace(fit, covariance=model.fit.covariance)
    model = model.on(sample, fit)
    if names_errors and fit.under:
        return replace(replace(model, infer=None).on(sample, fit.under(model.covariance)), infer=model.infer)
    return model
