"""The names that plugins may use, each reached as `report.NAME`. Built-in plugins use no others."""

from report.data.columns import Column, Lost
from report.data.dataset import Dataset
from report.data.date_layouts import looks_like_period
from report.data.dates import as_time
from report.data.index import TIME
from report.data.replay import NewRows
from report.data.variables import Level, Lineage, Operation, Variable
from report.errors import suggest
from report.language import nodes as syntax
from report.modeling.blocks import Array, Block, side_by_side
from report.modeling.covariance import Covariance, Sandwich
from report.modeling.design import INTERCEPT, Part, Term
from report.modeling.fit import Fit, Link
from report.modeling.groups import Groups
from report.modeling.inference import TestResult, chi_squared_test, f_test
from report.modeling.linear import information_criteria, least_squares
from report.modeling.margins import MarginalEffect, marginal_effects
from report.modeling.model import FittedBlock, Model
from report.modeling.regression import Regression, regress
from report.modeling.sample import Sample
from report.modeling.underlying import Underlying, underlying
from report.pipeline.diagnostics import Tester
from report.pipeline.live import LiveValues
from report.plugin.option_types import ColumnName, Expression, Parameters
from report.records.changes import Shift, compare_results
from report.records.document import (
    Callout,
    Cell,
    Chart,
    Element,
    Formula,
    Heading,
    Image,
    Interval,
    Number,
    NumberKind,
    Prose,
    Row,
    Table,
)
from report.records.formatting import STAR_LEVELS, format_number, stars, tex_number, tex_text
from report.records.results import Coefficient, Results, TestOutcome
from report.spec.model import DatasetSpec
from report.text.phrases import Markdown, Phrase, Text, Words, escape_markdown

__all__ = [
    "INTERCEPT",
    "STAR_LEVELS",
    "TIME",
    "Array",
    "Block",
    "Callout",
    "Cell",
    "Chart",
    "Coefficient",
    "Column",
    "ColumnName",
    "Covariance",
    "Dataset",
    "DatasetSpec",
    "Element",
    "Expression",
    "Fit",
    "FittedBlock",
    "Formula",
    "Groups",
    "Heading",
    "Image",
    "Interval",
    "Level",
    "Lineage",
    "Link",
    "LiveValues",
    "Lost",
    "MarginalEffect",
    "Markdown",
    "Model",
    "NewRows",
    "Number",
    "NumberKind",
    "Operation",
    "Parameters",
    "Part",
    "Phrase",
    "Prose",
    "Regression",
    "Results",
    "Row",
    "Sample",
    "Sandwich",
    "Shift",
    "Table",
    "Term",
    "TestOutcome",
    "TestResult",
    "Tester",
    "Text",
    "Underlying",
    "Variable",
    "Words",
    "as_time",
    "chi_squared_test",
    "compare_results",
    "escape_markdown",
    "f_test",
    "format_number",
    "information_criteria",
    "least_squares",
    "looks_like_period",
    "marginal_effects",
    "regress",
    "side_by_side",
    "stars",
    "suggest",
    "syntax",
    "tex_number",
    "tex_text",
    "underlying",
]
