"""`defaults`, `from` and stepwise formulas. Updates are R's `update`, and steps are fixest's."""

import pytest

from report.spec.stepwise import MAX_MODELS


def formulas(spec):
    return {model.name: model.formula.text for model in spec.models}


def test_a_model_wins_over_its_parent_and_the_parent_over_the_defaults(spec_of):
    last, middle, base = spec_of("""
        defaults: {se: {cluster: g}, weights: w, subset: x > 0}
        models:
          last: {from: middle, se: {newey_west: 2}, weights: }
          middle: {from: base, subset: x > 1}
          base: {formula: y ~ x, se: hc1, focus: x}
    """).models
    assert [model.se.name for model in (last, middle, base)] == ["newey_west", "hc1", "hc1"]
    assert [model.subset.text for model in (last, middle, base)] == ["x > 1", "x > 1", "x > 0"]
    assert (last.weights, middle.weights.text, last.focus[0].text) == (None, "w", "x")
    assert [each.location.line for each in (middle.weights, last.subset, last.formula)] == [1, 4, 5]


def test_defaults_may_hold_the_formula_or_the_parent(spec_of):
    assert formulas(spec_of("defaults: {formula: y ~ x}\nmodels: {a: {se: hc1}}")) == {"a": "y ~ x"}
    spec = spec_of("defaults: {from: a}\nmodels: {a: y ~ x, b: . ~ . + z}")
    assert formulas(spec) == {"a": "y ~ x", "b": "y ~ x + z"}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("y ~ a + b | f", ". ~ . + c - a", "y ~ b + c | f"),
        ("y ~ a + b", "~ . + a", "y ~ a + b"),
        ("y ~ a", ". ~ . - a", "y ~ 1"),
        ("y ~ a + b", "log(.) ~ .", "log(y) ~ a + b"),
        ("y ~ a + b", ". ~ . * g", "y ~ (a + b) * g"),
        ("y ~ a + b", ". ~ .^2", "y ~ (a + b)^2"),
        ("y ~ a * b", ". ~ . - a:b", "y ~ a * b - a:b"),
        ("y ~ a + a * b", ". ~ . - a", "y ~ a + a * b - a"),
        ("y ~ a - 1", ". ~ . + b", "y ~ a - 1 + b"),
        ("y ~ .", ". ~ . - a", "y ~ . - a"),
        ("y ~ a | f", "z ~ b", "z ~ b | f"),
        ("y ~ a | f", ". ~ . | . + t", "y ~ a | f + t"),
        ("y ~ a | f + t", ". ~ . | . - f - t", "y ~ a"),
        ("y ~ a | f", ". ~ . | 0", "y ~ a"),
        ("y ~ a | p ~ z", ". ~ . | f", "y ~ a | f | p ~ z"),
        ("y ~ a | f | p ~ z", ". ~ . | . ~ . + w", "y ~ a | f | p ~ z + w"),
        ("y ~ a | f | p ~ z", ". ~ . + p | . | 0", "y ~ a + p | f"),
        ("y ~ I(g == 'a\"b')", ". ~ . + `x 2`", "y ~ I(g == 'a\"b') + `x 2`"),
    ],
)
def test_a_formula_updates_its_parents(spec_of, old, new, expected):
    spec = spec_of(f"models:\n  a: {old}\n  b:\n    from: a\n    formula: {new}")
    assert formulas(spec) == {"a": old, "b": expected}


def test_subtracting_a_misspelt_term_is_refused(refusal):
    spec = "models:\n  a: y ~ x + density\n  b: {from: a, formula: . ~ . - densty}"
    message = refusal(spec, {"y": [1, 2, 4, 3], "x": [1, 2, 3, 5], "density": [2, 1, 1, 4]})
    assert ":3: unknown column `densty`" in message


def test_a_long_chain_and_a_long_formula_are_read(spec_of):
    chain = "".join(f"  m{i}: {{from: m{i + 1}}}\n" for i in range(1500))
    assert formulas(spec_of(f"models:\n{chain}  m1500: y ~ x"))["m0"] == "y ~ x"
    terms = " + ".join(f"x{i}" for i in range(3000))
    spec = spec_of(f"models:\n  a: y ~ {terms}\n  b: {{from: a, formula: . ~ . + z}}")
    assert formulas(spec)["b"] == f"y ~ {terms} + z"


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y ~ x + sw(a, b + c)", ["y ~ x + a", "y ~ x + b + c"]),
        ("y ~ sw0(a, b)", ["y ~ 1", "y ~ a", "y ~ b"]),
        ("y ~ csw(a, log(b)) | f", ["y ~ a | f", "y ~ a + log(b) | f"]),
        ("y ~ x | csw0(f, t)", ["y ~ x", "y ~ x | f", "y ~ x | f + t"]),
        ("y ~ x * csw0(a, b)", ["y ~ x", "y ~ x * a", "y ~ x * (a + b)"]),
        ("c(y, log(z)) ~ sw(a, b)", ["y ~ a", "y ~ b", "log(z) ~ a", "log(z) ~ b"]),
        ("y ~ sw(a, b) | sw0(f)", ["y ~ a", "y ~ b", "y ~ a | f", "y ~ b | f"]),
        ("y ~ 1 | p ~ sw(v, w)", ["y ~ 1 | p ~ v", "y ~ 1 | p ~ w"]),
    ],
)
def test_a_stepwise_formula_gives_numbered_models(spec_of, formula, expected):
    spec = spec_of(f"models:\n  m: {formula}")
    assert formulas(spec) == {f"m[{i}]": text for i, text in enumerate(expected, start=1)}
    assert {(model.family, model.formula.location.line) for model in spec.models} == {("m", 2)}
    assert [model.variant for model in spec.models] == [str(i + 1) for i in range(len(expected))]


