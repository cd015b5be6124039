"""The only files that rendering reads: the style sheet and the images that the spec names."""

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
_EMBED = "Embed it as a `data:` address, or remove it: a report loads only what its spec names."


@dataclass(frozen=True)
class ImageFile:
    content: bytes
    media_type: str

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
        content = self._read(path, "image")
        if path.suffix.lower() == ".svg":
            _check_svg(content, path)
            return ImageFile(content, SVG)
        import PIL.Image

        try:
            with PIL.Image.open(io.BytesIO(content), formats=_WEB_FORMATS) as picture:
                picture.load()
                # Phones save photographs as a kind of JPEG that Pillow calls MPO.
                return ImageFile(content, PIL.Image.MIME[picture.format or ""].replace("mpo", "jpeg"))
        except (OSError, PIL.Image.DecompressionBombError) as error:
            raise ReportError(
                f"`{path}` cannot be read as an image", "Save it as PNG, JPEG, GIF, WebP or SVG."
            ) from error

    def style_sheet(self, path: Path) -> str:
        import tinycss2

        rules, _ = tinycss2.parse_stylesheet_bytes(self._read(path, "style sheet"))
        for rule in rules:
            if rule.type == "error":
                where = Location(str(path), rule.source_line)
                raise ReportError(f"the style sheet is not CSS: {rule.message}", "Close the rule.", where)
        for node in _loads(rules):
            where = Location(str(path), node.source_line, node.serialize()[:100])
            raise ReportError("the style sheet would load another file or an address", _EMBED, where)
        # `\/` is a slash to CSS, and cannot end the <style> element.
        return str(tinycss2.serialize(rules)).replace("</", r"<\/")

    def _read(self, path: Path, what: str) -> bytes:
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


def _check_svg(content: bytes, path: Path) -> None:
    """Browsers let an SVG image load nothing, but the converter for Word and LaTeX follows its links."""
    try:
        root = ET.fromstring(content)
    except (ET.ParseError, ValueError) as error:
        raise ReportError(f"`{path}` cannot be read as SVG: {error}", "Export it again.") from error
    if root.tag != "{http://www.w3.org/2000/svg}svg":
        raise ReportError(f"`{path}` is not SVG", 'It must begin <svg xmlns="http://www.w3.org/2000/svg">.')
    for node in root.iter():
        for name, value in node.items():
            if name.endswith("href") and not node.tag.endswith("}a") and not _is_embedded(value):
                raise ReportError(f"the image `{path}` would load `{value[:80]}`", _EMBED)
