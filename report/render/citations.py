"""Citations in the text, and the order of the list of references.

citeproc-py sets each entry. It neither tells apart one author's works of a year, joins runs of numbers nor
changes language between works, so those are done here.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING

from markdown_it.token import Token

from report.errors import ReportError, suggest
from report.records.document import Document
from report.render.assets import Assets
from report.render.items import CitedWork, Inline, inline, plain, wrapped
from report.text.markdown import CJK
from report.text.phrases import Words

if TYPE_CHECKING:
    from report.render.bibtex import Work

_CITE = re.compile(
    r"(?P<prefix>[^@]*?)(?P<minus>-?)@(?P<key>\w+(?:[-:./+]\w+)*)\s*[,，]?(?P<locator>[^@]*)", re.DOTALL
)
_PAGES = re.compile(r"(?:pp?\.|第)?\s*(\d+(?:[-–]\d+)?)\s*[页頁]?")
#: Surnames that are not read as the character usually is.
_SURNAMES = {"曾": "zeng", "单": "shan", "單": "shan", "解": "xie", "仇": "qiu", "区": "ou", "區": "ou"}
_SURNAMES |= {"查": "zha", "朴": "piao", "翟": "zhai", "乐": "yue", "樂": "yue", "缪": "miao", "覃": "qin"}


@dataclass(frozen=True)
class Cite:
    """One work in a citation: `see -@key, p. 3`."""

    key: str
    prefix: str = ""
    locator: str = ""
    is_year_only: bool = False


def cites_in(typed: str) -> list[Cite]:
    """Those of `[see @a, p. 3; @b]`. None, if any part names no work."""
    found = [_CITE.fullmatch(part) for part in re.split(r"[;；]|[,，、]\s*(?=-?@)", typed[1:-1])]
    cites = [
        Cite(each["key"], each["prefix"].strip(), " ".join(each["locator"].split()), bool(each["minus"]))
        for each in found
        if each
    ]
    return cites if len(cites) == len(found) else []


class Citations:
    """`cite` each in reading order, then take the `works`, and then have the citations `written_out`."""

    def __init__(self, document: Document, assets: Assets) -> None:
        settings, self._words = document.settings, Words(document.language)
        self._style = settings.citation_style or ("author-year" if document.language == "en" else "gb7714")
        self._cited: dict[str, Work] = {}
        self._places: dict[str, int] = {}
        self._letters: dict[str, str] = {}
        self._library = None
        if settings.bibliography:
            from report.render.bibtex import Library

            self._library = Library(
                {path: assets.read(path, "bibliography") for path in settings.bibliography}
            )

    @property
    def keys(self) -> Collection[str]:
        return self._library.keys if self._library else ()

    def cite(self, cites: Sequence[Cite], *, is_narrative: bool = False) -> Token:
        for cite in cites:
            if not self._library or cite.key not in self.keys:
                raise ReportError(
                    f"the bibliography has no work `{cite.key}`", suggest(cite.key, self.keys, "keys")
                )
            if cite.key not in self._cited:
                self._cited[cite.key] = self._library.work(cite.key)
        return Token("citation", "", 0, meta={"cites": cites, "is_narrative": is_narrative})

    def works(self) -> list[CitedWork]:
        if not (works := list(self._cited.values())):
            return []
        from report.render.csl import entry_text

        is_numeric = self._style == "gb7714"
        if not is_numeric:
            works.sort(key=self._order)
            alike: dict[tuple[str, str], list[str]] = {}
            for work in works:
                alike.setdefault((self._authors(work), work.year), []).append(work.key)
            for keys in (keys for keys in alike.values() if len(keys) > 1):
                self._letters |= {key: chr(ord("a") + n % 26) * (1 + n // 26) for n, key in enumerate(keys)}
        self._places = {work.key: place for place, work in enumerate(works, start=1)}
        return [
            CitedWork(
                f"ref:{place}",
                f"[{place}]" if is_numeric else "",
                entry_text(work, self._style, self._words.language, self._letters.get(work.key, "")),
            )
            for place, work in enumerate(works, start=1)
        ]

    def written_out(self, tokens: Inline) -> list[Token]:
        written: list[Token] = []
        for before, token in zip([None, *tokens], tokens, strict=False):
            if token.type != "citation":
                if before and before.type == "citation" and CJK.match(token.content.lstrip(" ")):
                    token.content = token.content.lstrip(" ")
                written.append(token)
                continue
            write = self._numbers if self._style == "gb7714" else self._authors_and_years
            text = write(token.meta["cites"], token.meta["is_narrative"])
            # A raised number or a Chinese bracket stands close against the word before.
            if written and written[-1].type == "text" and (text[0].tag == "sup" or plain(text)[0] == "（"):
                written[-1].content = written[-1].content.rstrip(" ")
            # Chinese sets a space before a Latin name.
            if re.fullmatch("[\u4e00-\u9fff][A-Za-z]", plain(written[-1:])[-1:] + plain(text)[:1]):
                written += inline(" ")
            written += text
        return written

    def _order(self, work: Work) -> tuple[object, ...]:
        """Works in the document's language come first. Chinese names go by their pinyin."""
        names = [work.sort_name] if work.sort_name else work.full_names or [work.title]
        is_foreign = work.is_chinese == (self._words.language == "en")
        return is_foreign, list(map(_spelling, names)), work.year, _spelling(work.title)

    def _authors(self, work: Work, *, is_narrative: bool = False) -> str:
        """A sentence joins names in its own language. In brackets, GB/T 7714 joins them in the work's."""
        first, *others = work.names or [work.title]
        if not others:
            return first
        words = self._words
        if work.is_chinese and words.language == "en":
            words = Words("zh-Hans")
        elif not work.is_chinese and not is_narrative and self._style != "author-year":
            words = Words("en")
        key = "two_authors" if len(others) == 1 and others != ["others"] else "many_authors"
        return words(f"document.{key}", first=first, second=others[0])

    def _linked(self, key: str, text: str, *, is_number: bool = False) -> list[Token]:
        return wrapped("cite", "cite", inline(text), anchor=f"ref:{self._places[key]}", is_number=is_number)

    def _authors_and_years(self, cites: Sequence[Cite], is_narrative: bool) -> list[Token]:
        comma, semicolon = self._words("document.comma"), self._words("tables.semicolon")
        tokens: list[Token] = []
        last = None
        for cite in cites:
            work = self._cited[cite.key]
            authors = self._authors(work, is_narrative=is_narrative)
            year = (work.year or self._words("document.undated")) + self._letters.get(cite.key, "")
            is_same = authors == last and not cite.prefix
            named = "" if is_narrative or cite.is_year_only or is_same else authors + comma
            prefix = cite.prefix and cite.prefix + " " * (
                not CJK.match(cite.prefix[-1]) or not work.is_chinese
            )
            tokens += inline(("" if not tokens else comma if is_same else semicolon) + prefix)
            tokens += [*self._linked(cite.key, named + year), *inline(cite.locator and comma + cite.locator)]
            last = None if cite.locator else authors
        opening, closing = tuple(self._words("document.brackets"))
        lead = authors + self._words("document.space") if is_narrative else ""
        return [*inline(lead + opening), *tokens, *inline(closing)]

    def _numbers(self, cites: Sequence[Cite], is_narrative: bool) -> list[Token]:
        """`[1-3,5]`, raised. Pages follow the bracket, as GB/T 7714 has them."""
        tokens: list[Token] = []
        if is_narrative:
            tokens += inline(self._authors(self._cited[cites[0].key], is_narrative=True))
        together = [cite.key for cite in cites if not cite.locator and not cite.prefix]
        if together:
            tokens += wrapped("sup", "sup", [*inline("["), *list(self._runs(together))[1:], *inline("]")])
        for cite in (cite for cite in cites if cite.locator or cite.prefix):
            pages = found[1] if (found := _PAGES.fullmatch(cite.locator)) else cite.locator
            raised = [*inline("["), *list(self._runs([cite.key]))[1:], *inline(f"]{pages}")]
            tokens += [*(inline(cite.prefix) if cite.prefix else ()), *wrapped("sup", "sup", raised)]
        return tokens

    def _runs(self, keys: Sequence[str]) -> Iterator[Token]:
        """Each run of numbers, after a comma."""
        ordered = enumerate(sorted(set(keys), key=self._places.__getitem__))
        for _, run in groupby(ordered, lambda each: self._places[each[1]] - each[0]):
            first, *rest = (key for _, key in run)
            for mark, key in zip(",-", [first, *rest[-1:]], strict=False):
                yield from (*inline(mark), *self._linked(key, str(self._places[key]), is_number=True))


def _spelling(name: str) -> list[str]:
    """What a name is sorted by: its words without case or accents, or its syllables."""
    if CJK.search(name):
        from pypinyin import lazy_pinyin

        syllables = lazy_pinyin(name)
        return [_SURNAMES.get(name[0], syllables[0]), name[0], *syllables[1:]]
    letters = (each for each in unicodedata.normalize("NFKD", name) if not unicodedata.combining(each))
    return re.findall(r"\w+", "".join(letters).casefold())
