"""What needs attention in a batch, with each cause told once however many reports it struck."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from report.batch.entry import Entry
from report.records.alerts import failure_of
from report.text.phrases import Phrase, Words

#: With more reports than this, a cause whose figures differ is told for the first report alone.
_MOST_TOLD_APART = 3
_MOST_NAMED = 12
_FIGURE = re.compile(r"\d[\d,.]*")


@dataclass(frozen=True)
class Concern:
    """`text` is true of `entries`. The same befell those that are `alike`, with other figures."""

    text: str
    entries: Sequence[Entry]
    alike: Sequence[Entry] = ()


def troubles(entries: Sequence[Entry], words: Words) -> list[Concern]:
    """Failed builds and failed expectations."""
    return _grouped([(entry, *told) for entry in entries for told in _troubles(entry, words)])


def _troubles(entry: Entry, words: Words) -> Iterator[tuple[str, str]]:
    """Each as its cause, which other reports may share, and its text."""
    for error in entry.error.errors if entry.error else ():
        text = f"{f'{error.location}: ' if error.location else ''}{error.cause}. {error.remedy}".strip()
        yield _FIGURE.sub("", text.replace(entry.place.value or "\0", "")), text
    for expectation in entry.unmet:
        yield expectation.condition, words.text(failure_of(expectation))


def news(entries: Sequence[Entry], words: Words) -> list[Concern]:
    """What moved. A move of an estimate is each report's own, so it is never told through another's."""
    told = _grouped([(e, _cause(each, e), words.text(each)) for e in entries for each in e.changes])
    own: dict[int, list[Concern]] = {}
    for concern in told:
        is_shared = len(concern.entries) > 1 or concern.alike
        own.setdefault(id(concern if is_shared else concern.entries[0]), []).append(concern)
    space = words("batch.space")
    return [
        Concern(space.join(c.text for c in each), each[0].entries, each[0].alike) for each in own.values()
    ]


def _cause(phrase: Phrase, entry: Entry) -> str:
    return f"{entry.place.name} {phrase}" if "term" in phrase.values else phrase.key


def _grouped(told: Sequence[tuple[Entry, str, str]]) -> list[Concern]:
    causes: dict[str, dict[str, list[Entry]]] = {}
    for entry, cause, text in told:
        causes.setdefault(cause, {}).setdefault(text, []).append(entry)
    concerns = []
    for texts in causes.values():
        (text, first), *others = texts.items()
        if len(texts) > _MOST_TOLD_APART:
            concerns.append(Concern(text, first, [entry for _, entries in others for entry in entries]))
        else:
            concerns += [Concern(*each) for each in texts.items()]
    return concerns


def concern_phrase(concern: Concern, names: Sequence[str], alike: Sequence[str], total: int) -> Phrase:
    """`names` and `alike` name its entries, which are among a `total` of reports."""

    def listed(some: Sequence[str]) -> object:
        if len(some) == total > _MOST_TOLD_APART:
            return Phrase("batch.all_of", count=total)
        more = len(some) - _MOST_NAMED
        return [*some[:_MOST_NAMED], Phrase("batch.others", count=more)] if more > 1 else list(some)

    item = Phrase("batch.item", name=listed(names), text=concern.text)
    return Phrase("batch.likewise", item=item, names=listed(alike)) if alike else item
