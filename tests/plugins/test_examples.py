"""The example plugins against outside references, and the tutorial as it is printed."""

import re
import runpy
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from statsmodels.stats.diagnostic import breaks_cusumolsresid

import report
from report.pipeline.analysis import find
from report.pipeline.composing import compose
from report.pipeline.diagnostics import TEST_NEEDS
from report.pipeline.findings import OUTPUT_NEEDS
from report.pipeline.fitting import COVARIANCE_NEEDS, ESTIMATOR_NEEDS
from report.pipeline.transforms import TRANSFORM_NEEDS
from report.plugin.registry import Registry
from report.spec.load import load_spec
from report.testing import check_plugin

ROOT = Path(__file__).parents[2]
PLUGINS = ROOT / "plugins"
TUTORIAL = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
CONSUMPTION = "dataset: {path: DATA/consumption.csv, time: year}\n"


def found(path):
    return find(load_spec(path), Registry.discover([PLUGINS], drop_ins=False))


@pytest.fixture(scope="module")
def custom():
    return found(ROOT / "specs/custom.yaml")


@pytest.fixture(scope="module")
def growth():
    levels = pl.read_csv(ROOT / "specs/data/us_macro.csv").select("consumption", "dpi").to_numpy()
    spending, income = 100 * np.diff(np.log(levels), axis=0).T
    return spending, sm.add_constant(income)


@pytest.mark.parametrize(
    ("name", "options"), [("runs", None), ("huber", None), ("moving_average", "x"), ("cusum_plot", None)]
)
def test_an_example_meets_the_contract_in_under_30_lines(name, options):
    check_plugin(name, options, plugins=[PLUGINS])
    assert len((PLUGINS / f"{name}.py").read_bytes().splitlines()) < 30


def test_runs_agrees_with_r(write_spec):
    # tseries::runs.test(factor(resid(lm(consumption ~ income)) > 0))
    spec = write_spec(CONSUMPTION + "models: {m: {formula: consumption ~ income, tests: [runs]}}")
    (test,) = found(spec).results.models["m"].tests
    assert (test.statistic, test.p_value) == pytest.approx((-1.80029759444694, 0.07181366055254))


def test_huber_agrees_with_statsmodels(custom, growth):
    reference = sm.RLM(*growth, M=sm.robust.norms.HuberT()).fit(tol=1e-13, conv="coefs", maxiter=200)
    fit = custom.models[2].fit
    assert fit.coef == pytest.approx(reference.params)
    assert np.sqrt(np.diag(fit.vcov)) == pytest.approx(reference.bse)


def test_the_moving_average_agrees_with_numpy(custom, growth):
    expected = np.convolve(growth[1][:, 1], np.ones(4) / 4, "valid")
    assert custom.models[3].whole("X")[:, 1] == pytest.approx(expected)


def test_the_cusum_lines_peak_is_statsmodels_statistic(custom, growth):
    statistic = breaks_cusumolsresid(sm.OLS(*growth).fit().resid, ddof=2)[0]
    chart = next(element for element in compose(custom).elements if isinstance(element, report.Chart))
    # statsmodels scales by the root of n / (n − 2) times the sum of squares, which is ours.
    assert chart.chart.layer[0].data["total"].abs().max() == pytest.approx(statistic)


def test_the_tutorials_plugin_runs_as_printed(tmp_path, monkeypatch, write_spec):
    monkeypatch.chdir(tmp_path)
    Path("plugins").mkdir()
    for code, name in re.findall(r"```python\n(# (\S+)\n.*?)```", TUTORIAL, re.DOTALL):
        Path(name).write_text(code, encoding="utf-8")
    spec = re.findall(r"```yaml\n(.*?)```", TUTORIAL, re.DOTALL)[0].replace("data/", "DATA/")
    tests = report.build(write_spec(spec), formats=["json"]).models["keynes"].tests
    # In R, seven of the ten residuals are positive, and P(X ≥ 7) = 176 / 1024.
    assert [test.p_value for test in tests] == pytest.approx([352 / 1024, 176 / 1024])
    runpy.run_path("plugins/test_sign_test.py")["test_sign_test_meets_the_contract"]()


@pytest.mark.parametrize(
    ("kind", "needs"),
    [
        ("transform", TRANSFORM_NEEDS),
        ("estimator", ESTIMATOR_NEEDS),
        ("covariance", COVARIANCE_NEEDS),
        ("test", TEST_NEEDS),
        ("output", OUTPUT_NEEDS),
    ],
)
def test_the_tutorial_lists_exactly_what_each_kind_may_name(kind, needs):
    table = TUTORIAL.partition(f"### {kind}\n")[2].partition("|---|---|\n")[2].partition("\n\n")[0]
    assert {name for row in table.splitlines() for name in re.findall(r"\w+", row.split("|")[1])} == set(
        needs
    )


def test_every_name_in_the_tutorial_exists():
    names = set(re.findall(r"\breport\.(\w+)", TUTORIAL)) - {"plugins", "testing", "kits"}
    assert {name for name in names if not hasattr(report, name)} == set()
