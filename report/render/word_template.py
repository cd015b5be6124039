"""A school's Word file, emptied of its text. Its styles, page, headers and footers stay."""

import io
import zipfile
from pathlib import Path
from typing import Any

import docx
from docx.document import Document as WordDocument
from docx.opc.constants import CONTENT_TYPE
from docx.oxml.ns import qn

from report.errors import ReportError
from report.render.assets import Assets

_LARGEST_UNPACKED = 200_000_000
_TEMPLATE_TYPE = b"application/vnd.openxmlformats-officedocument.wordprocessingml.template.main+xml"
#: The parts that are not the template's text, by the last word of their relation.
_KEPT = {"styles", "stylesWithEffects", "numbering", "settings", "webSettings", "fontTable", "theme"}
_KEPT |= {"endnotes", "footnotes", "customXml"}


def open_template(path: Path, assets: Assets) -> WordDocument:
    content = assets.read(path, "template")
    try:
        word = docx.Document(_as_document(content, path))
        word.sections[-1]
    except (zipfile.BadZipFile, KeyError, ValueError, IndexError, SyntaxError, RuntimeError) as error:
        raise ReportError(
            f"the template `{path}` is not a Word document",
            "Open it in Word, and save it as .docx or .dotx, without macros or a password.",
        ) from error
    return word


def body_style(word: WordDocument) -> str:
    """The style of ordinary paragraphs: `Body Text` if the template's own text uses it."""
    used = set(word.element.body.xpath("w:p/w:pPr/w:pStyle/@w:val"))
    return (
        "Body Text" if "Body Text" in word.styles and word.styles["Body Text"].style_id in used else "Normal"
    )


def empty(word: WordDocument) -> None:
    """Keep the last section, which follows any cover and front matter, with the headers that it inherits."""
    body = word.element.body
    last = body.get_or_add_sectPr()
    margins = {(each.tag, each.get(qn("w:type"))): each for each in _headers_and_footers(body)}
    for each in _headers_and_footers(last):
        last.remove(each)
    last[:0] = margins.values()
    body[:] = [last]
    used = {each.get(qn("r:id")) for each in margins.values()}
    for key, relation in list(word.part.rels.items()):
        if key not in used and relation.reltype.rpartition("/")[2] not in _KEPT:
            del word.part.rels[key]


def heading_list(word: WordDocument, style: str) -> Any:
    """The level of the list that numbers this style, or None if it has no number of its own."""
    found = word.styles[style].element.xpath("w:pPr/w:numPr/w:numId/@w:val")
    if not found or not found[0].isdecimal() or found[0] == "0":
        return None
    level = int(next(iter(word.styles[style].element.xpath("w:pPr/w:numPr/w:ilvl/@w:val")), 0))
    listed = f"../w:num[@w:numId={found[0]}]/w:abstractNumId/@w:val"
    levels = word.part.numbering_part.element.xpath(
        f"w:abstractNum[@w:abstractNumId={listed}]/w:lvl[@w:ilvl={level}]"
    )
    return next(iter(levels), None)


def _headers_and_footers(parent: Any) -> list[Any]:
    return list(parent.iter(qn("w:headerReference"), qn("w:footerReference")))


def _as_document(content: bytes, path: Path) -> io.BytesIO:
    """A .dotx differs from a .docx only in the type that it declares."""
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        if sum(each.file_size for each in source.infolist()) > _LARGEST_UNPACKED:
            raise ReportError(
                f"the template `{path}` unpacks to over 200 MB", "Remove its text and pictures."
            )
        for name in dict.fromkeys(source.namelist()):
            part = source.read(name)
            if name == "[Content_Types].xml":
                part = part.replace(_TEMPLATE_TYPE, CONTENT_TYPE.WML_DOCUMENT_MAIN.encode())
            target.writestr(name, part)
    return copy
