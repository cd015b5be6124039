"""The one grammar for steps, and calling a plugin by the names of its parameters."""

from pathlib import Path

import pytest

from report import NotApplicable, ReportError
from report.plugin.files import built_in_files
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.spec.model import Step
from report.spec.reading import parse_yaml
from report.spec.steps import read_step

PLUGINS = '''\
from __future__ import annotations
from typing import Annotated, Literal
import numpy as np
from pydantic import Field
import report

@report.test
def failing(residuals: OnlyForTypeCheckers, *, how: str = "numpy"):
    if how == "decline":
        raise report.NotApplicable("not today")
    return np.linalg.inv(np.zeros((2, 2)))

@report.test
def lagged(
    y, X, *, order: Annotated[int, Field(ge=1)] = 1, side: Literal["less", "greater"] = "less",
    exact: bool = False, by: report.ColumnName | None = None,
):
    return y, X, order

@report.test
def restricted(*, conditions: list[report.Expression], scale=None):
    conditions.append("more")
    return len(conditions)

@report.transform
def computed(*, columns: dict[str, report.Expression]): ...

@report.transform
def bare(): ...

@report.transform
def keyed(*, by: list[str] | dict[str, str], how: str = ""): ...

@report.transform
def joined(*, dataset: report.DatasetSpec, by: list[report.ColumnName] | None = None): ...

@report.transform
def unreadable(*, matrix: np.ndarray): ...

@report.estimator
def started(*, start: report.Parameters): ...

@report.output
def shown(*, models: list[report.Model], other: report.Model | None = None, title: str = "Own"):
    """One line
    of help.

    More.

    Example:
        shown:
          models: a
        shown: b

    Yet more.
    """
'''


@pytest.fixture(scope="module")
def registry(tmp_path_factory):
    path = tmp_path_factory.mktemp("plugins") / "mine.py"
    path.write_text(PLUGINS, encoding="utf-8")
    return Registry.discover([path], drop_ins=False)


@pytest.fixture
def bind(registry):
    def bind(text):
        step = read_step(parse_yaml(text, "spec.yaml"))
        kind = next(plugin.kind for plugin in registry.plugins() if plugin.name == step.name)
        return registry.bind(kind, step, Path("specs"))

    return bind


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        ("lagged", "order", 1),
        ("lagged:", "order", 1),
        ("lagged: 4", "order", 4),
        ("lagged: {order: 4}", "order", 4),
        ("lagged: {exact: yes}", "exact", True),
        ("lagged: {exact: no}", "exact", False),
        ("lagged: {by: 2020.10}", "by", "2020.10"),
        ("restricted: a = 0", "conditions", ["a = 0"]),
        ("restricted: [a = 0, b = 0]", "conditions", ["a = 0", "b = 0"]),
        ("restricted: {conditions: a = 0, scale: [1]}", "scale", [1]),
        ("computed: {b: 1e3, a: TRUE}", "columns", {"b": "1e3", "a": "TRUE"}),
        ("computed: {columns: a + b}", "columns", {"columns": "a + b"}),
        ("started: {start: {b: 1}}", "start", {"b": 1.0}),
        ("started: {b: 1}", "start", {"b": 1.0}),
        ("keyed: a", "by", ["a"]),
        ("keyed: {by: {a: b}}", "by", {"a": "b"}),
        ("shown", "models", None),
        ("shown: 2020", "models", ["2020"]),
    ],
)
def test_a_steps_value_becomes_its_options(bind, text, option, value):
    assert bind(text).options[option] == value


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("lagged:\n  exact: true\n  ordr: 2", 3, "Did you mean `order`?"),
        ("lagged:\n  order: two", 2, "`order` of `lagged` must be a whole number, but it is `two`"),
        ("lagged: 2.5", 1, "whole number"),
        ("lagged: true", 1, "whole number"),
        ("lagged: 0", 1, "greater than or equal to 1"),
        ("lagged: {side: grater}", 1, "Did you mean `greater`?"),
        ("lagged: {by: [a, b]}", 1, "must be text, but it is a list"),
        ("restricted", 1, "needs its option `conditions`"),
        ("restricted:\n  - a\n  - {b: c}", 3, "item 2 of `conditions`"),
        ("computed:\n  a: b\n  c:", 3, "`c` must be text, but it is empty"),
        ("started: {b: one}", 1, "`b` must be a number"),
        ("bare: x", 1, "Write `bare` alone."),
        ("bare: {title: x}", 1, "no option `title`"),
        ("joined:\n  dataset:\n    paht: b.csv", 3, "Did you mean `path`?"),
    ],
)
def test_a_bad_option_is_told_at_its_line(bind, text, line, said):
    with pytest.raises(ReportError) as caught:
        bind(text)
    assert said in str(caught.value)
    assert caught.value.location.line == line


