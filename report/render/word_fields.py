"""Word's fields, bookmarks and footnotes, for which python-docx has no methods."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.parts.story import StoryPart
from docx.text.paragraph import Paragraph
from docx.text.run import Run

from report.render.word_styles import element

#: The settings that the schema puts after `updateFields`, in order.
_LATER_SETTINGS = (
    *("w:hdrShapeDefaults", "w:footnotePr", "w:endnotePr", "w:compat", "w:docVars", "w:rsids", "m:mathPr"),
    *("w:themeFontLang", "w:clrSchemeMapping", "w:shapeDefaults", "w:decimalSymbol", "w:listSeparator"),
)
_SEPARATORS = {-1: "separator", 0: "continuationSeparator"}


def begin_field(paragraph: Paragraph, instruction: str) -> list[Run]:
    code = element("instrText")
    code.text = f" {instruction} "
    code.set(qn("xml:space"), "preserve")
    parts = [element("fldChar", fldCharType="begin"), code, element("fldChar", fldCharType="separate")]
    return [_run_of(paragraph, part) for part in parts]


def end_field(paragraph: Paragraph) -> Run:
    return _run_of(paragraph, element("fldChar", fldCharType="end"))


def add_field(paragraph: Paragraph, instruction: str, cached: str) -> list[Run]:
    """`cached` is what shows until Word works the field out again."""
    return [*begin_field(paragraph, instruction), paragraph.add_run(cached), end_field(paragraph)]


def add_count(paragraph: Paragraph, name: str, number: str) -> list[Run]:
    """A number such as `4-3`, whose last part is the next of the sequence of this name."""
    chapter = number.rstrip("0123456789")
    lead = [paragraph.add_run(chapter)] if chapter else []
    return lead + add_field(paragraph, rf"SEQ {name} \* ARABIC", number.removeprefix(chapter))


def add_subsection_number(paragraph: Paragraph, number: str, section_bookmark: str) -> None:
    section, _, own = number.rpartition(".")
    add_field(paragraph, rf"REF {section_bookmark} \* MERGEFORMAT", section)
    paragraph.add_run(".")
    add_field(paragraph, "SEQ Subsection" + r" \r 1" * (own == "1"), own)


def update_fields_on_opening(word: WordDocument) -> None:
    _set(word, element("updateFields", val="true"), _LATER_SETTINGS)


class Bookmarks:
    """Word allows only short names of letters and digits, so anchors are numbered as they are met."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[str, str], int] = {}

    def name(self, anchor: str, kind: str = "Ref") -> str:
        return f"_{kind}{900_000_000 + self._number(anchor, kind)}"

    @contextmanager
    def around(self, paragraph: Paragraph, anchor: str, kind: str = "Ref") -> Iterator[None]:
        number = self._number(anchor, kind)
        paragraph._p.append(element("bookmarkStart", id=number, name=self.name(anchor, kind)))
        yield
        paragraph._p.append(element("bookmarkEnd", id=number))

    def _number(self, anchor: str, kind: str) -> int:
        return self._numbers.setdefault((kind, anchor), len(self._numbers) + 1000)


class Footnotes:
    """The part that holds them. It takes the place of a template's own."""

    def __init__(self, word: WordDocument, *, is_circled: bool) -> None:
        for key, relation in list(word.part.rels.items()):
            if relation.reltype == RELATIONSHIP_TYPE.FOOTNOTES:
                del word.part.rels[key]
        self._notes = parse_xml(f"<w:footnotes {nsdecls('w', 'r')}/>")
        self.part = StoryPart(
            PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, self._notes, word.part.package
        )
        word.part.relate_to(self.part, RELATIONSHIP_TYPE.FOOTNOTES)
        self._text, self._mark = (word.styles[f"footnote {name}"].style_id for name in ("text", "reference"))
        settings = element("footnotePr")
        if is_circled:
            settings.append(element("numFmt", val="decimalEnclosedCircle"))
            section = word.sections[-1]._sectPr
            section.remove_all("w:footnotePr")
            section.insert(
                len(section.xpath("w:headerReference|w:footerReference")), own := element("footnotePr")
            )
            own.append(element("numFmt", val="decimalEnclosedCircle"))
        for number, kind in _SEPARATORS.items():
            _run_of(self._new(type=kind, id=number), element(kind))
            settings.append(element("footnote", id=number))
        _set(word, settings, _LATER_SETTINGS[2:])

    def add(self, paragraph: Paragraph, number: int, symbol: str) -> Paragraph:
        """Mark the paragraph, and give the note's own. Word counts the notes that have no `symbol`."""
        note = self._new(id=number)
        note._p.style = self._text
        call = _run_of(
            paragraph, element("footnoteReference", id=number, **({"customMarkFollows": 1} if symbol else {}))
        )
        mark = note.add_run(symbol) if symbol else _run_of(note, element("footnoteRef"))
        if symbol:
            call.add_text(symbol)
        call._r.style = mark._r.style = self._mark
        note.add_run(" ")
        return note

    def _new(self, **attributes: object) -> Paragraph:
        self._notes.append(note := element("footnote", **attributes))
        note.append(paragraph := element("p"))
        return Paragraph(paragraph, self.part)


def _run_of(paragraph: Paragraph, part: Any) -> Run:
    run = paragraph.add_run()
    run._r.append(part)
    return run


def _set(word: WordDocument, setting: Any, later: tuple[str, ...]) -> None:
    settings = word.settings.element
    for old in settings.findall(setting.tag):
        settings.remove(old)
    settings.insert_element_before(setting, *later)
