"""Tables as they are saved. Each expected value is the one typed into the file."""

import gzip

import pytest

from report.errors import ReportError

HEADER = "year,income,spent\n"
BODY = "1970,751.6,672.1\n1971,779.2,696.8\n1972,810.3,737.1\n1973,864.7,767.9\n"
CLEAN = HEADER + BODY
EXPECTED = {
    "year": [1970, 1971, 1972, 1973],
    "income": [751.6, 779.2, 810.3, 864.7],
    "spent": [672.1, 696.8, 737.1, 767.9],
}
SAVED = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled carriage returns": CLEAN.replace("\n", "\r\r\n"),
    "no last line end": CLEAN.strip(),
    "dos end of file": CLEAN + "\x1a",
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", " | "),
    "full-width commas": CLEAN.replace(",", "，"),
    "one space": CLEAN.replace(",", " "),
    "aligned": "  year    income spent\n" + BODY.replace(",", "    "),
    "aligned with a ruler": "Table 1 Income and spending\n\nyear  income  spent\n----  ------  -----\n"
    + BODY.replace(",", "   "),
    "markdown": "| year | income | spent |\n|---|---|---|\n"
    + "".join(f"| {row.replace(',', ' | ')} |\n" for row in BODY.split()),
    "german": CLEAN.replace(",", ";").replace(".", ","),
    "german with commas in the title": "Income, spending, and more\n"
    + CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "padded": CLEAN.replace(",", " , "),
    "quoted after spaces": "".join('"' + row.replace(",", '", "') + '"\n' for row in CLEAN.split()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators under the header alone": HEADER + BODY.replace("\n", ",\n"),
    "empty first column": "".join(f",{row}\n" for row in CLEAN.split()),
    "blank rows": CLEAN.replace("\n", "\n,,\n   \n"),
    "title": "Income and spending\n\n" + CLEAN,
    "padded title": "Table 1,,\n,,Unit: billions\n" + CLEAN,
    "title with many commas": "Income, spending, saving, and more, 1970-73\n" + CLEAN,
    "title as wide as the table": "Source: BEA, Table 2, line 4\n" + CLEAN,
    "details": "Country,USA\nBase year,1972\nRows,4\n\n" + CLEAN,
    "comments": "# Exported: 2024-01-05\n" + CLEAN.replace("1972", "# revised\n1972"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "groups": "Period,Amounts,\n" + CLEAN,
    "units": HEADER + ",billion $,billion $\n" + BODY,
    "units in brackets": HEADER + "(y),(bn),(bn 1972)\n" + BODY,
    "dashes for units": HEADER + ",-,-\n" + BODY,
    "fred-md": HEADER + "Transform:,5,5\n" + BODY,
    "a heading among the rows": CLEAN.replace("1972", ",Addenda:\n1972"),
    "commented header": "# My data\n# " + CLEAN.replace(",", "  "),
    "column numbers": HEADER + "(1),(2),(3)\n" + BODY,
    "csmar": HEADER + "年份,收入,支出\n没有单位,元,元\n" + BODY,
    "wind": HEADER + "频率,年,年\n单位,亿元,亿元\n指标ID,M0001,M0002\n" + BODY + "\n数据来源：Wind,,\n",
    "footnotes": CLEAN + "Source: BEA, 1984\n(1) Revised, in part, in 1985, twice\n",
    "numbered footnotes": CLEAN + '\nFootnotes:\n1,"Revised"\n2,"Provisional"\n',
    "total": CLEAN + "Total,3205.8,2873.9\n",
    "total and note": CLEAN + "合计,3205.8,2873.9\n注：亿元,,\n",
    "unlabelled total": CLEAN + ",3205.8,2873.9\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_table_reads_as_the_clean_one(table, way):
    assert table(SAVED[way]) == EXPECTED


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("gbk", "年份,收入,消费"),
        ("gbk", "月份,销售额,x"),
        ("big5", "年份,可支配收入,個人消費"),
        ("big5", "年度,股票,報酬率"),
        ("cp1252", "année,dépenses,revenu"),
        ("cp1252", "Jahr,Größe,Straße"),
        ("cp1252", "year,price €,£"),
        ("utf-8", "年,é,x"),
    ],
)
def test_short_names_above_many_digits_are_decoded(table, encoding, names):
    assert list(table(f"{names}\n{BODY * 100}".encode(encoding))) == names.split(",")


