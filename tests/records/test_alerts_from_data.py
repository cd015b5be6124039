"""Alerts from real analyses of seeded data, whose rows are lost or drawn afresh on purpose."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest

from report.data.dataset import Dataset
from report.data.sources.readers.frames import NAME, frame_source
from report.pipeline.analysis import analyse
from report.plugin.registry import Registry
from report.records.alerts import alerts
from report.spec.load import load_spec

RNG = np.random.default_rng(3)
MONTHS = pl.DataFrame({"t": range(60), "x": RNG.normal(size=60), "y": RNG.normal(size=60)})


def told(frames, **dataset):
    """Each run's alerts."""
    spec = load_spec({"dataset": dataset, "models": {"m": {"formula": "y ~ x", "tests": []}}}, {}, None, NAME)
    registry, runs, found = Registry.discover((), drop_ins=False), [], []
    for frame in frames:
        data = Dataset.of(frame_source(frame, spec.dataset), spec.dataset, spec.params)
        results = analyse(spec, registry, data=data, earlier=runs, with_document=False).results
        found.append(" ".join(map(str, alerts(runs, results))))
        runs = [*runs, results]
    return found


@pytest.mark.parametrize("lost", [[20], [0, 1], range(20, 29), range(44, 53)])
def test_a_new_month_does_not_hide_lost_ones(lost):
    last = MONTHS.head(52).filter(~pl.col("t").is_in(lost))
    *quiet, news = told([*(MONTHS.head(rows) for rows in range(47, 52)), last], time="t")
    assert not any(quiet)
    count = sum(month < 51 for month in lost)
    assert f"lost {'one' if count == 1 else count} row" in news


def test_a_window_may_move_on_but_not_back():
    windows = [MONTHS.slice(start, 48) for start in range(5)]
    *quiet, news = told([*windows, MONTHS.slice(5, 46)], time="t")
    assert not any(quiet)
    assert "lost 2 rows" in news


def test_data_without_a_time_that_grew_steadily_should_not_shrink():
    rows = MONTHS.drop("t")
    *quiet, news = told([*(rows.head(count) for count in (48, 49, 50)), rows.slice(25, 41)])
    assert not any(quiet)
    assert "lost 15 rows" in news


@pytest.mark.parametrize("kind", ["list prices", "birthdays"])
def test_new_samples_are_not_taken_for_the_same_rows(kind):
    rng = np.random.default_rng(5)

    def sample():
        n = rng.integers(190, 210)
        if kind == "list prices":
            return pl.DataFrame({"x": rng.choice([1.99, 2.49, 2.99], n), "y": rng.poisson(20, n)})
        born = [date(1960, 1, 1) + timedelta(int(days)) for days in rng.integers(0, 15_000, n)]
        return pl.DataFrame({"born": born, "x": rng.normal(size=n), "y": rng.normal(size=n)})

    assert told([sample() for _ in range(10)]) == [""] * 10
