"""The only files that rendering reads: those that the spec names, such as a style sheet and images."""

import base64
import io
import re
import xml.etree.ElementTree as ET
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from report.errors import Location, ReportError

SVG = "image/svg+xml"
_LARGEST_FILE = 50_000_000
_WEB_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
_ACTIVE_TAGS = ("script", "iframe", "object", "embed", "set", "animate")
_CSS_DPI = 96
_PIXELS_PER_UNIT = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_QUARTER_TURNS = (5, 6, 7, 8)  # Values of the Exif tag for orientation.
_EMBED = "Embed it as a `data:` address, or remove it: a report loads only what its spec names."
_SAVE_AS = "Save it as PNG, JPEG, GIF, WebP or SVG."


@dataclass(frozen=True)
class ImageFile:
    """`size` is the width and height at which a figure shows it, in CSS pixels."""

    content: bytes
    media_type: str
    size: tuple[float, float] = (300, 150)  # What a browser gives to an image that states none.

    @property
    def address(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


class Assets:
    """Reads each file once, and keeps the list for telling when a report is stale."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._contents: dict[Path, bytes] = {}

    @property
    def paths(self) -> tuple[Path, ...]:
        return tuple(self._contents)

    def linked_image(self, address: str) -> ImageFile:
        """The image of `![text](address)`."""
        name = unquote(address)
        if re.match(r"[a-zA-Z][\w+.-]+:|[/\\]{2}", name):
            raise ReportError(
                f"the image `{name[:80]}` is an address, and a report loads none",
                "Save the image beside the spec, and write its file name.",
            )
        return self.image(self._folder / name)

    def image(self, path: Path) -> ImageFile:
        return image_file(self.read(path, "image"), f"the image `{path}`")

    def style_sheet(self, path: Path) -> str:
        import tinycss2

        rules, _ = tinycss2.parse_stylesheet_bytes(self.read(path, "style sheet"))
        for rule in rules:
            if rule.type == "error":
                where = Location(str(path), rule.source_line)
                raise ReportError(f"the style sheet is not CSS: {rule.message}", "Close the rule.", where)
        for node in _loads(rules):
            where = Location(str(path), node.source_line, node.serialize()[:100])
            raise ReportError("the style sheet would load another file or an address", _EMBED, where)
        # `\/` is a slash to CSS, and cannot end the <style> element.
        return str(tinycss2.serialize(rules)).replace("</", r"<\/")

    def read(self, path: Path, what: str) -> bytes:
        if path not in self._contents:
            if not path.is_file():
                raise ReportError(
                    f"the {what} `{path}` does not exist", "Give its path from the spec's folder."
                )
            if path.stat().st_size > _LARGEST_FILE:
                raise ReportError(f"the {what} `{path}` is over 50 MB", "Save a smaller copy.")
            try:
                self._contents[path] = path.read_bytes()
            except OSError as error:
                raise ReportError(f"the {what} `{path}` cannot be read: {error.strerror}") from error
        return self._contents[path]


def image_file(content: bytes, name: str) -> ImageFile:
    """The bytes as an image that is safe to embed. `name` is what an error calls it."""
    if len(content) > _LARGEST_FILE:
        raise ReportError(f"{name} is over 50 MB", "Save a smaller copy.")
    import PIL.ExifTags
    import PIL.Image

    try:
        with PIL.Image.open(io.BytesIO(content), formats=_WEB_FORMATS) as picture:
            picture.load()
            # Phones save photographs as a kind of JPEG that Pillow calls MPO.
            media_type = PIL.Image.MIME[picture.format or ""].replace("mpo", "jpeg")
            scale = _CSS_DPI / max(_CSS_DPI, float(picture.info.get("dpi", (0,))[0]))
            is_turned = picture.getexif().get(PIL.ExifTags.Base.Orientation) in _QUARTER_TURNS
            width, height = picture.size[::-1] if is_turned else picture.size
            return ImageFile(content, media_type, (width * scale, height * scale))
    except PIL.UnidentifiedImageError:
        return _svg_file(content, name)
    except (OSError, PIL.Image.DecompressionBombError) as error:
        raise ReportError(f"{name} cannot be read as an image: {error}", _SAVE_AS) from error


def _is_embedded(address: str) -> bool:
    return address.strip().lower().startswith(("data:", "#"))


def _loads(nodes: Iterable[Any]) -> Iterator[Any]:
    """The tinycss2 nodes that would fetch something."""
    for node in nodes:
        addresses = [node.value] if node.type == "url" else []
        if node.type == "function" and node.lower_name.endswith(("url", "src", "image", "image-set")):
            addresses = [argument.value for argument in node.arguments if argument.type == "string"]
        if getattr(node, "lower_at_keyword", "") == "import" or not all(map(_is_embedded, addresses)):
            yield node
        for part in ("prelude", "content", "arguments"):
            yield from _loads(getattr(node, part, None) or ())


def _svg_file(content: bytes, name: str) -> ImageFile:
    """Browsers let an SVG image load nothing, but the converter for Word and LaTeX follows its links."""
    try:
        root = ET.fromstring(content)
    except (ET.ParseError, ValueError) as error:
        raise ReportError(f"{name} cannot be read as an image, nor as SVG: {error}", _SAVE_AS) from error
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise ReportError(f"{name} is not SVG", 'It must begin <svg xmlns="http://www.w3.org/2000/svg">.')
    _make_inert(root)
    for node in root.iter():
        for attribute, value in node.items():
            if attribute.endswith(("href", "src")) and not _is_embedded(value):
                raise ReportError(f"{name} would load `{value[:80]}`", _EMBED)
    return ImageFile(ET.tostring(root, encoding="utf-8"), SVG, _svg_size(root))


def _make_inert(root: ET.Element) -> None:
    """Remove what an embedded image never uses, and a saved copy would: scripts, links and outside styles."""
    import tinycss2

    for node in root.iter():
        node[:] = [child for child in node if child.tag.rpartition("}")[2] not in _ACTIVE_TAGS]
        node.attrib = {
            attribute: value
            for attribute, value in node.items()
            if not attribute.startswith("on")
            and not (attribute.endswith("href") and node.tag.endswith("}a"))
            and not ("(" in value and any(_loads(tinycss2.parse_component_value_list(value))))
        }
        if node.tag.endswith("}style"):
            rules = tinycss2.parse_stylesheet(node.text or "")
            node.text = tinycss2.serialize(r for r in rules if r.type != "error" and not any(_loads([r])))


def _svg_size(root: ET.Element) -> tuple[float, float]:
    """From `width` and `height` or, if those are relative or absent, from `viewBox`."""

    def pixels(length: str) -> float:
        found = re.fullmatch(r"\s*(\d*\.?\d+)([a-z]*)\s*", length)
        return float(found[1]) * _PIXELS_PER_UNIT.get(found[2], 0) if found else 0

    stated = [root.get("width", ""), root.get("height", "")]
    for lengths in (stated, root.get("viewBox", "").replace(",", " ").split()[2:]):
        if len(size := [*filter(None, map(pixels, lengths))]) == 2:
            return size[0], size[1]
    return ImageFile.size
