import base64
import io
import re

import docx
import PIL.Image
import pypdf
import pytest

from report.errors import ReportError
from report.records.document import Document, Image
from report.render.assets import image_file

SVG = '<svg xmlns="http://www.w3.org/2000/svg" {}>{}<rect width="90" height="30" fill="teal"/></svg>'


def picture(kind, **options):
    PIL.Image.new("RGB", (600, 300), "navy").save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def files(render, scatter):
    elements = [
        Image(picture("PNG", dpi=(192, 192)), "Map", "A navy field", ["Not to scale."], "map"),
        scatter(),
        Image(picture("JPEG"), "Photo"),
        Image(SVG.format('viewBox="0 0 90 30"', "").encode(), "Drawing"),
    ]
    return render(Document("T", elements), "html", "pdf", "docx", "tex", "xlsx")


def test_images_are_numbered_with_the_charts_in_every_format(files):
    captions = ["Figure 1 Map", "Figure 2 Scatter", "Figure 3 Photo", "Figure 4 Drawing", "Not to scale."]
    pages = pypdf.PdfReader(io.BytesIO(files["r.pdf"])).pages
    texts = [
        re.sub("<[^>]*>", "", files["r.html"].decode()),
        " ".join(page.extract_text() for page in pages),
        " ".join(each.text for each in docx.Document(io.BytesIO(files["r.docx"])).paragraphs),
    ]
    for text in texts:
        assert all(caption in " ".join(text.split()) for caption in captions)
    included = re.findall(r"includegraphics\{(.*?)\}", files["r.tex"].decode())
    assert [files[name][1:4] for name in included] == [b"PNG", b"PDF", b"PNG", b"PDF"]


def test_an_image_has_its_description_and_the_size_that_its_resolution_gives(files):
    assert 'alt="A navy field" style="width:300px"' in files["r.html"].decode()
    word = docx.Document(io.BytesIO(files["r.docx"]))
    assert word.element.xpath("//wp:docPr/@descr")[0] == "A navy field"
    assert word.inline_shapes[0].width.pt == pytest.approx(word.inline_shapes[2].width.pt / 2, rel=1e-3)


@pytest.mark.parametrize(
    ("attributes", "size"),
    [('width="1in" height="36pt"', (96, 48)), ('width="100%" height="100%" viewBox="0,0,9,3"', (9, 3))],
)
def test_an_svg_has_the_size_that_it_states(attributes, size):
    assert image_file(SVG.format(attributes, "").encode(), "").size == size


def test_an_svg_brings_no_script_link_or_outside_style_into_the_page(render):
    inner = (
        "<script>outside()</script><style>@import 'outside.css'; rect { stroke: black }</style>"
        '<a href="outside.html"><circle r="1" style="fill:url(outside.svg#a)" clip-path="url(#own)"/></a>'
    )
    image = Image(SVG.format('onload="outside()"', inner).encode())
    html = render(Document("T", [image]), "html")["r.html"].decode()
    svg = base64.b64decode(re.search(r'svg\+xml;base64,([^"]*)', html)[1]).decode()
    assert "outside" not in svg + html
    assert all(kept in svg for kept in ("stroke: black", "url(#own)", "teal"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SVG.format("", '<image href="other.png"/>').encode(), "would load `other.png`"),
        (b"%PDF-1.7", "cannot be read as an image"),
    ],
    ids=["link", "pdf"],
)
def test_an_image_that_cannot_be_shown_is_named(render, content, message):
    with pytest.raises(ReportError, match=f"the image “Map” {message}"):
        render(Document("T", [Image(content, "Map")]), "html")
