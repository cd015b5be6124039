"""Cells as they are typed. Each expected value is the one written in the cell."""

from datetime import date, datetime

import pytest

from report.errors import ReportError


def column(*cells, separator=","):
    return f"id{separator}x\n" + "".join(f'{row}{separator}"{cell}"\n' for row, cell in enumerate(cells, 1))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234.5", "12", "1,000,000"], [1234.5, 12, 1e6]),
        (["1,200", "13"], [1200, 13]),
        (["1.234,5", "0,25", "1.000"], [1234.5, 0.25, 1000]),
        (["0,125", "1,250"], [0.125, 1.25]),
        (["1\xa0234,5", "2\u202f000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "$-4", "($5.5)", "$ (6)"], [1200.5, -3, -4, -5.5, -6]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["2.27%", "-0.62 %", "(1.5%)"], [2.27, -0.62, -1.5]),
        (["−1.5", "2.5-", "+3", "１２．５"], [-1.5, -2.5, 3, 12.5]),
        (["2850 d", ": c", "3.1 bep", "4(P)", "5 [r]", "6*", "(r)7"], [2850, None, 3.1, 4, 5, 6, 7]),
        (["153.4E", "r 104.5", "2.5p"], [153.4, 104.5, 2.5]),
        (["Inf", "-Inf", "1"], [float("inf"), float("-inf"), 1]),
        (["1970", "1971", "1971-Q1"], ["1970", "1971", "1971-Q1"]),
        (["1.5e3", "2E-2", ".5", "3."], [1500, 0.02, 0.5, 3]),
        (
            ["1", "", "NA", "NaN", "#N/A", "null", ".", "..", "...", "-", ":", "n/a", "—", "…"],
            [1] + [None] * 13,
        ),
        (["1.5M", "350.25K", "2B"], [1.5e6, 350250, 2e9]),
        (["1.5万", "2亿"], [15000, 2e8]),
        (["1.5 kg", "2 kg"], [1.5, 2]),
        (["1970年", "1971年"], [1970, 1971]),
        (["TRUE", "false", "NA"], [True, False, None]),
        (["NA", "NO", ""], ["NA", "NO", None]),
        (["000001", "600000"], ["000001", "600000"]),
        (["110101199003071234", "110101199003071235"], ["110101199003071234", "110101199003071235"]),
        (["1班", "2班"], ["1班", "2班"]),
        (["18-24", "25-34", "65+"], ["18-24", "25-34", "65+"]),
        (["600000.SH", "600001.SH"], ["600000.SH", "600001.SH"]),
        (["Zu\u0308rich", "New\xa0York"], ["Zürich", "New York"]),
        (["1995Q1", "1995Q4", "NA"], [date(1995, 1, 1), date(1995, 10, 1), None]),
        (["31/12/2020", "01/02/2021"], [date(2020, 12, 31), date(2021, 2, 1)]),
        (["01/02/2020", "02/03/2020"], ["01/02/2020", "02/03/2020"]),
        (["2020-01-05 10:30", "2020-01-06"], [datetime(2020, 1, 5, 10, 30), datetime(2020, 1, 6)]),
        (["2010-11", "2011-12"], ["2010-11", "2011-12"]),
    ],
)
def test_cells_read_as_written(table, cells, expected):
    assert table(column(*cells))["x"] == expected


@pytest.mark.parametrize(
    "stray", ["85o.5", "about 12", "12²", "1.5M", "3 bn", "5 kg", "<5", "1,23", "1.2.3", "#DIV/0!", "(5"]
)
@pytest.mark.parametrize("row", [0, 2, 4])
def test_a_stray_word_is_a_fault_that_quotes_the_cell(read, stray, row):
    cells = ["1.5", "2.5", "3.5", "4.5"]
    cells.insert(row, stray)
    source = read(column(*cells))
    assert f"data.csv:{row + 2}: `x` holds `{stray}`" in str(source.faults["x"])
    assert "id" not in source.faults


def test_a_word_that_outnumbers_the_numbers_still_makes_no_factor(read):
    assert "withheld" in str(read(column("1.5", "2.5", "3", "4", *["withheld"] * 6)).faults["x"])


def test_two_currencies_in_a_column_are_a_fault(read):
    assert "€7" in str(read(column("$5", "$6", "€7")).faults["x"])


@pytest.mark.parametrize(("text", "separator"), [("1.234", ";"), ("1,234", ";"), ("1,234", "\t")])
def test_a_mark_that_reads_two_ways_needs_decimal(read, table, text, separator):
    file = column(text, text, separator=separator)
    assert "decimal:" in str(read(file).faults["x"])
    mark, other = (".", ",") if "." in text else (",", ".")
    assert table(file, decimal=mark)["x"] == [1.234, 1.234]
    assert table(file, decimal=other)["x"] == [1234, 1234]


def test_points_that_look_like_thousands_need_decimal_in_any_file(read, table):
    file = column("950", "1.200", "12.345", separator="\t")
    assert "decimal:" in str(read(file).faults["x"])
    assert table(file, decimal=",")["x"] == [950, 1200, 12345]


def test_another_column_settles_the_decimal_mark(table):
    assert table("a;b\n1.234;0,5\n2.000;1,5\n")["a"] == [1234, 2000]
    assert table("a;b\n1.234;0.5\n2.000;1.5\n")["a"] == [1.234, 2]


def test_missing_adds_words_and_numbers(table):
    assert table(column("1.5", "-99.00", "refused"), missing=("-99", "refused"))["x"] == [1.5, None, None]


@pytest.mark.parametrize(
    ("cells", "kind", "expected"),
    [
        (["007", "010"], "number", [7, 10]),
        (["1", "2", "3+"], "text", ["1", "2", "3+"]),
        (["yes", "No"], "logical", [True, False]),
        (["19670131", "19670228"], "date", [date(1967, 1, 31), date(1967, 2, 28)]),
    ],
)
def test_types_overrides_the_guess_whatever_the_case_of_the_name(table, cells, kind, expected):
    assert table(column(*cells), types={"X": kind})["x"] == expected


def test_types_must_name_a_column(read):
    with pytest.raises(ReportError, match="`types` names `z`"):
        read(column("1"), types={"z": "text"})


def test_date_format_settles_dates_that_read_two_ways(table):
    assert table(column("01/02/2020"), date_format="%d/%m/%Y")["x"] == [date(2020, 2, 1)]


def test_what_was_stripped_is_stated(read):
    notes = " ".join(map(str, read(column("1,200.5 p", "..", "(3)")).notes))
    for fact in ("One cell was read as missing: “..”", "Thousands", "“p”", "negative"):
        assert fact in notes


def test_missing_marks_may_be_given_for_one_column(table):
    read = table("age,Income\n99,99\n30,refused\n41,7\n", missing_by_column={"income": ("99", "refused")})
    assert read == {"age": [99, 30, 41], "Income": [None, None, 7]}
