"""Outputs about several models. R's values are from tests/references/several_models.R."""

import json
from pathlib import Path

import pytest

import report

R = json.loads((Path(__file__).parent.parent / "references/several_models.json").read_text())
WAGES = "dataset: DATA/wages.csv\ndefaults: {tests: []}\n"


def mediation(models, draws=19, mediators="a", head=WAGES):
    options = f"treatment: education, mediators: {mediators}, outcome: b, draws: {draws}"
    return f"{head}models: {{{models}}}\noutputs: [{{mediation: {{{options}}}}}]"


def rows_of(document):
    return {row.cells[0]: row.cells[1:] for row in document.elements[0].rows}


def test_the_indirect_effect_has_sobels_error_and_a_percentile_interval(document):
    made = document(mediation("a: experience ~ education, b: log(wage) ~ education + experience", 299))
    indirect, total = (rows_of(made)[name] for name in ("Indirect effect (a × b)", "Total effect (c)"))
    assert [cell.value for cell in indirect[:2]] == pytest.approx(R["indirect"], rel=1e-8)
    assert [cell.value for cell in total[:2]] == pytest.approx(R["total"], rel=1e-8)
    assert [indirect[-1].low, indirect[-1].high] == pytest.approx(R["indirect_bootstrap"][1:], rel=0.15)
    assert not made.elements[0].foot  # The parts have opposite signs, so there is no share.


def test_two_mediators_add_up_to_the_total_effect(document):
    models = (
        "a: experience ~ education, c: log(age) ~ education, b: log(wage) ~ education + experience + log(age)"
    )
    rows = rows_of(document(mediation(models, mediators="[a, c]")))
    assert rows["Total effect (c)"][0].value == pytest.approx(R["total"][0], rel=1e-8)
    parts = [cells[0].value for name, cells in rows.items() if "through" in name]
    assert len(parts) == 2
    assert sum(parts) == pytest.approx(rows["Indirect effect (a × b)"][0].value)


@pytest.mark.parametrize(
    ("outcome", "said"),
    [
        ("wage ~ education * experience", "no single effect"),
        ("wage ~ education + age", "no single term `experience`"),
        ("{formula: union ~ education + experience, estimator: logit}", "not a linear regression"),
        ("{formula: wage ~ education + experience, subset: age > 30}", "different rows"),
    ],
)
def test_mediation_is_refused_where_a_product_is_not_the_effect(refusal, outcome, said):
    assert said in refusal(mediation(f"a: experience ~ education, b: {outcome}"))


def test_a_curve_orders_the_estimates_and_marks_only_the_choices_that_differ(findings, document):
    text = f"""{WAGES}models:
  m: 'log(wage) ~ education + gender + sw0(experience) | sw0(sector)'
outputs: [{{spec_curve: {{models: m, term: education}}}}]"""
    [chart] = document(text).elements
    chart.chart.to_dict()
    top, bottom = chart.chart.concat
    above, below = (json.loads(data["values"]) for data in (top.layer[0].data, bottom.data))
    models = sorted(findings(text).models, key=lambda model: model.row("education").estimate)
    assert [row["estimate"] for row in above] == [model.row("education").estimate for model in models]
    assert {(row["rank"], row["choice"]) for row in below} == {
        (rank, choice)
        for rank, model in enumerate(models, 1)
        for choice in ("experience", "Fixed effects: sector")
        if choice.split()[-1] in model.formula
    }


def test_the_automatic_layout_has_the_curve_and_what_is_across_models(document):
    made = document(f"""{WAGES}models:
  m: {{formula: 'wage ~ education + sw0(age) + sw0(gender) + sw0(union)', focus: education}}
estimates: {{change: 'm[8].coef.education - m[1].coef.education'}}
tests: [{{hypothesis: 'm[8].coef.education = m[1].coef.education'}}]""")
    titles = {each.title for each in made.elements if isinstance(each, report.Table | report.Chart)}
    assert titles >= {"Estimates across models", "Tests across models", "Specification curve for education"}
