"""The keys that say how the document is set: its style, its parts and its sources."""

import re
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from report.records.settings import CitationStyle, DocumentSettings, Style
from report.spec.extending import existing_file
from report.spec.tree import Node
from report.spec.validation import Faults, OneOrMore, Shape

#: What people write for a citation style, without its punctuation.
_CITATION_STYLES = {
    "authoryear": "author-year",
    "authordate": "author-year",
    "gb7714": "gb7714",
    "gbt7714": "gb7714",
    "gb7714authoryear": "gb7714-author-year",
    "gbt7714authoryear": "gb7714-author-year",
}


def _citation_style(value: Any) -> Any:
    return _CITATION_STYLES.get(re.sub(r"[\W_]|2015", "", str(value).lower()), value)


def _keywords(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    separator = "[;；]" if re.search("[;；]", value) else "[,，、]"
    return [word.strip() for word in re.split(separator, value) if word.strip()]


class DocumentShape(Shape):
    """The keys of a spec that change only the document."""

    abstract: str = Field("", description="Markdown, set below the title.")
    keywords: Annotated[list[str], BeforeValidator(_keywords)] = Field([], description="Below the abstract.")
    style: Style = Field("report", description="The look of the document.")
    template: str | None = Field(None, description="A Word file whose styles and page set-up are used.")
    chapter: Annotated[int, Field(ge=1, le=99, strict=True)] | None = Field(
        None, description="The number that begins those of sections, tables, figures and equations."
    )
    contents: bool | None = Field(None, description="Left out, a long report has a table of contents.")
    appendix: bool = Field(True, description="Whether notes that no output shows close the report.")
    footer: bool = Field(True, description="Whether the last line says what the report was made from.")
    bibliography: OneOrMore[str] = Field([], description="BibTeX files, relative to the spec.")
    citation_style: Annotated[CitationStyle, BeforeValidator(_citation_style)] | None = Field(
        None, description="Left out, it is author-year in English and gb7714 in Chinese."
    )


def read_settings(shape: DocumentShape | None, root: Node, folder: Path, faults: Faults) -> DocumentSettings:
    """Without a `shape`, the spec has a fault already."""
    if shape is None:
        return DocumentSettings()

    def files(key: str) -> tuple[Path, ...]:
        nodes = root.given[key].items if key in root.given else ()
        found = (faults.attempt(existing_file, node, folder) for node in nodes if node.spelling)
        return tuple(filter(None, found))

    return DocumentSettings(
        style=shape.style,
        template=next(iter(files("template")), None),
        chapter=shape.chapter,
        contents=shape.contents,
        appendix=shape.appendix,
        footer=shape.footer,
        bibliography=files("bibliography"),
        citation_style=shape.citation_style,
    )
