"""Looks up the cross-references, citations and footnotes of a document's text, in reading order."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

from markdown_it.token import Token

from report.errors import Location, Problems, ReportError, located
from report.records.document import Captioned, Document, Row, SpecText, Table
from report.render.assets import Assets
from report.render.citations import Citations, Cite, cites_in
from report.render.items import (
    CitedWork,
    Inline,
    NumberedFigure,
    NumberedHeading,
    NumberedTable,
    OutlineItem,
    Passage,
    inline,
    parsed_text,
    plain,
    wrapped,
)
from report.render.numbering import Target
from report.render.prose import Footnote, check_tokens
from report.text.markdown import CJK
from report.text.phrases import Markdown, Words

_Captioned = TypeVar("_Captioned", bound=Captioned)
#: Takes a footnote's text, and gives the tokens that mark its place.
_Noting = Callable[[Footnote], Inline]

#: Words that a writer may have typed before a reference, which then adds only its number.
_TYPED_WORDS = {
    "table": r"\btables?|表",
    "figure": r"\bfigures?|\bfigs?\.|图|圖",
    "equation": r"\bequations?|\beqs?\.|\bmodels?|式|模型|方程",
    "section": r"\b(?:sub)?sections?|§|第",
}
_IN_A_LIST = re.compile(r"\s*(?:,|,? and|,? or|to|[-–])\s*")
_MORE_OF_A_NAME = r"(?![A-Za-z0-9_]|[-.][A-Za-z0-9])"
_SYMBOLS = "*†‡§¶"
_MOST_CIRCLED = 20


class Linker:
    """Faults are gathered, and `finish` raises them together."""

    def __init__(
        self, document: Document, assets: Assets, targets: Sequence[Target], footnotes: Sequence[Footnote]
    ) -> None:
        self._document, self._assets, self._words = document, assets, Words(document.language)
        self._targets = {target.id: target for target in targets}
        self._uses = Counter(target.id for target in targets)
        self._citations = Citations(document, assets)
        names = sorted({*self._targets, *self._citations.keys}, key=len, reverse=True)
        self._name = re.compile(f"(?:{'|'.join(map(re.escape, names)) or '(?!)'}){_MORE_OF_A_NAME}")
        self._defined = footnotes
        self._used: set[int] = set()
        self._location: Location | None = None
        self._faults: list[ReportError] = []
        self._linked: list[list[Token]] = []
        self.footnotes: list[Token] = []

    def title(self, text: str) -> str:
        """A line of the title block, whose footnotes are marked with symbols."""
        return self._text(text, lambda note: self._footnote(note, is_counted=False))

    def passage(self, passage: Passage) -> Passage:
        tokens, in_table = [], False
        for token in passage.tokens:
            in_table = token.nesting > 0 if token.tag == "table" else in_table
            with self._at(passage.location):
                noting = _refused("a table inside a list") if in_table else self._footnote
                tokens.append(
                    token.copy(children=self._link(token.children, noting)) if token.children else token
                )
        return replace(passage, tokens=tokens)

    def block(self, block: OutlineItem) -> OutlineItem:
        match block:
            case Passage():
                return self.passage(block)
            case NumberedHeading():
                with self._at(block.location):
                    check_tokens(block.title, self._assets)
                    return replace(block, title=self._link(block.title, self._footnote))
            case NumberedTable():
                with self._at(block.location):
                    return replace(block, table=self._captioned(block.table))
            case NumberedFigure():
                return replace(block, figure=self._captioned(block.figure))
        return block

    def finish(self) -> Sequence[CitedWork]:
        """Write out the citations and number the footnotes, now that all are known. Gives the works."""
        for note in self._defined:
            if id(note) not in self._used:
                cause = f"the footnote `{note.label}` is written, but nothing refers to it"
                self._faults.append(ReportError(cause, f"Put {note.label} in the text.", note.location))
        if self._faults:
            raise Problems(self._faults)
        counted = [note for note in self.footnotes if note.meta["is_counted"]]
        is_circled = self._document.settings.style == "thesis" and self._document.language != "en"
        for place, token in enumerate(counted):
            circled = is_circled and len(counted) <= _MOST_CIRCLED
            token.meta["mark"] = chr(ord("①") + place) if circled else str(place + 1)
        works = self._citations.works()
        for tokens in self._linked:
            tokens[:] = self._citations.written_out(tokens)
            _close_up([token for token in tokens if token.content or token.type != "text"])
        return works

    @contextmanager
    def _at(self, location: Location | None) -> Iterator[None]:
        outer, self._location = self._location, location or self._location
        try:
            with located(self._location):
                yield
        except ReportError as error:
            self._faults.append(error)
        finally:
            self._location = outer

    def _captioned(self, element: _Captioned) -> _Captioned:
        """Its footnotes become lettered notes below it, since it may stand on a page of its own."""
        lettered: list[str] = []

        def noting(note: Footnote) -> Inline:
            letter = chr(ord("a") + len(lettered) % 26)
            mark = wrapped("sup", "sup", inline(letter))
            tokens = self._link([*mark, *inline(" "), *note.text], _refused("a footnote"))
            lettered.append(parsed_text(plain(tokens), tokens))
            return mark

        def cells(row: Sequence[Any]) -> list[Any]:
            return [self._text(cell, noting) if isinstance(cell, Markdown) else cell for cell in row]

        changes: dict[str, Any] = {"title": self._text(element.title, noting)}
        if isinstance(element, Table):
            changes["header"] = cells(element.header)
            changes["rows"] = [
                replace(row, cells=cells(row.cells)) if isinstance(row, Row) else cells(row)
                for row in element.rows
            ]
        return replace(element, **changes, notes=[*cells(element.notes), *lettered])

    def _text(self, text: str, noting: _Noting) -> str:
        if isinstance(text, SpecText) or (isinstance(text, Markdown) and re.search(r"@|\[\^", text)):
            with self._at(text.location if isinstance(text, SpecText) else None):
                check_tokens(inline(text), self._assets)
                return parsed_text(text, self._link(inline(text), noting))
        return text

    def _link(self, tokens: Inline, noting: _Noting) -> list[Token]:
        waiting, linked = [token.copy() for token in reversed(tokens)], list[Token]()
        while waiting:
            token = waiting.pop()
            if token.type == "footnote" and (note := self._note_named(token.content)):
                linked += noting(note)
            elif token.type == "citation" and (cited := self._cited(token.content)):
                linked += cited
            elif token.type == "citation":
                waiting += reversed([*inline("["), *inline(Markdown(token.content[1:]))])
            elif token.type == "reference" and waiting and (name := self._name.match(waiting[-1].content)):
                waiting[-1].content = waiting[-1].content[name.end() :]
                linked += self._named(name[0], linked, waiting[-1].content)
            else:
                linked.append(token.copy(type="text") if token.type in ("footnote", "reference") else token)
        self._linked.append(linked)
        return linked

    def _cited(self, typed: str) -> Inline:
        """`[@key]`. Empty where the brackets are just brackets."""
        cites = cites_in(typed)
        if len(cites) == 1 and cites[0].key in self._targets and not cites[0].prefix + cites[0].locator:
            return [self._reference(cites[0].key, is_bare=cites[0].is_year_only)]
        if not self._document.settings.bibliography or not cites:
            return []
        if any(self._is_target(cite.key) for cite in cites):
            return []
        return [self._citations.cite(cites)]

    def _is_target(self, key: str) -> bool:
        name = self._name.match(key)
        return bool(name and name[0] in self._targets)

    def _named(self, name: str, before: Inline, after: str) -> Inline:
        """What `@name` stands for."""
        if name not in self._targets:
            return [self._citations.cite([Cite(name)], is_narrative=True)]
        kind, typed = self._targets[name].kind, plain(before[-3:])[-40:]
        is_bare = bool(re.search(rf"(?i)(?:{_TYPED_WORDS[kind]})\s*\Z", typed))
        if len(before) > 1 and before[-2].type == "reference" and _IN_A_LIST.fullmatch(before[-1].content):
            is_bare = before[-2].meta["is_bare"] and before[-2].meta["target"].kind == kind
        token = self._reference(name, is_bare=is_bare, after=after)
        # Chinese sets a space beside a number, as in our captions.
        left = token.content[:1].isdigit() and _is_ideograph(typed[-1:])
        right = token.content[-1:].isdigit() and _is_ideograph(after[:1])
        return [*inline(" " * left)[:left], token, *inline(" " * right)[:right]]

    def _reference(self, name: str, *, is_bare: bool, after: str = "") -> Token:
        """`before` and `after` in its `meta` are the words round the number."""
        target = self._targets[name]
        if self._uses[name] > 1:
            raise ReportError(
                f"`@{name}` could mean {self._uses[name]} things", "Give each an id of its own."
            )
        if not target.number and target.kind != "section":
            raise ReportError(f"`@{name}` is a {target.kind} without a number", "Give it a `title`.")
        key = {"equation": "equation_number"}.get(target.kind) if is_bare else target.kind
        key = key if target.number else "titled_section"
        opening, _, closing = (self._words(f"document.{key}", number="\0") if key else "").partition("\0")
        if closing.strip() and target.number and after.lstrip().startswith(closing.strip()):
            closing = ""
        meta = {"target": target, "before": opening, "after": closing, "is_bare": is_bare}
        return Token(
            "reference", "", 0, content=f"{opening}{target.number or target.title}{closing}", meta=meta
        )

    def _note_named(self, label: str) -> Footnote | None:
        """One in the same text, or else the only one anywhere. `[^a-z]` may be no footnote at all."""
        named = [note for note in self._defined if note.label == label]
        named = [note for note in named if note.location == self._location] or named
        self._used |= set(map(id, named))
        if len(named) > 1:
            raise ReportError(
                f"the footnote `{label}` is written {len(named)} times", "Label each differently."
            )
        if not named and label[2:-1].isdecimal():
            raise ReportError(
                f"the footnote `{label}` has no text", f"Add a line such as `{label}: The note.`"
            )
        return next(iter(named), None)

    def _footnote(self, note: Footnote, *, is_counted: bool = True) -> Inline:
        place = len(self.footnotes)
        mark = _SYMBOLS[place % len(_SYMBOLS)] * (1 + place // len(_SYMBOLS))
        token = Token("footnote", "", 0, meta={"id": place + 1, "mark": mark, "is_counted": is_counted})
        self.footnotes.append(token)
        with self._at(note.location):
            token.children = self._link(note.text, _refused("a footnote"))
        return [token]


def _refused(place: str) -> _Noting:
    def refuse(note: Footnote) -> Inline:
        raise ReportError(
            f"the footnote `{note.label}` is referred to in {place}", "Move it into a paragraph."
        )

    return refuse


def _close_up(tokens: Inline) -> None:
    """A space that only sets `@id` apart has no place between Chinese characters."""
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.type == "softbreak" and "reference" in (before.type, after.type):
            token.type, token.content = (
                "text",
                " " * (len(CJK.findall(before.content[-1:] + after.content[:1])) < 2),
            )
    shown = [token for token in tokens if token.content]
    for left, right in pairwise(shown):
        ends = left.content.rstrip(" ")[-1:] + right.content.lstrip(" ")[:1]
        if "reference" in (left.type, right.type) and len(CJK.findall(ends)) == 2:
            left.content, right.content = left.content.rstrip(" "), right.content.lstrip(" ")


def _is_ideograph(character: str) -> bool:
    return character.isalpha() and bool(CJK.match(character))
