import re

import numpy as np
import pytest

MACRO = {"data": "us_macro.csv", "dataset": "time: quarter"}
PANEL = {"data": "investment.csv", "dataset": "time: year, unit: firm"}


@pytest.fixture
def audit(said):
    return lambda model, data="wages.csv", **keys: said("assumptions: {advice: true}", model, data, **keys)


def row(text, assumption):
    return next(line for line in text.splitlines() if line.startswith(assumption))


def test_a_rejection_comes_with_its_line_of_spec(audit):
    # R: lmtest::bptest(lm(wage ~ education))$p.value is 0.00109.
    assert row(audit("wage ~ education"), "Constant variance").endswith(
        "| 0.001 | **Rejected** | ` se: robust `"
    )


def test_a_remedy_that_is_applied_is_not_offered_again(audit):
    text = audit("{formula: wage ~ education, se: hc2}")
    assert row(text, "Constant variance").endswith("Rejected, but allowed for | Applied")


@pytest.mark.parametrize(
    ("se", "data", "is_remedy"),
    [
        ("robust", MACRO, False),
        ("newey_west", MACRO, True),
        ("{cluster: year}", PANEL, False),
        ("{cluster: firm}", PANEL, True),
    ],
)
def test_only_the_right_covariance_allows_for_autocorrelation(audit, se, data, is_remedy):
    formula = "invest ~ value | firm" if data is PANEL else "invest ~ gdp"
    verdict = row(audit(f"{{formula: {formula}, se: {se}}}", **data), "No autocorrelation")
    assert ("allowed for" in verdict, "**Rejected**" in verdict) == (is_remedy, not is_remedy)


def test_no_covariance_mends_autocorrelation_beside_a_lagged_outcome(audit):
    text = audit("{formula: unemp ~ lag(unemp), se: newey_west}", **MACRO)
    assert row(text, "No autocorrelation").endswith("**Rejected** | ` … + lag(unemp, 2) `")


def test_every_remedy_that_is_offered_builds(audit, results):
    formula = "invest ~ I(gdp / 10)"
    lines = re.findall(r"\| ` (.+?) `$", audit(formula, **MACRO), flags=re.MULTILINE)
    assert len(lines) == 6
    for line in lines:
        changed = line.replace("~ …", "~ gdp").replace("…", formula).replace("x ~ z", "dpi ~ tbill")
        model = f"{{formula: '{formula}', {line}}}" if line.startswith("se:") else f"'{changed}'"
        assert results(f"dataset: {{path: DATA/us_macro.csv, time: quarter}}\nmodels: {{m: {model}}}").models


def test_what_residuals_cannot_test_says_so_and_nothing_is_said_to_hold(audit):
    text = audit("consumption ~ income", "consumption.csv")
    assert all("Cannot be tested" in row(text, name) for name in ("Random sampling", "Zero conditional mean"))
    assert "Not rejected" in row(text, "Normal errors")
    assert "Not tested" in row(text, "No autocorrelation")
    assert "holds" not in text
    assert "With only 10 observations these tests are weak" in text


def test_unrelated_random_walks_are_called_spurious_and_their_differences_are_not(audit):
    x, y = np.random.default_rng(1).normal(size=(2, 200)).cumsum(axis=1)
    data = {"t": np.arange(200), "x": x, "y": y}
    assert "` diff(y) ~ diff(x) `" in audit("y ~ x", data, dataset="time: t")
    assert "spurious" not in audit("diff(y) ~ diff(x)", data, dataset="time: t")


def test_weak_instruments_are_doubted(audit):
    assert "**In doubt**" in row(audit("wage ~ age | education ~ gender"), "Strong instruments")


def test_the_audit_shows_the_models_own_run_of_a_test(audit, said):
    model = "{formula: consumption ~ income, tests: [breusch_godfrey: {order: 3}]}"
    p_value = said("text: '{{ m.tests.breusch_godfrey.p_value }}'", model, dataset="time: year")
    assert p_value in row(audit(model, "consumption.csv", dataset="time: year"), "No autocorrelation")


def test_a_panels_shared_trend_is_warned_of_until_time_is_controlled_for(audit):
    unit, t = np.divmod(np.arange(200), 10)
    x, y = t + np.random.default_rng(1).normal(size=(2, 200))
    data, panel = {"i": unit, "t": t, "x": x, "y": y}, "unit: i, time: t"
    assert "` … | i + t `" in audit("y ~ x | i", data, dataset=panel)
    for formula in ("y ~ x | i + t", "y ~ x + t", "y ~ x + factor(t)", "diff(y) ~ diff(x)"):
        assert "spurious" not in audit(formula, data, dataset=panel)
