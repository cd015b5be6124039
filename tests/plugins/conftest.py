import textwrap

import pytest

from report.pipeline.analysis import find
from report.plugin.registry import Registry
from report.spec.load import load_spec


@pytest.fixture
def with_plugins(write_spec, manual_plugins, tmp_path):
    """Fit a spec with the manual's plugins, and any further plugin code."""

    def fit(text, code="", data=None):
        header = "import dataclasses\nimport numpy as np\nimport report\nfrom report.kits import stats\n"
        header = "" if "\nimport report\n" in code else header
        (tmp_path / "mine.py").write_text(header + textwrap.dedent(code), encoding="utf-8")
        registry = Registry.discover([manual_plugins, tmp_path / "mine.py"], drop_ins=False)
        return find(load_spec(write_spec(text, data)), registry)

    return fit
