"""For plugin authors: `check_plugin` holds a plugin to the contract that every built-in meets."""

import json
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, is_dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from report.errors import Location, ReportError, suggest
from report.pipeline.analysis import find
from report.pipeline.composing import compose
from report.pipeline.diagnostics import Tester
from report.pipeline.findings import Findings
from report.pipeline.steps import texts_in
from report.plugin.files import built_in_files
from report.plugin.plugin import PLACES, Plugin
from report.plugin.registry import Registry
from report.records.document import Chart
from report.spec.load import load_spec
from report.spec.model import Step, Written
from report.spec.reading import parse_yaml
from report.spec.steps import read_step


@dataclass(frozen=True)
class Case:
    """The model `m` under test, with any further `keys` in YAML, and a model `other` to set beside it.

    A case with `own_formula` is for estimators, as only some can fit that formula.
    `top` is any further YAML for the top level of the spec.
    """

    formula: str
    keys: str = ""
    dataset: str = "time: period"
    other: str = "formula: y ~ x"
    own_formula: str = ""
    top: str = ""


PANEL = "time: year, unit: firm"
CASES = {
    "one regressor": Case("y ~ x", "predict: {x: 12}, estimates: {twice: 2 * x}", other="formula: y ~ 1"),
    "a factor, with no time": Case("y ~ x + z + group", "se: hc1", dataset=""),
    "weights": Case("y ~ x + z", "weights: w, predict: {x: 12, z: 0}", other="formula: y ~ x, weights: w"),
    "missing values and a collinear term": Case("y ~ x + gappy + I(2 * x)"),
    "no intercept": Case("y ~ 0 + x"),
    "no regressor": Case("y ~ 1"),
    "a perfect fit": Case("I(1 + 2 * x) ~ x", other="formula: I(1 + 2 * x) ~ 1"),
    "a panel": Case("y ~ x + z", "se: {cluster: firm}", PANEL),
    "fixed effects": Case("y ~ x + z | firm", "", PANEL, "formula: y ~ x + z, estimator: random_effects"),
    "instruments": Case("y ~ z | x ~ iv1 + iv2", other="formula: y ~ z"),
    "a binary outcome": Case("binary ~ x + z", "estimator: logit", other="formula: binary ~ x"),
    "three categories": Case("y ~ x + z", other="formula: y ~ x", own_formula="group ~ x + z"),
    "a count": Case("count ~ x + z", "estimator: poisson", other="formula: count ~ x"),
}
_DATASET_CASES = ("one regressor", "a factor, with no time", "a panel")
_NOT_A_NUMBER = re.compile(r".{0,40}\b(nan|NaN)\b.{0,40}")


