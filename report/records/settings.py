"""How a document is set, as its spec asks."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias

Style: TypeAlias = Literal["report", "journal", "thesis"]
CitationStyle: TypeAlias = Literal["author-year", "gb7714", "gb7714-author-year"]


@dataclass(frozen=True)
class DocumentSettings:
    """A `contents` or `citation_style` of None leaves the choice to the style and the language."""

    style: Style = "report"
    template: Path | None = None
    chapter: int | None = None
    contents: bool | None = None
    appendix: bool = True
    footer: bool = True
    bibliography: tuple[Path, ...] = ()
    citation_style: CitationStyle | None = None

    @property
    def files(self) -> tuple[Path, ...]:
        return (*self.bibliography, *filter(None, [self.template]))

    @property
    def is_manuscript(self) -> bool:
        """Whether it is set in black, with indented paragraphs and captions below figures."""
        return self.style != "report"
