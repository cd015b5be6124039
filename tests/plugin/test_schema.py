"""The JSON Schema and the step reference, both made from the registry."""

from pathlib import Path
from typing import Literal

import jsonschema
import pytest

from report.plugin.reference import option_rows, steps_page
from report.plugin.registry import Registry
from report.plugin.schema import spec_schema
from report.plugin.signature import Option
from report.plugin.topics import OTHER, by_topic
from report.spec.reading import parse_yaml, read_yaml

ROOT = Path(__file__).parents[2]
REGISTRY = Registry.discover([ROOT / "plugins"], drop_ins=False)
SPECS = [path for path in sorted(ROOT.glob("specs/*.yaml")) if "jobs" not in read_yaml(path).root.entries]


@pytest.fixture(scope="module")
def validator():
    schema, faults = spec_schema(REGISTRY)
    assert faults == []
    return jsonschema.Draft202012Validator(schema)


def test_the_schema_is_a_json_schema(validator):
    validator.check_schema(validator.schema)


@pytest.mark.parametrize("path", SPECS, ids=lambda path: path.name)
def test_every_example_spec_is_valid(validator, path):
    validator.validate(read_yaml(path).root.plain())


def test_every_plugins_example_is_valid(validator):
    for plugin in REGISTRY.plugins():
        example = parse_yaml(plugin.example, plugin.name).plain()
        in_model = plugin.kind in ("estimator", "covariance", "test")
        spec = {"models": {"m": {"formula": "y ~ x", **example}}} if in_model else example
        assert validator.is_valid({"dataset": "a.csv", **spec}), plugin.name


@pytest.mark.parametrize(
    "line",
    [
        "modles: {}",
        "language: zh",
        "transforms: [log]",
        "transforms: [{lgo: x}]",
        "transforms: [{demean: {colums: x}}]",
        "transforms: [{winsorize: {columns: x, shares: 0.1}}]",
        "transforms: [{join: {dataset: {paht: b.csv}, by: x}}]",
        "models: {m: {se: hc1}}",
        "models: {m: {formula: y ~ x, se: white}}",
        "models: {m: {formula: y ~ x, tests: [{breusch_godfrey: two}]}}",
        "models: {m: {formula: y ~ x, estimator: {huber: {threshold: high}}}}",
    ],
)
def test_the_schema_marks_a_mistake(validator, line):
    assert not validator.is_valid(parse_yaml(f"dataset: a.csv\n{line}", "spec").plain())


def test_every_built_in_has_a_topic_and_a_short_line():
    topics = by_topic(REGISTRY.built_ins.plugins())
    assert [plugin.name for plugin, _ in topics.get(OTHER, ())] == [], "Add it to report/builtin/topics.toml"
    assert [line for listed in topics.values() for _, line in listed if len(line) > 40] == []


@pytest.mark.parametrize(
    ("annotation", "words"),
    [
        (bool, "true or false"),
        (int | Literal["aic", "bic"] | None, "whole number, aic or bic"),
        (dict[str, int | str], "mapping of name to (whole number or text)"),
        (
            bool | list[str] | dict[str, list[str] | str] | str,
            "true, false, list of text or mapping of name to list of text",
        ),
    ],
)
def test_an_options_type_names_each_choice_once(annotation, words):
    assert option_rows({"a": Option("a", annotation)})[0][1] == words


def test_the_step_reference_is_current():
    written = (ROOT / "docs/steps.md").read_text(encoding="utf-8")
    assert written == steps_page(), "Run: python -m report.plugin.reference docs/steps.md"