def test_encoding_overrides_the_guess(table):
    assert list(table(f"год,доход,x\n{BODY}".encode("cp1251"), encoding="cp1251")) == ["год", "доход", "x"]


def test_what_was_skipped_is_stated(read):
    notes = " ".join(
        map(str, read("My title\n" + HEADER + ",$,$\n" + BODY + "\nTotal,1,2\nSource: BEA").notes)
    )
    for fact in (
        "on line 2",
        "My title",
        "Line 3 describes",
        "One blank row",
        "Line 9 is a total",
        "Line 10, below",
    ):
        assert fact in notes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Title\nregion,2019,2020\nA,2001,3\nB,4,5\n",
            {"region": ["A", "B"], "2019": [2001, 4], "2020": [3, 5]},
        ),
        ("region,2020\nA,1.5\nB,2\n", {"region": ["A", "B"], "2020": [1.5, 2]}),
        (
            "name,born,died\nA,1901,1950\nB,1920,1980\n",
            {"name": ["A", "B"], "born": [1901, 1920], "died": [1950, 1980]},
        ),
        ("0,1,2\n1.5,2,3\n4,5,9\n", {"0": [1.5, 4], "1": [2, 5], "2": [3, 9]}),
        ('"","x"\n"1",5\n"2",6\n', {"V1": [1, 2], "x": [5, 6]}),
        ('"x" "y"\n"a b" 5 1\n"c" 6 2\n', {"V1": ["a b", "c"], "x": [5, 6], "y": [1, 2]}),
        (
            "state      gdp\nNew York   1,234.5\nOhio       567.8\n",
            {"state": ["New York", "Ohio"], "gdp": [1234.5, 567.8]},
        ),
        ("city\nNew York\nOslo\nSan Jose\n", {"city": ["New York", "Oslo", "San Jose"]}),
        ("x\n1\n2\n", {"x": [1, 2]}),
        ("x,y\n1,2\n", {"x": [1], "y": [2]}),
        ("A title\nname,kind\na,b\nc,\n", {"name": ["a", "c"], "kind": ["b", None]}),
        ("tags,x\na|b,1\nc|d,2\n", {"tags": ["a|b", "c|d"], "x": [1, 2]}),
        (
            'item,x\n5" nail,1\n"a, ""b""\nc",2\n7" nail,3\n',
            {"item": ['5" nail', 'a, "b"\nc', '7" nail'], "x": [1, 2, 3]},
        ),
        (
            "place,x,y\nA,,\nB,1,2\nC,3,4\nD,,\n",
            {"place": list("ABCD"), "x": [None, 1, 3, None], "y": [None, 2, 4, None]},
        ),
        ("sex,x\nMen,1\nTotal,3\nMen,2\nTotal,5\n", {"sex": ["Men", "Total"] * 2, "x": [1, 3, 2, 5]}),
        (
            "source,x,y\nA,1,2\nB,5,6\nNotes,3,4\n",
            {"source": ["A", "B", "Notes"], "x": [1, 5, 3], "y": [2, 6, 4]},
        ),
        ("a,x\nA,1\n\nB,2\n\nC,\n", {"a": ["A", "B", "C"], "x": [1, 2, None]}),
        (",gdp\n1970,2000\n1971,2005\n", {"V1": [1970, 1971], "gdp": [2000, 2005]}),
        (
            "Missing data are indicated by -99.99 or -999.\n\n,Food\n192607,-99.99\n192608,2.5\n",
            {"V1": [192607, 192608], "Food": [None, 2.5]},
        ),
        ("id,x\n#1,5\n#2,6\n", {"id": ["#1", "#2"], "x": [5, 6]}),
        (
            "地区,收入,,支出,\n,城镇,农村,城镇,农村\n甲,1,2,3,4\n乙,5,6,7,8\n",
            {
                "地区": ["甲", "乙"],
                "收入 城镇": [1, 5],
                "收入 农村": [2, 6],
                "支出 城镇": [3, 7],
                "支出 农村": [4, 8],
            },
        ),
        (
            "area,gdp,,jobs,\n,2019,2020,2019,2020\nA,1,2,3,4\nB,5,6,7,8\n",
            {
                "area": ["A", "B"],
                "gdp 2019": [1, 5],
                "gdp 2020": [2, 6],
                "jobs 2019": [3, 7],
                "jobs 2020": [4, 8],
            },
        ),
        (
            '"Title","GDP"\n"CDID","ABMI"\n"PreUnit","£"\n"Unit","m"\n"Release date","12-05-2020"\n'
            '"Important notes",\n"1955","10"\n"1956","12"\n"1957","15"\n',
            {"Title": [1955, 1956, 1957], "GDP": [10, 12, 15]},
        ),
        (
            "Series Id:,LNS14000000\nYears:,2019 to 2020\n\nYear,Jan,Feb\n2019,4.0,3.8\n2020,3.5, \n",
            {"Year": [2019, 2020], "Jan": [4, 3.5], "Feb": [3.8, None]},
        ),
    ],
)
def test_awkward_tables_keep_every_row_and_name(table, text, expected):
    assert table(text) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (CLEAN.replace("810.3", "8,10.3"), ["data.csv:4", "4 cells", "737.1"]),
        (CLEAN.replace("810.3,", ""), ["data.csv:4", "2 cells", "1972, 737.1"]),
        (CLEAN + "1974,857.5", ["data.csv:6", "2 cells"]),
        (CLEAN + "1974,8,57.5,1", ["data.csv:6", "4 cells"]),
        (CLEAN.replace("\n", ",\n").replace("810.3", "8,10.3"), ["data.csv:4", "737.1"]),
        ("year,income\n1970,751,6\n1971,779,2\n", ["data.csv:2", "3 cells"]),
        ('a,b\n"x\ny",1\nz,2,3\nw,4\n', ["data.csv:4"]),
        (CLEAN.replace("779.2", '"779.2'), ["data.csv:3", "quotation mark"]),
        (CLEAN + CLEAN, ["data.csv:6", "rows: 4"]),
        (CLEAN + "\nAnnual figures\n" + CLEAN, ["rows: 4"]),
        (CLEAN + "\nPrices,,\nyear,cpi,ppi\n" + BODY, ["rows: 4"]),
        ("area,2019,2020\nA,1,2\nB,3,4\n\nJobs,,\narea,2019,2020\nA,5,6\n", ["rows: 2"]),
        (BODY, ["header_row: 0", "header_row: 1"]),
        ("A,1.5,2\nB,2.5,3\n", ["header_row: 0"]),
        ("area,gdp,jobs\n地区,产值,就业\nA,1,2\nB,3,4\n", ["header_row: 1", "header_row: 2"]),
        ("", ["empty"]),
        (HEADER, ["no rows"]),
        ("<!DOCTYPE html><html>Sign in</html>", ["web page"]),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], ["cut short"]),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), ["neither text"]),
    ],
)
def test_a_doubtful_table_is_refused_with_its_line_and_remedy(read, text, words):
    with pytest.raises(ReportError) as caught:
        read(text)
    assert [word for word in words if word not in str(caught.value)] == []


