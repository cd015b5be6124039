"""Each format gives back what another library wrote into it."""

import gzip
import hashlib
import json
import zipfile
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import polars as pl
import pyreadstat
import pytest
import xlwt

from report.errors import ReportError

EXPECTED = {"year": [1970, 1971], "income": [751.6, None], "name": ["a", "b"]}
RECORDS = pl.DataFrame(EXPECTED).to_dicts()
ROWS = [list(EXPECTED), *(list(record.values()) for record in RECORDS)]


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_titled_sheet_keeps_every_digit_and_its_dates(table, tmp_path):
    rows = [
        [],
        [None, "Title"],
        [None, "day", "x", "code"],
        [None, date(2020, 1, 2), 1.234567890123e-8, "007"],
    ]
    rows += [
        [None, date(2020, 1, 3), "1,200.5", "010"],
        [None, date(2020, 1, 4), "#N/A", "011"],
        [None, "Source: us"],
    ]
    save_workbook(tmp_path / "a.xlsx", Data=rows)
    assert table(name="a.xlsx") == {
        "day": [date(2020, 1, day) for day in (2, 3, 4)],
        "x": [1.234567890123e-8, 1200.5, None],
        "code": ["007", "010", "011"],
    }


def test_a_true_number_is_not_read_by_the_commas_of_text_cells(table, tmp_path):
    save_workbook(tmp_path / "a.xlsx", Data=[["x", "y"], [1.234, "2,5"], [2.345, "3,5"]])
    assert table(name="a.xlsx") == {"x": [1.234, 2.345], "y": [2.5, 3.5]}


def test_a_cell_error_is_a_fault_at_the_sheets_own_row(read, tmp_path):
    save_workbook(tmp_path / "a.xlsx", Data=[[], [], ["x", "y"], [1, 2], [3, "#DIV/0!"], [5, 6]])
    assert "a.xlsx [Data]:5: `y` holds `#DIV/0!`" in str(read(name="a.xlsx").faults["y"])


def test_a_cover_sheet_is_passed_over_and_sheet_chooses_another(read, table, tmp_path):
    sheets = {"Empty": [], "About": [["Read me"], ["Version", 2]], "Data": ROWS, "2020": [["z"], [1]]}
    save_workbook(tmp_path / "a.xlsx", **sheets)
    assert table(name="a.xlsx") == EXPECTED
    assert "“Data” was read" in str(read(name="a.xlsx").notes[0])
    assert table(name="a.xlsx", sheet=2020) == table(name="a.xlsx", sheet=4) == {"z": [1]}
    with pytest.raises(ReportError, match="Did you mean `Data`"):
        read(name="a.xlsx", sheet="Dat")


def test_merged_cells_name_columns_and_label_rows(table, tmp_path):
    book = openpyxl.Workbook()
    rows = [
        ["Title"],
        ["area", "year", "income"],
        [None, None, "town", "farm"],
        ["A", 2019, 1, 2],
        [None, 2020, 3, 4],
    ]
    for row in [*rows, ["B", 2019, 5, 6]]:
        book.active.append([None, *row])
    for cells in ("B1:E1", "B2:B3", "C2:C3", "D2:E2", "B4:B5"):
        book.active.merge_cells(cells)
    book.save(tmp_path / "a.xlsx")
    assert table(name="a.xlsx") == {
        "area": ["A", "A", "B"],
        "year": [2019, 2020, 2019],
        "town": [1, 3, 5],
        "farm": [2, 4, 6],
    }


def test_the_old_excel_format(table, tmp_path):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate([["Title"], *ROWS]):
        for position, cell in enumerate(cells):
            sheet.write(row, position, cell)
    book.save(tmp_path / "a.xls")
    assert table(name="a.xls") == EXPECTED


@pytest.mark.parametrize("has_stray_space", [False, True])
def test_an_opendocument_sheet(table, tmp_path, has_stray_space):
    word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    number = '<table:table-cell office:value-type="float" office:value="{}"/>'
    cells = {str: word, int: number, float: number, type(None): "<table:table-cell/>"}
    rows = ("".join(cells[type(cell)].format(cell) for cell in row) for row in ROWS)
    sheet = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    if has_stray_space:
        gap = '<table:table-row table:number-rows-repeated="9000"><table:table-cell/></table:table-row>'
        space = '<table:table-cell table:number-columns-repeated="16383"/>' + word.format("<text:s/>")
        sheet += f"{gap}<table:table-row>{space}</table:table-row>"
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml", f'<office:body><table:table table:name="Data">{sheet}</table:table></office:body>'
        )
    assert table(name="a.ods") == EXPECTED


