import textwrap

import pytest

from report import ReportError
from report.spec.load import load_spec


@pytest.fixture
def spec_of(tmp_path):
    """Load a spec whose last line names a dataset, unless it has or inherits one."""

    def load(text, **overrides):
        text = textwrap.dedent(text).lstrip("\n")
        has_data = "dataset:" in text or "extends:" in text
        (tmp_path / "spec.yaml").write_text(text if has_data else f"{text}\ndataset: d.csv", encoding="utf-8")
        return load_spec(tmp_path / "spec.yaml", overrides)

    return load


@pytest.fixture
def fault_of(spec_of):
    """The one fault of a spec."""

    def fault(text, **overrides):
        with pytest.raises(ReportError) as caught:
            spec_of(text, **overrides)
        (error,) = caught.value.errors
        return error

    return fault
