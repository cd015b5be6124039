"""The tests that run when a model names none. Any that declines is left out."""

from report.modeling.model import Model
from report.spec.model import Step


def default_tests(model: Model) -> list[Step]:
    return []
