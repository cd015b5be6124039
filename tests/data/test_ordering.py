"""Levels are shown in natural order, and the reference level is R's: the first in the alphabet."""

import pytest

from report.data.ordering import natural


@pytest.mark.parametrize(
    "levels",
    [
        ["t1", "t2", "T3", "t10"],
        ["<5", "5-9", "10-49", "50+", "unknown"],
        ["Under 1,000", "1,000-9,999", "10,000-49,999", "over 49,999"],
        ["5人以下", "5-9人", "10-49人", "50人以上"],
        ["-10", "-2", "0.25", "0.5", "3"],
        ["2019-12", "2020-2", "2020-10"],
        ["a", "A", "b", "Z"],
    ],
)
def test_numbers_inside_text_are_ordered_by_size(levels):
    assert sorted(sorted(levels, reverse=True), key=natural) == levels


SIZES = {"y": [1, 2, 4, 8] * 2, "size": ["5-9", "10-49", "50-99", "100+"] * 2}


def test_a_models_reference_level_is_rs(one_model):
    # lm(y ~ size) takes 10-49 as its reference.
    model = one_model(SIZES, "y ~ size")
    assert [term.name for term in model.terms[1:]] == ["size5-9", "size50-99", "size100+"]
    assert model.coef == pytest.approx([2, -1, 2, 6])


def test_a_chosen_reference_stays_first(one_model):
    model = one_model(SIZES, "y ~ size", transforms=[{"factor": {"column": "size", "reference": "100+"}}])
    assert [term.name for term in model.terms[1:]] == ["size5-9", "size10-49", "size50-99"]
