"""Tables to hand in. Expected numbers are R's, from tests/references/tables.R."""

import json
from pathlib import Path

import polars as pl
import pyreadstat
import pytest

import report
from report.records.formatting import format_cell

R = json.loads((Path(__file__).parents[2] / "references/tables.json").read_text())
WAGES = "dataset: DATA/wages.csv\n"
FEW = "dataset: {path: DATA/wages.csv, rows: 40}\n"
MODELS = f"""{WAGES}
transforms: [derive: {{hours: education * 1000, old: as.numeric(age > 40)}}]
defaults: {{tests: [], focus: education}}
models:
  steps: log(wage) ~ education + csw0(experience, married)
  scaled: {{formula: wage ~ hours + experience + married, focus: hours}}
  het: {{formula: log(wage) ~ education, by: old, se: {{cluster: age}}}}
"""


@pytest.fixture
def compared(sheets):
    return lambda options, more="": sheets(f"{MODELS}{more}\noutputs: [compare: {{{options}}}]")[0]


def texts(sheet, label, below=0):
    return [format_cell(cell) for cell in sheet.cells(label, below)]


def test_fixed_decimals_never_print_a_small_figure_as_zero(compared):
    sheet = compared("models: ['steps[1]', scaled], decimals: 2, statistics: [n, r_squared]")
    assert texts(sheet, "education") == ["0.08***", ""]
    assert texts(sheet, "hours")[1] == "0.0009***"
    assert texts(sheet, "hours", 1)[1] == "(0.00008)"
    assert texts(sheet, "Observations") == ["534", "534"]


def test_a_table_s_own_option_wins_over_the_default(compared):
    sheet = compared("models: 'steps[1]', decimals: 4", "tables: {decimals: 1, below: none, stars: false}")
    assert texts(sheet, "education") == ["0.0768"]
    assert sheet.rows[1][0] == "Intercept"


def test_defaults_pass_over_tables_that_mean_something_else_or_lack_the_term(sheets):
    defaults = "tables: {statistics: [n], rename: {hours: Hours}, drop: [intercept, hours]}"
    described, compared = sheets(f"{MODELS}{defaults}\noutputs: [describe: wage, compare: 'steps[1]']")[:2]
    assert "Mean" in described.table.header
    assert compared.labels == ["education", "Observations"]


def test_defaults_reach_a_users_plugin():
    @report.output
    def mine(*, below: str = "se"):
        return report.Table(["", "x"], [[below, 1 / 3], ["n", 2020]], notes=["Mine."])

    spec = {"tables": {"below": "t", "decimals": 2, "notes": "Yours."}, "outputs": ["mine"]}
    page = report.run(spec, data=pl.DataFrame({"x": [1]}), plugins=[mine])._repr_html_()
    assert all(each in page for each in (">t<", ">0.33<", ">2020<", "Yours."))
    assert "Mine." not in page


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("tables: {decimal: 3}", "`decimals`"),
        ("tables: {below: z}", "`below`"),
        ("tables: {stars: [5]}", "`stars`"),
        ("outputs: [compare: {models: steps, rows: {A: [x, y]}}]", "has 2 cells"),
        ("outputs: [compare: {models: steps, groups: {A: 4}}]", "does not fit"),
        ("outputs: [compare: {models: steps, groups: {A: ['steps[1]', 'steps[3]']}}]", "stand together"),
        ("outputs: [compare: {panels: {A: [step]}}]", "no model `step`"),
        ("outputs: [compare: {controls: [tenure]}]", "no term `tenure`"),
        ("outputs: [text: {markdown: Hello, decimals: 2}]", "makes none"),
        ("outputs: [describe: {by: occupation, cluster: age}]", "two groups"),
        ("outputs: [definitions: {text: {tenure: Years}}]", "no variable `tenure`"),
    ],
)
def test_a_slip_is_refused(refusal, rest, said):
    assert said in refusal(MODELS + rest)


