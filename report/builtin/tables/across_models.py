import report
from report.builtin.tables.tests import tests_table
from report.kits.tables import inference_cells, interval_heading


@report.output
def across_models(results: report.Results, words: report.Words) -> list[report.Table]:
    """The spec's own `estimates` and `tests`, which draw on several models.

    Example:
        across_models:
    """
    if not results.estimates and not results.tests:
        raise report.NotApplicable(
            "the spec has no estimates or tests across models",
            "Add `estimates` or `tests` at its top level.",
        )
    tables, notes = [], list(results.joint_notes)
    if results.estimates:
        header = ["", words("tables.estimate"), words("tables.std_error"), "z", words("tables.p_value")]
        rows = [[row.term, *inference_cells(row)] for row in results.estimates]
        header.append(interval_heading(results.confidence, words))
        tables.append(report.Table(header, rows, words("several.estimates_title"), notes))
        notes = notes[1:]  # The first defines the estimates.
    if results.tests:
        nulls = [test.null for test in results.tests]
        title = words("several.tests_title")
        tables.append(tests_table(results.tests, nulls, results.confidence, title, notes, words))
    return tables
