from collections.abc import Iterator, Sequence

import report
from report.kits.columns import Lost
from report.kits.tables import Cell, Row, merged_losses, source_note, truly_lost
from report.kits.text import reason_in_words


@report.output(describes_sample=True)
def sample(data: report.Dataset, fitted_models: Sequence[report.Model], words: report.Words) -> report.Table:
    """Where the rows came from, what was inferred in reading them, and every row left out, by reason.

    A report that loses rows gets this table even if it does not ask for it.

    Example:
        outputs:
          - sample
    """
    rows = list(
        _section(words("tables.sample.data"), _lines(data.lost, data, words), "kept", data.rows, words)
    )
    notes = source_note(data, words)
    origins = (origin for each in (data, *(m.sample.data for m in fitted_models)) for origin in each.origins)
    notes.append(words("tables.sample.read_from", names=list(dict.fromkeys(each.name for each in origins))))
    notes += map(words.text, data.notes)
    in_samples = truly_lost(fitted_models)
    alike: dict[tuple[tuple[tuple[str, int], ...], int], list[str]] = {}
    for model in fitted_models:
        own = model.sample.data
        lost = (*own.lost[len(data.lost) :], *in_samples[model.name])
        alike.setdefault((_lines(lost, model.sample, words), model.sample.n), []).append(model.label)
        notes += (
            words("model.group", label=model.label, group=note) for note in own.notes[len(data.notes) :]
        )
    for (lines, count), labels in alike.items():
        rows += _section(words.join(dict.fromkeys(labels)), lines, "used", count, words)
    if any(len(model.sample.lost) > 1 for model in fitted_models):
        notes.append(words("tables.sample.first_reason"))
    header = ["", "", words("tables.sample.rows")]
    return report.Table(header, rows, words("tables.sample.title"), notes, stub_columns=2)


def _lines(
    lost: Sequence[Lost], source: report.Dataset | report.Sample, words: report.Words
) -> tuple[tuple[str, int], ...]:
    return tuple(
        (words("tables.sample.lost", reason=reason_in_words(each, source, words)), each.rows)
        for each in merged_losses(lost)
    )


def _section(
    name: str, lines: Sequence[tuple[str, int]], remainder: str, count: int, words: report.Words
) -> Iterator[Row]:
    for place, (text, rows) in enumerate([*lines, (words(f"tables.sample.{remainder}"), count)]):
        cells: list[Cell] = ["" if place else name, text, report.Number(rows, "count")]
        yield Row(cells, rule_above=not place)
