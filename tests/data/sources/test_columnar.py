"""Parquet and Arrow files as pandas writes them. pandas also gives the expected values."""

from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


@pytest.fixture(params=["parquet", "feather"])
def saved(request, tmp_path):
    def saved(stem="a", **columns):
        getattr(pd.DataFrame(columns), f"to_{request.param}")(tmp_path / f"{stem}.{request.param}")
        return f"*.{request.param}"

    return saved


def test_single_precision_is_the_decimal_that_was_typed(table, saved):
    saved("a", x=np.float32([0.2, 1e-7, np.nan]))
    assert table(name=saved("b", x=[0.1 + 0.2])) == {"x": [0.2, 1e-7, None, 0.1 + 0.2]}


def test_a_missing_mark_matches_single_precision(table, saved):
    name = saved(x=np.float32([-99.99, 1.5]))
    assert table(name=name, missing_by_column={"x": ("-99.99",)}) == {"x": [None, 1.5]}


@pytest.mark.parametrize("ordered", [True, False])
def test_categories_keep_their_order_across_files(read, saved, ordered):
    saved("a", size=pd.Categorical(["large", None], ["small", "large"], ordered))
    name = saved("b", size=pd.Categorical(["medium"], ["small", "medium", "large"], ordered))
    source = read(name=name)
    column = source.frame.collect()["size"]
    assert (column.to_list(), column.dtype) == (
        ["large", None, "medium"],
        pl.Enum(["small", "medium", "large"]),
    )


def test_categories_in_no_chosen_order_are_text(read, saved):
    assert read(name=saved(x=pd.Categorical(["b", "a"]))).frame.collect_schema()["x"] == pl.String


def test_the_bins_of_cut_are_levels_in_order(read, tmp_path):
    bins = pd.cut([20, 1, 500, 5], [0, 2, 10, 100])
    pd.DataFrame({"x": bins}).to_feather(tmp_path / "a.feather")
    # As in a process that has not loaded pandas, whose hook cannot read this column back.
    pa.unregister_extension_type("pandas.interval")
    try:
        source = read(name="a.feather")
        column = source.frame.collect()["x"]
    finally:
        pa.register_extension_type(pa.array(bins.categories.array).type)
    assert column.to_list() == ["(10, 100]", "(0, 2]", None, "(2, 10]"]
    assert column.dtype == pl.Enum(["(0, 2]", "(2, 10]", "(10, 100]"])


@pytest.mark.filterwarnings("ignore:.*(BDay|PeriodDtype)")
@pytest.mark.parametrize("frequency", ["M", "2M", "Q", "Q-MAR", "W", "W-WED", "D", "B", "h", "min", "s"])
def test_a_period_is_its_start(table, saved, frequency):
    periods = pd.period_range("1969-12-24", periods=9, freq=frequency)
    assert pd.to_datetime(table(name=saved(t=periods))["t"]).tolist() == periods.start_time.tolist()


def test_a_year_is_a_number(table, saved):
    assert table(name=saved(t=pd.PeriodIndex(["2020", None], freq="Y"))) == {"t": [2020, None]}


@pytest.mark.parametrize("zone", ["+05:30", "-03:30", "+05:45", "+08:00", "Asia/Kolkata"])
def test_times_at_any_offset_keep_their_clock(table, saved, zone, capfd):
    read = table(name=saved(t=pd.date_range("2020-01-01", periods=1, tz=zone), kind=pd.Categorical(["a"])))
    assert (read["t"][0].replace(tzinfo=None), read["kind"]) == (datetime(2020, 1, 1), ["a"])
    assert capfd.readouterr().err == ""


def test_the_first_category_is_a_models_reference(one_model, tmp_path):
    size = pd.Categorical(["large", "small", "medium"] * 2, ["small", "medium", "large"])
    pd.DataFrame({"size": size, "y": [5, 1, 2, 7, 3, 4]}).to_parquet(tmp_path / "a.parquet")
    model = one_model(str(tmp_path / "a.parquet"), "y ~ size")
    estimates = {row.term: row.estimate for row in model.coefficients}
    assert estimates == pytest.approx({"(Intercept)": 2, "sizemedium": 1, "sizelarge": 4})
