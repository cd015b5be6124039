"""Rows, periods, codes and labels stay what they are through every step."""

import datetime

import numpy as np
import polars as pl
import pyreadstat
import pytest

import report

rng = np.random.default_rng(0)
N = 40
DATA = {"y": rng.normal(size=N), "x": rng.normal(size=N)}
START = datetime.datetime(2020, 1, 15)
LAGGED = "dataset: {path: data.parquet, time: t}\nmodels: {m: y ~ lag(x)}\n"


@pytest.mark.parametrize(
    ("times", "n"),
    [
        ([START + datetime.timedelta(hours=i + (i > 20)) for i in range(N)], N - 2),
        ([START + datetime.timedelta(seconds=i * i + 7 * i) for i in range(N)], N - 1),
        ([START.date() + datetime.timedelta(days=30 * i) for i in range(N)], N - 1),
    ],
    ids=["an hour is missed", "events", "every 30 days"],
)
def test_the_period_is_the_datas_own_step(results, times, n):
    assert results(LAGGED, {**DATA, "t": times}).models["m"].stats["n"] == n


def test_aggregating_does_not_close_the_gap_that_a_filter_left(results):
    days = [START.date() + datetime.timedelta(days=i) for i in range(N)]
    steps = "transforms: [{filter: t != '2020-01-20'}, {aggregate: {by: t}}]"
    assert results(LAGGED + steps, {**DATA, "t": days}).models["m"].stats["n"] == N - 3


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_codes_too_long_for_floating_point_stay_apart(results, dtype):
    spec = """
        transforms: [{derive: {copy: id}}]
        models:
          levels: y ~ factor(id)
          each: {formula: y ~ x, by: copy}
          one: {formula: y ~ x, subset: id == "1152921504606846977"}
    """
    models = results(spec, {**DATA, "id": (2**60 + np.arange(N) % 4).astype(dtype)}).models
    assert len(models["levels"].coefficients) == 4
    assert models["each[1152921504606846977]"].coefficients == models["one"].coefficients
    assert models["one"].stats["n"] == 10


def test_swapped_names_keep_their_own_labels(findings):
    spec = "dataset: {path: data.parquet, labels: {x: Ex, y: Why}}\ntransforms: [{rename: {x: y, y: x}}]"
    data = findings(spec, DATA).data
    assert (data.label_of("y"), data.label_of("x")) == ("Ex", "Why")


def test_a_label_for_a_column_that_never_exists_is_pointed_out(results):
    spec = """
        dataset: {path: data.parquet, labels: {x: Old, z: New, log(z): Log, own: Own}, units: {incom: $}}
        transforms: [{rename: {x: z}}]
        models: {m: {formula: y ~ own, transforms: [{derive: {own: 2 * z}}]}}
    """
    assert results(spec, DATA).notes == ("A label or unit is given for incom, but there is no such column.",)


def test_a_coded_column_is_compared_with_its_value_labels(results, refusal, tmp_path):
    frame = pl.DataFrame({**DATA, "k": np.arange(N) % 4})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels={"k": {0: "low", 1: "mid"}})
    spec = "dataset: a.dta\ntransforms:\n  - filter: "
    assert results(spec + 'k == "mid"').dataset.rows == 10
    assert results(spec + '("mid" != k)').dataset.rows == 30
    assert "Did you mean `mid`" in refusal(spec + 'k == "Mid"')


@pytest.mark.parametrize("rest", ["models: {m: y ~ x}", "transforms: [{filter: x > 0}]", "for_each: y"])
def test_parquet_that_is_damaged_past_its_start_is_named_as_the_fault(write_spec, tmp_path, rest):
    path = tmp_path / "a.parquet"
    pl.DataFrame(rng.normal(size=(4000, 2)), schema=["x", "y"]).write_parquet(path, row_group_size=500)
    whole = path.read_bytes()
    path.write_bytes(whole[:20_000] + bytes(20_000) + whole[40_000:])
    with pytest.raises(report.ReportError, match="damaged"):
        report.build(write_spec(f"dataset: a.parquet\n{rest}"), out=tmp_path / "out", formats=["json"])


def test_groups_that_were_replaced_after_demeaning_cannot_be_counted(refusal):
    spec = "transforms: [{demean: {columns: [x, y], by: g}}, {derive: {g: g > 4}}]\n"
    assert "then replaced" in refusal(
        spec + "models: {m: demean_y ~ demean_x}", {**DATA, "g": np.arange(N) // 4}
    )


@pytest.mark.parametrize("model", ["y ~ x + g", "y ~ x | g"])
def test_two_spellings_of_one_group_are_pointed_out(results, model):
    groups = ["Austria", "Chile", "AUSTRIA.", "Peru"] * 10
    (note,) = results(f"models: {{m: {model}}}", {**DATA, "g": groups}).models["m"].notes
    assert "“Austria” and “AUSTRIA.”" in note


@pytest.mark.parametrize("name", ["*", "^x$", "__report_row", ""])
def test_a_derived_column_cannot_take_a_name_that_means_something_else(refusal, name):
    assert "cannot be called" in refusal(f"transforms: [{{derive: {{'{name}': x}}}}]", DATA)
