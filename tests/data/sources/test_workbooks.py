"""Workbooks as programs and people leave them: formulas with no result, stray cells, lists of contents."""

import struct
from datetime import date, datetime

import openpyxl
import pytest
import xlsxwriter
import xlwt

from report.data.sources.readers.xlsx import open_xlsx
from report.errors import ReportError

ROWS = [["x", "y"], [1, 2.5], [2, 3.5], [3, 5.5]]
EXPECTED = {"x": [1, 2, 3], "y": [2.5, 3.5, 5.5]}


def by_openpyxl(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)


def by_xlsxwriter(path, **sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for index, row in enumerate(rows):
                sheet.write_row(index, 0, row)


@pytest.mark.parametrize("save", [by_openpyxl, by_xlsxwriter])
@pytest.mark.parametrize(
    ("rows", "faults"),
    [
        ([*ROWS[:2], [2, "=A3*2"], ROWS[3]], {"y": "B3"}),
        ([["x", "y"], [1, "=A2"], [2, "=A3"]], {"y": "B2"}),
        ([*ROWS, ["=A4+1", "=B4+1"]], {"x": "A5", "y": "B5"}),
    ],
)
def test_a_formula_never_calculated_is_a_fault_of_its_column(read, tmp_path, save, rows, faults):
    save(tmp_path / "a.xlsx", Data=rows)
    found = read(name="a.xlsx").faults
    assert found.keys() == faults.keys()
    assert all(f"formula in cell {cell} that was never" in str(found[name]) for name, cell in faults.items())


@pytest.mark.parametrize("save", [by_openpyxl, by_xlsxwriter])
@pytest.mark.parametrize("total", [["Total", "=SUM(B4:B6)"], ["=SUM(A4:A6)", "=SUM(B4:B6)"]])
def test_a_formula_outside_the_data_is_no_fault(table, tmp_path, save, total):
    save(tmp_path / "a.xlsx", Data=[["=TODAY()"], [], *ROWS, total])
    assert table(name="a.xlsx") == EXPECTED


def test_a_formula_with_a_result_is_that_result_even_zero(table, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "y"])
        for row in (1, 2):
            sheet.write(row, 0, row)
            sheet.write_formula(row, 1, f"=A{row + 1}-1", value=row - 1)
    assert table(name="a.xlsx") == {"x": [1, 2], "y": [0, 1]}


@pytest.mark.parametrize("text", [" ", "`"])
@pytest.mark.parametrize("place", ["XFD9000", "XFD1048576", "C1048576"])
def test_a_stray_cell_far_away_costs_nothing(table, tmp_path, place, text):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("Data")
        for index, row in enumerate(ROWS):
            sheet.write_row(index, 0, row)
        sheet.write(place, text)
    cells = open_xlsx((tmp_path / "a.xlsx").read_bytes()).cells("Data")
    assert sum(len(row) for _, row in cells.rows()) < 100
    assert table(name="a.xlsx") == EXPECTED


def test_a_closed_up_sheet_keeps_its_own_row_numbers_and_merged_cells(read, tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet("Data")
        for index, row in enumerate([["area", "x"], [None, 1], [None, 2], ["B", "oops"], ["C", 4], ["D", 5]]):
            sheet.write_row(20 + index, 9, row)
        sheet.merge_range("J22:J23", "A")
        sheet.write("XFD9000", " ")
    source = read(name="a.xlsx")
    assert source.frame.collect()["area"].to_list() == ["A", "A", "B", "C", "D"]
    assert "[Data]:24:" in str(source.faults["x"])


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("Contents", [["Table", "Rows"], ["Wages", 30], ["Prices", 12]]),
        ("目录", [["序号", "表名", "页码"], [1, "工资", 1], [2, "物价", 5]]),
        ("Index", [["Title", "Rows"], ["Wages by region", 30], ["Prices by month", 12]]),
        ("First", [["Sheet", "Updated"], ["Wages", date(2020, 1, 2)], ["Prices", date(2020, 1, 1)]]),
        ("First", [["No.", "Title", "Page"], [1, "Wages by region", 2], [2, "Prices by month", 7]]),
    ],
)
def test_a_list_of_contents_is_passed_over(table, tmp_path, name, rows):
    by_openpyxl(tmp_path / "a.xlsx", **{name: rows}, Wages=ROWS, Prices=[["z"], [1]])
    assert table(name="a.xlsx") == EXPECTED


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("Index", [["year", "level"], [2019, 100], [2020, 104]]),
        ("All", [["area", "people", "firms"], ["North", 50, 3], ["South", 20, 7]]),
    ],
)
def test_data_that_resemble_contents_are_still_chosen(table, tmp_path, name, rows):
    by_openpyxl(tmp_path / "a.xlsx", **{name: rows}, North=ROWS, South=ROWS)
    assert list(table(name="a.xlsx")) == rows[0]


def test_an_xls_file_gives_dates_logicals_errors_and_merged_cells(read, tmp_path):
    book = xlwt.Workbook()
    book.add_sheet("Hidden").visibility = 1
    sheet, dated = book.add_sheet("Data"), xlwt.easyxf(num_format_str="yyyy-mm-dd")
    for column, name in enumerate(["area", "day", "moment", "yes", "x"], 1):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 1, 1, "北京")
    for row in (1, 2):
        sheet.write(row, 2, date(2020, 1, row), dated)
        sheet.write(row, 3, datetime(2020, 1, row, 9, 30), dated)
        sheet.write(row, 4, row == 1)
    sheet.write(1, 5, 0.1)
    sheet.row(2).set_cell_error(5, 0x2A)  # #N/A
    book.save(tmp_path / "a.xls")
    assert read(name="a.xls").frame.collect().rows() == [
        ("北京", date(2020, 1, 1), datetime(2020, 1, 1, 9, 30), True, 0.1),
        ("北京", date(2020, 1, 2), datetime(2020, 1, 2, 9, 30), False, None),
    ]


def test_an_xls_file_with_its_directory_out_of_order_is_read(read, table, tmp_path):
    """Some exporters link the container's entries in any order, against its specification."""
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(ROWS):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "a.xls")
    content = bytearray((tmp_path / "a.xls").read_bytes())
    entry = content.index("Workbook".encode("utf-16-le"))
    name = "\5SummaryInformation\0".encode("utf-16-le")
    content[entry + 128 : entry + 195] = struct.pack("<64sHB", name, len(name), 2)
    content[entry + 68 : entry + 72] = struct.pack("<i", 2)  # The longer name, as the left sibling.
    assert table(bytes(content), "a.xls") == EXPECTED
    with pytest.raises(ReportError, match="cannot be read as a workbook"):
        read(bytes(content[:600]), "a.xls")


def test_an_excel_2_sheet_with_no_container_is_read(table):
    def record(code, body):
        return struct.pack("<HH", code, len(body)) + body

    def cell(row, column, value):
        place = struct.pack("<HH3x", row, column)
        if isinstance(value, str):
            return record(4, place + bytes([len(value)]) + value.encode())
        return record(3, place + struct.pack("<d", value))

    cells = b"".join(cell(r, c, value) for r, row in enumerate(ROWS) for c, value in enumerate(row))
    assert table(record(9, struct.pack("<HH", 2, 16)) + cells + record(10, b""), "a.xls") == EXPECTED
