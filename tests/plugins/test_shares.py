"""An estimator of shares, as a user writes one: with robust errors of its own, and a slip."""

import pytest

import report
from report.testing import check_plugin, example_data

SHARES = '''
from dataclasses import replace

from scipy.special import expit, log_expit

import report
from report.kits import r, stats


def in_r(model):
    return r.RFit(f"fit <- glm({model.formula}, quasibinomial, rows)", methods="sandwich")


@report.estimator(weights=True, r=in_r)
def shares(sample, y) -> report.Fit:
    """A fractional logit.

    Example:
        shares
    """
    if y.min() < 0 or y.max() > 1:
        raise report.NotApplicable("the outcome must be a share")
    fit = stats.maximum_likelihood(
        sample, lambda y, i: y * log_expit(i) + (1 - y) * log_expit(-i), [stats.Index()], mean=expit
    )
    return replace(fit, covariance=report.Sandwich.robust)
'''


def test_the_contract_is_tried_on_an_outcome_that_suits_the_estimator(tmp_path):
    (tmp_path / "shares.py").write_text(SHARES)
    assert "weights" in check_plugin("shares", plugins=[tmp_path])
    declined = check_plugin("shares", plugins=[tmp_path], outcome="1 / (1 + exp(25 - y))")
    assert not {"weights", "a panel", "missing values and a collinear term"} & declined.keys()


def test_a_fit_can_make_robust_errors_its_default(tmp_path):
    (tmp_path / "shares.py").write_text(SHARES)
    models = {
        "own": {"formula": "binary ~ x", "estimator": "shares"},
        "logit": {"formula": "binary ~ x", "estimator": "logit", "se": "hc0"},
    }
    run = report.run({"models": models}, data=example_data(), plugins=[tmp_path])
    own, logit = (run[name].tidy()["std_error"].to_list() for name in models)
    assert own == pytest.approx(logit, rel=1e-5)
    run.save(tmp_path / "check.R")
    assert (tmp_path / "check.R").read_text().count("covariance <- sandwich::sandwich(fit)\n") == 2


def test_a_fault_in_a_returned_function_is_reported_at_the_plugins_line(tmp_path):
    (tmp_path / "shares.py").write_text(SHARES.replace("report.Sandwich.robust", "lambda s: s.meat"))
    example_data().write_csv(tmp_path / "rows.csv")
    spec = tmp_path / "spec.yaml"
    spec.write_text("dataset: rows.csv\nmodels: {m: {formula: binary ~ x, estimator: shares}}")
    with pytest.raises(report.ReportError, match=r"shares\.py:26: .*AttributeError"):
        report.build(spec, plugins=[tmp_path], out=tmp_path / "out", formats=["json"])
