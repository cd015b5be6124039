import report
from report import Number
from report.kits.tables import Cell, equation_label, sample_note


@report.output
def system_fit(words: report.Words, *, model: report.Model) -> report.Table:
    """Each equation of a system: its fit, and the correlations of its errors with those of the others.

    Example:
        system_fit: klein
    """
    if not {"equations", "correlations"} <= model.tables.keys():
        raise report.NotApplicable(
            "it is not a system of equations", "Use `estimator: sur` or `three_stage`."
        )
    fits = model.tables["equations"]
    names = fits["equation"].to_list()
    labels = [words.text(equation_label(name, [model], words)) for name in names]
    pairs = {(second, first): value for first, second, value in model.tables["correlations"].iter_rows()}
    rows: list[list[Cell]] = [
        [
            label,
            Number(row["parameters"], "count"),
            Number(row["rmse"]),
            Number(row["r_squared"], decimals=3),
            *(
                Number(pairs[key], decimals=3) if (key := (row["equation"], b)) in pairs else None
                for b in names[:-1]
            ),
        ]
        for label, row in zip(labels, fits.iter_rows(named=True), strict=True)
    ]
    header = [words(f"instruments.system.{key}") for key in fits.columns]
    notes = [words("instruments.system.note"), sample_note(model, words)]
    spanners = [("", len(header)), (words("instruments.system.correlations"), len(names) - 1)]
    return report.Table([*header, *labels[:-1]], rows, words("instruments.system.equations"), notes, spanners)