def test_chosen_stars_change_the_marks_and_their_note(compared):
    sheet = compared("models: 'steps[3]', stars: [0.001, 0.01]")
    assert texts(sheet, "education")[0].count("*") == 2
    assert sheet.notes.replace("\xa0", " ").endswith("* p < 0.01, ** p < 0.001.")


def test_controls_become_a_row_and_terms_renamed_alike_share_one(compared):
    options = (
        "controls: true, rename: {education: School, hours: School}, rows: {Trend: [true, false, 0.50, '']}"
    )
    sheet = compared(f"models: [steps, scaled], {options}, statistics: [n]")
    assert sheet.labels == ["School", "Intercept", "Controls", "Trend", "Observations"]
    assert all(sheet.values("School"))
    assert sheet.cells("Controls") == ["No", "Some", "Yes", "Yes"]
    assert sheet.cells("Trend") == ["Yes", "No", "0.50", ""]
    assert "not shown" not in sheet.notes


def test_columns_are_headed_by_numbers_and_groups_never_by_names(compared):
    table = compared("models: [steps, het], groups: {All: steps, By age: 2}").table
    assert table.header == ["", "(1)", "(2)", "(3)", "(4) old = 0", "(5) old = 1"]
    assert table.spanners == [("", 1), ("All", 3), ("By age", 2)]
    assert "The outcome is log wage." in table.notes


def test_each_panel_has_its_own_terms_and_foot(compared):
    sheet = compared("panels: {Logs: steps, Levels: scaled}, controls: true, drop: intercept, statistics: n")
    names = ["Outcome", "education", "Controls", "Observations"]
    assert sheet.labels[1:5] == names
    assert sheet.labels[6:] == ["Outcome", "hours", "Controls", "Observations"]
    assert "Levels" in sheet.labels[5]
    assert sheet.rows[-1][2:] == [None, None]


def test_replaced_notes_keep_the_warnings(compared):
    notes = compared("models: het, notes: 'Data: {{ dataset.rows }} rows.'").table.notes
    assert notes[0] == "Data: 534 rows."
    assert all("clusters" in note or "†" in note for note in notes[1:])
    assert len(notes) == 3


def test_a_warning_that_columns_share_is_said_once_and_not_again_at_the_end(document):
    elements = document("""
    dataset: {path: DATA/minimum_wage.csv, unit: county, time: year}
    transforms: [derive: {big: population > 50000}]
    models: {m: {formula: log(employment) ~ raised | county + year, by: big, tests: []}}
    outputs: [compare: {notes: false, flags: false}]
    """).elements
    assert elements[0].header == ["", "(1) big: No", "(2) big: Yes"]
    assert ["may be biased" in note for note in elements[0].notes] == [True]
    assert not any(isinstance(each, report.Callout) for each in elements)


def test_a_level_is_not_headed_by_another_models_words(sheets):
    system = "s: {formula: [wage ~ age, education ~ age], estimator: sur}"
    models = f"{{m: {{formula: sector ~ age, estimator: multinomial}}, {system}}}"
    assert "*other*" in sheets(f"{WAGES}models: {models}\noutputs: [compare]")[0].labels


def test_chinese_notes_name_the_errors_as_journals_do(compared):
    assert "括号内为聚类到 age 层面的稳健标准误。" in compared("models: het", "language: zh-Hans").notes
    assert "括号内为普通标准误。" in compared("models: steps", "language: zh-Hans").notes


def test_the_outcomes_mean_and_the_clusters_are_those_of_each_sample(sheets):
    own = "subset: gender == 'male', weights: age, se: {cluster: age}"
    models = f"models: {{a: log(wage) ~ education | sector, b: {{from: a, {own}}}}}"
    sheet = sheets(f"{WAGES}{models}\noutputs: [compare: {{statistics: [outcome_mean, n_clusters]}}]")[0]
    assert sheet.values("Mean of the outcome") == pytest.approx(R["outcome_mean"])
    assert sheet.values("Clusters") == [None, R["clusters"]]


