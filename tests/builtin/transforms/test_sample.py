"""The `sample` transform."""

import numpy as np
import polars as pl
import pytest

DATA = {"id": np.arange(60), "firm": np.repeat(np.arange(12), 5), "year": np.tile(np.arange(2000, 2005), 12)}
PANEL = "dataset: {path: data.parquet, unit: firm, time: year}\n"


@pytest.fixture
def drawn(findings):
    return lambda options, start="", more="": findings(
        f"{start}transforms: [sample: {{{options}}}, {more}]", DATA
    )


def ids(found):
    return found.data.frame.collect()["id"].to_list()


def test_the_seed_settles_the_rows_whether_or_not_they_are_streamed(drawn, request):
    first = ids(drawn("rows: 20, seed: 1"))
    assert len(first) == 20
    assert first == sorted(set(first))
    assert first != ids(drawn("rows: 20, seed: 2"))
    request.getfixturevalue("tiny_blocks")
    assert first == ids(drawn("rows: 20, seed: 1"))


def test_the_report_tells_of_the_draw_and_counts_the_rest(drawn):
    found = drawn("share: 0.25")
    assert (found.data.rows, found.data.lost[0].rows) == (15, 45)
    assert "A random sample of 15 was drawn from the 60 rows, without replacement." in found.results.notes


def test_with_replacement_every_row_is_as_likely(drawn):
    counts = np.bincount(ids(drawn("rows: 60000, replace: true")))
    assert counts.sum() == 60000
    assert counts == pytest.approx(np.full(60, 1000), abs=130)  # four binomial standard deviations


def test_a_panel_is_drawn_by_whole_units(drawn):
    sizes = drawn("share: 0.5", PANEL).data.frame.group_by("firm").len().collect()
    assert sizes["len"].to_list() == [5] * 6


def test_a_unit_that_is_drawn_again_has_lags_of_its_own(drawn):
    frame = drawn("units: 30, replace: true", PANEL, "derive: {step: diff(id)}").data.frame.collect()
    assert (frame["firm"].n_unique(), frame.height) == (30, 150)
    assert frame.filter(pl.col("year") > 2000)["step"].to_list() == [1] * 120
    assert frame["firm"].str.contains(r"^\d+( \(\d+\))?$").all()


@pytest.mark.parametrize(
    ("start", "options", "said"),
    [
        ("", "rows: 61", "asks for 61 rows, and there are 60"),
        ("", "rows: 5, share: 0.5", "either `rows` or `share`"),
        ("", "units: 5", "the dataset has no `unit`"),
        (PANEL, "rows: 5", "a panel is drawn by whole units"),
        ("", "rows: 99000000, replace: true", "limit of 10,000,000 rows"),
    ],
)
def test_a_sample_that_cannot_be_drawn_is_refused(refusal, start, options, said):
    assert said in refusal(f"{start}transforms: [sample: {{{options}}}]", DATA)
