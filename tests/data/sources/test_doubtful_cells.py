"""Cells and rows that read two ways. Each expected value is the one written in the file."""

import json

import pytest

from report.errors import ReportError


def column(*cells, separator=","):
    return f"id{separator}x\n" + "".join(f'{row}{separator}"{cell}"\n' for row, cell in enumerate(cells, 1))


@pytest.mark.parametrize(
    ("cells", "quoted"),
    [
        (["1950", "1939-", "1939-", "2001"], "1939-"),
        (["20", "41", "65-"], "65-"),
        (["20-", "30-", "40-"], "20-"),
        (["0.05-", "0.3", "0.05-", "1.2"], "0.05-"),
        (["413 m", "1.5 b", "426 m", "439 m"], "1.5 b"),
        (["1.5M", "2.5 b", "350K"], "2.5 b"),
        (["1.5 h", "2.5 h", "30 s", "3 h"], "30 s"),
        (["1.5 m", "350000", "2.5 m", "3 m"], "350000"),
        (["1.5万元", "500元", "2.5万元", "3万元"], "500元"),
        (["20.5 c", "71 f", "18 c"], "20.5 c"),
        (["5%", "0.07", "6.5%"], "5%"),
        (["1,3", "2", "2,4", "1"], "1,3"),
        (["1,3", "2,3", "2,4"], "1,3"),
    ],
)
def test_a_mark_that_may_change_the_number_is_a_fault_that_types_settles(read, table, cells, quoted):
    fault = str(read(column(*cells)).faults["x"])
    assert f"data.csv:{cells.index(quoted) + 2}: `x` holds `{quoted}`" in fault
    assert 'types: {"x": text}' in fault
    assert table(column(*cells), types={"x": "text"})["x"] == cells


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["120.00", "12.50-", "80.25"], [120, -12.5, 80.25]),
        (["120", "35-", "7", "300-"], [120, -35, 7, -300]),
        (["12.50-", "80.25-"], [-12.5, -80.25]),
        (["1.5 b", "1.6", "1.7 p"], [1.5, 1.6, 1.7]),
        (["1.5 e", "1.7 p"], [1.5, 1.7]),
        (["1.5 m", "0", "2.5 m"], [1.5, 0, 2.5]),
        (["5%", "0", "3.1", "0.4"], [5, 0, 3.1, 0.4]),
        (["1,3", "2,2", "4,0"], [1.3, 2.2, 4]),
        (["1,3", "2", "1,2,4"], ["1,3", "2", "1,2,4"]),
        (["1, 3", "2", "4"], ["1, 3", "2", "4"]),
    ],
)
def test_marks_that_the_column_explains_are_read(table, cells, expected):
    assert table(column(*cells))["x"] == expected


def test_types_number_reads_doubtful_cells_as_the_message_says(table):
    assert table(column("1950", "1939-", "2001"), types={"x": "number"})["x"] == [1950, -1939, 2001]
    assert table('x,y\n"1,3",0.5\n2,1.5\n', types={"x": "number"})["x"] == [1.3, 2]


def test_choices_in_a_file_of_semicolons_need_more_evidence(read, table):
    assert table(column("1,3", "1,7", "2", "2,3", separator=";"))["x"] == [1.3, 1.7, 2, 2.3]
    assert "choices" in str(read(column("1,3", "1,2", "2,3", "1", "2", "3", separator=";")).faults["x"])


FIRMS = "firm,assets,margin\nBP,280,7.5\nEni,157,6.1\nShell,406,8.2\n"


def test_a_last_row_called_total_that_is_no_sum_needs_rows(read, table):
    with pytest.raises(ReportError, match=r"`rows: 3` to leave it out, or `rows: 4`"):
        read(FIRMS + "Total,283,7.9\n")
    assert table(rows=4)["firm"][-1] == "Total"
    assert table(rows=3)["firm"][-1] == "Shell"


@pytest.mark.parametrize(
    "text",
    [
        FIRMS + "Total,844,7.6\n",
        FIRMS + "Total,2000,100\n",
        FIRMS + "\nTotal,283,7.9\n",
        FIRMS + "合计,283,7.9\n",
        "firm;assets;margin\nBP;1.280,5;7,5\nEni;157;6,1\nShell;406;8,2\nTotal;1.843,5;7,6\n",
        "year,rate\n2001,1.5\n2002,2.5\n2003,2\nTotal,2.1\n",
    ],
)
def test_a_total_is_left_out_though_its_rates_do_not_add_up(read, text):
    assert read(text).frame.collect().height == 3


@pytest.mark.parametrize(
    "notes",
    [
        ",June price is the close of the 3rd,June is estimated",
        ",,estimated",
        ",close,estimated\n,of the 3rd,",
        "Remarks,the close of the 3rd,六月为估计值",
    ],
)
def test_notes_under_the_columns_are_skipped(table, notes):
    clean = "year,price,cpi\n" + "".join(f"{2000 + row},{row}.5,{50 + row}\n" for row in range(6))
    assert table(clean + notes + "\n") == table(clean)


