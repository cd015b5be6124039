"""`for_each` over several columns and over params, and the teacher's spec."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import report
from report.pipeline.parts import split
from report.spec.load import load_spec

HOMEWORK = Path(__file__).parents[2] / "specs/homework.yaml"
DATA = {"a": ["q", "p", "q", "q"], "b": [10, 2, 2, 10], "y": [1.0, 2, 3, 5], "x": [1.0, 3, 2, 5]}


def test_several_columns_give_the_combinations_that_occur(write_spec):
    parts = split(load_spec(write_spec("for_each: [a, b]", DATA)))
    assert [(part.value, part.data.rows) for part in parts] == [("p, 2", 1), ("q, 2", 1), ("q, 10", 2)]
    assert dict(parts[-1].spec.params).items() >= {"a": "q", "b": 10}.items()


def test_a_params_values_each_get_every_row_and_may_be_terms(write_spec):
    spec = "params: {term: [x, log(x)]}\nfor_each: term\nmodels: {m: y ~ $term}"
    parts = split(load_spec(write_spec(spec, DATA)))
    assert [(part.spec.models[0].formula.text, part.data.rows) for part in parts] == [
        ("y ~ x", 4),
        ("y ~ log(x)", 4),
    ]


def test_a_value_that_is_listed_twice_is_refused(write_spec):
    with pytest.raises(report.ReportError, match="both be named `1`"):
        split(load_spec(write_spec("params: {n: [1, 1]}\nfor_each: n", DATA)))


def test_each_key_follows_from_the_digits_on_its_own_sheet(tmp_path):
    built = report.build(HOMEWORK, out=tmp_path, formats=["html"], params={"student": ["s01", "s40"]})
    slopes = []
    for student in ("s01", "s40"):
        sheet, key = (tmp_path / f"{student}, {kind}/homework.html" for kind in ("questions", "answers"))
        printed = pd.read_html(sheet, flavor="lxml")[0]
        slope = np.polyfit(printed.iloc[:, 0], printed.iloc[:, 1], 1)[0]
        assert built[f"{student}, answers"].models["line"].coefficients[1].estimate == pytest.approx(slope)
        shown = [f"= {slope:.6g}" in page.read_text("utf-8") for page in (sheet, key)]
        assert shown == [False, True]
        slopes.append(slope)
    assert slopes[0] != slopes[1]


def test_exact_data_refuse_a_column_that_printing_would_round(refusal):
    spec = "transforms: [derive: {z: x / 3}]\noutputs: [data: {columns: [z], exact: true}]"
    assert "round(z, 2)" in refusal(spec, DATA)
