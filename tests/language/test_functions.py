"""The functions of the language. functions.R wrote the expected values, with R 4.5 and dplyr."""

import json
from datetime import date
from pathlib import Path

import polars as pl
import pytest

R = json.loads(Path(__file__).with_name("functions.json").read_text("utf-8"))
DATA = {**R["data"], "day": [each and date.fromisoformat(each) for each in R["data"]["day"]]}
PANEL = {
    "firm": list("bbbaaa"),
    "year": [3, 1, 2, 1, 2, 4],
    "x": [1, 2, 4, 8, 16, 32],
    "y": [1, 3, 2, 5, 4, 9],
}
IN_TIME = "dataset: {path: data.parquet, unit: firm, time: year}\n"


def deriving(expression):
    return f"transforms: [derive: {{v: {json.dumps(expression, ensure_ascii=False)}}}]\n"


def column(found, name="v"):
    values = found.data.frame.collect()[name]
    return (values.cast(pl.String) if values.dtype == pl.Date else values).to_list()


@pytest.mark.parametrize("streamed", [False, True])
@pytest.mark.parametrize("expression", R["values"])
def test_a_function_gives_what_r_gives(findings, request, expression, streamed):
    if streamed:
        request.getfixturevalue("tiny_blocks")
    assert column(findings(deriving(expression), DATA)) == pytest.approx(R["values"][expression])


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("lead(x)", [16, None, None, 4, 1, None]),
        ("lead(x, n = 2)", [None, 32, None, 1, None, None]),
        ("cumsum(x, by = firm)", [8, 24, 56, 2, 6, 7]),
        ("last(x, by = firm)", [32, 32, 32, 1, 1, 1]),
        ("rank(lag(x), by = year)", [None, 2, None, None, 1, 1]),
        ("mean(rank(x), by = firm)", [5, 5, 5, 2, 2, 2]),
    ],
)
def test_a_panels_rows_are_taken_in_time_order(findings, expression, expected):
    assert column(findings(IN_TIME + deriving(expression), PANEL)) == expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("quantile(x, 0.25)", [12, 1.5]),
        ("first(x)", [8, 2]),
        ("n_distinct(x > 1)", [1, 2]),
        ("max(cumsum(x))", [56, 7]),
        ("sum(x * (ntile(x, 3) == 3))", [32, 4]),
        ("max(rank(x))", [3, 3]),
        ("pmin(max(x), 5)", [5, 4]),
        ("n_distinct(cut(x, c(0, 2, 50)))", [1, 2]),
    ],
)
def test_in_aggregate_each_group_stands_alone_as_in_dplyr(findings, expression, expected):
    spec = f"{IN_TIME}transforms: [aggregate: {{by: firm, values: {{v: '{expression}'}}}}]"
    assert column(findings(spec, PANEL)) == expected


def test_a_lead_is_labelled_as_one(findings):
    found = findings(IN_TIME, PANEL)
    assert found.words.text(found.data.variable("lead(x, 2)").label) == "x, lead 2"


def test_a_subset_does_not_change_ranks(one_model, tiny_blocks):
    model = one_model(PANEL, "y ~ rank(x)", subset="x > 2")
    assert model.coef == pytest.approx([-4, 2])  # lm(c(2, 5, 4, 9) ~ I(3:6))


def test_the_intervals_of_cut_are_levels_in_their_own_order(one_model):
    term = 'cut(x, c(0, 3, 10, 50), labels = c("low", "mid", "high"))'
    model = one_model(PANEL, f"y ~ {term}")
    assert [each.name for each in model.terms[1:]] == [f"{term}mid", f"{term}high"]
    assert model.coef == pytest.approx([2, 1.5, 4.5])  # the groups' means, less the first


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("cut(x, 2)", 3),
        ("cut(x, quantile(x, c(0, 0.5, 1)), include.lowest = TRUE)", 6),
        ("I(x > quantile(x, 0.5))", 6),
    ],
)
def test_a_prediction_uses_the_datas_own_breaks(one_model, term, expected):
    model = one_model(PANEL, f"y ~ {term}", predict={"x": 7})
    assert model.predictions[0].fit == pytest.approx(expected)  # the mean of y in that group


def test_a_prediction_asks_for_a_value_that_depends_on_other_rows(refusal, one_model):
    assert "needs the value of `rank(x)`" in refusal(
        "models: {m: {formula: y ~ rank(x), predict: {x: 3}}}", PANEL
    )
    model = one_model(PANEL, "y ~ rank(x)", predict={"rank(x)": 3.5})
    assert model.predictions[0].fit == pytest.approx(4)  # the mean of y, at the mean rank


def test_a_date_in_a_param_counts_in_days(findings):
    spec = "params: {on: 2020-03-05}\ntransforms: [filter: day >= $on - 2]\ntitle: '{{ $on - 5 }}'"
    found = findings(spec, DATA)
    assert column(found, "day") == ["2020-04-07", "2021-04-02", "2020-03-03", "2020-03-04", "2020-03-05"]
    assert found.results.title == "2020-02-29"


def test_a_pattern_that_makes_other_engines_backtrack_is_answered(findings):
    assert column(findings(deriving("grepl('^(a+)+$', s)"), {"s": ["a" * 5000 + "b", "aa"]})) == [False, True]


@pytest.mark.parametrize(
    ("expression", "said"),
    [
        ("quantile(x, 75)", "one share, from 0 to 1"),
        ("quantile(x, c(0.1, 0.9))", "one share"),
        ("quantile(x, y)", "the same for every row"),
        ("ntile(x, 0)", "whole number of groups"),
        ("rank(x, ties.method = 'random')", "cannot be `random`"),
        ("cumsum(x)", "Add `by = firm`"),
        ("cut(x, c(1, 1, 2))", "distinct breaks"),
        ("cut(x, 1e9)", "from 2 to 1,000"),
        ("cut(x, c(0, 1, 2), labels = 'a')", "2 intervals and 1 labels"),
        ("cut(x, quantile(x, by = firm))", "the same for every row"),
        ("case_when(x > 1, 2)", "needs a condition, `~` and a value"),
        ("case_when(x > 1 ~ 2, TRUE ~ 'a')", "differ in type"),
        ("pmin(firm, 'a')", "not text"),
        ("paste()", "Write paste(..., sep = ...)"),
        ("grepl('(', firm)", "unclosed group"),
        (r"grepl('(a)\1', firm)", "backreferences are not supported"),
        ("grepl('((a{999}){999}){999}', firm)", "too large"),
        ("pmin(" * 30 + "x" + ", 1)" * 30, "limit of 20,000 operations"),
    ],
)
def test_a_function_that_is_misused_says_how(refusal, expression, said):
    assert said in refusal(IN_TIME + deriving(expression), PANEL)
