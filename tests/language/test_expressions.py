"""Expected values are what R 4.5 prints for the same expression, unless a test says otherwise."""

import math

import polars as pl
import pytest

from report import ReportError
from report.language.compiler import compile_node
from report.language.nodes import text_of
from report.language.parser import parse
from report.language.values import Scope


def evaluate(text):
    return pl.select(compile_node(parse(text), Scope({"k": 3, "list": ("a", "b")})).expr).item()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("-2^2", -4),
        ("2^-1", 0.5),
        ("2^3^2", 512),
        ("10 - 3 - 2", 5),
        ("1 + 2 * $k", 7),
        ("-7 %% 3", 2),
        ("!1 > 2", True),
        ("TRUE | FALSE & FALSE", True),
        ("NA | TRUE", True),
        ("NA & TRUE", None),
        ("0 / 0", None),
        ("1 / 0", math.inf),
        ("round(2.5)", 2),
        ("round(1234.567, -2)", 1200),
        ("log(8, base = 2)", 3),
        ("ifelse(NA, 1, 2)", None),
        ("ifelse(1 > 2, 'a', 'b')", "b"),
        ("(1 < 2) + (2 < 3)", 2),
        ("'b' %in% $list", True),
        ("2 %in% c(1, 3:5)", False),
        ("4 %in% c(1, 3:5)", True),
        ("log(-1) > 0", None),
        ("is.na(log(-1))", True),
        ("1e-3 + .5", 0.501),
    ],
)
def test_expressions_mean_what_they_do_in_r(text, expected):
    assert evaluate(text) == pytest.approx(expected)


def test_punctuation_from_a_chinese_keyboard_reads_as_ascii():
    assert parse("log（收入）＋1 ≥ 2 ＆ 省 == “北京（市）”") == parse(
        'log(收入) + 1 >= 2 & 省 == "北京（市）"'
    )


@pytest.mark.parametrize(
    ("typed", "printed"),
    [("I( x ^ 2 )", "I(x^2)"), ("log(a / b+1.50)", "log(a/b + 1.5)"), ("lag(`a b`,2)", "lag(`a b`, 2)")],
)
def test_terms_are_printed_as_r_deparses_them(typed, printed):
    assert text_of(parse(typed)) == printed


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("ln(2)", "`log`"),
        ("1 < 2 and 2 < 3", "`&`"),
        ("1 < 2 < 3", "a < x & x < b"),
        ("1 = 2", "`==`"),
        ("log(2", "Add `)`"),
        ("1 == NA", "is.na"),
        ("'a' + 1", "is text"),
        ("'1' == 1", "differ in type"),
        ("$kk", "`k`"),
        ("max(1, 2)", "wrong arguments"),
        ("__import__('os')", "unknown function"),
        ("(" * 500 + "1" + ")" * 500, "limit of 100"),
        ("+".join("1" * 500), "limit of 100"),
        ("1" * 300_000, "limit of 200,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_says_what_to_type(text, advice):
    with pytest.raises(ReportError) as caught:
        evaluate(text)
    assert advice in str(caught.value)
