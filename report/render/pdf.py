"""Pages by WeasyPrint, which is imported only in the process that lays them out."""

from __future__ import annotations

import gc
import io
import logging
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from functools import cache
from typing import TYPE_CHECKING, Any

from report.errors import ReportError
from report.render.dots import with_joined_dots
from report.render.floats import floating
from report.render.glyphs import missing_glyphs

if TYPE_CHECKING:
    from report.render.outline import Outline

_ATTEMPTS = 6
_WITH_CONDA = (
    "In report's own folder, `conda env create -f environment.yml` sets up report with Pango and a Chinese "
    "font. Then run `conda activate report`."
)
_INSTALL_PANGO = {
    "darwin": "run `brew install pango`, and `export DYLD_FALLBACK_LIBRARY_PATH=$(brew --prefix)/lib`.",
    "win32": "install MSYS2, and in its shell run `pacman -S mingw-w64-ucrt-x86_64-pango`.",
}
_INSTALL_PANGO_ON_LINUX = (
    "on Debian or Ubuntu run `sudo apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0`; "
    "on Fedora, `sudo dnf install pango`."
)


class PangoMissing(ReportError):
    """The system library that WeasyPrint sets text with is not installed."""


def pdf_files(
    outline: Outline, drawings: Mapping[str, str], stem: str, run: Callable[..., Any]
) -> dict[str, bytes]:
    """The PDF. `run` calls a function where WeasyPrint is loaded.

    Tables are fitted by estimate. One that the real fonts make too wide is fitted again, more tightly.
    """
    from report.render.html import print_page

    drawings = {anchor: with_joined_dots(svg) for anchor, svg in drawings.items()}
    squeeze: dict[str, float] = {}
    for _ in range(_ATTEMPTS):
        result: bytes | dict[str, float] = run(lay_out, print_page(outline, drawings, squeeze))
        if isinstance(result, bytes):
            return {f"{stem}.pdf": result}
        squeeze |= {anchor: 0.9 * share * squeeze.get(anchor, 1) for anchor, share in result.items()}
    name = next(block.label or block.anchor for block in outline.tables if block.anchor in result)
    raise ReportError(
        f"{name} is wider than the page, even when split",
        "Remove the widths or the large type that the `css` file gives to tables.",
    )


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """Boxes live until the file is written, so searching them all for garbage again and again finds none."""
    thresholds = gc.get_threshold()
    gc.set_threshold(50_000, 10_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@_collecting_seldom()
def lay_out(html: str) -> bytes | dict[str, float]:
    """The PDF or else, for each table that would be clipped, the share of it that fits."""
    weasyprint = _weasyprint()
    fetcher = weasyprint.URLFetcher(allowed_protocols={"data"})
    with _watching_glyphs(), floating(has_footer="<footer" in html):
        document = weasyprint.HTML(string=html, url_fetcher=fetcher).render(font_config=_fonts(html))
        clipped = dict(item for page in document.pages for item in _clipped_tables(page._page_box))
        return clipped or bytes(document.write_pdf())


def warm_up() -> None:
    """Import WeasyPrint, load the system's list of fonts, and parse the C types of a first page."""
    lay_out("<p>.")


def _weasyprint() -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # It prints advice of its own before it raises.
            import weasyprint
    except OSError as error:
        own_way = _INSTALL_PANGO.get(sys.platform, _INSTALL_PANGO_ON_LINUX)
        raise PangoMissing(
            "the PDF was not written, because the Pango library is not installed",
            f"{_WITH_CONDA}\nWithout conda: {own_way}\nOr build with `--format html`.",
        ) from error
    return weasyprint


@cache
def _shared_fonts() -> Any:
    return _weasyprint().text.fonts.FontConfiguration()


def _fonts(html: str) -> Any:
    """A style sheet's own fonts must not stay on for the next document."""
    return None if "@font-face" in html.lower() else _shared_fonts()


def _clipped_tables(box: Any) -> Iterator[tuple[str, float]]:
    """WeasyPrint has no public view of its layout; a test holds this reading of its boxes."""
    anchor = box.element.get("data-table") if box.element is not None else None
    if anchor:
        widest = max(inner.width for inner in box.descendants() if inner.element_tag in ("figure", "table"))
        if widest > box.width + 1:
            yield anchor, box.width / widest
    elif box.element_tag in (None, "html", "body", "main"):
        for child in getattr(box, "children", ()):
            yield from _clipped_tables(child)


class _MissingGlyphs(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.characters: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if str(record.msg).startswith(".notdef glyph") and isinstance(record.args, tuple):
            self.characters.append(str(record.args[0]))


@contextmanager
def _watching_glyphs() -> Iterator[None]:
    """WeasyPrint draws a box for a character that no font has, and only logs it."""
    logger, handler = logging.getLogger("weasyprint"), _MissingGlyphs()
    level, propagates = logger.level, logger.propagate
    logger.propagate = False  # The rest is about CSS that only browsers read.
    logger.setLevel(logging.WARNING)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
        logger.propagate = propagates
    if handler.characters:
        raise missing_glyphs(handler.characters)
