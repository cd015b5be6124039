"""The index page's table: a row for each report, and for each key estimate its value, change and trend."""

import math
import os
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from html import escape
from pathlib import Path
from urllib.parse import quote

from report.batch.entry import Batch, Entry, Estimate
from report.records.document import Number
from report.records.formatting import MINUS, format_number
from report.text.phrases import Words

_KEY_ESTIMATES = 3
_WIDTH, _HEIGHT, _MARGIN = 84, 26, 3
#: A model's name and a row's key.
EstimateKey = tuple[str, str]


def shared_estimates(entries: Sequence[Entry]) -> dict[EstimateKey, str]:
    """The estimates in focus that most reports have, with their labels."""
    uses = Counter(
        (each.model, each.row.key) for entry in entries for each in entry.estimates if each.is_focus
    )
    keys = [key for key, count in uses.most_common(_KEY_ESTIMATES) if count > 1 or len(entries) == 1]
    labels = {}
    for model, term in keys:
        used = {found.label for entry in entries if (found := find(entry, (model, term)))}
        # A term keeps its name where the reports label it differently.
        label = used.pop() if len(used) == 1 else term
        is_clear = not model or all(model == other for other, _ in keys)
        labels[model, term] = label if is_clear else f"{model}: {label}"
    return labels


def find(entry: Entry, key: EstimateKey) -> Estimate | None:
    return next((each for each in entry.estimates if (each.model, each.row.key) == key), None)


def address_of(path: Path, batch: Batch) -> str:
    return quote(os.fsencode(path.relative_to(batch.folder).as_posix()))


@dataclass(frozen=True)
class ReportsTable:
    """On a phone, each row is a card, and a cell shows its `data-label` in place of the heading."""

    batch: Batch
    words: Words
    heading: str
    name: Callable[[Entry], str]

    @cached_property
    def _has_flags(self) -> bool:
        return any(entry.flags for entry in self.batch.entries)

    def html(self) -> str:
        words, entries = self.words, self.batch.entries
        columns = shared_estimates(entries)
        # Reports with little in common each show their own estimates.
        if not all(find(entry, key) for entry in entries if entry.estimates for key in list(columns)[:1]):
            columns = {}
        middle = [*columns.values()] or [words("batch.column.estimates")]
        flags = [words("batch.column.flags")] * self._has_flags
        header = [self.heading, *middle, *flags, words("batch.column.files")]
        rows = sorted(entries, key=lambda entry: (not entry.trouble, not entry.changes))
        notes = [words("batch.table_note")]
        notes += [words("batch.trend_note")] * any(each.past for entry in entries for each in entry.estimates)
        return "\n".join(
            [
                '<table class="reports"><thead><tr>',
                *(f"<th>{escape(text)}</th>" for text in header),
                "</tr></thead><tbody>",
                *(self._row(entry, columns) for entry in rows),
                f'</tbody></table><p class="notes">{escape(words("batch.space").join(notes))}</p>',
            ]
        )

    def _row(self, entry: Entry, columns: dict[EstimateKey, str]) -> str:
        words = self.words
        name = self._link(self.name(entry), entry.files[0]) if entry.files else escape(self.name(entry))
        state = "alert" if entry.changes and entry.status in ("built", "unchanged") else entry.status
        badge = (
            ""
            if state == "built"
            else f' <span class="badge {state}">{words(f"batch.status.{state}")}</span>'
        )
        cells = [
            f'<td data-label="{escape(label)}">{self._estimate(find(entry, key))}</td>'
            for key, label in columns.items()
        ]
        if not columns:
            own = [each for each in entry.estimates if each.is_focus][:_KEY_ESTIMATES]
            named = (f"<small>{escape(each.label)}</small>{self._estimate(each)}" for each in own)
            cells = [f"<td>{''.join(named)}</td>"]
        flags = escape(words("batch.between_flags").join(map(words.text, entry.flags)))
        links = " ".join(self._link(path.suffix[1:], path) for path in entry.files)
        cells += (f'<td class="aside">{each}</td>' for each in [flags] * self._has_flags + [links])
        return f"<tr><th>{name}{badge}</th>{''.join(cells)}</tr>"

    def _link(self, text: str, path: Path) -> str:
        return f'<a href="{address_of(path, self.batch)}">{escape(text)}</a>'

    def _estimate(self, estimate: Estimate | None) -> str:
        if estimate is None:
            return ""
        row, change, line = estimate.row, "", ""
        if estimate.past and row.estimate is not None and math.isfinite(row.estimate):
            moved = row.estimate - estimate.past[-1]
            change = ("+" if moved > 0 else MINUS if moved else "") + _in_step(abs(moved), row.std_error)
            line = self._trend(estimate)
        error = format_number(Number(row.std_error, digits=2))
        value = f"<span><b>{_in_step(row.estimate, row.std_error)}</b>\u00a0({error})</span>"
        return f'<div class="estimate">{value} <span>{change}</span>{line}</div>'

    def _trend(self, estimate: Estimate) -> str:
        """The scale takes in the confidence interval, so that a move within it looks small."""
        row, values = estimate.row, [*estimate.past, estimate.row.estimate]
        band = [end for end in (row.conf_low, row.conf_high) if end is not None and math.isfinite(end)]
        low, high = min(*values, *band), max(*values, *band)

        def y(value: float) -> float:
            return _MARGIN + (_HEIGHT - 2 * _MARGIN) * ((high - value) / (high - low) if high > low else 0.5)

        step = (_WIDTH - 2 * _MARGIN) / (len(values) - 1)
        points = " ".join(
            f"{_MARGIN + place * step:.1f},{y(value):.1f}" for place, value in enumerate(values)
        )
        first, last = (_in_step(value, row.std_error) for value in (values[0], values[-1]))
        label = self.words("batch.trend", first=first, last=last, count=len(values))
        shade = (
            f'<rect y="{y(band[1]):.1f}" width="{_WIDTH}" height="{y(band[0]) - y(band[1]):.1f}"/>'
            if len(band) == 2
            else ""
        )
        return (
            f'<svg role="img" aria-label="{escape(label)}" width="{_WIDTH}" height="{_HEIGHT}">{shade}'
            f'<polyline points="{points}"/>'
            f'<circle cx="{_WIDTH - _MARGIN}" cy="{y(values[-1]):.1f}" r="2.5"/></svg>'
        )


def _in_step(value: float, error: float | None) -> str:
    """To the second digit of the standard error."""
    decimals = 1 - math.floor(math.log10(error)) if error and 1e-6 < error < 1e9 else None
    return format_number(Number(value, decimals=None if decimals is None else max(0, decimals)))
