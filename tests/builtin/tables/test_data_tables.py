"""Expected numbers are from R 4 on the example data; each test gives its call."""

import math

from pytest import approx

from report.records.formatting import format_cell


def of_wages(output):
    return f"dataset: DATA/wages.csv\noutputs:\n  - {output}\n"


def test_describe_gives_rs_summary_and_counts_levels(sheets):
    # summary(wage), sd(wage), table(gender)
    output = "describe: {columns: [wage, gender], statistics: [min, q1, median, mean, q3, max, sd]}"
    numbers, factors = sheets(of_wages(output))
    assert numbers.values("wage") == approx([1, 5.25, 7.78, 9.02406367, 11.25, 44.5, 5.13909685414])
    assert factors.values("gender") == ["female", 245, approx(245 / 534)]


def test_describe_takes_the_columns_that_the_models_use(sheets):
    [sheet] = sheets(of_wages("describe") + "models: {m: {formula: log(wage) ~ age, tests: []}}")
    assert sheet.labels == ["wage", "age"]


def test_two_groups_get_their_difference_and_welchs_error(sheets):
    [sheet] = sheets(of_wages("describe: {columns: wage, by: gender}"))
    assert sheet.values("wage", below=1)[2] == approx(0.433146285561)  # t.test(wage ~ gender)$stderr
    assert sheet.values("Rows") == [245, 289, None, None]


def test_the_corner_of_two_by_two_is_the_difference_in_differences(sheets):
    # The interaction in lm(wage ~ gender * union), and its HC2 error.
    [sheet] = sheets(of_wages("describe: {columns: wage, by: [gender, union]}"))
    assert sheet.values("male − female")[2] == approx(-0.257852138374)
    assert sheet.values("male − female", below=1)[2] == approx(1.128717551622)


def test_an_empty_cell_is_a_dash_and_ungrouped_rows_are_counted(sheets):
    data = {"y": [1, 2, 3, 4, 5.0], "a": ["p", "p", "q", "q", None], "b": [0, 1, 0, 0, 1]}
    [sheet] = sheets("outputs: [describe: {columns: y, by: [a, b]}]", data)
    assert list(map(format_cell, sheet.cells("q"))) == ["3.500", "—", "—"]
    assert "1 row that lacks" in sheet.notes


def test_an_identifier_is_counted_and_not_listed(sheets):
    [sheet] = sheets("outputs: [describe]", {"id": [f"n{i}" for i in range(50)] + [None]})
    assert [row[1] for row in sheet.rows] == ["50 distinct values", "Missing"]


def test_by_refuses_a_column_that_is_not_categories(refusal):
    assert "1 to 60 values" in refusal(of_wages("describe: {by: wage}"))


def test_correlations_use_the_rows_that_have_both(sheets):
    # cor(gdp60, school, use = "complete.obs", method = ...)
    spec = "dataset: DATA/growth.csv\noutputs: [correlations: {columns: [gdp60, school], method: %s}]"
    pearson, spearman = (sheets(spec % method)[0] for method in ("pearson", "spearman"))
    assert pearson.values("(2) school")[0] == approx(0.337358174421)
    assert spearman.values("(2) school")[0] == approx(0.77357601524)
    assert "115 observations" in pearson.notes


def test_a_constant_has_no_correlation(sheets):
    [sheet] = sheets("outputs: [correlations]", {"x": [1, 2, 4.0], "c": [0.5, 0.5, 0.5]})
    assert math.isnan(sheet.values("(2) c")[0])
    assert "does not vary" in sheet.notes


def test_data_keep_their_periods_and_decimals_and_say_what_is_cut(sheets):
    spec = (
        "dataset: {path: DATA/us_macro.csv, time: quarter}\noutputs: [data: {columns: [gdp, tbill], rows: 2}]"
    )
    [sheet] = sheets(spec)
    assert list(map(format_cell, sheet.rows[0])) == ["1950Q1", "1,610.5", "1.12"]
    assert "first 2 of 204 rows" in sheet.notes


def test_the_sample_accounts_for_every_row(sheets):
    data = {"y": [1, 3, 2, 5, 4, 7, 8, 6.0], "x": [1, 2, None, 4, 6, 5, 9, 3.0], "t": range(8)}
    spec = "transforms: [filter: t > 0]\nmodels: {m: {formula: y ~ x, subset: t < 7}}\noutputs: [sample]"
    [sheet] = sheets(spec, data)
    assert [(text, count.value) for _, text, count in sheet.rows] == [
        ("Left out: not meeting the condition t > 0", 1),
        ("Available", 7),
        ("Left out: outside the subset t < 7", 1),
        ("Left out: missing x", 1),
        ("Used in the fit", 5),
    ]


def test_another_groups_rows_are_not_counted_as_lost(sheets):
    [sheet] = sheets(of_wages("sample") + "models: {m: {formula: wage ~ age, by: gender, tests: []}}")
    assert [row[2].value for row in sheet.rows] == [534, 245, 289]


def test_the_shares_of_many_levels_add_up_in_each_group(sheets):
    data = {"kind": [f"k{i % 15}" for i in range(60)], "g": ["a"] * 30 + ["b"] * 30}
    [sheet] = sheets("outputs: [describe: {by: g}]", data)
    assert sheet.labels[-2] == "kind: 3 other values"
    assert sum(sheet.values(label)[0] for label in sheet.labels[:-1]) == approx(1)


def test_a_row_in_no_group_is_counted_once(sheets):
    data = {"y": [1, 3, 2, 5, 4.0], "g": ["a", "a", "b", "b", None]}
    [sheet] = sheets("models: {m: {formula: y ~ 1, by: g, tests: []}}\noutputs: [sample]", data)
    assert [row[2].value for row in sheet.rows] == [5, 1, 2]
    assert sheet.labels == ["Data", "m: a and m: b"]  # Models with the same account of their rows share it.


def test_describe_says_so_when_the_rows_are_too_many_for_a_median(sheets, monkeypatch):
    monkeypatch.setattr("report.builtin.tables.describe._ROWS_WITH_MEDIAN", 500)
    [sheet] = sheets(of_wages("describe: wage"))
    assert "Median" not in sheet.table.header
    assert "Above 500 rows the median is left out" in sheet.notes
    [sheet] = sheets(of_wages("describe: {columns: wage, statistics: [mean, median]}"))
    assert sheet.values("wage") == approx([9.02406367, 7.78])  # summary(wage)
    assert not sheet.notes
