import unicodedata
from pathlib import Path, PureWindowsPath

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from report import ReportError
from report.batch.names import find_specs, folder_names, spec_names

ODD = [
    "../x",
    "A/B",
    "A_B",
    "a\\b",
    "north",
    "North",
    "北京",
    None,
    "missing",
    "",
    ".",
    "..",
    "CON",
    "x.",
    "é",
]
ODD += ["e\u0301", "index.html", ".report", "long" * 99, "long" * 98, "a\0b", "a:b", "长" * 200]


def check(names):
    folders = folder_names(names)
    assert len({unicodedata.normalize("NFC", folder).casefold() for folder in folders}) == len(names)
    for folder in folders:
        assert not set(folder) & set('/\\:*?"<>|\0')
        assert folder == folder.strip(". ")
        assert 0 < len(folder.encode()) <= 255
        assert folder != "index.html"
        assert PureWindowsPath(folder).stem.upper() != "CON"


def test_odd_values_each_get_a_safe_folder_of_their_own():
    check(ODD)


@settings(max_examples=50, deadline=None, database=None)
@given(st.lists(st.none() | st.text(), unique=True))
def test_any_values_do(names):
    check(names)


def test_ordinary_values_are_their_own_folders():
    names = ["New England", "北京", "2024", "-1.5", "Côte d'Ivoire"]
    assert folder_names([*names, None]) == [*names, "missing"]


def test_a_folder_does_not_depend_on_the_order_of_the_values():
    assert folder_names(ODD) == folder_names(ODD[::-1])[::-1]


def test_files_folders_and_globs_name_each_spec_once_and_no_schedule(project):
    for name in ("a/x", "a/deep/y", "b/x", "b/[draft]", "a/.hidden/z"):
        project.spec(name)
    project.write("a/weekly.yaml", "jobs:\n  weekly: {}\n")
    specs = find_specs(["a", "b/x*.yaml", "b/[draft].yaml", "a/x.yaml"])
    assert specs == [Path("a/deep/y.yaml"), Path("a/x.yaml"), Path("b/x.yaml"), Path("b/[draft].yaml")]
    assert spec_names(specs) == ["y", "a/x.yaml", "b/x.yaml", "[draft]"]


def test_a_name_that_matches_nothing_is_an_error(project):
    project.spec("sales")
    with pytest.raises(ReportError, match=r"Did you mean `sales\.yaml`"):
        find_specs(["sale.yaml"])
