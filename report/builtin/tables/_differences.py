"""The rows of `compare` that test whether a coefficient differs between its columns."""

from collections.abc import Mapping, Sequence

import report
from report.kits import stats
from report.kits.tables import Cell, Row, TermRow, chosen_rows, errors_name, precision


def difference_rows(
    models: Sequence[report.Model],
    terms: Sequence[TermRow],
    asked: bool | list[str] | str,
    rename: Mapping[str, str] | None,
    names: Sequence[str],
    words: report.Words,
) -> tuple[list[Row], list[str]]:
    """The rows, and their notes. Each test stands under the last of the columns that it compares."""
    if not asked:
        return [], []
    own = {name: label for name, label in (rename or {}).items() if any(name in t.names for t in terms)}
    if asked is True:
        wanted = [row for row in chosen_rows(terms, None, None, own) if row.names & set(models[0].focus)]
    else:
        wanted = chosen_rows(terms, [asked] if isinstance(asked, str) else asked, None, own)
    if not wanted:
        raise report.NotApplicable("its focus has no term", "Name one, as in `difference: x`.")
    joints: dict[tuple[int, ...], stats.Joint] = {}
    rows: list[Row] = []
    notes: list[str] = []
    pairs: dict[str, dict[str, None]] = {}
    for term in wanted:
        found = [[place for place in places if place in term.estimates] for places in _sets(models)]
        if not (sets := [tuple(places) for places in found if len(places) > 1]):
            raise report.NotApplicable(
                f"`{term.term.name}` is in only one of the models", "Name a term that they share."
            )
        values: list[Cell] = [None] * len(models)
        p_values = list(values)
        are_pairs = all(len(places) == 2 for places in sets)
        for places in sets:
            if places not in joints:
                joints[places] = stats.joint([models[place] for place in places])
            both, last = joints[places], places[-1]
            test = both.test_equal([both.place(models[at], term.estimates[at].key) for at in places])
            gap = term.estimates[last].estimate - term.estimates[places[0]].estimate
            statistic = test.statistic ** (2 if len(places) == 2 else 1)
            values[last] = (
                precision(gap, None, 3).number(gap) if are_pairs else report.Number(statistic, decimals=2)
            )
            p_values[last] = report.Number(test.p_value, "p_value")
            columns, covariance = [names[place] for place in places], both.inference.covariance
            if are_pairs:
                pair = words("tables.describe.minus", first=columns[0], second=columns[1])
                pairs.setdefault(errors_name(covariance.label, words, with_counts=False), {})[pair] = None
            else:
                notes.append(words("several.equality_note", columns=columns, label=covariance.label))
        label = words("several.difference" if are_pairs else "several.equality", term=term.label)
        rows += [
            Row([label, *values]),
            Row([f"\N{EM SPACE}{words('tables.p_value')}", *p_values], attached=True),
        ]
    named = {errors_name(model.covariance.label, words, with_counts=False) for model in models}
    for errors, own_pairs in pairs.items():
        key = "differences_alike" if named == {errors} else "differences"
        notes.append(
            words(f"tables.compare.{key}", pairs=list(own_pairs), count=len(own_pairs), errors=errors)
        )
    return rows, list(dict.fromkeys(notes))


def _sets(models: Sequence[report.Model]) -> list[list[int]]:
    """The columns of each model that has several `by` groups here, or else all of them."""
    groups: dict[str, list[int]] = {}
    for place, model in enumerate(models):
        if model.group:
            groups.setdefault(model.specification, []).append(place)
    return [places for places in groups.values() if len(places) > 1] or [list(range(len(models)))]
