import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import polars as pl

import report
from report.kits import stats
from report.kits.columns import Column, data_file, in_source_order

#: The file is held in memory until every output is ready.
_MOST_CELLS = 200_000_000


@report.output
def save_data(
    data: report.Dataset,
    fitted_models: Sequence[report.Model],
    save_file: Callable[[str, bytes], None],
    words: report.Words,
    *,
    file: str = "prepared.csv",
    columns: list[report.ColumnName] | None = None,
    models: list[report.Model] | None = None,
) -> report.Callout:
    """Saves the data, after the spec's transforms, beside the report: as .csv, .parquet or Stata's .dta.

    Each of the `models` adds the columns fitted_NAME and residuals_NAME, which are empty outside its sample.
    Left out, those are all the models that have residuals; `[]` is none. `columns` chooses the data's own.

    Example:
        save_data: {file: prepared.dta, models: [full]}
    """
    names = list(dict.fromkeys(data.names if columns is None else columns))
    if models is None:
        models = [m for m in fitted_models if m.has_residuals and m.sample.data.numbering is data.numbering]
    sets = list(_by_name(models, data))
    if (cells := data.rows * (len(names) + 2 * len(sets))) > _MOST_CELLS:
        raise report.ReportError(
            f"`{file}` would have {cells:,} cells, and the limit is {_MOST_CELLS:,}",
            "List fewer `columns` or `models`.",
        )
    known = {name: replace(data.columns[name], label=data.label_of(name)) for name in names}
    added = []
    for model, own in sets:
        for part in ("fitted", "residuals"):
            name = re.sub(r"\W+", "_", f"{part}_{model}").rstrip("_")
            while name in known:
                name += "_"
            known[name] = Column(words(f"several.{part}", model=model))
            added.append(stats.by_row(own, part).alias(name))
    if not known:
        raise report.ReportError(f"`{file}` would have no column", "List some in `columns`.")
    frame = in_source_order(data).with_columns(added).select(pl.selectors.by_name(list(known))).collect()
    saved = data_file(frame, known, file)
    save_file(file, saved.content)
    said = words("several.saved.done", file=file, rows=frame.height, columns=frame.width)
    return report.Callout(words("document.space").join([said, *map(words.text, saved.notes)]))


def _by_name(
    models: Sequence[report.Model], data: report.Dataset
) -> Iterator[tuple[str, list[report.Model]]]:
    """The `by` groups of one model share its columns."""
    entries: dict[str, list[report.Model]] = {}
    for model in dict.fromkeys(models):
        if model.sample.data.numbering is not data.numbering:
            raise report.NotApplicable(
                f"the rows of `{model.name}` are not the data's rows",
                "Move the step that makes new rows, such as `aggregate`, to the spec's own `transforms`.",
            )
        entries.setdefault(model.specification, []).append(model)
    for name, own in entries.items():
        if len({model.group for model in own}) == len(own):
            yield name, own
        else:
            yield from ((model.name, [model]) for model in own)