def test_each_remedy_settles_its_table(table):
    assert table(CLEAN + "\nAnnual figures\n" + CLEAN, rows=4) == EXPECTED
    assert table(BODY, header_row=0)["V2"] == EXPECTED["income"]
    both = "area,gdp,jobs\n地区,产值,就业\nA,1,2\n"
    assert table(both, header_row=1) == {"area": ["A"], "gdp": [1], "jobs": [2]}
    assert table(both, header_row=2) == {"地区": ["A"], "产值": [1], "就业": [2]}
    assert table(CLEAN.replace(",", "::"), separator="::") == EXPECTED
    for spelling in ("tab", "\\t"):
        assert table(CLEAN.replace(",", "\t"), separator=spelling) == EXPECTED


def test_a_repeated_name_is_a_fault_of_those_columns_alone(read):
    faults = read("x,y,x\n1,2,3\n").faults
    assert set(faults) == {"x", "x_3"}
    assert "data.csv:1" in str(faults["x"])


@pytest.mark.parametrize(
    "text", ["x,y\n1,2\n3,4\n5o,6o\n", "x,y\n1,2\n3,4\n5o,\n", "a,x\nA,5o%\nB,1%\nC,3%\n"]
)
def test_a_misprinted_row_is_not_skipped_as_a_note(read, text):
    assert "`5o" in str(read(text).faults["x"])


def test_a_leading_total_is_kept_and_pointed_out(read):
    source = read("area,x\n全国,6\n甲,1\n乙,2\n丙,3\n")
    assert source.frame.collect().height == 4
    assert "equals the sum" in str(source.notes[0])
