import hashlib
import os
from pathlib import Path

import polars as pl
import pytest

import report
from report.data import versions
from report.data.sources import read_source
from report.spec.load import load_spec

MODEL = "models: {m: {formula: y ~ x, tests: [saves]}}\n"
#: Calls back between the passes over the data.
PLUGIN = """
import builtins, report

@report.test
def saves(residuals) -> report.TestResult:
    '''Stands for someone who saves the data meanwhile.'''
    builtins.save_the_data()
    return report.TestResult(statistic=1.0, p_value=0.5)
"""
WRITERS = {".csv": "write_csv", ".parquet": "write_parquet", ".arrow": "write_ipc"}


def write(name, scale, *, by_rename=False):
    """By hand, the slope is 0.8 times `scale`: Sxy = 8 and Sxx = 10."""
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    target = Path("partial") if by_rename else path
    frame = pl.DataFrame({"x": [1.0, 2, 3, 4, 5], "y": [scale * y for y in (1.0, 3, 2, 5, 4)]})
    getattr(frame, WRITERS[path.suffix])(target)
    target.replace(path)


@pytest.fixture
def build(tmp_path, monkeypatch, tiny_blocks):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(versions, "PAUSES", (0, 0, 0))
    Path("saves.py").write_text(PLUGIN)

    def run(dataset, *saves):
        waiting = list(saves)
        monkeypatch.setattr("builtins.save_the_data", lambda: waiting and waiting.pop(0)(), raising=False)
        Path("s.yaml").write_text(f"dataset: {dataset}\n{MODEL}")
        return report.build("s.yaml", formats="json", plugins="saves.py")

    return run


def slope(results):
    return results.models["m"].coefficients[1].estimate


@pytest.mark.parametrize("by_rename", [False, True])
@pytest.mark.parametrize("name", ["d.csv", "d.parquet", "d.arrow"])
def test_estimates_summaries_and_checksum_are_all_of_the_version_saved_meanwhile(build, name, by_rename):
    write(name, 1)
    results = build(name, lambda: write(name, 5, by_rename=by_rename))
    assert (slope(results), results.dataset.columns["y"].mean) == pytest.approx((4, 15))
    assert results.provenance.data == {name: hashlib.sha256(Path(name).read_bytes()).hexdigest()}


def test_a_save_that_keeps_the_size_and_the_date_is_seen(build):
    def save():
        before = Path("d.arrow").stat()
        write("d.arrow", 5, by_rename=True)
        os.utime("d.arrow", ns=(before.st_atime_ns, before.st_mtime_ns))

    write("d.arrow", 1)
    assert slope(build("d.arrow", save)) == pytest.approx(4)


@pytest.mark.parametrize("dataset", ["parts/*.parquet", "parts"])
@pytest.mark.parametrize(
    "save",
    [
        lambda: write("parts/b.parquet", 5),
        lambda: write("parts/c.parquet", 7),
        lambda: (write("parts/a.parquet", 3), Path("parts/b.parquet").unlink()),
    ],
    ids=["saved", "added", "removed"],
)
def test_a_glob_or_folder_is_read_again_when_one_of_its_files_changes(build, dataset, save):
    """Each change makes the mean scale 3."""
    write("parts/a.parquet", 1)
    write("parts/b.parquet", 1)
    assert slope(build(dataset, save)) == pytest.approx(2.4)


def test_a_joined_file_is_read_again(build):
    Path("keys.csv").write_text("x\n1\n2\n3\n4\n5\n")
    write("d.parquet", 1)
    joined = "keys.csv\ntransforms: [join: {dataset: d.parquet, by: [x]}]"
    assert slope(build(joined, lambda: write("d.parquet", 5))) == pytest.approx(4)


def test_a_file_that_never_rests_is_refused_and_the_last_output_stays(build):
    write("d.parquet", 1)
    build("d.parquet")
    last = Path("out/s/results.json").read_bytes()
    write("d.parquet", 2)
    with pytest.raises(report.ReportError, match=r"d\.parquet: the data changed while they were being read"):
        build("d.parquet", *[lambda: write("d.parquet", 5)] * 3)
    assert Path("out/s/results.json").read_bytes() == last


def test_an_error_from_a_half_saved_file_brings_another_attempt(build):
    def save():
        write("d.parquet", 5)
        raise OSError("the file ends early")

    write("d.parquet", 1)
    assert slope(build("d.parquet", save)) == pytest.approx(4)


def test_scans_of_a_small_arrow_file_do_not_go_back_to_the_disk(tmp_path):
    """A scan that did would crash the process if the file were cut short meanwhile."""
    write(tmp_path / "d.arrow", 1)
    (tmp_path / "s.yaml").write_text("dataset: d.arrow\n")
    spec = load_spec(tmp_path / "s.yaml")
    source = versions.on_one_version(lambda: read_source(spec.dataset, {}))
    (tmp_path / "d.arrow").write_bytes(b"")
    assert source.frame.collect()["y"].to_list() == [1, 3, 2, 5, 4]
