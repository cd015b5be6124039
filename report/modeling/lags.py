"""Which regressors reach back in time."""

from report.data.variables import Variable
from report.modeling.sample import Sample


def outcome_lags(sample: Sample) -> dict[Variable, float]:
    """The regressors that are made from an earlier value of the outcome, each with how much earlier."""
    outcome = sample.outcome
    return {
        each: lag
        for each in sample.predictors
        if (each.lineage.base == outcome.lineage.base or set(outcome.inputs) <= set(each.inputs))
        and (lag := periods_back(each) - periods_back(outcome)) > 0
    }


def periods_back(variable: Variable) -> float:
    """How far back the variable's lags reach."""
    return sum(operation.amount for operation in variable.lineage.operations if operation.name == "lag")
