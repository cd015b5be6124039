import time
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from report import ReportError
from report.batch.watch import watch
from report.building.request import Request


class NothingHappened(Exception):
    pass


@pytest.fixture
def saving(monkeypatch):
    """Holds what to do at the watcher's next poll. After twenty idle polls the wait is given up."""
    actions, idle = [], []

    def sleep(_):
        time.sleep(0.005)
        idle.append(None)
        if actions:
            idle.clear()
            actions.pop()()
        elif len(idle) > 20:
            raise NothingHappened

    monkeypatch.setattr("report.batch.watch.time", SimpleNamespace(sleep=sleep, time_ns=time.time_ns))
    return actions.append


def watching(spec):
    return closing(watch(Request(Path(spec), out=Path(), formats=("json",))))


def slope(built):
    return built.results.models["m"].coefficients[1].estimate


def test_it_rebuilds_on_save_survives_a_broken_spec_and_ignores_its_own_output(project, saving):
    project.spec("s")
    with watching("s.yaml") as outcomes:
        assert slope(next(outcomes)) == pytest.approx(0.8)
        saving(lambda: project.data("s", scale=2))
        assert slope(next(outcomes)) == pytest.approx(1.6)
        saving(lambda: project.write("s.yaml", "dataset: ["))
        assert isinstance(next(outcomes), ReportError)
        saving(lambda: project.spec("s", scale=3))
        assert slope(next(outcomes)) == pytest.approx(2.4)
        with pytest.raises(NothingHappened):
            next(outcomes)


def test_it_notices_data_that_were_missing_at_the_start(project, saving):
    project.write("s.yaml", "dataset: data/d.csv\nmodels: {m: y ~ x}\n")
    with watching("s.yaml") as outcomes:
        assert isinstance(next(outcomes), ReportError)
        saving(lambda: project.data("data/d"))
        assert slope(next(outcomes)) == pytest.approx(0.8)


def test_it_follows_a_spec_with_for_each(project, inline, saving):
    project.regions({"east": 1})
    with watching("regions.yaml") as outcomes:
        assert len(next(outcomes).entries) == 1
        saving(
            lambda: project.write(
                "regions.csv", "region,x,y\n" + project.rows(1, "a,") + project.rows(2, "b,")
            )
        )
        assert [entry.place.value for entry in next(outcomes).entries] == ["a", "b"]


def test_it_notices_a_change_to_an_extended_spec(project, saving):
    project.spec("base")
    project.write("s.yaml", "extends: base.yaml")
    with watching("s.yaml") as outcomes:
        assert slope(next(outcomes)) == pytest.approx(0.8)
        saving(lambda: project.write("base.yaml", Path("base.yaml").read_text().replace("y ~", "I(2 * y) ~")))
        assert slope(next(outcomes)) == pytest.approx(1.6)
