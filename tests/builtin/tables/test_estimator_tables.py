import pytest
from pytest import approx

from report import Table
from report.kits.stats import average_marginal_effects
from report.kits.tables import Row

DEMAND = """
    dataset: DATA/cigarettes.csv
    transforms:
      - derive: {rprice: price / cpi, rincome: income / population / cpi}
      - derive: {sales: (taxs - tax) / cpi, excise: tax / cpi}
    models:
      m: {formula: "FORMULA", tests: []}
    outputs: [{first_stage: m}]
"""
WORK = """
    dataset: {path: DATA/participation.csv, labels: {age: Age}, units: {age: decades}}
    models:
      m: {formula: "FORMULA", estimator: logit, se: robust, tests: []}
    outputs: [{marginal_effects: m}]
"""


def table_of(document):
    table = next(element for element in document.elements if isinstance(element, Table))
    return table, [row.cells if isinstance(row, Row) else row for row in table.rows]


def test_the_first_stage_is_rs(document):
    """lm(log(rprice) ~ sales + excise + log(rincome)), and its deviance with and without the instruments."""
    formula = "log(packs) ~ log(rincome) | log(rprice) ~ sales + excise"
    _, rows = table_of(document(DEMAND.replace("FORMULA", formula)))
    values = [row[1].value for row in rows]
    assert [rows[0][0], rows[9][0]] == [
        "sales (instrument)",
        "Instruments all zero, F(2,\N{NO-BREAK SPACE}92)",
    ]
    assert values[0:8:2] == approx([0.02129301628, 0.009297890868, 3.702156411, 0.2226804851])
    assert values[1:8:2] == approx([0.002417650983, 0.000922118774, 0.1138893767, 0.04778951078])
    assert [values[9], values[11]] == approx([150.6376071, 0.7660671289])
    assert (rows[8][0], values[8], values[12]) == ("Observations", 96, 19.93)  # Stock and Yogo's table 5.2.


def test_the_first_stage_has_a_column_for_each_term_and_names_the_effects(document):
    formula = "packs ~ 1 | year | rprice + I(2 * sales) ~ sales + excise"
    table, rows = table_of(document(DEMAND.replace("FORMULA", formula)))
    assert table.header[1] == "rprice"
    assert [rows[-3][2].value, rows[-1][2].value] == [None, 1]
    assert ["year fixed effects", "Yes", "Yes"] in rows


def test_marginal_effects_say_what_changes_and_on_which_scale(document, findings):
    spec = WORK.replace("FORMULA", "participation ~ age + I(age^2) + foreign + income + I(2 * income)")
    table, rows = table_of(document(spec))
    assert [row[:2] for row in rows] == [["Age", "per unit (decades)"], ["foreign", "no → yes"]]
    assert rows[1][2].value == approx(average_marginal_effects(findings(spec).models[0])[1].row.estimate)
    assert "probability of participation = “yes”" in table.notes[0]
    assert table.notes[-1].endswith("hides part of the effect: income.")


@pytest.mark.parametrize(
    ("spec", "formula", "message"),
    [(DEMAND, "packs ~ rprice", "no instruments"), (WORK, "participation ~ 1", "no variable whose")],
)
def test_a_model_with_nothing_to_show_is_refused(refusal, spec, formula, message):
    assert message in refusal(spec.replace("FORMULA", formula))
