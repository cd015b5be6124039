"""What a table says is in readers' words, and short in a manuscript. The figures are counts of DATA."""

import polars as pl
import pytest

from report.errors import ReportError

DATA = pl.DataFrame(
    [(i * 7 % 11, i * 5 % 13 + 1, 2000 + i % 6, i // 12, "ab"[i % 5 < 2], i + 1) for i in range(24)],
    ["y", "x", "year", "soe", "kind", "销售（元）"],
    orient="row",
)
HEAD = "dataset: {path: data.parquet, labels: {y: Output, x: Size, year: Year, soe: State-owned}}\n"


@pytest.mark.parametrize(
    ("subset", "said"),
    [
        ("year != 2001", "Year ≠ 2001"),
        ('kind == "a" & x >= 2', "kind = “a” and Size ≥ 2"),
        ("year %in% c(2000, 2002) | !is.na(x)", "Year is one of 2000, 2002 or Size is known"),
        ("year > $since", "Year > 2001"),
    ],
)
def test_a_subset_is_told_in_labels_and_signs(sheets, subset, said):
    models = f"params: {{since: 2001}}\nmodels:\n  m:\n    formula: y ~ x\n    subset: {subset}\n"
    compared, counted = sheets(HEAD + models + "outputs: [compare, sample]", DATA)
    assert f"where {said}." in compared.notes
    assert "!=" not in str(counted.rows) and "$" not in str(counted.rows)


def test_a_manuscript_names_a_model_by_its_outcome_and_group(sheets):
    spec = HEAD + "models: {m1: {formula: y ~ x, by: soe}}\noutputs: [sample]\n"
    assert sheets(spec, DATA)[0].labels[1] == "m1: State-owned = 0 and m1: State-owned = 1"
    assert sheets(spec + "style: journal", DATA)[0].labels[1].startswith("Output: State-owned = 0")


def test_a_manuscripts_notes_leave_out_what_goes_without_saying(sheets):
    spec = HEAD + "models: {a: y ~ x, b: {from: a, subset: year > 2001, label: Late}}\noutputs: [compare]\n"
    plain, brief = (sheets(spec + style, DATA)[0].notes for style in ("", "style: journal"))
    for told in ("ordinary least squares", "†"):
        assert told in plain and told not in brief
    # A label may be inherited, so it never stands for the subset.
    assert "Year > 2001 in (2)" in brief


def test_errors_that_differ_only_in_their_counts_are_named_once(sheets):
    models = "defaults: {se: {cluster: year}}\nmodels: {a: y ~ x, b: {from: a, subset: year > 2001}}\n"
    notes = sheets(HEAD + models + "outputs: [compare: {statistics: [n]}]", DATA)[0].notes
    assert "are clustered by Year (4–6 clusters)." in notes


def test_a_log_of_a_sum_is_defined_without_ambiguity(sheets):
    derive = "transforms: [derive: {a: log(1 + x), b: log(x + y)}]\n"
    [sheet] = sheets(HEAD + derive + "outputs: [definitions: [a, b]]", DATA)
    assert [row[-1] for row in sheet.rows] == ["Natural log of 1 plus Size", "Natural log of (Size + Output)"]


def test_a_name_with_brackets_is_not_called_an_unknown_function(sheets):
    with pytest.raises(ReportError, match=r"in backticks, as in log\(`销售（元）`\)"):
        sheets(HEAD + "models:\n  m: y ~ log(销售（元）)", DATA)


def test_a_formulas_controls_can_be_described_and_correlated(sheets):
    outputs = "outputs:\n  - describe: {columns: $controls}\n  - correlations: {columns: $controls}\n"
    described, correlated = sheets(HEAD + "params: {controls: [log(x), y]}\n" + outputs, DATA)
    assert described.values("log Size")[1] == pytest.approx(DATA["x"].log().mean())
    expected = DATA.select(pl.corr(pl.col("x").log(), "y")).item()
    assert correlated.values("(2) Output")[0] == pytest.approx(expected)


def test_a_new_column_that_is_named_in_chinese_keeps_its_name(sheets):
    derive = "transforms: [derive: {规模: log(x), ln规模: log(x)}]\n"
    assert sheets(HEAD + derive + "outputs: [describe: [规模, ln规模]]", DATA)[0].labels == [
        "规模",
        "log Size",
    ]


def test_a_group_called_yes_says_what_it_answers(sheets):
    data = DATA.with_columns(pl.col("soe").replace_strict({0: "no", 1: "yes"}))
    sheet = sheets(HEAD + "models: {m: {formula: y ~ x, by: soe}}\noutputs: [compare]", data)[0]
    assert sheet.table.header[1:] == ["(1) State-owned: no", "(2) State-owned: yes"]
