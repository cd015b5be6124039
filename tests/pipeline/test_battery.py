import subprocess
import sys

import numpy as np
import pytest

CROSS_SECTION = ["breusch_pagan", "reset", "jarque_bera"]


@pytest.mark.parametrize(
    ("dataset", "model", "expected"),
    [
        ("us_macro.csv'", "gdp ~ dpi", CROSS_SECTION),
        ("us_macro.csv', time: quarter", "gdp ~ dpi", [*CROSS_SECTION, "durbin_watson", "breusch_godfrey"]),
        ("us_macro.csv', time: quarter", "gdp ~ lag(gdp)", [*CROSS_SECTION, "breusch_godfrey"]),
        ("investment.csv', time: year", "invest ~ value", CROSS_SECTION),
        (
            "investment.csv', time: year, unit: firm",
            "invest ~ value | firm",
            [*CROSS_SECTION, "durbin_watson"],
        ),
        ("wages.csv'", "wage ~ 1", ["jarque_bera"]),
        ("wages.csv'", "I(2 * age) ~ age", []),
        ("cigarettes.csv'", "packs ~ cpi | price ~ tax + taxs", ["weak_instruments", "wu_hausman", "sargan"]),
        ("cigarettes.csv'", "packs ~ cpi | price ~ tax", ["weak_instruments", "wu_hausman"]),
        ("participation.csv'", "participation ~ age, estimator: logit", []),
    ],
)
def test_the_default_tests_suit_the_model(results, dataset, model, expected):
    spec = f"dataset: {{path: 'DATA/{dataset}}}\nmodels: {{m: {{formula: {model}}}}}"
    assert [test.name for test in results(spec).models["m"].tests] == expected


def test_a_large_sample_is_spared_the_small_sample_tests(results):
    x, y = np.random.default_rng(0).normal(size=(2, 2000))
    spec = "dataset: {path: data.parquet, time: t}\nmodels: {m: y ~ x}"
    tests = results(spec, {"t": range(2000), "x": x, "y": y}).models["m"].tests
    assert [test.name for test in tests] == ["breusch_pagan", "reset", "breusch_godfrey"]


def test_quarterly_data_are_tested_for_a_year_of_lags(results):
    spec = "dataset: {path: 'DATA/us_macro.csv', time: quarter}\nmodels: {m: gdp ~ dpi}"
    assert results(spec).models["m"].tests[-1].df == (4,)


def test_the_default_tests_import_none_of_the_slow_parts_of_scipy(write_spec, tmp_path):
    spec = write_spec(
        "dataset: {path: 'DATA/us_macro.csv', time: quarter}\nmodels: {m: gdp ~ dpi}\noutputs: [tests]"
    )
    script = "import report, sys; report.build(sys.argv[1], out=sys.argv[2], formats=['json'])"
    script += "; print(*sys.modules)"
    run = subprocess.run(
        [sys.executable, "-c", script, spec, tmp_path / "out"], capture_output=True, check=True
    )
    modules = set(run.stdout.decode().split())
    assert "scipy.special" in modules
    assert not modules & {"scipy.stats", "scipy.integrate", "scipy.optimize"}
