from pathlib import Path

import pytest
import yaml

CASES = yaml.safe_load(Path(__file__).with_name("from_r.yaml").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_standard_errors_equal_those_of_r(results, case):
    errors = [row.std_error for row in results(case["spec"]).models["m"].coefficients]
    assert errors == pytest.approx(case["values"], rel=1e-6, abs=0)
