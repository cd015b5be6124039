"""The figures are those of the consumption function in any textbook."""

import pytest

from report import Callout, ReportError

SPEC = """
    params: {since: 1970}
    dataset: {path: DATA/consumption.csv, time: year}
    models:
      keynes:
        formula: consumption ~ income
        tests: [{hypothesis: income = 1}, {hypothesis: income = 0}]
        estimates: {saving: 1 - income}
        predict: [{income: 1100}]
      log: log(consumption) ~ log(income)
      halves: {formula: consumption ~ income, by: year > 1974}
"""


@pytest.fixture
def live(findings):
    return findings(SPEC).live


def test_values_are_printed_as_their_kind(live):
    expected = {
        "keynes.coef.income": "0.9793",
        'keynes.coef["(Intercept)"]': "−67.58",
        'log.coef["log(income)"]': "1.080",
        "round(100 * keynes.estimates.saving, 1)": "2.1",
        "keynes.stats.n": "10",
        "keynes.tests.hypothesis.p_value": "0.530",
        "keynes.tests.hypothesis_2.p_value": "< 0.001",
        "round(keynes.predictions[1].fit)": "1,010",
        'halves["TRUE"].stats.n': "5",
        "dataset.columns.year.max": "1979",
        "$since": "1970",
        "ifelse(keynes.p.income < 0.05, 'yes', 'no')": "yes",
    }
    printed = {text: live.in_text("{{ " + text + " }}").replace("\xa0", " ") for text in expected}
    assert printed == expected


def test_an_unknown_name_gets_the_nearest(live):
    with pytest.raises(ReportError, match="Did you mean `income`"):
        live.value("keynes.coef.incme")


def test_a_failed_expectation_opens_the_report_with_its_values(findings, document):
    spec = (
        SPEC
        + "    expect: [keynes.coef.income > 1, keynes.stats.n == 10]\n    outputs: [coefficients: keynes]"
    )
    assert [each.holds for each in findings(spec).results.expectations] == [False, True]
    first = document(spec).elements[0]
    assert isinstance(first, Callout)
    assert "keynes.coef.income = 0.9793" in first.text


def test_an_undefined_value_does_not_meet_an_expectation(results):
    assert not results("models: {m: y ~ 1}\nexpect: [m.stats.f < 5]", {"y": [1, 2, 4]}).expectations_hold