def test_text_saved_under_a_workbooks_name_is_read(table):
    assert table("x\ty\n1\t2\n", name="a.xls") == {"x": [1], "y": [2]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", json.dumps(RECORDS)),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", "[" + ",\n".join(map(json.dumps, RECORDS)) + "]"),
        ("a.json", json.dumps(EXPECTED)),
        ("a.json", json.dumps(ROWS).replace("],", "],\n")),
        ("a.json", json.dumps({"count": 2, "observations": RECORDS})),
        ("a.json", json.dumps([{"page": 1}, RECORDS])),
        ("a.json", json.dumps({"columns": ROWS[0], "data": ROWS[1:]})),
        ("a.jsonl", "\n".join(map(json.dumps, RECORDS))),
        ("a.jsonl.gz", gzip.compress("\n".join(map(json.dumps, RECORDS)).encode(), mtime=0)),
    ],
)
def test_the_usual_shapes_of_json(table, name, content):
    assert table(content, name) == EXPECTED


def test_json_objects_are_flattened_and_late_keys_kept(table):
    assert table('{"a": {"b": 1}}\n{"a": {"b": 2}, "c": true}', "a.jsonl") == {
        "a.b": [1, 2],
        "c": [None, True],
    }


@pytest.mark.parametrize("memory_bytes", [1, 1 << 20])
def test_a_key_may_first_appear_in_a_later_batch(table, monkeypatch, memory_bytes):
    monkeypatch.setattr("report.data.sources.readers.records.BATCH_CELLS", 2)
    monkeypatch.setattr("report.data.sources.readers.records._MEMORY_BYTES", memory_bytes)
    records = [{"a": 1}, {"a": 2}, {"b": "x", "a": 3}, {}]
    assert table(json.dumps(records), "a.json") == {"a": [1, 2, 3, None], "b": [None, None, "x", None]}


def test_json_is_parsed_once(table, monkeypatch):
    parsed = []
    monkeypatch.setattr(
        "report.data.sources.readers.records.from_json",
        lambda text, **_: parsed.append(text) or json.loads(text),
    )
    text = json.dumps(RECORDS)
    assert table(text, "a.json") == EXPECTED
    assert parsed.count(text) == 1


@pytest.mark.parametrize("write", ["write_parquet", "write_ipc", "write_ipc_stream"])
def test_columnar_types_are_narrowed_to_a_few(read, tmp_path, write):
    columns = {
        "small": pl.Series([100, 2], dtype=pl.Int8),
        "nan": pl.Series([0.5, float("nan")], dtype=pl.Float32),
        "exact": [Decimal("1.25"), None],
        "kind": pl.Series(["a", "b"], dtype=pl.Categorical),
        "list": [[1], [2]],
    }
    getattr(pl.DataFrame(columns), write)(tmp_path / "a [1].arrow")
    source = read(name="a [1].arrow")
    assert source.frame.collect_schema().dtypes() == [pl.Int64, pl.Float64, pl.Float64, pl.String]
    assert source.frame.collect().rows() == [(100, 0.5, 1.25, "a"), (2, None, None, "b")]
    assert "list" in str(source.notes[0])


def test_types_and_missing_apply_to_parquet(table, tmp_path):
    pl.DataFrame({"x": ["1,200", "3"], "y": [-99, 1], "z": [1, 2]}).write_parquet(tmp_path / "a.parquet")
    read = table(name="a.parquet", types={"x": "number", "z": "text"}, missing=("-99",))
    assert read == {"x": [1200, 3], "y": [None, 1], "z": ["1", "2"]}


def test_typed_text_keeps_its_spelling_and_an_enum_its_missing_marks(table, tmp_path):
    answer = pl.Series(["yes", "refused"], dtype=pl.Enum(["yes", "refused"]))
    frame = pl.DataFrame({"version": ["1.0", "1"], "zip": [1001.0, 2.5], "answer": answer})
    frame.write_parquet(tmp_path / "a.parquet")
    read = table(name="a.parquet", types={"version": "text", "zip": "text"}, missing=("refused",))
    assert read == {"version": ["1.0", "1"], "zip": ["1001", "2.5"], "answer": ["yes", None]}


