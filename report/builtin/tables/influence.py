from typing import Annotated

from pydantic import Field

import report
from report.kits.stats import influences, most_influential, parameter_count, require_leverages
from report.kits.tables import Cell, sample_note
from report.kits.text import row_names


@report.output
def influence(
    words: report.Words, *, model: report.Model, rows: Annotated[int, Field(ge=1, le=5000)] = 10
) -> report.Table:
    """The observations that move the fit most: leverage, studentized residual and Cook's distance.

    `rows` is how many to list. They are named by unit and time, or else by their number in the data.

    Example:
        influence: {model: keynes, rows: 5}
    """
    require_leverages(model)
    top, seen, n = None, 0, model.sample.n
    for block in influences(model):
        top, seen = most_influential(top, block, model, rows), seen + len(block.positions)
    assert top is not None
    names = row_names(model.sample, top.positions, words)
    measures = (top.residuals, top.leverage, top.studentized(model.df_residual), top.cooks_distance(model))
    body: list[list[Cell]] = [
        [
            name,
            report.Number(residual),
            report.Number(leverage, digits=3),
            report.Number(studentized, decimals=2),
            report.Number(distance, digits=3),
        ]
        for name, residual, leverage, studentized, distance in zip(
            names, *(each.tolist() for each in measures), strict=True
        )
    ]
    keys = ("observation", "residual", "leverage", "studentized", "cook")
    typical, high = (
        report.format_number(report.Number(x, digits=2)) for x in (parameter_count(model) / n, 4 / n)
    )
    notes = [words("tables.influence.note", leverage=typical, distance=high)]
    notes += [words("tables.influence.exact", count=n - seen)] if seen < n else []
    header = [words(f"tables.influence.{key}") for key in keys]
    title = words("tables.influence.title")
    return report.Table(header, body, title, [*notes, sample_note(model, words)])
