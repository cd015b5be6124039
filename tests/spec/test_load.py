"""What a well-formed spec becomes. Scalars follow the core schema of YAML 1.2.2, section 10.3.2."""

import codecs
import hashlib
import math
import pickle
from datetime import date

import numpy as np
import pytest

from report import ReportError
from report.spec.load import load_spec
from report.spec.tree import parse_scalar

WHOLE = """\
title: 消费函数
params: {first_year: 1970}
dataset:
  path: data/consumption.csv
  time: year
  labels: {income: Disposable income}
transforms:
  - filter: year >= $first_year
  - log: [income, consumption]
models:
  keynes:
    formula: consumption ~ income
    se: {newey_west: {lags: 2}}
    tests:
      - breusch_pagan
      - breusch_godfrey:
          order: 2
    estimates:
      multiplier: 1 / (1 - income)
    predict: [{income: 1100}]
  short: log_consumption ~ log_income
expect:
  - keynes.coef.income > 0
outputs:
  - text: |
      ## Result
      {{ keynes.coef.income }} is spent.
"""


@pytest.fixture
def load(tmp_path):
    def load(content, **options):
        path = tmp_path / "spec.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_spec(path, **options)

    return load


def test_every_part_keeps_its_line(load):
    spec = load(WHOLE)
    keynes, short = spec.models
    assert spec.dataset.inner["time"].line == 5
    assert [(step.name, step.location.line) for step in spec.transforms] == [("filter", 8), ("log", 9)]
    assert (keynes.formula.text, keynes.formula.location.line) == ("consumption ~ income", 12)
    assert (keynes.se.name, keynes.se.value) == ("newey_west", {"lags": 2})
    assert (keynes.tests[1].location.line, keynes.tests[1].inner["order"].line) == (16, 17)
    assert keynes.estimates["multiplier"].location.line == 19
    assert keynes.predict[0].values == {"income": 1100}
    assert short.formula.location.text == "  short: log_consumption ~ log_income"
    assert spec.expect[0].location.line == 23
    assert spec.outputs[0].value == "## Result\n{{ keynes.coef.income }} is spent.\n"
    assert spec.sha256 == hashlib.sha256(WHOLE.encode()).hexdigest()


def test_a_spec_can_be_sent_to_another_process(load):
    spec = load(WHOLE)
    assert pickle.loads(pickle.dumps(spec)) == spec


def test_only_the_dataset_is_required(load, tmp_path):
    spec = load("dataset: a.csv", run_date=date(2024, 2, 29))
    assert (spec.dataset.path, spec.dataset.folder) == ("a.csv", tmp_path)
    assert (spec.formats, spec.confidence, spec.outputs, spec.models) == (("html", "pdf"), 0.95, None, ())
    assert spec.params == {"run_date": "2024-02-29"}


def test_no_tests_differs_from_tests_left_out(load):
    models = load("dataset: a\nmodels:\n  a: y ~ x\n  b: {formula: y ~ x, tests: []}").models
    assert [model.tests for model in models] == [None, ()]


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + WHOLE.encode(),
        WHOLE.replace("\n", "\r\n").encode(),
        WHOLE.replace("\n", "\r").encode(),
        codecs.BOM_UTF16_LE + WHOLE.replace("\n", "\r\n").encode("utf-16-le"),
        codecs.BOM_UTF16_BE + WHOLE.encode("utf-16-be"),
        WHOLE.encode("utf-16-le"),
        (WHOLE + "---\n").encode(),
    ],
    ids=["BOM", "CRLF", "CR", "UTF-16 LE", "UTF-16 BE", "UTF-16 with no BOM", "closed as front matter"],
)
def test_a_spec_reads_the_same_however_it_was_saved(load, saved):
    clean, other = load(WHOLE), load(saved)
    assert (other.title, other.models, other.outputs) == (clean.title, clean.models, clean.outputs)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *((text, text) for text in ["NO", "on", "yes", "1990:1", "1_000", "2024-01-31", "1e", "１２", "0b1"]),
        *[("1e-3", 0.001), ("010", 10), ("0o10", 8), ("0x1F", 31), ("-.5", -0.5), ("3.", 3.0), ("+7", 7)],
        *[("TRUE", True), ("false", False), ("~", None), ("-.inf", -math.inf)],
    ],
)
def test_scalars_follow_yaml_1_2(text, value):
    assert (parse_scalar(text), type(parse_scalar(text))) == (value, type(value))


def test_a_number_where_text_belongs_is_kept_as_typed(load):
    spec = load("date: 2024.10\ndataset: {path: 007, labels: {1990: 1e3}, missing: [-9.90, NULL], sheet: 2}")
    dataset = spec.dataset
    assert (spec.date, dataset.path, dataset.labels) == ("2024.10", "007", {"1990": "1e3"})
    assert (dataset.missing, dataset.sheet) == (("-9.90", "NULL"), 2)


def test_a_mappings_own_keys_win_over_merged_ones_wherever_they_stand(load):
    text = """
dataset: a
models:
  a: &a {formula: y ~ x, se: hc1, label: A}
  b: &b {formula: y ~ z, weights: w}
  c: {label: C, <<: [*a, *b], se: hc3}
"""
    merged = load(text).models[2]
    assert (merged.formula.text, merged.label, merged.se.name) == ("y ~ x", "C", "hc3")
    assert merged.weights.text == "w"


@pytest.mark.parametrize(
    "line",
    [
        "title: Keynes's law of the '90s # a comment",
        "title: “消费函数”",
        "title: Homework 3  #draft",
        "title: 【练习】",
        "author: [张三, 李四]",
        "for_each: region #one each",
        "expect: [\"a == '，'\", b > 0]",
        'expect: name == "O\'Neil (" # a comment',
        "params: {a: , b: [NO, on]}",
        "transforms: [{rename: {a: 收入，元}}, origin]",
        "transforms:\n  # - origin",
        "formats: html, pdf",
        "language: zh_CN",
        "paper:\ta4\t",
    ],
)
def test_ordinary_text_is_not_taken_for_a_slip(load, line):
    assert load(f"dataset: a.csv\n{line}\n").dataset.path == "a.csv"


@pytest.mark.parametrize(
    ("declared", "given", "value"),
    [
        ("1970", "1975", 1975),
        ("1970", "1e-3", 0.001),
        ("1970", np.int64(3), 3),
        ("false", "true", True),
        ("SE", "NO", "NO"),
        ("'0200'", "0100", "0100"),
        ("x", "a: [b", "a: [b"),
        ("[1, 2]", "3,4", (3, 4)),
        ("[1, 2]", 3, (3,)),
        ("[a]", "[01, 'b, c']", ("01", "b, c")),
        ("2020-01-01", date(2021, 2, 3), "2021-02-03"),
    ],
)
def test_an_override_is_read_as_its_param_is_declared(load, declared, given, value):
    found = load(f"dataset: a\nparams: {{p: {declared}}}", overrides={"p": given}).params["p"]
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    ("overrides", "said"),
    [
        ({"sinse": 1}, "Did you mean `since`"),
        ({"since": {"a": 1}}, "a number, text"),
        ({"since": math.nan}, "not finite"),
        ({"run_date": "31/12/2024"}, "year-month-day"),
    ],
)
def test_a_bad_override_is_refused(load, overrides, said):
    with pytest.raises(ReportError, match=said):
        load("dataset: a\nparams: {since: 1}", overrides=overrides)


def test_the_run_date_can_be_set(load):
    assert load("dataset: a", overrides={"run_date": "2020-01-31"}).params["run_date"] == "2020-01-31"
