"""`expect` on the data, optional tests, and `by` groups that cannot be fitted."""

from datetime import date

import pytest

import report

DATA = {
    "g": ["a"] * 5 + ["b"],
    "x": [1.0, 2, 3, 4, 5, None],
    "y": [1.0, 3, 2, 5, 4, -7],
    "day": [date(2020, 1, each) for each in range(1, 7)],
}


@pytest.mark.parametrize(
    ("check", "holds", "values"),
    [
        ("n() >= 10", False, {"n()": 6}),
        ("max(day) >= $run_date - 62", False, {"max(day)": "2020-01-06"}),
        ("min(x) > 0 & max(x) < 9", True, {"min(x)": 1, "max(x)": 5}),
        ("y > 0", False, {"rows that fail": 1, "y in the first of them": -7}),
        ("x > 0", True, {"rows that fail": 0}),
        ("m.stats.n >= 0.9 * n()", False, {"m.stats.n": 5, "n()": 6}),
    ],
)
def test_a_check_on_the_data_gives_the_actual_values(results, check, holds, values):
    [found] = results(f"models: {{m: y ~ x}}\nexpect: ['{check}']", DATA).expectations
    assert (found.holds, found.values) == (holds, values)


def test_a_failure_is_told_in_the_authors_words(document):
    first = document("expect: {check: n() >= 10, message: Too few stores reported.}", DATA).elements[0]
    assert first.text == "Too few stores reported (n() = 6)."


def test_a_mistyped_column_is_named(refusal):
    assert "`day`" in refusal("expect: max(dya) > 0", DATA)


def callouts(document):
    return [each.text for each in document.elements if isinstance(each, report.Callout)]


def test_a_group_without_rows_is_left_out_and_named(document, results, refusal):
    spec = "models: {m: {formula: y ~ x, by: g}}\noutputs: [coefficients]"
    assert list(results(spec, DATA).models) == ["m[a]"]
    assert any(text.startswith("m: b is left out") for text in callouts(document(spec, DATA)))
    assert "where g is a" in refusal(spec, {**DATA, "x": [1.0, *[None] * 5]})


def test_an_optional_test_that_does_not_apply_is_left_out_and_named(document, refusal):
    spec = "models: {m: {formula: y ~ x, tests: [sargan: {optional: %s}]}}\noutputs: [coefficients]"
    assert "optional test sargan is left out" in callouts(document(spec % "true", DATA))[0]
    assert "sargan" in refusal(spec % "false", DATA)
