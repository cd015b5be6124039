import report
from report.builtin.prose._audit import FEW, VERY_MANY, Check, audit, phrase
from report.builtin.prose._trends import trend_warning
from report.kits.stats import Tester, require_residuals
from report.kits.tables import Cell, Element
from report.kits.text import Text, bullets, code, paragraph, percent

_COLUMNS = ("assumption", "test", "p", "verdict", "remedy")


@report.output
def assumptions(run_test: Tester, words: report.Words, *, model: report.Model) -> list[Element]:
    """An audit of the classical assumptions: each with its test, its verdict and its remedy.

    The remedy is a line of spec, or a piece of the formula; one that the model already has is marked as
    applied. An assumption that residuals cannot test says so. The audit also warns of trending series,
    whose fit may be spurious, and of a sample too small for the tests. The level is 1 − `confidence`.

    Example:
        outputs:
          - assumptions: keynes
    """
    require_residuals(model)
    checks = audit(model, run_test)
    is_tested = any(check.test for check in checks)
    rows = [_row(check, words) for check in checks]
    shown = [place for place, column in enumerate(_COLUMNS) if is_tested or column not in ("test", "p")]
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
    if warning := trend_warning(model, run_test):
        elements.append(report.Callout(paragraph(warning, words), "warning"))
    return elements


def _row(check: Check, words: report.Words) -> list[Cell]:
    return [
        words.text(check.label),
        words.text(check.test.title) if check.test else None,
        report.Number(check.test.p_value, "p_value") if check.test else None,
        words.markdown(f"assumptions.verdict.{check.verdict}"),
        words("assumptions.remedy.applied") if check.is_applied else check.remedy and code(check.remedy),
    ]
