import report
from report.builtin.prose._audit import FEW, VERY_MANY, audit
from report.builtin.prose._checks import Check, phrase
from report.builtin.prose._trends import trend_check
from report.kits.stats import Tester, require_residuals
from report.kits.tables import Cell, Element
from report.kits.text import Text, bullets, code, paragraph, percent

_COLUMNS = ("assumption", "test", "p", "verdict", "remedy")


@report.output
def assumptions(
    run_test: Tester,
    is_automatic: bool,
    words: report.Words,
    *,
    model: report.Model,
    advice: bool | None = None,
) -> list[Element]:
    """An audit of what the estimator assumes: each with its test, its verdict and its remedy.

    With `advice`, as in the automatic layout, a remedy is a line of spec; otherwise it is in words. One that
    the model already has is marked as applied.
    An assumption that residuals cannot test says so. The audit also warns of trending series,
    whose fit may be spurious, and of a sample too small for the tests. The level is 1 − `confidence`.

    Example:
        outputs:
          - assumptions: keynes
    """
    require_residuals(model)
    checks = [*audit(model, run_test), *filter(None, [trend_check(model, run_test)])]
    is_tested = any(check.test for check in checks)
    rows = [_row(check, words, is_advised=is_automatic if advice is None else advice) for check in checks]
    shown = [place for place in range(len(_COLUMNS)) if any(row[place] for row in rows)]
    table = report.Table(
        [words(f"assumptions.column.{_COLUMNS[place]}") for place in shown],
        [[row[place] for place in shown] for row in rows],
        words("assumptions.title"),
        [words("assumptions.note", level=percent(1 - model.confidence))] if is_tested else [],
    )
    labels: dict[str, list[Text]] = {}
    for check in filter(lambda each: each.remarks, checks):
        labels.setdefault(paragraph(check.remarks, words), []).append(check.label)
    remarks = bullets(
        words.markdown("interpretation.item", label=words("tables.semicolon").join(map(words.text, names)))
        + remark
        for remark, names in labels.items()
    )
    elements: list[Element] = [table, remarks] if labels else [table]
    if is_tested and model.df_residual < FEW:
        elements.append(report.Callout(words.text(phrase("weak", n=model.sample.n))))
    elif model.sample.n >= VERY_MANY and any(check.verdict == "rejected" for check in checks):
        elements.append(report.Callout(words.text(phrase("strong", n=model.sample.n))))
    return elements


def _row(check: Check, words: report.Words, *, is_advised: bool) -> list[Cell]:
    remedy = check.remedy and (
        code(check.remedy)
        if is_advised
        else check.remedy_key and words(f"assumptions.remedy.{check.remedy_key}")
    )
    return [
        words.text(check.label),
        words.text(check.test.title) if check.test else None,
        report.Number(check.test.p_value, "p_value") if check.test else None,
        words.markdown(f"assumptions.verdict.{check.verdict}"),
        words("assumptions.remedy.applied") if check.is_applied else remedy,
    ]
