"""Numbers that may mean missing. Each expected count is that of the rows that hold no code."""

import pickle

import polars as pl
import pytest

from report.errors import ReportError

RETURNS = [-10.2, -4.1, -0.5, 0.3, 2.7, 4.9, 9.2, 14.8]
AGES = [18, 25, 31, 44, 52, 67, 73, 90]


def spec(missing="[]", transforms="[]", formula="y ~ x"):
    dataset = f"dataset: {{path: data.parquet, missing: {missing}}}"
    return f"{dataset}\ntransforms: {transforms}\nmodels:\n  m: {formula}"


def data(x):
    return {
        "x": x,
        "y": [row * row % 7 + 0.5 for row in range(len(x))],
        "z": [row % 3 for row in range(len(x))],
    }


@pytest.mark.parametrize(
    ("x", "codes"),
    [
        ([*RETURNS, -99.99], "-99.99"),
        ([*RETURNS, -99.99, -999.0], "-999, -99.99"),
        ([*AGES, 998, 999], "998, 999"),
        ([*AGES, -9, -9, -8], "-9, -8"),
        ([1, 2, 3, 4, 5, 4, 3, 2, 99], "99"),
        ([0, 1, 1, 0, 1, 0, 1, 0, 9, 9], "9"),
        ([age * 1000 for age in AGES] + [-99], "-99"),
    ],
)
def test_a_far_code_is_refused_and_either_remedy_works(results, x, codes):
    with pytest.raises(ReportError) as raised:
        results(spec(), data(x))
    assert f"`missing: {{x: [{codes}]}}`" in str(raised.value)
    assert results(spec(f"{{x: [{codes}]}}"), data(x)).models["m"].stats["n"] == 8
    assert results(spec("{x: []}"), data(x)).models["m"].stats["n"] == len(x)


@pytest.mark.parametrize(
    "x",
    [
        [*AGES, 99, 99],
        [-143, -99, -99, -60, 3, 40, 99, 139],
        [-99, -99, -80, -31, 3, 40, 66, 99],
        [4.99, 9.99, 14.99, 19.99, 24.99, 29.99, 99.99, 99.99],
        [0, 1, 2, 3, 5, 14, 30, 99],
        list(range(-9, 10)),
        [5, 6, 7, 8, 9] * 3,
        [95, 96, 97, 98, 99] * 3,
    ],
)
def test_nines_among_their_like_are_data(results, x):
    assert results(spec(), data(x)).models["m"].stats["n"] == len(x)


@pytest.mark.parametrize(
    ("options", "n"),
    [
        ({"formula": "y ~ z"}, 30),
        ({"formula": "y ~ z + factor(x)"}, 30),
        ({"transforms": "[filter: x > 0]"}, 24),
        ({"transforms": "[derive: {x: 'ifelse(x < 0, NA, x)'}]"}, 24),
        ({"formula": "y ~ I(x == -99)"}, 30),
    ],
)
def test_a_code_that_is_unused_or_allowed_for_is_no_fault(results, options, n):
    x = [*AGES, -99, -99] * 3
    assert results(spec(**options), data(x)).models["m"].stats["n"] == n


@pytest.mark.parametrize(
    "transforms",
    [
        "[derive: {x: x / 100}]",
        "[rename: {x: old}, derive: {x: old > 40}]",
        "[aggregate: {by: [y], values: {x: mean(x)}}]",
        "[longer: {keep: [y], values_to: x}]",
    ],
)
def test_a_transform_does_not_hide_a_code(results, transforms):
    with pytest.raises(ReportError, match="`x` holds -99"):
        results(spec(transforms=transforms), data([*AGES, -99]))


def test_a_code_is_found_in_single_precision(results):
    with pytest.raises(ReportError, match=r"`x` holds -99\.99,"):
        results(spec(), data(pl.Series([*RETURNS, -99.99], dtype=pl.Float32)))


def test_data_sent_to_a_worker_remember_their_codes(findings):
    sent = pickle.loads(pickle.dumps(findings(spec(formula="y ~ z"), data([*AGES, -99])).data.columns))
    assert [each.codes for each in sent["x"].find_codes()] == [(-99,)]


def test_missing_must_name_a_column(results):
    with pytest.raises(ReportError, match="`missing` names `w`"):
        results(spec("{w: 9}"), data(AGES))
