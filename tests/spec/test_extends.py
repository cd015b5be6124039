"""`extends`: what merges, where paths start, and that the extended file counts as an input."""

from pathlib import Path

import pytest

import report
from report.spec.extending import MAX_EXTENDED

BASE = """\
title: Common
dataset: {path: d.csv, labels: {x: Income}}
css: house.css
params: {a: 1, b: 2}
defaults: {se: {newey_west: {lags: 1}}, tests: []}
transforms: [join: {dataset: e.csv, by: x}]
models: {m: y ~ x + z, n: y ~ x}
outputs: [text: "![a](a.svg) `![b](b.svg)`"]
"""


@pytest.fixture
def base(tmp_path):
    folder = tmp_path / "in common"
    folder.mkdir()
    (folder / "d.csv").write_text("y,x\n1,1\n3,2\n2,3\n5,4\n4,5\n")
    (folder / "e.csv").write_text("x,z\n1,1\n2,0\n3,0\n4,1\n5,3\n")
    (folder / "house.css").write_text("p {color: red}")
    (folder / "a.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    (folder / "base.yaml").write_text(BASE)
    return folder / "base.yaml"


def test_mappings_merge_and_anything_else_is_replaced(spec_of, base):
    spec = spec_of("""
        extends: in common/base.yaml
        dataset: {labels: {y: Spending}}
        params: {b: 3}
        defaults: {se: {cluster: g}}
        transforms: [log: x]
        models: {m: {weights: w}, n: , o: y ~ 1}
        outputs:
    """)
    assert (spec.title, spec.outputs, spec.params["a"], spec.params["b"]) == ("Common", None, 1, 3)
    assert (spec.dataset.labels, spec.dataset.folder) == ({"x": "Income", "y": "Spending"}, base.parent)
    assert [step.name for step in spec.transforms] == ["log"]
    assert [(m.name, m.formula.text, m.se.name, m.tests) for m in spec.models] == [
        ("m", "y ~ x + z", "cluster", ()),
        ("o", "y ~ 1", "cluster", ()),
    ]


def test_a_path_that_is_replaced_is_relative_to_the_file_that_replaces_it(spec_of, base, tmp_path):
    spec = spec_of("extends: in common/base.yaml\ndataset: {path: mine.csv}")
    assert (spec.dataset.folder, spec.css) == (tmp_path, base.parent / "house.css")


def test_a_report_is_built_again_when_an_extended_file_changes(base, tmp_path):
    (tmp_path / "spec.yaml").write_text("extends: in common/base.yaml")

    def build():
        return report.build(tmp_path / "spec.yaml", out=tmp_path / "out", formats=["html"])

    first = build()
    page = (tmp_path / "out/spec.html").read_text()
    assert "data:image/svg+xml" in page
    assert "![b](b.svg)" in page
    base.write_text(BASE.replace("Common", "Changed"))
    second = build()
    assert (first.title, second.title) == ("Common", "Changed")
    assert first.provenance.spec_sha256 != second.provenance.spec_sha256


def test_a_fault_names_the_file_that_holds_it(fault_of, base):
    base.write_text(BASE.replace("tests:", "tsets:"))
    location = fault_of("extends: in common/base.yaml").location
    assert (Path(location.file), location.line) == (base, 5)


@pytest.mark.parametrize(
    ("named", "said"),
    [
        ("spec.yaml", "`spec.yaml` extends `spec.yaml`"),
        ("nowhere.yaml", "there is no file `nowhere.yaml`"),
        ("[a.yaml, b.yaml]", "names one file"),
        ("in common/d.csv", "is not a spec"),
    ],
)
def test_extends_names_one_other_spec(fault_of, base, named, said):
    error = fault_of(f"title: T\nextends: {named}")
    assert (error.location.line, said in error.cause) == (2, True)


def test_the_depth_is_limited(spec_of, fault_of, tmp_path):
    for i in range(MAX_EXTENDED):
        (tmp_path / f"{i}.yaml").write_text(f"extends: {i + 1}.yaml")
    (tmp_path / f"{MAX_EXTENDED}.yaml").write_text("dataset: d.csv")
    assert len(spec_of("extends: 1.yaml").extended) == MAX_EXTENDED
    assert f"limit of {MAX_EXTENDED} files" in fault_of("extends: 0.yaml").cause
