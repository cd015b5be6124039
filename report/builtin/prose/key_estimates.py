import report
from report.builtin.prose._findings import association
from report.builtin.prose._questions import questions, row_label
from report.builtin.prose._review import phrase, review
from report.kits.stats import Coefficient, Tester
from report.kits.tables import Cell


@report.output
def key_estimates(run_test: Tester, words: report.Words, *, model: report.Model) -> report.Table:
    """The figures behind the summary: average effects, long-run sums, and sounder standard errors.

    Where the model's errors are in doubt, the sounder ones stand beside them. It declines if it would only
    repeat the table of coefficients.

    Example:
        outputs:
          - key_estimates: keynes
    """
    found, asked = review(model, run_test).recheck, questions(model)
    compared = {id(each.question): each.sound for each in (*found.chief, *found.rest)} if found else {}
    rows: list[list[Cell]] = []
    for question in (*asked, *(each.question for each in (found.rest if found else ()))):
        row = question.measure(model)
        estimate = None if question.kind == "set" else report.Number(row.estimate)
        sound = _cells(compared.get(id(question))) if found else []
        rows.append([words.text(row_label(question)), estimate, *_cells(row), *sound])
        if plain := association(question, model):
            label = words.text(phrase("table.association", of=row_label(question)))
            rows.append([label, report.Number(plain.estimate), *_cells(plain), *[None] * len(sound)])
    if not found and len(rows) == len(asked) and all(each.kind in _IN_OTHER_TABLES for each in asked):
        raise report.NotApplicable(phrase("table.nothing_new"))
    header = ["quantity", "estimate", "error", "p", *(["sound_error", "sound_p"] if found else [])]
    notes = [words("summary.table.note")]
    if found:
        notes += [words.text(found.errors.reason), words("summary.table.sounder", errors=found.errors.name)]
    return report.Table(
        [words(f"summary.table.{key}") for key in header], rows, words("summary.table.title"), notes
    )


_IN_OTHER_TABLES = ("coefficient", "difference", "estimate")


def _cells(row: Coefficient | None) -> list[Cell]:
    if row is None:
        return [None, None]
    error = None if row.std_error is None else report.Number(row.std_error)
    return [error, report.Number(row.p_value, "p_value")]
