from pathlib import Path

import pytest
import yaml

CASES = yaml.safe_load(Path(__file__).with_name("from_r.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_statistic_p_value_and_df_equal_those_of_r(results, case):
    [test] = results(case["spec"]).models["m"].tests
    # Some of R's tests give a tiny p-value as 1 − a probability near 1, which rounds it.
    assert [test.statistic, test.p_value, *test.df] == pytest.approx(case["values"], rel=1e-6, abs=1e-15)
    assert test.null and test.distribution and test.title != test.name
