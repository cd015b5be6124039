from collections.abc import Sequence

import report
from report.kits import designs
from report.kits.tables import Cell, Element, in_brief
from report.kits.text import paragraph


@report.output
def balance(
    data: report.Dataset,
    fitted_models: Sequence[report.Model],
    words: report.Words,
    is_manuscript: bool,
    *,
    model: report.Model | None = None,
) -> list[Element]:
    """The covariates' means in the treated and the controls, before and after `match` or `aipw`.

    Each pair has its standardized difference and a test of equality, which is clustered by unit where a
    panel's rows are matched. A sentence follows on overlap, and on any imbalance that is left.
    `model` chooses one that has its own `match`, or that is fitted by `aipw`.

    Example:
        balance: training
    """
    elements: list[Element] = []
    for label, weighting in designs.weightings_of(model, data, fitted_models):
        told = [weighting.counts, *weighting.cautions]
        if len(weighting.cautions) == len(weighting.doubts):
            told.append(report.Phrase("matching.balance.good", limit=designs.IMBALANCED))
        elements += [
            _table(label, weighting, words, brief=is_manuscript),
            report.Prose(paragraph(told, words)),
        ]
    return elements


def _table(label: str, weighting: designs.Weighting, words: report.Words, *, brief: bool) -> report.Table:
    keys = ("treated", "control", "balance.difference", "balance.p_value")
    rows = [
        [words.text(before.label), *_cells(before), *_cells(after)]
        for before, after in zip(weighting.balance_before, weighting.balance_after, strict=True)
    ]
    scale, clusters = "pooled" if weighting.is_for_all else "treated", weighting.clusters
    told = [
        *weighting.notes,
        report.Phrase(f"matching.balance.scale_{scale}", limit=designs.IMBALANCED),
        report.Phrase("matching.balance.clustered", cluster=clusters.label)
        if clusters
        else report.Phrase("matching.balance.robust"),
    ]
    notes = list(filter(None, map(words.text, map(in_brief, told) if brief else told)))
    title = words("matching.balance.title")
    return report.Table(
        ["", *(words(f"matching.{key}") for key in keys * 2)],
        rows,
        words("report.of_model", title=title, label=label) if label else title,
        notes,
        [("", 1), (words("matching.before"), len(keys)), (words("matching.after"), len(keys))],
    )


def _cells(row: designs.Balance) -> list[Cell]:
    size = max(abs(row.treated), abs(row.control))
    decimals = 0 if size >= 1000 else 1 if size >= 100 else 2 if size >= 1 else 3 if size >= 0.01 else None
    return [
        report.Number(row.treated, decimals=decimals),
        report.Number(row.control, decimals=decimals),
        report.Number(row.difference, decimals=3),
        report.Number(row.p_value, "p_value"),
    ]
