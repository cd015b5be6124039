import json
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def from_r():
    """Written by tests/references/series.R."""
    return json.loads((Path(__file__).parents[2] / "references/series.json").read_text("utf-8"))


@pytest.fixture
def macro(one_model):
    return lambda formula, **keys: one_model("{path: DATA/us_macro.csv, time: quarter}", formula, **keys)
