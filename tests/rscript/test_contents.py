"""What a script and its data hold, and what they leave out."""

import datetime
import re

import numpy as np
import polars as pl
import pytest

import report

PLUGINS = '''
import numpy as np
import polars as pl

import report
from report.kits import r


@report.transform
def doubled(frame):
    """Doubles x."""
    return frame.with_columns(pl.col("x") * 2).filter(pl.col("x") != 4)


def _in_r(model):
    return r.RFit(f"fit <- lm({model.formula}, rows)")


@report.estimator(r=_in_r)
def line(X, y, *, shift: float = 0):
    """Least squares."""
    coef, [total], *_ = np.linalg.lstsq(X, y)
    return report.Fit(coef + shift, np.linalg.inv(X.T @ X) * total / (len(y) - len(coef)))


@report.estimator(r=_in_r)
def mistaken(X, y):
    """Least squares, with errors that are too small."""
    fit = line(X, y)
    return report.Fit(fit.coef, fit.vcov * 0.99)
'''
RNG = np.random.default_rng(0)
DATA = {"x": np.arange(40.0), "y": RNG.normal(size=40) / 3, "name": ["private"] * 40, "g": ["a", "b"] * 20}


def data_of(script, ending=""):
    return pl.read_csv(script.with_name(f"{script.stem}-data{ending}.csv"), null_values="NA")


def test_the_data_are_the_sources_rows_and_the_used_columns_at_full_precision(script):
    path = script("transforms: [{derive: {z: x^2}}, {filter: x > 3}]\nmodels: {m: y ~ z}", DATA)
    assert sorted(each.suffix for each in path.parent.glob("[!.]*")) == [".R", ".csv", ".json"]
    assert data_of(path).columns == [".row", "x", "y"]
    assert data_of(path)["y"].to_list() == DATA["y"].tolist()
    assert "::" not in path.read_text("utf-8")


def test_a_part_of_a_batch_holds_only_its_own_rows(write_spec, tmp_path):
    (tmp_path / "other.csv").write_text("x,z\n" + "".join(f"{x},{x % 7}\n" for x in range(40)))
    spec = "for_each: g\nformats: [r]\ntransforms: [{join: other.csv}]\nmodels: {m: y ~ z}"
    report.build(write_spec(spec, DATA), out=tmp_path / "out")
    scripts = sorted((tmp_path / "out").rglob("*.R"))
    for first, path in enumerate(scripts):
        assert data_of(path)["x"].to_list() == data_of(path, "-2")["x"].to_list() == [*range(first, 40, 2)]
    assert len(scripts) == 2


def test_steps_without_a_translation_are_listed_and_a_plugin_may_have_one(script, run_in_r, tmp_path):
    (plugins := tmp_path / "mine.py").write_text(PLUGINS)
    spec = """
        transforms: [{derive: {z: y^2}}, doubled]
        models:
          own: {formula: z ~ x, estimator: line}
          shifted: {formula: z ~ x, estimator: {line: {shift: 1}}}
          drawn: {formula: z ~ x, se: {bootstrap: {draws: 99}}, transforms: [{sample: {rows: 30}}]}
          after: residuals(shifted) ~ x + I(x^2)
    """
    path = script(spec, DATA, plugins=[plugins])
    wrong = script("models: {m: {formula: y ~ x, estimator: mistaken}}", DATA, plugins=[plugins])
    verdict, refused = run_in_r(path, wrong)
    assert verdict.agreed == ["own", "after"], verdict.said
    assert "drawn (n and estimates only)" in verdict.said and "checked: 3 of 4" in verdict.said
    listed = [
        "transform doubled",
        "transform sample",
        "model shifted (line): its option 'shift'",
        "(bootstrap)",
    ]
    assert all(each in verdict.unchecked for each in [*listed, "residuals(shifted)"])
    # R goes on with the column that it derived, and takes only what the plugin changed.
    assert data_of(path, "-2").columns == [".row", "x"]
    assert refused.stopped and "the standard error of x" in refused.said


ATTACK = 'file.create("ran")'
TEXTS = [
    f'"); {ATTACK}; ("',
    f'产\\"); {ATTACK} # `',
    f"a\n{ATTACK}\r\n",
    f"{{{ATTACK}}} .[{ATTACK}]",
    "NA",
    "-1",
    "=1+1 %41",
    "东部：沿海",
    "🙂\\",
    "foo::bar",
]


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_users_text_stays_text(rscript, tmp_path, monkeypatch, locale):
    monkeypatch.chdir(tmp_path)
    name, odd = f"x'\"\n{ATTACK} #", f"y`; {ATTACK}; `"
    columns = {
        "收入（元）": DATA["y"],
        name: DATA["x"],
        "if": TEXTS * 4,
        odd: DATA["x"] % 3,
        "d": RNG.random(40),
    }
    frame = pl.DataFrame(columns | {"地区": ["东", "西", "南", "北"] * 10, "收入_元": RNG.random(40)})
    models = {
        "模型": {
            "formula": f"`收入（元）` ~ `{name}` + `if` + d + 收入_元",
            "weights": odd,
            "label": TEXTS[2],
        },
        "absorbed": {"formula": "`收入（元）` ~ d * I(`if` == $p) + 收入_元 | 地区", "se": {"cluster": "if"}},
        "levels": {"formula": "`收入（元）` ~ `if` | 地区", "transforms": [{"filter": "`if` != $q"}]},
        "groups": {"formula": "`收入（元）` ~ d", "by": "if"},
    }
    spec = {"title": TEXTS[2], "params": {"p": TEXTS[1], "q": TEXTS[2]}, "defaults": {"tests": []}}
    run = report.run(spec | {"models": models}, frame)
    path = run.save(tmp_path / "a folder" / "论文 'one'.R")
    done = rscript(path, LC_ALL=locale)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("estimates and standard errors)") == len(run.models) == 3 + len(TEXTS)
    assert not list(tmp_path.rglob("ran"))
    assert 'need(c("fixest"))' in path.read_text("utf-8")
    assert not re.search(r'(^|,)"?=', path.with_name(f"{path.stem}-data.csv").read_text("utf-8"), re.M)


def test_dates_times_conditions_and_value_labels_keep_their_types(run_in_r, tmp_path):
    import pyreadstat

    start = datetime.datetime(2020, 1, 30, 6)
    times = pl.Series([start + datetime.timedelta(hours=31 * each) for each in range(40)])
    frame = pl.DataFrame(DATA).with_columns(at=times, day=times.dt.date(), on=pl.col("x") % 3 == 0)
    formula = 'y ~ I(at - day) + I(day > "2020-02-10") + factor(month(at)) + on'
    dated = report.run(
        {
            "params": {"start": "2020-01-01"},
            "models": {"m": {"formula": formula, "subset": "day - $start > 30"}},
        },
        frame,
    )
    coded = pl.DataFrame({"y": DATA["y"], "sex": [1.0, 2.0] * 20, "x": DATA["x"]})
    pyreadstat.write_sav(
        coded, tmp_path / "coded.sav", variable_value_labels={"sex": {1: "a man", 2: "a woman"}}
    )
    models = {"m": 'y ~ I(sex == "a man") + x', "levels": "y ~ factor(sex)"}
    labelled = report.run({"dataset": str(tmp_path / "coded.sav"), "models": models})
    verdicts = run_in_r(dated.save(tmp_path / "dated.R"), labelled.save(tmp_path / "labelled.R"))
    assert [each.agreed for each in verdicts] == [["m"], ["m", "levels"]], verdicts
