"""The report that is laid out for a spec with no `outputs`."""

from collections.abc import Sequence
from dataclasses import dataclass

from report.data.dataset import Dataset
from report.modeling.model import Model
from report.phrases import Words
from report.results import Results
from report.spec.model import Step


@dataclass(frozen=True)
class Section:
    """Its own outputs come first, then the sections inside it."""

    title: str
    steps: Sequence[Step] = ()
    sections: Sequence["Section"] = ()
    level: int = 1


def automatic_layout(data: Dataset, models: Sequence[Model], results: Results, words: Words) -> list[Section]:
    return [Section(model.label, [Step("coefficients", model.name)]) for model in models]
