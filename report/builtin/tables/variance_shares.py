import polars as pl

import report
from report.kits.tables import Cell, Row


@report.output
def variance_shares(
    words: report.Words, *, model: report.Model, horizon: list[int] | None = None
) -> report.Table:
    """The share of each outcome's forecast error variance that each shock of a `var` or a `vecm` causes.

    `horizon` lists the horizons to show: by default the first, the last and a few between.

    Example:
        variance_shares: {model: economy, horizon: [1, 4, 8]}
    """
    if (frame := model.tables.get("variance_shares")) is None:
        raise report.NotApplicable("it has no variance shares", "Use `estimator: var` or `vecm`.")
    last = frame["step"][-1]
    if horizon and not 1 <= min(horizon) <= max(horizon) <= last:
        raise report.ReportError(f"`horizon` must lie from 1 to {last}", "Raise the estimator's `horizon`.")
    steps = sorted(set(horizon or [1, *(each for each in (2, 4, 8, 16, 32) if each < last), last]))
    labels = {each.name: words.text(each.outcome.label) for each in model.sample.equations if each.outcome}
    rows = []
    for name, label in labels.items():
        for step in steps:
            shares = frame.filter(pl.col("response") == name, pl.col("step") == step)["share"]
            cells: list[Cell] = [label if step == steps[0] else "", report.Number(step, "count")]
            cells += [report.Number(round(100 * share, 1), decimals=1) for share in shares]
            rows.append(Row(cells, rule_above=step == steps[0]))
    return report.Table(
        ["", words("tables.model_table.step"), *labels.values()],
        rows,
        words("series.label.variance_shares"),
        [words("series.var.ordering", names=[*labels.values()])],
        [("", 2), (words("series.var.due_to"), len(labels))],
    )
