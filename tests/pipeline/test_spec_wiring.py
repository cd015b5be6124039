"""What the pipeline makes of a `for_each` value, a model's own winsorizing, and levels that hold numbers."""

import report
from report.pipeline.parts import split
from report.spec.load import load_spec

DATA = {"y": [1, 3, 2, 5, 4, 9], "x": [1, 2, 4, 8, 16, 32], "size": ["5-9", "10-49"] * 3}


def test_a_for_each_value_fills_an_option_and_parts_are_in_natural_order(write_spec):
    parts = split(load_spec(write_spec("for_each: size\ntransforms: [sample: {rows: 2, seed: $size}]", DATA)))
    assert [part.spec.transforms[0].value["seed"] for part in parts] == ["5-9", "10-49"]


def test_the_groups_of_by_are_in_natural_order(results):
    found = results("models: {m: {formula: y ~ x, by: size, tests: []}}", DATA)
    assert list(found.models) == ["m[5-9]", "m[10-49]"]


def test_a_models_own_winsorizing_is_told_and_shares_the_raw_terms_row(document):
    spec = "models: {a: y ~ x, b: {from: a, transforms: [winsorize: x]}}\noutputs: [compare]"
    compared, *others = [each for each in document(spec, DATA).elements if isinstance(each, report.Table)]
    raw = document("models: {a: y ~ x, b: y ~ x}\noutputs: [compare]", DATA).elements[0]
    assert len(compared.rows) == len(raw.rows)
    assert "Winsorizing x" in str([table.notes for table in others])