def example_data() -> pl.DataFrame:
    """120 made-up rows, always the same: a series by `period`, or a panel by `firm` and `year`."""
    random = np.random.RandomState(0)  # the generator whose stream numpy promises never to change
    iv1, iv2, z, noise, error = random.normal(size=(5, 120))
    x = 10 + iv1 + iv2 + noise
    columns = {
        "period": np.arange(1901, 2021),
        "firm": np.repeat(list("ABCDEFGHIJKL"), 10),
        "year": np.tile(np.arange(2011, 2021), 12),
        "y": 20 + 0.5 * x - z + np.repeat(random.normal(size=12), 10) + error,
        "x": x,
        "z": z,
        "group": random.choice(["east", "north", "west"], 120),
        "w": random.uniform(0.5, 2, 120),
        "gappy": np.where(np.arange(120) % 17 == 5, np.nan, random.normal(size=120)),
        "iv1": iv1,
        "iv2": iv2,
        "binary": (x - 10 + z > random.logistic(size=120)).astype(int),
        "count": random.poisson(np.exp(0.1 * x + 0.3 * z)),
        # Firms A to H adopt in four different years, and the rest never do.
        "treated": (np.tile(np.arange(10), 12) >= np.repeat([3, 3, 4, 4, 6, 6, 7, 7, 99, 99, 99, 99], 10))
        * 1,
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(pl.selectors.float().round(3))


def check_plugin(
    name: str,
    options: object = None,
    *,
    plugins: Iterable[str | os.PathLike[str]] = (),
    formula: str | None = None,
    case: Case | None = None,
    kind: str | None = None,
    outcome: str | None = None,
) -> dict[str, str]:
    """Raise AssertionError unless the plugin meets the contract. Return the cases it declined, with reasons.

    It must have help, and an example that its options accept. In each of `CASES`, on `example_data()`,
    it must decline with a reason or give a result of the right shape, and it must give at least one.
    A result must hold no NaN, come out the same twice, and leave the model unchanged.

    `options` is the step's value, as in a spec. `formula` adds a case, for a plugin that needs its own,
    and `case` adds a whole one, such as a model with a certain estimator. `kind` chooses among
    plugins that share a name. `outcome` is an expression that takes the place of `y` in `CASES`, for an
    estimator of shares or counts: `outcome="1 / (1 + exp(25 - y))"`.
    """
    registry = Registry.discover([Path(path) for path in plugins])
    found = [plugin for plugin in registry.plugins() if plugin.name == name and kind in (None, plugin.kind)]
    if not found:
        nearest = suggest(name, [plugin.name for plugin in registry.plugins()])
        raise AssertionError(
            "\n".join([f"there is no plugin `{name}`. {nearest}", *map(str, registry.faults())])
        )
    declined: dict[str, str] = {}
    for plugin in found:
        try:
            _check_help(plugin, registry)
            registry.bind(plugin.kind, Step(name, options))
        except ReportError as error:
            raise AssertionError(str(error)) from error
        declined |= _check_cases(
            plugin, Step(name, options, Location("check_plugin")), registry, formula, case, outcome
        )
    return declined


def _check_help(plugin: Plugin, registry: Registry) -> None:
    if not (plugin.summary and plugin.example):
        remedy = "Give it a docstring: a line of help, then `Example:` with the step indented below it."
        raise ReportError(f"`{plugin.name}` lacks help or an example", remedy, plugin.location)
    example = parse_yaml(plugin.example, f"the example of `{plugin.name}`")
    steps = [read_step(node) for node in example.entries.get(PLACES[plugin.kind], example).items]
    if all(step.name != plugin.name for step in steps):
        remedy = f"Show it alone, or under `{PLACES[plugin.kind]}:`."
        raise ReportError(f"the example of `{plugin.name}` does not use it", remedy, plugin.location)
    for step in steps:
        registry.bind(plugin.kind, step)


def _check_cases(
    plugin: Plugin, step: Step, registry: Registry, formula: str | None, own: Case | None, outcome: str | None
) -> dict[str, str]:
    names = _DATASET_CASES if plugin.kind == "transform" else CASES
    cases = {
        name: (
            replace(CASES[name], top=f"transforms: [derive: {{y: {json.dumps(outcome)}}}]")
            if outcome
            else CASES[name],
            CASES[name].own_formula,
        )
        for name in names
        if plugin.kind == "estimator" or not CASES[name].own_formula
    }
    if formula:
        cases[f"`{formula}`"] = (CASES["one regressor"], formula)
    if own:
        cases["its own"] = (own, own.own_formula)
    declined: dict[str, str] = {}
    for index, (name, (case, own_formula)) in enumerate(cases.items()):
        try:
            findings = replace(fitted_case(case, registry if case is own else None), registry=registry)
            result = try_step(plugin, step, findings, own_formula)
            if isinstance(result, ReportError):
                declined[name] = result.cause
            elif index == len(declined):
                _check_repeats(result, try_step(plugin, step, findings, own_formula))
        except Exception as error:
            error.add_note(f"This was the {plugin.kind} `{plugin.name}`, in the case of {name}.")
            raise
    if len(declined) == len(cases):
        reasons = "".join(f"\n  {case}: {reason}" for case, reason in declined.items())
        raise AssertionError(
            f"`{plugin.name}` declined every case. Pass `options`, `formula` or `outcome`.{reasons}"
        )
    return declined


@cache
def fitted_case(case: Case, registry: Registry | None = None) -> Findings:
    """The fit of the case to the example data, by the built-ins unless a registry is given."""
    with tempfile.TemporaryDirectory() as folder:
        example_data().write_parquet(Path(folder, "example.parquet"))
        lines = [
            f"dataset: {{path: example.parquet, {case.dataset}}}",
            "models:",
            f"  m: {{formula: {case.formula!r}, {case.keys}}}",
            f"  other: {{tests: [], {case.other}}}",
            case.top,
        ]
        Path(folder, "example.yaml").write_text("\n".join(lines), encoding="utf-8")
        return find(load_spec(Path(folder, "example.yaml")), registry or Registry(built_in_files()))


def try_step(plugin: Plugin, step: Step, findings: Findings, formula: str = "") -> object:
    """What the step gives for the model `m`, or the ReportError with which it is refused."""
    before = _fingerprint(findings)
    try:
        outcome = _run(plugin, step, findings, formula)
    except ReportError as error:
        for each in error.errors:
            if each.location and each.location.file == str(plugin.file.path):
                raise AssertionError(str(each)) from error
            if not (each.cause and each.remedy):
                raise AssertionError(f"a refusal lacks its cause or its remedy: {each}") from error
        return error
    finally:
        if _fingerprint(findings) != before:
            fitted_case.cache_clear()
            raise AssertionError("it changed the model's arrays in place: work on a copy")
    if found := _NOT_A_NUMBER.search("\n".join(_texts(outcome))):
        raise AssertionError(f"its result prints an undefined number: {found[0]}")
    return outcome


def _run(plugin: Plugin, step: Step, findings: Findings, formula: str) -> object:
    spec, registry = findings.spec, findings.registry
    if plugin.kind == "transform":
        return find(replace(spec, transforms=(step,), models=()), registry, findings.data).results.dataset
    if formula or plugin.kind in ("estimator", "covariance"):
        model, other = spec.models
        model = replace(model, formula=Written(formula), predict=(), estimates={}) if formula else model
        if plugin.kind == "estimator":
            model = replace(model, estimator=step, se=Step("classical"))
        elif plugin.kind == "covariance":
            model = replace(model, se=step)
        models = (model, other) if plugin.kind in ("test", "output") else (model,)
        findings = find(replace(spec, models=models), registry, findings.data)
    # A new tester, which remembers no earlier result.
    tester = Tester(registry, findings.models, findings.words)
    if plugin.kind == "test":
        return tester.tested(findings.models[0], [step]).tests
    if plugin.kind == "output":
        families = (findings.models[0].family, *texts_in(step.value))
        own = [model for model in findings.models if model.family in families]
        alone = replace(findings, spec=replace(spec, outputs=(step,)), models=own, tester=tester)
        return compose(alone).elements
    return findings.results.models["m"]


def _fingerprint(findings: Findings) -> list[bytes]:
    model = findings.models[0]
    arrays = [model.coef, model.fit.vcov, model.covariance.matrix]
    return [
        array.tobytes() for array in (*arrays, *(part for b in model.sample.blocks() for part in (b.X, b.y)))
    ]


def _texts(value: object) -> Iterator[str]:
    """Every string in a result's records, but not those inside a chart."""
    if isinstance(value, str):
        yield value
    elif is_dataclass(value) or isinstance(value, list | tuple):
        for part in value if isinstance(value, list | tuple) else vars(value).values():
            yield from _texts(part)


def _check_repeats(first: object, second: object) -> None:
    if _comparable(first) != _comparable(second):
        raise AssertionError("two runs on the same data differ: seed any random numbers, and fix any order")


def _comparable(outcome: object) -> str:
    """Turning a chart into its specification also validates it."""
    parts = outcome if isinstance(outcome, list) else [outcome]
    text = repr([part.chart.to_dict().get("datasets") if isinstance(part, Chart) else part for part in parts])
    # The last digits of a sum depend on how threads shared it out.
    return re.sub(r"-?\d+\.\d+(e[-+]?\d+)?", lambda number: f"{round(float(number[0]), 9) + 0:.8g}", text)
