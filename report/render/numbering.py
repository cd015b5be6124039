"""Numbers and anchors for sections, tables, figures and equations, and the ids that name them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from markdown_it.token import Token

from report.records.settings import DocumentSettings
from report.render.items import (
    NumberedFigure,
    NumberedHeading,
    NumberedTable,
    OutlineItem,
    Passage,
    plain,
    readable,
)
from report.text.phrases import Words

Kind: TypeAlias = Literal["table", "figure", "equation", "section"]

DEEPEST_NUMBERED = 2
_OWN_NUMBER = re.compile(
    r"\d{1,2}(\.\d{1,2})*(\.\s|[、．)]|\s)|[一二三四五六七八九十]+、|[（(][一二三四五六七八九十\d]+[）)]"
)


@dataclass(frozen=True)
class Target:
    """What an id names. A section without a number is referred to by its `title`."""

    id: str
    kind: Kind
    number: str
    anchor: str
    title: str = ""


def numbered(blocks: Sequence[OutlineItem], settings: DocumentSettings, words: Words) -> list[OutlineItem]:
    """A formula that has an id gets `number`, `label` and `anchor` in its token's `meta`."""
    counts: Counter[Kind] = Counter()

    def count(kind: Kind) -> str:
        counts[kind] += 1
        if settings.chapter:
            return words("document.in_chapter", chapter=settings.chapter, number=counts[kind])
        return str(counts[kind])

    found = _number_sections(list(blocks), settings.chapter)
    for index, block in enumerate(found):
        if isinstance(block, NumberedTable | NumberedFigure):
            kind: Kind = "table" if isinstance(block, NumberedTable) else "figure"
            element = block.table if isinstance(block, NumberedTable) else block.figure
            number = element.title and count(kind)
            label = number and words(f"document.{kind}", number=number)
            anchor = element.id or (f"{kind}-{counts[kind]}" if number else "untitled")
            found[index] = replace(block, label=label, number=number, anchor=anchor)
    anchors: set[str] = set()
    for token in _named_formulas(found):
        number, anchor = count("equation"), _unique(token.meta["id"], anchors)
        label = words("document.equation_number", number=number)
        token.meta |= {"number": number, "label": label, "anchor": f"eq:{anchor}"}
    return _anchored(found)


def targets(blocks: Sequence[OutlineItem]) -> Iterator[Target]:
    for block in blocks:
        if isinstance(block, NumberedHeading) and block.id:
            yield Target(block.id, "section", block.number, block.anchor, readable(block.title))
        elif isinstance(block, NumberedTable) and block.table.id:
            yield Target(block.table.id, "table", block.number, block.anchor)
        elif isinstance(block, NumberedFigure) and block.figure.id:
            yield Target(block.figure.id, "figure", block.number, block.anchor)
    for token in _named_formulas(blocks):
        yield Target(token.meta["id"], "equation", token.meta["number"], token.meta["anchor"])


def _named_formulas(blocks: Sequence[OutlineItem]) -> Iterator[Token]:
    for block in blocks:
        for outer in block.tokens if isinstance(block, Passage) else ():
            yield from (each for each in (outer, *(outer.children or ())) if each.tag == "math" and each.meta)


def _number_sections(blocks: list[OutlineItem], chapter: int | None) -> list[OutlineItem]:
    """Close gaps between levels, and number the sections unless their writer already has."""
    titles = [plain(block.title) for block in blocks if isinstance(block, NumberedHeading)]
    own_numbers = sum(bool(_OWN_NUMBER.match(title)) for title in titles) >= 2
    has_numbers = (len(titles) > 1 or bool(chapter)) and not own_numbers
    opened: list[NumberedHeading] = []
    counts: list[int] = []
    for index, block in enumerate(blocks):
        if isinstance(block, NumberedHeading):
            opened = [*(each for each in opened if each.level < block.level), block]
            level, number = len(opened), ""
            if all(each.is_counted for each in opened):
                counts = [*counts, 0][:level]
                counts[-1] += 1
                if has_numbers and level <= DEEPEST_NUMBERED:
                    number = ".".join(map(str, [chapter, *counts] if chapter else counts))
            anchor = block.id or plain(block.title).lower()
            blocks[index] = replace(block, level=level, number=number, anchor=anchor)
    return blocks


def _anchored(blocks: list[OutlineItem]) -> list[OutlineItem]:
    taken: set[str] = set()
    for index, block in enumerate(blocks):
        if isinstance(block, NumberedHeading | NumberedTable | NumberedFigure):
            blocks[index] = replace(block, anchor=_unique(block.anchor, taken))
    return blocks


def _unique(name: str, taken: set[str]) -> str:
    """An anchor that is not yet taken, and is safe as an id and as a file name on any system."""
    anchor = stem = re.sub(r"\W+", "-", name)[:60].strip("-") or "section"
    repeat = 1
    while anchor.casefold() in taken:
        repeat += 1
        anchor = f"{stem}-{repeat}"
    taken.add(anchor.casefold())
    return anchor
