"""A large file is parsed once for many builds. The limits are lowered so that small files count as large."""

import gzip
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

from report.building.build import build_one
from report.building.request import Request
from report.data.sources import cache, reading
from report.data.sources.readers import decoding
from report.data.sources.values import spool

TEXT = "Title\nid,x,day,bad,,\n" + "".join(
    f'{n},"1,2{n:02}.5",2020-01-05,{n or "oops"},NA,\n' for n in range(99)
)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(cache.VARIABLE, str(tmp_path / "cache"))
    monkeypatch.setattr(cache, "SMALLEST_FILE_BYTES", 1)
    monkeypatch.setattr(decoding, "BLOCK_BYTES", 1000)
    monkeypatch.setattr("report.data.sources.layout.body._TAIL_ROWS", 5)
    monkeypatch.setattr("report.data.versions._rest_of_tick", lambda _: 0)
    return tmp_path / "cache" / "parsed"


@pytest.fixture
def parses(monkeypatch):
    calls, parse = [], reading._from_files
    monkeypatch.setattr(reading, "_from_files", lambda *given: calls.append(given) or parse(*given))
    return calls


def contents(source):
    frame, faults = source.frame.collect(), {name: str(fault) for name, fault in source.faults.items()}
    return (
        frame.schema,
        frame.rows(),
        list(map(str, source.notes)),
        faults,
        source.labels,
        source.value_labels,
    )


@pytest.mark.parametrize("memory_bytes", [1, 10**6])
def test_a_second_reading_gives_the_same_columns_notes_and_faults(read, parses, monkeypatch, memory_bytes):
    monkeypatch.setattr(spool, "MEMORY_BYTES", memory_bytes)
    first = read(TEXT)
    assert first.notes
    assert first.faults
    assert contents(read(time="day", labels={"x": "Size"})) == contents(first)
    assert len(parses) == 1


def test_a_stata_file_keeps_its_labels(read, parses, tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 1], "y": [0.5, None, 2]})
    frame.to_stata(tmp_path / "a.dta", variable_labels={"y": "Pay"}, value_labels={"x": {1: "a", 2: "b"}})
    first = read(name="a.dta")
    assert first.labels
    assert first.value_labels
    assert contents(read(name="a.dta")) == contents(first)
    assert len(parses) == 1


def test_other_bytes_of_the_same_size_and_date_are_parsed_and_replace_the_entry(table, tmp_path, folder):
    table("x,y\n1,2\n")
    before = (tmp_path / "data.csv").stat()
    (tmp_path / "data.csv").write_text("x,y\n1,3\n")
    os.utime(tmp_path / "data.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert table()["y"] == [3]
    assert len(list(folder.iterdir())) == 1


def test_other_options_or_other_code_parse_again(table, parses, monkeypatch):
    assert table("x,y\n1,2\n")["y"] == [2]
    assert table(missing=("2",))["y"] == [None]
    monkeypatch.setattr(cache, "installation", lambda: "the next release")
    table()
    assert len(parses) == 3


def test_a_changed_sas_catalogue_is_parsed_and_built_again(parses, tmp_path, monkeypatch):
    """Its labels decide which codes are missing. Only SAS can write one, so its reader is replaced."""
    monkeypatch.setattr("pyreadstat.read_sas7bcat", lambda *_, **__: (None, SimpleNamespace(value_labels={})))
    data = gzip.decompress(Path(__file__).with_name("wages.sas7bdat.gz").read_bytes())
    (tmp_path / "a.sas7bdat").write_bytes(data)
    (tmp_path / "formats.sas7bcat").write_text("old")
    (tmp_path / "a.yaml").write_text("dataset: a.sas7bdat\nmodels: {m: {formula: wage ~ 1}}\n")
    request = Request(tmp_path / "a.yaml", tmp_path / "out", formats=("json",))
    assert [build_one(request).skipped for _ in range(2)] == [False, True]
    (tmp_path / "formats.sas7bcat").write_text("newer")
    assert not build_one(request).skipped
    assert len(parses) == 2


def test_a_file_that_is_saved_while_it_is_parsed_is_not_kept(read, tmp_path, monkeypatch, folder):
    parse = reading._from_files

    def saved_first(*given):
        given[-1].sha256()
        (tmp_path / "data.csv").write_text("x,y\n1,33\n")
        return parse(*given)

    monkeypatch.setattr(reading, "_from_files", saved_first)
    read("x,y\n1,2\n")
    assert not list(folder.iterdir())


@pytest.mark.parametrize("name", ["0.arrow", "source.json"])
@pytest.mark.parametrize("damage", [os.remove, lambda file: os.truncate(file, 100)], ids=["gone", "cut"])
def test_a_damaged_entry_is_made_again(read, parses, folder, name, damage):
    expected = contents(read(TEXT))
    damage(next(folder.glob(f"*/{name}")))
    assert contents(read()) == contents(read()) == expected
    assert len(parses) == 2


def test_the_cache_may_be_deleted_while_its_data_are_in_use(read, folder):
    expected, source = contents(read(TEXT)), read()
    shutil.rmtree(folder)
    assert contents(source) == expected


def test_builds_at_the_same_time_all_get_the_data_and_leave_one_entry(read, folder):
    expected = contents(read(TEXT))
    shutil.rmtree(folder)
    with ThreadPoolExecutor(4) as pool:
        assert all(each == expected for each in pool.map(lambda _: contents(read()), range(8)))
    assert len(list(folder.iterdir())) == 1


def test_the_entries_used_longest_ago_make_room(read, parses, folder, monkeypatch):
    read(TEXT, "a.csv"), read(TEXT, "b.csv")
    (folder / "mine").mkdir()
    for entry in folder.iterdir():
        os.utime(entry, (0, entry.stat().st_mtime - 60))
    monkeypatch.setattr(cache, "MOST_BYTES", 1.1 * sum(file.stat().st_size for file in folder.glob("*/*")))
    read(name="a.csv"), read(TEXT, "c.csv"), read(name="a.csv")
    assert len(parses) == 3
    assert len(list(folder.glob("*-*"))) == 2
    monkeypatch.setattr(cache, "MOST_IDLE_SECONDS", -1)
    read(name="a.csv")
    assert [entry.name for entry in folder.iterdir()] == ["mine"]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
def test_the_folder_is_private_and_is_not_used_otherwise(read, parses, folder):
    read(TEXT)
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    folder.chmod(0o755)
    read()
    assert len(parses) == 2


def test_nothing_is_kept_when_it_is_off(read, parses, monkeypatch, tmp_path):
    monkeypatch.setenv(cache.VARIABLE, "off")
    monkeypatch.chdir(tmp_path)
    read(TEXT), read()
    assert len(parses) == 2
    assert [file.name for file in tmp_path.iterdir()] == ["data.csv"]
