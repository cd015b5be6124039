"""For steps that work on the data's columns: `from report.kits import columns`."""

from report.data.columns import Column, Lost
from report.data.date_layouts import looks_like_period
from report.data.dates import as_time
from report.data.index import TIME
from report.data.ordering import sorts_by_number
from report.data.replay import NewRows
from report.data.saving import data_file, in_source_order
from report.data.variables import Level, Lineage, Operation, Variable
from report.kits.columns.choosing import (
    Grouping,
    chosen_columns,
    commonest_levels,
    group_levels,
    group_number,
    grouping,
    numeric_columns,
    some_columns_note,
    ungrouped_note,
)
from report.kits.columns.inverses import LARGEST_LOG, can_undo, is_logged, undone
from report.plugin.option_types import VariableName

__all__ = [
    "LARGEST_LOG",
    "TIME",
    "Column",
    "Grouping",
    "Level",
    "Lineage",
    "Lost",
    "NewRows",
    "Operation",
    "Variable",
    "VariableName",
    "as_time",
    "can_undo",
    "chosen_columns",
    "commonest_levels",
    "data_file",
    "group_levels",
    "group_number",
    "grouping",
    "in_source_order",
    "is_logged",
    "looks_like_period",
    "numeric_columns",
    "some_columns_note",
    "sorts_by_number",
    "undone",
    "ungrouped_note",
]
