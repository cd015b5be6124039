from dataclasses import replace

from report.cli.summary import MAX_ROWS, aligned, summary, tell
from report.records import results

SLOPE = results.Coefficient("收入", -1.25e-7, 2.5e-8, -5.0, 1.3e-9, None, None)
MODEL = results.ModelResults(
    estimator="ols",
    formula="y ~ 收入",
    label="",
    covariance="classical",
    coefficients=(results.Coefficient("(Intercept)", 1234.56, None, None, None, None, None), SLOPE),
    dropped_terms=("twin",),
    stats={"n": 12000, "r_squared": 0.5, "f": None},
    lost_rows=(results.LostRows("missing y", 3),),
)


def printed(model):
    return summary(results.Results("", results.DatasetSummary(0, {}), {"m": model})).splitlines()


def test_a_chinese_character_takes_two_cells():
    assert aligned([["收入", "1"], ["abcde", "22"]], "<>") == ["收入    1", "abcde  22"]


def test_numbers_are_plain_ascii_and_what_is_undefined_is_na():
    lines = printed(MODEL)
    assert ["收入", "-1.250e-7", "2.500e-8", "-5.000", "1.30e-09", "***"] in map(str.split, lines)
    assert ["(Intercept)", "1,234.6", "NA", "NA", "NA"] in map(str.split, lines)
    assert {"Observations: 12,000", "Rows lost: 3 (missing y)", "Dropped as collinear: twin"} <= set(lines)


def test_r_squared_through_the_origin_is_labelled_uncentred():
    lines = printed(replace(MODEL, stats={"r_squared": 0.9, "r_squared_centered": -0.5}))
    assert "Uncentred R-squared: 0.9000   Centred R-squared: -0.5000" in lines


def test_a_very_long_table_is_cut_and_says_so():
    assert "... and 40 more rows" in printed(replace(MODEL, coefficients=(SLOPE,) * (MAX_ROWS + 40)))


def test_a_name_from_the_data_cannot_send_codes_to_the_terminal(capsys):
    tell("\n".join(printed(replace(MODEL, coefficients=(replace(SLOPE, term="a\x1b[2Jb"),)))))
    assert any(line.startswith("a [2Jb") for line in capsys.readouterr().out.splitlines())


def test_with_no_models_the_columns_are_described():
    column = results.ColumnSummary("number", 9, 1, 1974.5, 3.028, 1970.0, 1979.0)
    text = summary(results.Results("", results.DatasetSummary(10, {"year": column}), {}))
    assert text.splitlines()[-1].split() == ["year", "number", "9", "1", "1,974.5", "3.028", "1970", "1979"]
