"""Lags look up periods, not rows. Each expected value can be read off the data by eye."""

from datetime import date

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from report.data.dataset import Dataset
from report.data.index import POSITION, ROW
from report.errors import ReportError
from report.spec.model import DatasetSpec


def column(findings, spec, data, name="new"):
    return findings(spec, data).data.frame.collect()[name].to_list()


def lags(findings, times, expression="lag(x)", extra=""):
    spec = (
        f"dataset: {{path: data.parquet, time: t{extra}}}\ntransforms:\n  - derive:\n      new: {expression}"
    )
    return column(findings, spec, {"t": times, "x": list(range(1, len(times) + 1))})


@pytest.mark.parametrize(
    "times",
    [
        [1990, 1991, 1993, 1994],
        [1980, 1985, 1995, 2000],
        [1990.5, 1990.75, 1991.25, 1991.5],
        [1990.833, 1990.917, 1991.083, 1991.167],
        [199011, 199012, 199102, 199103],
        ["1990Q3", "1990Q4", "1991Q2", "1991Q3"],
        [date(2020, 1, 31), date(2020, 2, 29), date(2020, 4, 30), date(2020, 5, 29)],
        [date(2020, 1, 3), date(2020, 1, 10), date(2020, 1, 24), date(2020, 1, 31)],
    ],
    ids=str,
)
def test_a_gap_gives_a_missing_lag_in_the_datas_own_step(findings, times):
    assert lags(findings, times) == [None, 1, None, 3]


def test_daily_data_step_over_the_days_that_do_not_occur(findings):
    assert lags(findings, [date(2020, 1, day) for day in (9, 10, 13, 14)]) == [None, 1, 2, 3]


def test_a_declared_frequency_outranks_the_datas_step(findings):
    assert lags(findings, [1980, 1982, 1984], extra=", frequency: yearly") == [None] * 3


def test_longer_lags_and_leads_reach_across_a_gap(findings):
    assert lags(findings, [1, 2, 4, 5], "lag(x, 2)") == [None, None, 2, None]
    assert lags(findings, [1, 2, 4, 5], "lag(x, -1)") == [2, None, 4, None]
    assert lags(findings, [5, 4, 2, 1], "diff(x, 3)") == [None, None, -2, -2]


def test_lags_stay_within_a_unit(findings):
    spec = "dataset: {path: data.parquet, time: t, unit: u}\ntransforms: [derive: {new: lag(x)}]"
    assert column(findings, spec, {"u": list("baba"), "t": [4, 2, 3, 1], "x": [40, 20, 30, 10]}) == [
        None,
        10,
        None,
        30,
    ]


def test_the_period_is_fixed_before_a_filter(findings):
    spec = "dataset: {path: data.parquet, time: t}\ntransforms: [filter: t %% 2 == 0, derive: {new: lag(x)}]"
    assert column(findings, spec, {"t": [1, 2, 3, 4], "x": [1, 2, 3, 4]}) == [None, None]


def test_a_lagged_factor_is_still_a_factor(findings):
    data = findings("dataset: {path: data.parquet, time: t}", {"t": [1, 2, 3], "k": [1, 2, 1]}).data
    assert data.variable("lag(factor(k))").is_factor


def test_dates_compare_with_text(findings):
    spec = "dataset: {path: data.parquet, time: t}\ntransforms: [filter: t >= '1991Q1' & quarter(t) < 3]"
    assert column(findings, spec, {"t": ["1990Q4", "1991Q2", "1991Q3"], "x": [1, 2, 3]}, "x") == [2]


def test_a_lag_needs_time_and_one_row_per_period(refusal):
    data = {"t": [2, 1, 2, 1], "x": [1, 2, 3, 5]}
    assert "time: COLUMN" in refusal("transforms: [derive: {new: lag(x)}]", data)
    assert "t 1 is repeated" in refusal(
        "dataset: {path: data.parquet, time: t}\ntransforms: [derive: {new: lag(x)}]", data
    )