def test_a_word_in_the_last_labelled_row_is_still_a_fault(read):
    assert "withheld" in str(read("year,x\n2000,1.5\n2001,2.5\n2002,3\n2003,withheld\n").faults["x"])


RECORDS = [{"x": 1, "y": 2.5}, {"x": 2, "y": 3.5}]


@pytest.mark.parametrize(
    "reply",
    [
        [{"page": 1, "pages": "6", "per_page": 2}, RECORDS],
        {"count": 9, "offset": 0, "limit": 2, "observations": RECORDS},
        {"count": 9, "next": None, "previous": "/?page=4", "results": RECORDS},
        {"count": 2, "next": "/?cursor=a", "results": RECORDS},
        {"has_more": True, "data": RECORDS},
        {"nextPageToken": "a", "items": RECORDS},
        {"@odata.nextLink": "/more", "value": RECORDS},
        {"data": RECORDS, "meta": {"pagination": {"current_page": 3, "total_pages": 3}}},
        {"data": RECORDS, "links": {"next": "/2"}},
        {"content": RECORDS, "last": False},
        {"features": RECORDS, "exceededTransferLimit": True},
        {"code": 0, "data": {"pageNum": 1, "total": 40, "list": RECORDS}},
    ],
)
def test_one_page_of_several_is_refused_unless_rows_accepts_it(read, table, reply):
    with pytest.raises(ReportError, match=r"(?s)several pages.*`rows: 2`"):
        read(json.dumps(reply), "a.json")
    assert table(name="a.json", rows=2)["x"] == [1, 2]


@pytest.mark.parametrize(
    "reply",
    [
        [{"page": 1, "pages": 1, "per_page": 50, "total": 2}, RECORDS],
        {"has_more": False, "next": None, "data": RECORDS},
        {"total": 600, "lines": RECORDS},
        {"result": {"total": 2, "_links": {"next": "/?offset=100"}, "records": RECORDS}},
        [{**record, "pages": 300, "next": "a"} for record in RECORDS],
    ],
)
def test_a_whole_reply_is_read(table, reply):
    assert table(json.dumps(reply), "a.json")["x"] == [1, 2]


@pytest.mark.parametrize(
    "facts",
    [
        lambda page: {"page": page, "pages": 3},
        lambda page: {"has_more": page < 3},
        lambda _: {"totalCount": 6},
    ],
)
def test_a_glob_must_hold_every_page(read, table, tmp_path, facts):
    for page in (1, 2, 3):
        (tmp_path / f"p{page}.json").write_text(json.dumps({**facts(page), "data": RECORDS}))
    assert table(name="p*.json")["x"] == [1, 2] * 3
    with pytest.raises(ReportError, match="several pages"):
        read(name="p[12].json")


def test_a_glob_skips_only_bookkeeping_files(table, tmp_path):
    for name, value in {"a.csv": 1, "_late.csv": 2, "B.CSV": 3, "~$a.csv": 4, "_temporary/c.csv": 5}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"x\n{value}\n")
    assert sorted(table(name="**/*.csv")["x"]) == [1, 2, 3]


@pytest.mark.parametrize("responses", [1, 2, 3, 9])
@pytest.mark.parametrize(
    "import_codes", ["", ",".join(f'"{{""ImportId"":""Q{n}""}}"' for n in range(4)) + "\n"]
)
def test_a_survey_export_is_typed_however_few_responded(table, responses, import_codes):
    head = "StartDate,Q1,Q2,Q3\nStart Date,How old are you?,Where do you live?,Your income\n" + import_codes
    read = table(head + "2024-03-01 09:30:00,34,Leeds,1.5\n" * responses)
    assert (read["Q1"], read["Q2"], read["Q3"]) == (
        [34] * responses,
        ["Leeds"] * responses,
        [1.5] * responses,
    )


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("Price,Close,Open\nTicker,AAPL,AAPL\nDate,,\n", ["Date", "Close", "Open"]),
        (
            "Price,Low,Low,Open,Open\nTicker,A,B,A,B\nDate,,,,\n",
            ["Date", "Low A", "Low B", "Open A", "Open B"],
        ),
        ("Ticker,AAPL,AAPL\nPrice,Close,Open\nDatetime,,\n", ["Datetime", "Close", "Open"]),
    ],
)
def test_the_date_column_of_yfinance_has_its_own_name(table, head, names):
    read = table(head + "".join(f"2024-01-0{day}{',1.5' * len(names[1:])}\n" for day in range(2, 9)))
    assert (list(read), len(read[names[0]])) == (names, 7)
