"""Expected names are R 4.5's colnames(model.matrix(y ~ ..., d)) on the same data."""

import numpy as np
import pytest

ROWS = np.arange(1, 37)
DATA = {
    "a": ["p", "q"] * 18,
    "b": ["u", "u", "V", "V", "w", "w"] * 6,
    "r": np.repeat(np.arange(1, 7), 6),
    "x": np.sin(ROWS),
    "z": np.cos(ROWS * 3),
    "l": ROWS % 5 < 2,
    "y": np.sin(ROWS * 7),
}


@pytest.mark.parametrize(
    ("right", "names"),
    [
        ("a * b", "(Intercept) aq bV bw aq:bV aq:bw"),
        ("a:b - 1", "ap:bu aq:bu ap:bV aq:bV ap:bw aq:bw"),
        ("0 + a + b", "ap aq bV bw"),
        ("x + a:x", "(Intercept) x x:aq"),
        ("0 + x + a:x", "x x:ap x:aq"),
        ("a + a:b", "(Intercept) aq ap:bV aq:bV ap:bw aq:bw"),
        ("(a + x + z)^2", "(Intercept) aq x z aq:x aq:z x:z"),
        ("a * x - x", "(Intercept) aq ap:x aq:x"),
        ("b:x + a:x", "(Intercept) bu:x bV:x bw:x x:aq"),
        ("l * x", "(Intercept) lTRUE x lTRUE:x"),
        ("0 + l", "lFALSE lTRUE"),
        ("x:z + a:x", "(Intercept) x:z x:aq"),
        ("z:a + x * a", "(Intercept) x aq z:ap z:aq aq:x"),
        ("0 + x:z + a:x:z", "x:z x:z:ap x:z:aq"),
        (". - r - b", "(Intercept) aq x z lTRUE"),
        ("factor(r) - 1 + x", "factor(r)1 factor(r)2 factor(r)3 factor(r)4 factor(r)5 factor(r)6 x"),
    ],
)
def test_factors_are_coded_by_rs_rules(findings, right, names):
    (model,) = findings(f"models:\n  m:\n    formula: y ~ {right}\n    tests: []", DATA).models
    assert [term.name for term in model.sample.terms] == names.split()


def test_a_chosen_reference_comes_first(results):
    found = results("transforms: [factor: {column: r, reference: 3}]\nmodels: {m: y ~ r}", DATA)
    assert [row.term for row in found.models["m"].coefficients] == [
        "(Intercept)",
        "r1",
        "r2",
        "r4",
        "r5",
        "r6",
    ]


def test_dot_leaves_out_what_the_outcome_was_made_from(results):
    found = results("transforms: [derive: {e: exp(y)}]\nmodels: {m: e ~ . - a - b - r - l}", DATA)
    assert [row.term for row in found.models["m"].coefficients] == ["(Intercept)", "x", "z"]


@pytest.mark.parametrize(
    ("formula", "advice"),
    [
        ("y ~ x + x^2", "I(x^2)"),
        ("y ~ x / z", "I(x/z)"),
        ("y ~ 2 * x", "I(2 * x)"),
        ("y = x", "outcome ~ x1"),
        ("y ~ y + x", "both sides"),
        ("y ~ 0", "no terms"),
        ("y ~ x | x ~ z", "both instrumented and exogenous"),
        ("b ~ x", "categories"),
        ("y ~ " + " * ".join(f"I(x + {i})" for i in range(20)), "limit of 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_formula_that_r_would_misread_is_refused(refusal, formula, advice):
    assert advice in refusal(f"models:\n  m: {formula}", DATA)
