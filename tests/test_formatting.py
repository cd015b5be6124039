import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from report.records.document import Interval, Number
from report.records.formatting import format_cell, format_number, star_count, tex_number, tex_text
from report.render.mathml import to_mathml


def test_the_consumption_function_reads_as_the_textbook_prints_it():
    values = [-67.58065, 0.9792669, 64435.116, 537.00457, 64972.121]
    assert list(map(format_number, values)) == ["−67.58", "0.9793", "64,435.1", "537.0", "64,972.1"]


@pytest.mark.parametrize(
    ("number", "text"),
    [
        (Number(0.00031, decimals=3, stars=3), "0.00031***"),
        (Number(0.9792669, digits=3), "0.979"),
        (Number(0.03161, parenthesized=True), "(0.03161)"),
        (9.99996, "10.00"),
        (12345678.9, "12,345,679"),
        (1.2e-7, "1.200 × 10⁻⁷"),
        (-3.4e15, "−3.400 × 10¹⁵"),
        (-0.0, "0"),
        (Number(1e-300, "p_value"), "< 0.001"),
        (Number(0.0417, "p_value"), "0.042"),
        (Number(0.95, "percent"), "95%"),
        (Number(0.94712, "percent"), "94.7%"),
        (Number(1234, "count"), "1,234"),
        (Number(0.1 + 0.2, "exact"), "0.3"),
        (Number(2**60, "exact"), "1152921504606846976"),
        (1975, "1975"),
        (np.int64(25000), "25,000"),
        (-math.inf, "−∞"),
        (math.nan, "—"),
        (None, "—"),
    ],
)
def test_each_kind_of_number_has_its_form(number, text):
    assert format_number(number) == text


@given(st.floats(allow_nan=False, min_value=-1e300, max_value=1e300).filter(lambda x: abs(x) > 1e-300))
def test_what_is_shown_is_the_number_to_four_digits(value):
    typed = (
        format_number(value)
        .replace(" × 10", "e")
        .translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ","))
    )
    assert float(typed) == pytest.approx(value, rel=5.001e-4, abs=0)


def test_stars_are_earned_strictly_below_each_level():
    assert [star_count(p) for p in (0.1, 0.099, 0.05, 0.049, 0.009, math.nan, None)] == [0, 1, 1, 2, 3, 0, 0]


def test_cells_tell_nothing_from_undefined():
    assert [format_cell(c) for c in (None, Number(None), Interval(-1.5, 2))] == ["", "—", "[−1.500, 2.000]"]


def test_numbers_enter_mathematics_with_the_same_digits():
    assert tex_number(-64435.116) == "-64{,}435.1"
    assert tex_number(1.2e-7) == r"1.200 \times 10^{-7}"


@given(st.text(st.sampled_from("ab 1收入\\{}$&#^_%~`|<>\"'-")))
def test_any_text_comes_out_of_mathematics_as_it_went_in(text):
    assert "".join(to_mathml(tex_text(text)).itertext()) == text
