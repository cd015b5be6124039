"""What a spec asks of a model once it is fitted: estimates, predictions, forecasts and tests."""

from report.errors import NotApplicable, ReportError, located
from report.modeling.forecasting import forecast_tables
from report.modeling.model import Model
from report.modeling.points import predict_at
from report.pipeline.diagnostics import Tester
from report.records.results import Coefficient, Prediction
from report.spec.model import ModelSpec
from report.text.phrases import Words


def examined(model: Model, spec: ModelSpec, tester: Tester, words: Words) -> Model:
    estimates: list[Coefficient] = []
    predictions: list[Prediction] = []
    for name, expression in spec.estimates.items():
        with located(expression.location):
            quantity = model.inference.quantity(*model.algebra.function(expression.text))
        estimates.append(model.inference.row(name, quantity))
    for at in spec.predict:
        with located(at.location):
            try:
                predictions += predict_at(model, at.values, words.text)
            except NotApplicable as refusal:
                raise ReportError(f"`{model.name}` cannot predict: {refusal}", "Remove `predict`.") from None
    if wanted := spec.forecast:
        with located(wanted.location):
            try:
                model = model.updated(
                    forecasts=forecast_tables(model, wanted.steps, wanted.at, wanted.backtest)
                )
            except NotApplicable as refusal:
                raise ReportError(
                    f"`{model.name}` cannot forecast: {refusal}", refusal.remedy or "Remove `forecast`."
                ) from None
    return tester.tested(model, spec.tests).updated(
        estimates=tuple(estimates),
        definitions={name: each.text for name, each in spec.estimates.items()},
        predictions=tuple(predictions),
    )