@pytest.mark.parametrize(
    "ends",
    [
        ["2010-03-31", "2011-03-31", "2013-03-31", "2014-03-31"],
        ["2010-01-02", "2011-01-01", "2012-12-29", "2013-12-28"],
    ],
)
def test_a_lag_is_a_year_whatever_day_each_firms_year_ends(findings, ends):
    dates = [date(year, 12, 31) for year in (2010, 2011, 2012)] + list(map(date.fromisoformat, ends))
    spec = "dataset: {path: data.parquet, time: t, unit: firm}\ntransforms: [derive: {new: lag(x)}]"
    data = {"firm": list("AAABBBB"), "t": dates, "x": range(1, 8)}
    assert column(findings, spec, data) == [None, 1, 2, None, 4, None, 6]


def test_quarters_of_thirteen_weeks_follow_each_other(findings):
    ends = ["2022-12-31", "2023-04-01", "2023-07-01", "2023-09-30", "2024-03-30"]
    assert lags(findings, list(map(date.fromisoformat, ends))) == [None, 1, 2, 3, None]


@pytest.mark.parametrize(
    ("name", "seasons"),
    [
        ("Month", [11, 12, 1, 3]),
        ("Month", ["Nov", "December", "Jan", "Mar"]),
        ("月份", ["11月", "十二月", "01月", "三月"]),
        ("Quarter", [3, 4, 1, 3]),
        ("season", ["Q3", "Q4", "Q1", "Q3"]),
        ("季度", ["第三季度", "第四季度", "第一季度", "第三季度"]),
    ],
)
def test_time_may_list_a_year_and_its_season(findings, name, seasons):
    spec = f"dataset: {{path: data.parquet, time: [year, {name}]}}\ntransforms: [derive: {{new: lag(x)}}]"
    data = {"year": [1990, 1990, 1991, 1991], name: seasons, "x": [1, 2, 3, 4]}
    assert column(findings, spec, data) == [None, 1, 2, None]


def test_a_season_that_is_no_month_is_quoted(findings):
    with pytest.raises(ReportError, match="year `1990`, month `13` is not a date"):
        findings(
            "dataset: {path: data.parquet, time: [year, month]}", {"year": [1990, 1990], "month": [12, 13]}
        )


@pytest.mark.parametrize(("year", "season"), [("year", "month"), ("Year", "Quarter"), ("年份", "月份")])
def test_a_season_declared_as_the_unit_gives_no_lag(findings, year, season):
    spec = f"dataset: {{path: data.parquet, time: {year}, unit: {season}}}"
    spec += "\ntransforms: [derive: {new: lag(x)}]"
    with pytest.raises(ReportError, match=rf"`time: \[{year}, {season}\]`"):
        findings(spec, {year: [1990, 1990, 1991, 1991], season: [1, 2, 1, 2], "x": [1, 2, 3, 4]})


@pytest.mark.parametrize("unit", ["number", "text", None])
@pytest.mark.parametrize("order", ["sorted", "by period", "shuffled", "with gaps"])
def test_data_too_large_for_memory_are_put_in_the_same_order(tmp_path, monkeypatch, unit, order):
    rng = np.random.default_rng(0)
    frame = pl.DataFrame({"number": np.repeat(np.arange(300), 10), "t": np.tile(np.arange(1990, 2000), 300)})
    frame = frame.with_columns(text=pl.format("firm {}", "number"), x=rng.normal(size=3000))
    frame = {
        "sorted": frame.sort(unit or "t", "t"),
        "by period": frame.sort("t"),
        "shuffled": frame.sample(fraction=1, shuffle=True, seed=0),
        "with gaps": frame.with_columns(
            pl.when(pl.Series(rng.random(3000) > 0.1)).then(name) for name in frame.columns
        ),
    }[order]
    frame.write_parquet(tmp_path / "data.parquet")

    def loaded():
        data = Dataset.load(DatasetSpec(path="data.parquet", time="t", unit=unit, folder=tmp_path), {})
        data = data.filter("x > -1")
        data = data.derive("last", "lag(x)") if unit else data
        return data.is_in_memory, data.frame.collect()

    _, held = loaded()
    assert held[POSITION].is_null().is_sorted()
    keys = held.drop_nulls(POSITION).select(*filter(None, [unit]), "t", ROW)
    assert keys.equals(keys.sort(pl.all()))
    monkeypatch.setattr("report.data.dataset.CELLS_IN_MEMORY", 3000)
    monkeypatch.setattr("report.data.dataset._ROOM_FOR_TIME", 1)
    is_in_memory, streamed = loaded()
    assert not is_in_memory
    assert_frame_equal(streamed, held, check_column_order=False)
