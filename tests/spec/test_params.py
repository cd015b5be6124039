"""Params in formulas, in options and in a model's keys."""

import pytest

from report import ReportError
from report.plugin.registry import Registry
from report.spec.load import for_one_part

PARAMS = "params: {y: wage, x: [log(a), b], none: [], k: 2, both: a * b, town: east, day: 2020-01-31}\n"


def formulas(spec):
    return [model.formula.text for model in spec.models]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("$y ~ t + $x", ["wage ~ t + log(a) + b"]),
        ("log($y) ~ t:$x", ["log(wage) ~ t:(log(a) + b)"]),
        ("y ~ . - $x", ["y ~ . - log(a) - b"]),
        ("y ~ $both:t", ["y ~ (a * b):t"]),
        ("y ~ t + $none | $none", ["y ~ t"]),
        ("y ~ $none", ["y ~ 1"]),
        ("$x ~ t", ["log(a) ~ t", "b ~ t"]),
        ("cbind($x) ~ 1", ["cbind(log(a), b) ~ 1"]),
        ("y ~ csw0($x)", ["y ~ 1", "y ~ log(a)", "y ~ log(a) + b"]),
        ("y ~ sw(t, ($x))", ["y ~ t", "y ~ log(a) + b"]),
        ("y ~ lag($y, $k) + I($y^2)", ["y ~ lag(wage, $k) + I(wage^2)"]),
        (
            "y ~ I(g == $town) + I(d - $day) + I(g %in% $x)",
            ["y ~ I(g == $town) + I(d - $day) + I(g %in% $x)"],
        ),
        ("y ~ b1 * (1 - x)^$k + b2 * (g == $town)", ["y ~ b1 * (1 - x)^$k + b2 * (g == $town)"]),
    ],
)
def test_a_param_is_a_term_a_list_of_terms_or_the_outcome(spec_of, formula, expected):
    assert formulas(spec_of(f"{PARAMS}models:\n  m: {formula}")) == expected


def test_an_empty_param_in_an_update_empties_its_part(spec_of):
    spec = spec_of(f"{PARAMS}models:\n  a: y ~ t | f\n  b: {{from: a, formula: . ~ . | $none}}")
    assert formulas(spec)[1] == "y ~ t"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ({"x": "c,sqrt(d)", "y": "log(pay)"}, "log(pay) ~ c + sqrt(d) + a * b"),
        ({"x": "", "y": "hourly pay"}, "`hourly pay` ~ a * b"),
        ({"x": "2020", "both": "c * d"}, "wage ~ `2020` + c * d"),
        ({"y": "a) ~ (b"}, "`a) ~ (b` ~ log(a) + b + a * b"),
    ],
)
def test_a_value_that_is_set_is_one_term(spec_of, given, expected):
    assert formulas(spec_of(f"{PARAMS}models:\n  m: $y ~ $x + $both", **given)) == [expected]


@pytest.mark.parametrize("value", ["a | f", "a + b", "a - 1", ".", "sw(a, b)", "a ~ b", "$x", "a` + `b + `c"])
def test_a_value_that_is_set_brings_no_syntax_of_its_own(fault_of, value):
    error = fault_of(f"{PARAMS}models:\n  m: y ~ $town", town=value)
    assert (error.location.line, error.cause.startswith("`$town` cannot be")) == (3, True)


def test_a_param_may_be_the_whole_formula(spec_of):
    spec = spec_of("params: {f: y ~ a + b}\nmodels: {m: $f}", f="z ~ c")
    assert formulas(spec) == ["z ~ c"]


def test_an_unknown_param_in_a_formula_is_refused(fault_of):
    assert "Did you mean `town`?" in str(fault_of(f"{PARAMS}models:\n  m: y ~ $twon"))


def test_a_value_of_for_each_is_only_ever_a_name(spec_of):
    spec = spec_of("""
        params: {g: east}
        for_each: g
        models: {m: y ~ $g}
        outputs: [summary: {title: $g}]
    """)
    part = for_one_part(spec, {"g": "log(a) | f"})
    assert formulas(part) == ["y ~ `log(a) | f`"]
    assert (part.outputs[0].value, part.for_each) == ({"title": "log(a) | f"}, ())


def test_a_param_fills_an_option_or_a_models_key(spec_of):
    spec = spec_of(
        """
        params: {se: hc1, lags: 4, g: firm, w: log(size), more: [white, reset], cols: [a, b]}
        transforms: [log: [x, $cols]]
        models:
          m: {formula: y ~ x, se: $se, by: $g, weights: $w, focus: $cols, predict: {x: $lags}}
          n: {formula: y ~ x, se: {cluster: $g}, label: $USD, tests: [breusch_godfrey: $lags, $more]}
        """,
        lags="8",
    )
    m, n = spec.models
    assert spec.transforms[0].value == ["x", "a", "b"]
    assert (m.se.name, m.by.text, m.weights.text, m.predict[0].values) == (
        "hc1",
        "firm",
        "log(size)",
        {"x": 8},
    )
    assert [each.text for each in m.focus] == ["a", "b"]
    assert (n.se.value, n.label) == ("firm", "$USD")
    assert [(step.name, step.value) for step in n.tests] == [
        ("breusch_godfrey", 8),
        ("white", None),
        ("reset", None),
    ]


def test_a_param_in_a_transforms_expression_stays_a_value(findings):
    spec = """
        params: {name: x, all: true, k: 3}
        transforms: [derive: {a: $name, b: $k}, filter: $all, log: $name]
    """
    frame = findings(spec, {"x": [1, 1]}).data.frame.collect()
    assert frame.select("a", "b", "log_x").rows() == [("x", 3, 0), ("x", 3, 0)]


def test_a_param_that_is_not_declared_is_named_in_the_remedy(refusal):
    message = refusal(
        "models: {m: {formula: y ~ x, tests: [breusch_godfrey: $lgs]}}", {"y": [1, 2], "x": [2, 1]}
    )
    assert "If `lgs` is a param, declare it" in message


def test_a_value_of_for_each_cannot_be_the_address_of_a_join(spec_of):
    spec = spec_of("dataset: d.csv\nfor_each: g\ntransforms: [join: {dataset: $g, by: id}]")
    registry = Registry.discover(drop_ins=False)
    (local,), (remote,) = (
        for_one_part(spec, {"g": g}).transforms for g in ("east.csv", "http://127.0.0.1/x")
    )
    assert registry.bind("transform", local).options["dataset"].path == "east.csv"
    with pytest.raises(ReportError, match="cannot be a source's address"):
        registry.bind("transform", remote)