def test_tests_and_outputs_take_an_id_a_title_and_a_caption(bind):
    bound = bind("lagged: {id: 2, title: T, caption: C}")
    assert (bound.id, bound.title, bound.caption, "id" in bound.options) == ("2", "T", "C", False)
    assert bind("shown: {title: T}").options["title"] == "T"


def test_roles_are_found_inside_lists_mappings_and_optionals(bind):
    assert bind("shown").roles == {"models": Role.MODEL, "other": Role.MODEL}
    assert bind("computed: {a: b}").roles == {"columns": Role.EXPRESSION}
    joined = bind("joined: b.csv")
    assert (joined.roles, joined.takes_list) == ({"by": Role.COLUMN}, {"by"})


def test_a_dataset_option_is_relative_to_the_spec(bind):
    dataset = bind("joined: {dataset: {path: b.xlsx, sheet: 2}}").options["dataset"]
    assert (dataset.folder, dataset.path, dataset.sheet) == (Path("specs"), "b.xlsx", 2)


def test_a_step_made_in_python_binds_as_one_that_was_read(registry):
    assert registry.bind("test", Step("restricted", ("a", 1))).options["conditions"] == ["a", "1"]


def test_only_the_supplies_that_are_named_are_made(bind):
    supplies = {"X": lambda: "X", "y": lambda: "y", "residuals": pytest.fail}
    assert bind("lagged: 2").call(supplies) == ("y", "X", 2)
    assert bind("lagged: 2").call(supplies, order=3) == ("y", "X", 3)


def test_a_plugin_cannot_change_its_options_for_the_next_call(bind):
    bound = bind("restricted: a")
    assert [bound.call({}), bound.call({})] == [2, 2]


def test_an_unknown_need_is_the_plugins_fault(bind):
    with pytest.raises(ReportError, match=r"mine\.py:8: .*`residuals`(.|\n)*It may name: y, fitted"):
        bind("failing").call({"y": list, "fitted": list})


def test_an_exception_inside_a_library_is_told_at_the_plugins_own_line(bind):
    with pytest.raises(
        ReportError, match=r"mine\.py:11: .*LinAlgError: Singular matrix\n +return np\.linalg"
    ):
        bind("failing").call({"residuals": list})


def test_declining_passes_through(bind):
    with pytest.raises(NotApplicable, match="not today"):
        bind("failing: decline").call({"residuals": list})


def test_an_option_that_yaml_cannot_hold_is_the_plugins_fault(bind):
    with pytest.raises(ReportError, match=r"mine\.py:\d+: the options of `unreadable`"):
        bind("unreadable: 1")


def test_the_docstring_gives_help_and_an_example_in_its_place(registry):
    plugin = registry.find("output", "shown")
    assert (plugin.summary, plugin.details) == ("One line of help.", "More.\n\nYet more.")
    assert plugin.example == "outputs:\n  - shown:\n      models: a\n  - shown: b"


def test_any_value_for_any_option_of_a_built_in_gives_options_or_a_located_error():
    built_ins, refused = Registry(built_in_files()), 0
    values = [
        "~",
        "true",
        "-1",
        ".nan",
        "1e400",
        "''",
        "x",
        "[]",
        "[[1], ~]",
        "{}",
        "{a: {b: ~}}",
        "[{a: 1}]",
    ]
    for plugin in built_ins.plugins():
        names = built_ins.signature(plugin).options
        for text in [*values, *(f"{{{name}: {value}}}" for name in names for value in values)]:
            try:
                built_ins.bind(plugin.kind, read_step(parse_yaml(f"{plugin.name}: {text}", "spec.yaml")))
            except ReportError as error:
                assert error.location.line == 1 and error.remedy, (plugin.name, text)
                refused += 1
    assert refused > 500
