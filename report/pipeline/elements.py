"""What an output returns, as elements of the document."""

import io
import sys
import warnings
from pathlib import Path
from typing import Any, get_args

import polars as pl

from report.errors import ReportError
from report.pipeline.frames import pandas_table, polars_table
from report.plugin.bound import Bound
from report.records.document import Chart, Element, Image, Prose, Row, Table

_FIGURE_DPI = 288  # As charts have in Word.
_RETURNABLE = "Return a `report.Table`, a data frame, a chart, an image or Markdown text, or a list of them."


def checked_elements(result: Any, bound: Bound) -> list[Element]:
    """A string is Markdown, and another library's chart, picture or frame needs no wrapper."""
    if isinstance(result, list | tuple):
        return [element for each in result for element in checked_elements(each, bound)]
    if isinstance(result, str):
        return [Prose(result)]
    if isinstance(result, Table):
        widths = {len(row.cells if isinstance(row, Row) else row) for row in result.rows}
        if widths - {len(result.header)}:
            raise _wrong(
                bound, "a table whose rows and header differ in length", "Give each row one cell a column."
            )
    if isinstance(result, Image):
        content = _image_bytes(result.content, bound)
        if content is None:
            remedy = "Give it the bytes of a PNG, JPEG or SVG file, a `Path`, or a matplotlib figure."
            raise _wrong(bound, f"an image that holds {type(result.content).__name__}", remedy)
        return [Image(content, result.title, result.description, result.notes, result.id)]
    if isinstance(result, get_args(Element)):
        return [result]
    if _is_a(result, "altair", "TopLevelMixin"):
        return [Chart(result)]
    if isinstance(result, pl.DataFrame | pl.LazyFrame | pl.Series):
        return [polars_table(result)]
    if _is_a(result, "pandas", "DataFrame") or _is_a(result, "pandas", "Series"):
        return [pandas_table(result)]
    if (content := _image_bytes(result, bound)) is not None:
        return [Image(content)]
    raise _wrong(bound, type(result).__name__, _RETURNABLE)


def _is_a(value: object, module: str, name: str) -> bool:
    """A library that nobody has imported cannot have made the value, so none is imported to ask."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _image_bytes(picture: Any, bound: Bound) -> bytes | None:
    """Taken at once, since the output's next call may draw over the same figure or file."""
    if isinstance(picture, bytes):
        return picture
    if isinstance(picture, Path):
        try:
            return picture.read_bytes()
        except OSError as error:
            raise _wrong(
                bound,
                f"the path `{picture}`, which cannot be read: {error.strerror}",
                'For a file beside the plugin, return `Path(__file__).with_name("NAME.png")`.',
            ) from error
    if _is_a(picture, "PIL.Image", "Image"):
        return _pillow_png(picture)
    # pandas and seaborn draw on axes, and return those or a grid of them.
    figure = getattr(picture, "figure", None)
    return _matplotlib_png(figure, bound) if _is_a(figure, "matplotlib.figure", "Figure") else None


def _pillow_png(picture: Any) -> bytes:
    import PIL.ImageOps

    upright: Any = PIL.ImageOps.exif_transpose(picture)
    if upright.mode not in ("1", "L", "LA", "I;16", "P", "RGB", "RGBA"):
        upright = upright.convert("RGBA")
    upright.save(buffer := io.BytesIO(), "PNG", dpi=picture.info.get("dpi"))
    return buffer.getvalue()


def _matplotlib_png(figure: Any, bound: Bound) -> bytes:
    try:
        with warnings.catch_warnings():
            # matplotlib draws a box for a character that its font lacks, and only warns.
            warnings.filterwarnings("error", "Glyph .* missing from", UserWarning)
            figure.savefig(buffer := io.BytesIO(), format="png", dpi=_FIGURE_DPI, bbox_inches="tight")
    except UserWarning as warning:
        raise _wrong(
            bound,
            f"a figure with a character that its font lacks: {str(warning).rstrip('.')}",
            'Name an installed font that has it: `matplotlib.rcParams["font.family"] = "Noto Sans CJK SC"`.',
        ) from warning
    except (ValueError, RuntimeError) as error:
        raise _wrong(
            bound, f"a figure that cannot be drawn: {str(error).strip()}", "Try `figure.savefig` on it."
        ) from error
    finally:
        if pyplot := sys.modules.get("matplotlib.pyplot"):  # It holds every figure until that is closed.
            pyplot.close(figure)
    return buffer.getvalue()


def _wrong(bound: Bound, returned: str, remedy: str) -> ReportError:
    return bound.fault(f"the output `{bound.name}` returned {returned}", remedy)
