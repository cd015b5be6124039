"""Charts and images in the forms that Word and LaTeX can hold."""

import io
import re
import xml.etree.ElementTree as ET
from functools import cache
from html import escape

import PIL.Image
import PIL.ImageOps
import vl_convert

from report.errors import ReportError
from report.render.assets import SVG, ImageFile
from report.render.charts import as_file, size
from report.render.glyphs import missing_glyphs
from report.render.theme import LATIN_FONTS
from report.text.markdown import CJK

_PRINT_SCALE = 3  # 288 dots to the inch.
_NOT_A_CHARACTER = "\U0010fffd"
_END_OF_LATIN = "\u017f"


def chart_image(svg: str) -> ImageFile:
    text = "".join(
        part for node in ET.fromstring(svg).iter() if node.tag != "title" for part in node.text or ""
    )
    if missing := [c for c in dict.fromkeys(text) if c > _END_OF_LATIN and not _can_draw(c)]:
        raise missing_glyphs(missing)
    return ImageFile(re.sub(r"<text .*?</text>", _chinese_font_first, as_file(svg)).encode(), SVG, size(svg))


def as_png(image: ImageFile, points: float | None = None) -> bytes:
    """With `points`, a photograph takes the resolution that prints it so wide."""
    if image.media_type == SVG:
        return _converted(image, to_pdf=False)
    picture = PIL.ImageOps.exif_transpose(PIL.Image.open(io.BytesIO(image.content))).convert("RGBA")
    resolution = (72 * picture.width / points,) * 2 if points else None
    picture.save(buffer := io.BytesIO(), "PNG", dpi=resolution)
    return buffer.getvalue()


def as_pdf(image: ImageFile, points: float | None = None) -> bytes:
    """With `points`, its page is so wide."""
    if points:
        root, (width, height) = ET.fromstring(image.content), image.size
        root.attrib.setdefault("viewBox", f"0 0 {width} {height}")
        # The converter makes a point of each pixel.
        root.attrib |= {"width": f"{points:.2f}", "height": f"{points * height / width:.2f}"}
        image = ImageFile(ET.tostring(root), SVG, image.size)
    return _converted(image, to_pdf=True)


def _chinese_font_first(text: re.Match[str]) -> str:
    """The converter tries only the first family that is installed, and then any font at all."""
    return text[0].replace(f"{LATIN_FONTS},", "", 1) if CJK.search(text[0]) else text[0]


def _converted(image: ImageFile, *, to_pdf: bool) -> bytes:
    svg = ET.tostring(ET.fromstring(image.content), encoding="unicode")  # Whatever its encoding was.
    try:
        return vl_convert.svg_to_pdf(svg) if to_pdf else vl_convert.svg_to_png(svg, scale=_PRINT_SCALE)
    except ValueError as error:
        raise ReportError(f"an SVG image cannot be converted: {error}", "Save it as PNG.") from error


def _can_draw(character: str) -> bool:
    """The converter says nothing of a glyph that it lacks, but draws the same box for every one.

    From a variable font, it draws nothing.
    """
    is_visible = character.isprintable() and not character.isspace()
    return _specimen(character) not in (_specimen(_NOT_A_CHARACTER), is_visible and _specimen(" "))


@cache
def _specimen(character: str) -> bytes:
    return vl_convert.svg_to_png(
        '<svg xmlns="http://www.w3.org/2000/svg" width="24" height="24">'
        f'<text y="18" font-size="18" font-family="Liberation Sans">{escape(character)}</text></svg>'
    )
