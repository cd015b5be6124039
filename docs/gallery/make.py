"""Makes the pictures of docs/gallery.md again: `python docs/gallery/make.py [NAME ...]`.

It needs Pango, a Chinese font and poppler's pdftoppm. The page's image links say which specs to draw.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import report

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
DOTS_PER_INCH = 60
#: The one report that is shown, for a spec with `for_each`.
PARTS = {"homework": "s01, answers", "regions": "Pacific"}


def pages_of(name: str, folder: Path) -> list[Image.Image]:
    run = report.run(ROOT / "specs" / f"{name}.yaml", part=PARTS.get(name), plugins=[ROOT / "plugins"])
    run.save(folder / "report.pdf")
    subprocess.run(
        ["pdftoppm", "-png", "-r", str(2 * DOTS_PER_INCH), "report.pdf", "page"], cwd=folder, check=True
    )
    # Small type is easier to read when it is drawn large and then reduced.
    return [Image.open(path).convert("RGB").reduce(2) for path in sorted(folder.glob("page*.png"))]


def colour(page: Image.Image) -> int:
    """The number of pixels that are not grey, which is highest on a page of charts."""
    return sum(page.convert("HSV").getchannel("S").histogram()[60:])


def picture(pages: list[Image.Image]) -> Image.Image:
    """The first page, beside the most colourful of the others."""
    first, *others = pages
    shown = [
        ImageOps.expand(page, 1, "#bbb") for page in [first, *sorted(others, key=colour, reverse=True)[:1]]
    ]
    width, height = shown[0].size
    sheet = Image.new("RGB", (2 * width, height), "white")
    for place, page in enumerate(shown):
        sheet.paste(page, (place * width, 0))
    return sheet


if __name__ == "__main__":
    listed = re.findall(r"\(gallery/(\w+)\.webp\)", (HERE.parent / "gallery.md").read_text("utf-8"))
    for name in sys.argv[1:] or listed:
        with tempfile.TemporaryDirectory() as folder:
            picture(pages_of(name, Path(folder))).save(HERE / f"{name}.webp", quality=55, method=6)
