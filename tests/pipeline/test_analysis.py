import hashlib
import json

import pytest

from report import ReportError, Results
from report.pipeline.check import check
from report.plugin.registry import Registry
from report.spec.load import load_spec

DATA = {
    "y": [1, 3, 2, 5, None, 7.0],
    "x": [1, 2, 3, 4, 5, 6],
    "twice": [2, 4, 6, 8, 10, 12],
    "unused": list("abcdef"),
}


def test_check_lists_every_problem_with_its_line(write_spec):
    spec = """\
        models:
          a: y ~ xx
          b: {formula: y ~ x, tests: [jarque_berra]}
        outputs:
          - coefficients: c
          - describe: [why]
          - text: "{{ d.coef.x }}"
    """
    with pytest.raises(ReportError) as caught:
        check(load_spec(write_spec(spec, DATA)), Registry.discover(drop_ins=False))
    assert [error.location.line for error in caught.value.errors] == [2, 3, 5, 6, 7]


def test_results_are_strict_json_that_reads_back_whole(results, tmp_path):
    found = results("models: {m: {formula: y ~ x, predict: [{x: 9}]}, mean: y ~ 1}", DATA)
    stored = json.loads(found.to_json(), parse_constant=pytest.fail)
    assert list(stored["dataset"]["columns"]) == ["y", "x"]
    digest = hashlib.sha256((tmp_path / "data.parquet").read_bytes()).hexdigest()
    assert list(stored["provenance"]["data"].values()) == [digest]
    assert Results.from_json(found.to_json()) == found


def test_results_of_a_later_format_are_refused():
    with pytest.raises(ReportError, match="Upgrade"):
        Results.from_json('{"format": 2}')


def test_lost_rows_and_dropped_terms_reach_the_reader_whatever_the_outputs(document):
    text = repr(document("models: {m: y ~ x + twice}\noutputs: [text: Nothing more.]", DATA).elements)
    assert "twice was dropped" in text
    assert "issing y" in text


@pytest.mark.parametrize(("null", "advice"), [("x > 1", "`x <= 1`"), ("[x = 0, x]", "`x = 0`")])
def test_check_refuses_a_hypothesis_that_is_no_null(write_spec, null, advice):
    path = write_spec(f"models: {{m: {{formula: y ~ x, tests: [hypothesis: {null}]}}}}", {"y": [1], "x": [2]})
    with pytest.raises(ReportError, match="is not a null hypothesis") as caught:
        check(load_spec(path), Registry.discover(drop_ins=False))
    assert advice in caught.value.remedy
    assert caught.value.location.line == 1
