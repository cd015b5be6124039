import pytest

from report.errors import ReportError
from report.render.assets import Assets


@pytest.mark.parametrize(
    "rule",
    [
        '@import "other.css";',
        "p { background: URL(a.png) }",
        '@font-face { src: u\\72l("a.woff") }',
        '@media print { p { background: image-set("a.png" 1x) } }',
    ],
)
def test_a_style_sheet_that_loads_anything_is_refused_with_its_line(tmp_path, rule):
    (tmp_path / "own.css").write_text(f"/* url(a) */\n{rule}")
    with pytest.raises(ReportError, match=r"own\.css:2: the style sheet would load"):
        Assets(tmp_path).style_sheet(tmp_path / "own.css")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_style_sheet_is_read_however_notepad_saved_it(tmp_path, encoding):
    css = 'p { font-family: "宋体"; background: url(data:image/png;base64,AA==) }'
    (tmp_path / "own.css").write_text(css, encoding=encoding)
    assert Assets(tmp_path).style_sheet(tmp_path / "own.css") == css


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("https://example.org/a.png", "is an address"),
        ("//example.org/a.png", "is an address"),
        ("absent.png", "does not exist"),
        ("notes.png", "cannot be read as an image"),
        ("linked.svg", "would load `notes.png`"),
    ],
)
def test_only_local_self_contained_images_are_taken(tmp_path, address, cause):
    (tmp_path / "notes.png").write_text("private notes")
    (tmp_path / "linked.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg"><image href="notes.png"/></svg>'
    )
    with pytest.raises(ReportError, match=cause):
        Assets(tmp_path).linked_image(address)