def test_a_missing_mark_that_a_later_file_declares_is_missing(table, tmp_path):
    (tmp_path / "a1.csv").write_text("year,x\n1990,1.5\n1991,2.5\n")
    (tmp_path / "a2.csv").write_text(
        "Missing data are indicated by -99.99.\n\nyear,x\n1992,-99.99\n1993,3.5\n"
    )
    assert table(name="a*.csv")["x"] == [1.5, 2.5, None, 3.5]


def test_a_partitioned_folder_gives_its_keys_as_columns(table, tmp_path):
    for year, code, x in ((9, "007", 1), (10, "010", 2.5)):
        (folder := tmp_path / f"parts/year={year}/code={code}").mkdir(parents=True)
        pl.DataFrame({"x": [x]}).write_parquet(folder / "0.parquet")
    (tmp_path / "parts/_SUCCESS").touch()
    expected = {"x": [1, 2.5], "year": [9, 10], "code": ["007", "010"]}
    assert table(name="parts") == table(name="parts/**/*.parquet") == expected


def test_a_glob_stacks_files_by_column_name(read, table, tmp_path):
    (tmp_path / "a2.csv").write_text("x,y\n1,2\n")
    (tmp_path / "a10.csv").write_text("Title\ny;x\n4.5;3\n")
    assert table(name="a*.csv") == {"x": [1, 3], "y": [2, 4.5]}
    (tmp_path / "a3.csv").write_text("x,z\n1,2\n")
    with pytest.raises(ReportError, match=r"a3\.csv:1: this file's columns"):
        read(name="a*.csv")


@pytest.mark.parametrize(
    ("name", "write"), [("a.dta", pyreadstat.write_dta), ("a.sav", pyreadstat.write_sav)]
)
def test_stata_and_spss_bring_their_labels(read, tmp_path, name, write):
    frame = pl.DataFrame({"wage": [1.5, None], "sex": [0, 1]})
    write(
        frame,
        tmp_path / name,
        column_labels=["时薪", None],
        variable_value_labels={"sex": {0: "man", 1: "woman"}},
    )
    source = read(name=name)
    assert source.frame.collect().rows() == [(1.5, 0), (None, 1)]
    assert (source.labels, source.value_labels) == ({"wage": "时薪"}, {"sex": {0: "man", 1: "woman"}})


def test_statas_quarters_and_months_count_from_1960(table, tmp_path):
    frame = pl.DataFrame({"q": [-1, 140], "m": [0, 721]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_format={"q": "%tq", "m": "%tm"})
    assert table(name="a.dta") == {
        "q": [date(1959, 10, 1), date(1995, 1, 1)],
        "m": [date(1960, 1, 1), date(2020, 2, 1)],
    }


def test_a_sas_file_brings_its_dates_and_labels(read):
    """R's haven wrote the file, as pyreadstat cannot."""
    source = read(gzip.decompress(Path(__file__).with_name("wages.sas7bdat.gz").read_bytes()), "a.sas7bdat")
    rows = [(1.5, "a", date(2020, 1, 31)), (None, "b", date(2020, 2, 29)), (2.25, "c", None)]
    assert (source.frame.collect().rows(), source.labels) == (rows, {"wage": "Hourly wage"})


def test_sas_transport_brings_its_labels(read, tmp_path):
    pyreadstat.write_xport(pl.DataFrame({"wage": [1.5]}), tmp_path / "a.xpt", column_labels=["Hourly wage"])
    source = read(name="a.xpt")
    assert (source.frame.collect().rows(), source.labels) == ([(1.5,)], {"wage": "Hourly wage"})


@pytest.mark.parametrize("name", ["a.parquet", "a.arrow", "a.dta", "a.sav", "a.sas7bdat", "a.json", "a.xlsx"])
def test_a_damaged_file_is_our_own_error(read, name):
    with pytest.raises(ReportError, match=name):
        read(b"PK\x03\x04 cut" if name == "a.xlsx" else b"{ cut short", name)


def test_the_origin_holds_the_files_sha256(read):
    assert read("x\n1\n").origin.sha256() == hashlib.sha256(b"x\n1\n").hexdigest()


def test_a_misspelt_path_names_its_neighbour(read):
    read("x\n1\n", "income.csv")
    with pytest.raises(ReportError, match=r"Did you mean `income\.csv`"):
        read(name="incme.csv")
