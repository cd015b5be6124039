import itertools
import json
import os
import re
import shutil
import textwrap
from pathlib import Path

import polars as pl
import pytest

import report
from report.pipeline.analysis import find
from report.pipeline.composing import compose
from report.plugin.registry import Registry
from report.render import pdf
from report.spec.load import load_spec

ROOT = Path(__file__).parent.parent
# No test, nor any command that one runs, may touch the user's own cache.
os.environ["REPORT_CACHE"] = "off"


@pytest.fixture(scope="session")
def lacking():
    """End a test that needs what pip cannot install. CI installs it all, so there the test fails."""

    def end(what):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")

    return end


@pytest.fixture(scope="session")
def program(lacking):
    return lambda *names: next(filter(None, map(shutil.which, names)), None) or lacking(names[0])


@pytest.fixture(scope="session")
def pango(lacking):
    try:
        pdf.warm_up()
    except pdf.PangoMissing:
        lacking("Pango")


@pytest.fixture
def write_spec(tmp_path):
    """Write a spec. Given a frame or a dict of columns too, write those as data.parquet beside it."""
    numbers = itertools.count()

    def write(text, data=None):
        text = textwrap.dedent(text).replace("DATA/", f"{(ROOT / 'specs' / 'data').as_posix()}/")
        if data is not None:
            pl.DataFrame(data, strict=False).write_parquet(tmp_path / "data.parquet")
            text = text if "dataset:" in text else f"{text}\ndataset: data.parquet\n"
        path = tmp_path / f"spec{next(numbers)}.yaml"
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture
def findings(write_spec):
    """Fit a spec, writing nothing: `.results`, and the fitted `.models`."""
    return lambda text, data=None: find(load_spec(write_spec(text, data)), Registry.discover(drop_ins=False))


@pytest.fixture
def results(findings):
    return lambda text, data=None: findings(text, data).results


@pytest.fixture
def document(findings):
    return lambda text, data=None: compose(findings(text, data))


@pytest.fixture
def refusal(document):
    """The message of the error that a spec must raise."""

    def refuse(text, data=None):
        with pytest.raises(report.ReportError) as caught:
            document(text, data)
        return str(caught.value)

    return refuse


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Stream the sample a few rows at a time, as a very large one is streamed."""
    monkeypatch.setattr("report.modeling.blocks.BLOCK_CELLS", 1)
    monkeypatch.setattr("report.modeling.blocks.CELLS_KEPT", 0)
    monkeypatch.setattr("report.data.dataset.CELLS_IN_MEMORY", 0)


@pytest.fixture
def one_model(findings):
    """Fit one model from its keys. `data` is columns, or the spec's `dataset`. No tests run unless named."""

    def fit(data, formula, *, transforms=(), **keys):
        spec = {"transforms": transforms, "models": {"m": {"formula": formula, "tests": [], **keys}}}
        text = "".join(f"{key}: {json.dumps(value)}\n" for key, value in spec.items())
        return (findings(f"{text}dataset: {data}") if isinstance(data, str) else findings(text, data)).models[
            0
        ]

    return fit


@pytest.fixture(scope="session")
def manual_plugins(tmp_path_factory):
    """A folder with the plugin files that docs/plugins.md prints."""
    folder = tmp_path_factory.mktemp("plugins")
    manual = (ROOT / "docs/plugins.md").read_text(encoding="utf-8")
    for code, name in re.findall(r"```python\n(# plugins/(\S+)\n.*?)```", manual, re.DOTALL):
        (folder / name).write_text(code, encoding="utf-8")
    return folder
