"""The example of each step in docs/steps.md is put into a whole spec, and run."""

import copy
import json
import re
import shutil
from pathlib import Path

import polars as pl
import pytest
import yaml

from report.pipeline.analysis import analyse
from report.plugin.registry import Registry
from report.spec.load import load_spec

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs/steps.md").read_text("utf-8")
EXAMPLES = re.findall(r"^### (\w+)\n.*?^```yaml\n(.*?)^```", PAGE, re.S | re.M)
USUAL, *OTHERS = yaml.safe_load(Path(__file__).with_name("step_examples.yaml").read_text("utf-8"))
REGISTRY = Registry.discover(drop_ins=False)


def completed(name, example):
    spec = copy.deepcopy(next((each for each in OTHERS if name in each["steps"]), USUAL))
    spec.pop("steps", None)
    [(key, value)] = yaml.safe_load(example).items()
    if key in {"transforms", "outputs"}:
        spec[key] = spec.get(key, []) + value
    else:
        model, keys = next(iter(spec["models"].items()))
        spec["models"] |= {model: ({"formula": keys} if isinstance(keys, str) else keys) | {key: value}}
    return {"defaults": {"tests": []}, "outputs": ["sample"]} | spec


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps")
    data = shutil.copytree(ROOT / "specs/data", folder / "data")
    pl.read_csv(data / "cigarettes.csv").select("state", "year", "price").write_csv(data / "prices.csv")
    (data / "wide.csv").write_text("province,2023,2024\nNorth,10.5,11\nSouth,20,21.5\n", encoding="utf-8")
    return folder


def test_every_step_has_an_example():
    assert sorted(name for name, _ in EXAMPLES) == sorted(plugin.name for plugin in REGISTRY.plugins())


@pytest.mark.parametrize(("name", "example"), EXAMPLES, ids=[name for name, _ in EXAMPLES])
def test_the_example_of_a_step_runs(name, example, folder):
    (folder / "example.yaml").write_text(json.dumps(completed(name, example)), encoding="utf-8")
    # A step that the spec names raises an error if it does not apply.
    assert analyse(load_spec(folder / "example.yaml"), REGISTRY).document.elements