@pytest.mark.parametrize("formula", ["cbind(a,b) ~ 1", "y~I(x %in% c(1,2))", "y ~ sw + c"])
def test_a_formula_of_one_model_is_left_as_typed(spec_of, formula):
    assert formulas(spec_of(f"models:\n  m: {formula}")) == {"m": formula}


def test_a_model_may_be_from_a_family_or_from_one_of_its_models(spec_of):
    spec = spec_of("""
        models:
          m: y ~ sw(a, b)
          all: {from: m, formula: . ~ . + z}
          one: {from: "m[2]"}
    """)
    assert list(formulas(spec).items())[2:] == [
        ("all[1]", "y ~ a + z"),
        ("all[2]", "y ~ b + z"),
        ("one", "y ~ b"),
    ]


def test_the_models_of_a_family_have_labels_that_tell_them_apart(spec_of):
    spec = spec_of("models: {m: {formula: y ~ sw0(a), label: Crime}}")
    assert [model.label for model in spec.models] == ["Crime [1]", "Crime [2]"]


def test_a_list_of_formulas_is_a_system(spec_of):
    _, more = spec_of("""
        models:
          m:
            formula:
              - q ~ p
              - p ~ q
          more: {from: m, formula: [. ~ . + a, . ~ . + b]}
    """).models
    assert [each.text for each in (more.formula, *more.other_formulas)] == ["q ~ p + a", "p ~ q + b"]


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("models:\n  a: {from: b}\n  b: {from: a}\n  c: {from: a}", 3, "`a` is from `b` is from `a`"),
        ("models:\n  a: {from: a}", 2, "circle"),
        ("models:\n  base: y ~ x\n  b: {from: bsae}", 3, "Did you mean `base`?"),
        ("models:\n  a: . ~ . + x", 2, "Add `from: MODEL`"),
        ("models:\n  a: y ~ sw(a, b)\n  b: {from: 'a[3]'}", 3, "from 1 to 2"),
        ("models:\n  a: y ~ log(sw(a, b))", 2, "cannot stand here"),
        ("models:\n  a: y ~ sw()", 2, "must list terms"),
        ("models:\n  a: y ~ sw(a, b)\n  a[1]: y ~ x", 3, "two models are named `a[1]`"),
        ("models:\n  a:\n    formula:\n      - y ~ sw(a, b)\n      - z ~ x", 4, "of a system"),
        ("defaults: {wieghts: w}\nmodels: {a: y ~ x, b: y ~ z}", 1, "Did you mean `weights`?"),
        ("defaults: {se: [a, b]}\nmodels: {a: y ~ x, b: y ~ z}", 1, "one step belongs here"),
        ("models:\n  a: y ~ " + " + ".join(f"sw0(x{i})" for i in range(60)), 2, f"{MAX_MODELS:,} models"),
        ("models:\n" + "".join(f"  m{i}: y ~ x\n" for i in range(MAX_MODELS + 5)), MAX_MODELS + 2, "limit"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_told_once_at_the_line_that_was_written(fault_of, text, line, said):
    error = fault_of(text)
    assert (error.location.line, said in str(error)) == (line, True)


def test_estimates_and_tests_across_models_keep_their_lines(spec_of):
    spec = spec_of("estimates: {gap: a.coef.x - b.coef.x}\ntests:\n  - hypothesis: a.coef.x = 0")
    assert (spec.estimates["gap"].text, spec.estimates["gap"].location.line) == ("a.coef.x - b.coef.x", 1)
    assert [(step.name, step.location.line) for step in spec.tests] == [("hypothesis", 3)]


@pytest.mark.parametrize(
    ("output", "value"),
    [
        ("summary: {when: $n > 1}", None),
        ("coefficients: {model: m, when: $n > 1}", {"model": "m"}),
        ("coefficients: m\n    when: $n > 1", "m"),
        ("when: $n > 1\n    compare: [a, b]", ["a", "b"]),
    ],
)
def test_when_stands_among_an_outputs_options_or_beside_its_name(spec_of, output, value):
    (step,) = spec_of(f"outputs:\n  - {output}").outputs
    assert (step.value, step.when.text) == (value, "$n > 1")


def test_a_when_with_no_output_is_refused(fault_of):
    assert "belongs to an output" in fault_of("outputs: [summary, when: x > 1]").cause
