from collections.abc import Iterator, Sequence

import report
from report.kits.columns import Lost
from report.kits.tables import Cell, Row, source_note


@report.output(describes_sample=True)
def sample(data: report.Dataset, fitted_models: Sequence[report.Model], words: report.Words) -> report.Table:
    """Where the rows came from, what was inferred in reading them, and every row left out, by reason.

    A report that loses rows gets this table even if it does not ask for it.

    Example:
        outputs:
          - sample
    """
    rows = list(_section(words("tables.sample.data"), _lines(data.lost, words), "kept", data.rows, words))
    notes = source_note(data, words)
    origins = (origin for each in (data, *(m.sample.data for m in fitted_models)) for origin in each.origins)
    notes.append(words("tables.sample.read_from", names=list(dict.fromkeys(each.name for each in origins))))
    notes += map(words.text, data.notes)
    shared_out = _shared_out(fitted_models)
    alike: dict[tuple[tuple[tuple[str, int], ...], int], list[str]] = {}
    for model in fitted_models:
        own = model.sample.data
        lost = (*own.lost[len(data.lost) :], *model.sample.lost[model.family in shared_out :])
        alike.setdefault((_lines(lost, words), model.sample.n), []).append(model.label)
        notes += (
            words("model.group", label=model.label, group=note) for note in own.notes[len(data.notes) :]
        )
    for (lines, count), labels in alike.items():
        rows += _section(words.join(dict.fromkeys(labels)), lines, "used", count, words)
    if any(len(model.sample.lost) > 1 for model in fitted_models):
        notes.append(words("tables.sample.first_reason"))
    header = ["", "", words("tables.sample.rows")]
    return report.Table(header, rows, words("tables.sample.title"), notes, stub_columns=2)


def _shared_out(models: Sequence[report.Model]) -> set[str]:
    """The `by` models whose groups take every row between them, so that another group's rows are not lost."""
    left: dict[str, int] = {}
    for model in (model for model in models if model.variant and model.sample.selection.outside_subset):
        rows = model.sample.data.rows
        reasons = ((getattr(each.reason, "key", ""), each.rows) for each in model.sample.data.lost)
        grouped = rows - sum(count for key, count in reasons if key == "data.no_group")
        left[model.family] = left.get(model.family, grouped) - (rows - model.sample.selection.outside_subset)
    return {family for family, rows in left.items() if not rows}


def _lines(lost: Sequence[Lost], words: report.Words) -> tuple[tuple[str, int], ...]:
    return tuple((words("tables.sample.lost", reason=each.reason), each.rows) for each in lost)


def _section(
    name: str, lines: Sequence[tuple[str, int]], remainder: str, count: int, words: report.Words
) -> Iterator[Row]:
    for place, (text, rows) in enumerate([*lines, (words(f"tables.sample.{remainder}"), count)]):
        cells: list[Cell] = ["" if place else name, text, report.Number(rows, "count")]
        yield Row(cells, rule_above=not place)