@pytest.mark.parametrize(
    ("data", "option", "key"), [(FEW, "", "welch"), (WAGES, "cluster: age", "clustered")]
)
def test_a_difference_of_means_agrees_with_r(sheets, data, option, key):
    sheet = sheets(f"{data}outputs: [describe: {{columns: wage, by: union, {option}}}]")[0]
    gap, p = sheet.values("wage")[2:]
    assert [gap, sheet.values("wage", 1)[2], p] == pytest.approx(R[key], rel=1e-8)


def test_a_clustered_difference_in_differences_agrees_with_r(sheets):
    sheet = sheets(f"{WAGES}outputs: [describe: {{columns: wage, by: [gender, union], cluster: age}}]")[0]
    assert [row[-1].value for row in sheet.rows[-3:]] == pytest.approx(R["two_way"], rel=1e-8)


@pytest.mark.parametrize("by", ["late", "[large, late]"])
def test_a_difference_on_a_panel_is_clustered_by_unit_unless_the_spec_says_otherwise(sheets, by):
    def errors(option):
        sheet = sheets(
            "dataset: {path: 'DATA/investment.csv', unit: firm, time: year}\n"
            "transforms: [derive: {late: year > 1944, large: value > 500}]\n"
            f"outputs: [describe: {{columns: invest, by: {by}, {option}}}]"
        )[0]
        return sheet.values("invest", 1)[2] if by == "late" else sheet.rows[-2][-1].value

    assert errors("") == pytest.approx(errors("cluster: firm"))
    assert errors("") != pytest.approx(errors("cluster: year"))


def test_a_group_that_is_one_cluster_gets_no_error(sheets):
    sheet = sheets(f"{WAGES}outputs: [describe: {{columns: wage, by: union, cluster: union}}]")[0]
    assert texts(sheet, "wage")[3] == texts(sheet, "wage", 1)[2] == "—"


@pytest.mark.parametrize(("method", "place"), [("pearson", (1, 1)), ("spearman", (0, 2))])
def test_a_correlation_has_a_star_just_when_r_s_p_value_earns_it(sheets, method, place):
    r, p = R[method]
    levels = [p * 1.000001, p * 0.999999]
    sheet = sheets(
        f"{FEW}outputs: [correlations: {{columns: [wage, experience], method: both, stars: {levels}}}]"
    )[0]
    cell = sheet.rows[place[0]][place[1]]
    assert (cell.value, cell.stars) == (pytest.approx(r), 1)


def test_definitions_give_a_long_code_in_full(sheets, tmp_path):
    path, codes = tmp_path / "coded.sav", {11010101: "East", 11010102: "West"}
    frame = pl.DataFrame({"district": list(codes)}).cast(pl.Float64)
    pyreadstat.write_sav(frame, path, variable_value_labels={"district": codes})
    sheet = sheets(f"dataset: {path}\ntransforms: [factor: district]\noutputs: [definitions: [district]]")[0]
    assert sheet.rows[0][-1] == "Categories: 11010101 = East and 11010102 = West"


def test_definitions_come_from_labels_and_lineage(sheets):
    spec = """
    dataset: {path: DATA/wages.csv, labels: {wage: Wage, age: Age, old: Older}, units: {wage: dollars}}
    transforms: [derive: {pay: log(wage), old: "ifelse(age >= 40, 1, 0)"}, winsorize: pay]
    models: {m: {formula: pay ~ old + union + I(education^2), focus: old}}
    outputs: [definitions: {text: {education: years at school}}]
    """
    sheet = sheets(spec)[0]
    assert sheet.notes.startswith("Winsorizing log Wage at the 1% and 99% quantiles")
    assert [(row[0], *row[2:]) for row in sheet.rows] == [
        ("Outcome", "pay", "Natural log of Wage (dollars)"),
        ("Main regressor", "old", "1 if Age ≥ 40, and 0 otherwise"),
        ("Control", "union", "Categories: no and yes"),
        ("", "I(education^2)", "Square of years at school"),
    ]
