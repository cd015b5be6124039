"""One entry of the list of references, set by citeproc-py in the work's own language."""

import html
import io
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from citeproc import Citation, CitationItem, CitationStylesBibliography, CitationStylesStyle, formatter
from citeproc.source.json import CiteProcJSON
from markdown_it.token import Token

from report.records.settings import CitationStyle
from report.render.bibtex import Work
from report.render.items import Inline, inline
from report.text.phrases import Language

_FILES: dict[CitationStyle, str] = {
    "author-year": "chicago-author-date-16th-edition.csl",
    "gb7714": "china-national-standard-gb-t-7714-2015-numeric.csl",
    "gb7714-author-year": "china-national-standard-gb-t-7714-2015-author-date.csl",
}
_MARKUP = {"i": "em", "b": "strong", "sup": "sup"}
#: Stands in for the year, which may have a letter after it or be a word such as "forthcoming".
_YEAR = 918_273_645
#: citeproc-py passes a field's `<` and `&` into its HTML, so these private characters stand in for them.
_HIDE, _SHOW = str.maketrans("<>&", "\ue000\ue001\ue002"), str.maketrans("\ue000\ue001\ue002", "<>&")


def entry_text(work: Work, style: CitationStyle, language: Language, letter: str) -> Inline:
    """`letter` tells the work from others of the same authors and year."""
    locale = ("zh-TW" if language == "zh-Hant" else "zh-CN") if work.is_chinese else "en-US"
    data = json.loads(json.dumps(work.data).translate(_HIDE)) | {"id": "work", "language": locale}
    if work.is_chinese and data.get("edition", "").isdecimal():
        data["edition"] += " 版"  # The library would write "2nd 版".
    if work.year:
        rest = data["issued"]["date-parts"][0][1:] if "issued" in data else []
        data["issued"] = {"date-parts": [[_YEAR, *rest]]}
    # Chicago's rules have no form for a Chinese work.
    text = _formatted(
        data, "gb7714-author-year" if work.is_chinese and style == "author-year" else style, locale
    )
    text = text.replace(str(_YEAR), html.escape(work.year) + letter, 1).replace(
        str(_YEAR), html.escape(work.year)
    )
    if "others" in work.names:
        listed, words = (
            (r",? (and )?others\b", ", 等") if work.is_chinese else (r",? (and )?others\b\.?", ", et al.")
        )
        text = re.sub(listed, words, text, count=1, flags=re.IGNORECASE)
    text = re.sub(r"(?<![.?!])”\.", ".”", text)
    return _tokens(re.sub(r"\A\[1\]|(?:(?<=[?!])|(?<=[.?!]”)|(?<=[.?!]</i>))\.(?!\.)", "", text))


def _formatted(data: dict[str, Any], style: CitationStyle, locale: str) -> str:
    works = CitationStylesBibliography(_style(style, locale), CiteProcJSON([data]), formatter.html)
    works.register(Citation([CitationItem(data["id"])]))
    return "".join(map(str, works.bibliography()))


@cache
def _style(style: CitationStyle, locale: str) -> Any:
    path = Path(__file__).with_name("citation_styles") / _FILES[style]
    # citeproc-py drops GB/T's [J] or [M] because this variable beside it, which BibTeX lacks, is empty.
    source = path.read_bytes().replace(b'<text variable="medium"/>', b'<text value=""/>')
    return CitationStylesStyle(io.BytesIO(source), locale=locale, validate=False)


def _tokens(markup: str) -> Inline:
    tokens: list[Token] = []
    for piece in re.split(r"(<[^<>]+>)", markup):
        if not re.fullmatch(r"<[^<>]+>", piece):
            tokens += inline(html.unescape(piece).translate(_SHOW))
        elif tag := _MARKUP.get(piece.strip("</>")):
            closes = piece.startswith("</")
            tokens.append(Token(f"{tag}_{'close' if closes else 'open'}", tag, -1 if closes else 1))
    return tokens
