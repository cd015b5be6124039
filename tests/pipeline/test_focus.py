"""`focus`, `when` and the families of a stepwise formula. The expected names follow from the formulas."""

from dataclasses import replace

import pytest

from report.records.document import Heading, Prose, Table
from report.records.results import Results

WAGES = "dataset: DATA/wages.csv\ndefaults: {tests: []}\nmodels:\n"
FORMULA = "log(wage) ~ education + experience + I(experience^2) + gender + sector"


def prose(document):
    return " ".join(each.markdown for each in document.elements if isinstance(each, Prose))


@pytest.mark.parametrize(
    ("keys", "focus"),
    [
        ("", ("education", "experience", "I(experience^2)", "gendermale")),
        ("focus: experience", ("experience", "I(experience^2)")),
        ("focus: [sector, education]", ("sectormanufacturing", "sectorother", "education")),
        ("focus: I(experience ^ 2)", ("I(experience^2)",)),
        ("estimates: {four: 4 * education}", ("four",)),
        ("estimates: {four: 4 * education}, focus: [gender, four]", ("gendermale", "four")),
    ],
)
def test_focus_names_terms_columns_or_estimates(results, keys, focus):
    found = results(f"{WAGES}  m: {{formula: {FORMULA}, {keys}}}")
    stored = Results.from_json(found.to_json()).models["m"]
    assert stored.focus == focus == tuple(row.key for row in stored.focus_rows)


@pytest.mark.parametrize("language", ["en", "zh-Hans"])
@pytest.mark.parametrize("formula", [FORMULA, "wage ~ age * sector + gender", "wage ~ sector", "wage ~ 1"])
def test_results_stored_without_a_focus_get_the_default(results, formula, language):
    model = results(f"language: {language}\n{WAGES}  m: {formula}").models["m"]
    assert replace(model, focus=()).focus_rows == model.focus_rows


def test_an_unknown_focus_is_an_error_at_its_line(refusal):
    message = refusal(f"{WAGES}  m:\n    formula: {FORMULA}\n    focus: educaton")
    assert ".yaml:6" in message
    assert "`education`" in message


def test_the_summary_tells_only_of_a_named_focus(document):
    text = prose(document(f"{WAGES}  m: {{formula: {FORMULA}, focus: gender}}\noutputs: [summary]"))
    assert "gender" in text
    assert "education" not in text


def test_steps_are_specifications_and_need_not_all_hold_the_focus(document):
    found = document(f"{WAGES}  s: {{formula: 'wage ~ education + csw0(age, gender)', focus: age}}")
    assert "3 specifications" in prose(found)
    assert "2 of 2 specifications" in prose(found)
    assert not any("group" in each.text for each in found.elements if isinstance(each, Heading))
    assert ["", "(1)", "(2)", "(3)"] in [each.header for each in found.elements if isinstance(each, Table)]


def test_when_chooses_the_outputs(document):
    found = document(
        f"""{WAGES}  s: wage ~ education + csw0(age)
outputs:
  - {{text: "shown {{{{ s[2].stats.n }}}}", when: "s[2].p.education < 0.05"}}
  - {{text: hidden, when: "s[1].coef.education < 0"}}"""
    )
    assert prose(found) == "shown 534"


def test_when_must_be_a_condition_on_known_models(refusal):
    spec = f"{WAGES}  m: wage ~ age\noutputs:\n  - {{text: a, when: %s}}"
    assert "unknown model `k`" in refusal(spec % "k.p.age < 1")
    assert "not a condition" in refusal(spec % "m.p.age")
