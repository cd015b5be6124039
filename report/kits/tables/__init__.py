"""For outputs that are tables: `from report.kits import tables`."""

from report.kits.tables.cells import estimate_cells, inference_cells, precision, ratio_cells, stacked
from report.kits.tables.notes import (
    by_model,
    covariance_note,
    distribution_text,
    errors_name,
    in_models,
    interval_heading,
    merged_losses,
    method_text,
    model_headings,
    model_notes,
    null_text,
    reader_heading,
    sample_note,
    sample_period,
    source_note,
)
from report.kits.tables.stars import Stars, star_levels, stars_note
from report.kits.tables.terms import (
    TermRow,
    chosen_rows,
    equation_heading,
    equation_label,
    estimate_rows,
    matching_rows,
    merged_rows,
    reference_note,
    sections_of,
    term_rows,
)
from report.modeling.lost_rows import truly_lost
from report.modeling.remarks import model_remarks
from report.records.alerts import drift_sentence, focus_moves, is_drift
from report.records.changes import Shift, compare_results, focus_of
from report.records.document import Caveat, Cell, Element, Interval, NumberKind, Row
from report.records.drift import EstimateInRun, estimate_series
from report.records.formatting import STAR_LEVELS, star_count
from report.text.brief import in_brief

__all__ = [
    "STAR_LEVELS",
    "Caveat",
    "Cell",
    "Element",
    "EstimateInRun",
    "Interval",
    "NumberKind",
    "Row",
    "Shift",
    "Stars",
    "TermRow",
    "by_model",
    "chosen_rows",
    "compare_results",
    "covariance_note",
    "distribution_text",
    "drift_sentence",
    "equation_heading",
    "equation_label",
    "errors_name",
    "estimate_cells",
    "estimate_rows",
    "estimate_series",
    "focus_moves",
    "focus_of",
    "in_brief",
    "in_models",
    "inference_cells",
    "interval_heading",
    "is_drift",
    "matching_rows",
    "merged_losses",
    "merged_rows",
    "method_text",
    "model_headings",
    "model_notes",
    "model_remarks",
    "null_text",
    "precision",
    "ratio_cells",
    "reader_heading",
    "reference_note",
    "sample_note",
    "sample_period",
    "sections_of",
    "source_note",
    "stacked",
    "star_count",
    "star_levels",
    "stars_note",
    "term_rows",
    "truly_lost",
]
