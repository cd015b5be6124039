"""The names that are reached as `report.NAME`. Further helpers are in the kits, under `report.kits`."""

from report.api.display import Display
from report.api.fitted import FittedModel
from report.api.running import Run, fit, run
from report.data.dataset import Dataset
from report.modeling.covariance import Covariance, Sandwich
from report.modeling.design import Term
from report.modeling.draws import Draws
from report.modeling.fit import Fit
from report.modeling.inference import TestResult, chi_squared_test, f_test
from report.modeling.model import Model
from report.modeling.predictors import Link
from report.modeling.sample import Sample
from report.plugin.option_types import ColumnName, Expression, Parameters
from report.records.document import Callout, Chart, Formula, Heading, Image, Number, Prose, Table
from report.records.formatting import format_number
from report.records.results import Results
from report.spec.model import DatasetSpec
from report.text.phrases import Phrase, Words

__all__ = [
    "Callout",
    "Chart",
    "ColumnName",
    "Covariance",
    "Dataset",
    "DatasetSpec",
    "Display",
    "Draws",
    "Expression",
    "Fit",
    "FittedModel",
    "Formula",
    "Heading",
    "Image",
    "Link",
    "Model",
    "Number",
    "Parameters",
    "Phrase",
    "Prose",
    "Results",
    "Run",
    "Sample",
    "Sandwich",
    "Table",
    "Term",
    "TestResult",
    "Words",
    "chi_squared_test",
    "f_test",
    "fit",
    "format_number",
    "run",
]
