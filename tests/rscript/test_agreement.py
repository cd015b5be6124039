"""The scripts in real R, whose packages are the reference: they stop unless R has the report's numbers."""

import re
from pathlib import Path

import polars as pl
import pytest
import yaml

import report
from report.pipeline.parts import split
from report.spec.load import load_spec

ROOT = Path(__file__).parents[2]
METHODS = yaml.safe_load(Path(__file__).with_name("methods.yaml").read_text("utf-8"))
GALLERY = {
    path: spec
    for path in sorted((ROOT / "specs").glob("*.yaml"))
    if {"models", "extends"} & (spec := yaml.safe_load(path.read_text("utf-8"))).keys()
}
#: R has no errors like those of the discontinuities, and Huber's estimator is a plugin.
NOT_WHOLLY_CHECKED = {"senate": {"incumbency", "adjusted"}, "custom": {"huber"}}


def first_part(path):
    spec = load_spec(path)
    return split(spec)[0].value if spec.for_each else None


def test_r_agrees_with_the_whole_gallery(run_in_r, tmp_path):
    runs = {path.stem: report.run(path, plugins=ROOT / "plugins", part=first_part(path)) for path in GALLERY}
    verdicts = run_in_r(*(run.save(tmp_path / f"{name}.R") for name, run in runs.items()))
    for (name, run), verdict in zip(runs.items(), verdicts, strict=True):
        assert not verdict.stopped, f"{name}: {verdict.said}"
        others = run.models.keys() - set(verdict.agreed)
        assert others == NOT_WHOLLY_CHECKED.get(name, set()), f"{name}: {verdict.said}"
        assert all(f"the model {model} " in verdict.unchecked for model in others)


def test_r_agrees_on_every_method_that_is_translated(run_in_r, write_spec, tmp_path):
    runs = {}
    for name, spec in METHODS.items():
        quiet = spec | {"defaults": spec.get("defaults", {}) | {"tests": []}}
        runs[name] = report.run(write_spec(yaml.safe_dump(quiet, sort_keys=False)))
    verdicts = run_in_r(*(run.save(tmp_path / f"{name}.R") for name, run in runs.items()))
    for (name, run), verdict in zip(runs.items(), verdicts, strict=True):
        assert set(verdict.agreed) == run.models.keys(), f"{name}: {verdict.said}"
        assert "the transform" not in verdict.unchecked


WAGES = """
dataset: DATA/wages.csv
transforms: [{derive: {pay: log(wage)}}, {filter: age > 20}]
models: {m: {formula: pay ~ education, se: robust}}
"""


def test_a_wrong_number_stops_the_script(script, run_in_r):
    right = script(WAGES)
    text, data = right.read_text("utf-8"), right.with_name(f"{right.stem}-data.csv")
    estimate, error = re.findall(r'"education" = c\((\S+), (\S+)\)', text)[0]
    changed = pl.col("wage") + 0.01 * (pl.col(".row") == 1)
    pl.read_csv(data).with_columns(changed).write_csv(data.with_name("other.csv"))
    n = (pl.read_csv(data)["age"] > 20).sum()
    changes = {
        "the estimate of education is": (estimate, f"{float(estimate) * 1.00001}"),
        "the standard error of education is": (error, f"{float(error) * 1.00001}"),
        f"n is {n} in R and 7 in the report": (f"report_n = {n}", "report_n = 7"),
        f"rows in R, {n} in the report": ("age > 20", "age > 21"),
        "the estimate of (Intercept) is": (data.name, "other.csv"),
        "the estimate of schooling is NA in R": ('"education" = c(', '"schooling" = c('),
        "gone.csv is missing": (data.name, "gone.csv"),
        'install.packages(c("sandwich1", "sandwich2"))': (
            'need(c("sandwich"',
            'need(c("sandwich1", "sandwich2"',
        ),
    }
    wrong = [right.with_stem(f"wrong{place}") for place in range(len(changes))]
    for path, (old, new) in zip(wrong, changes.values(), strict=True):
        assert old in text
        path.write_text(text.replace(old, new), "utf-8")
    first, *others = run_in_r(right, *wrong)
    assert (first.agreed, first.stopped) == (["m"], False)
    for message, verdict in zip(changes, others, strict=True):
        assert verdict.stopped and not verdict.agreed and message in verdict.said, verdict.said


@pytest.mark.parametrize("how", ["left", "inner", "full"])
def test_r_redoes_a_join(script, run_in_r, tmp_path, how):
    (tmp_path / "other.csv").write_text("code,x,z,secret\na,1,5,q\nb,4,2,q\nc,2,9,q\nzz,7,1,q\n,3,3,q\n")
    data = {"key": [*"aabbccdd", None], "x": [1, 5, 2, 8, 3, 1, 9, 4, 2], "y": [3, 1, 4, 1, 5, 9, 2, 6, 5]}
    path = script(
        f"""
        dataset: data.parquet
        transforms: [{{join: {{dataset: other.csv, by: {{key: code}}, how: {how}}}}}]
        models: {{m: "coalesce(y, 0) ~ coalesce(x.x, 1) + coalesce(x.y, 2) + I(is.na(key) | key == 'a')"}}
        """,
        data,
    )
    [verdict] = run_in_r(path)
    assert verdict.agreed == ["m"] and "the transform" not in verdict.unchecked, verdict.said
    other = path.with_name(f"{path.stem}-data-2.csv").read_text()
    assert "secret" not in other and ("zz" in other) == (how == "full")


def test_r_scales_the_whole_of_a_comparison(script, run_in_r):
    path = script("dataset: DATA/wages.csv\nmodels: {m: wage ~ scale(age > 30) + scale(!(education > 12))}")
    [verdict] = run_in_r(path)
    assert verdict.agreed == ["m"], verdict.said
