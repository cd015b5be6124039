"""The conformance check fails each way that it says it does."""

import pytest

from report.testing import check_plugin

HELP = '"""Help.\n\n    Example:\n        mine\n    """'
FINE = "return report.TestResult(1.0, 0.5)"


@pytest.fixture
def check(tmp_path):
    def check(kind, parameters, body, docstring=HELP):
        source = (
            f"import random, report\n@report.{kind}\ndef mine({parameters}):\n    {docstring}\n    {body}\n"
        )
        (tmp_path / "mine.py").write_text(source, encoding="utf-8")
        return check_plugin("mine", plugins=[tmp_path])

    return check


def test_a_sound_plugin_passes_and_its_refusals_are_returned(check):
    assert set(check("test", "residuals", FINE)) == {"weights", "a perfect fit"}


@pytest.mark.parametrize(
    ("kind", "parameters", "body", "said"),
    [
        ("test", "", "return 1.0", "returned float"),
        ("test", "", "return report.TestResult(1.0, 2.0)", "between 0 and 1"),
        ("test", "resid", FINE, "Did you mean `residuals`"),
        ("test", "X", f"X[:, 1]; {FINE}", "IndexError(.|\n)*no intercept"),
        ("test", "", "raise report.NotApplicable('never')", "declined every case"),
        ("test", "", "raise report.ReportError('no')", "lacks its cause or its remedy"),
        ("test", "", "return report.TestResult(random.random(), 0.5)", "two runs"),
        ("test", "model", f"model.coef[0] += 1; {FINE}", "in place"),
        ("test", "*, needed: int", FINE, "needs its option `needed`"),
        ("estimator", "X", "return report.Fit([1.0], [[1.0]])", "shape"),
        ("covariance", "", "return None", "returned NoneType"),
        ("transform", "frame", "return frame.select('absent')", "absent"),
        ("output", "", "return f'The mean is {float(\"nan\")}.'", "The mean is nan"),
    ],
)
def test_a_breach_of_the_contract_fails(check, kind, parameters, body, said):
    with pytest.raises(AssertionError, match=said):
        check(kind, parameters, body)


@pytest.mark.parametrize(
    ("docstring", "said"),
    [
        ('"""Help."""', "lacks help or an example"),
        (HELP.replace("mine", "mine: {lags: 2}"), "no option `lags`"),
        (HELP.replace("mine", "white"), "does not use it"),
    ],
)
def test_help_that_is_missing_or_wrong_fails(check, docstring, said):
    with pytest.raises(AssertionError, match=said):
        check("test", "", FINE, docstring)
