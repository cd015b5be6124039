"""Stata, SPSS and SAS files: codes for no answer, display formats of dates, precision and encodings."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest

from report.errors import ReportError

WRITERS = {"a.dta": pyreadstat.write_dta, "a.sav": pyreadstat.write_sav, "a.xpt": pyreadstat.write_xport}
DAY, MOMENT = date(2020, 4, 1), datetime(2020, 4, 1, 9, 30)
DAYS = (DAY - date(1960, 1, 1)).days
SECONDS = DAYS * 86400 + 34200
SPSS_SECONDS = (DAY - date(1582, 10, 14)).days * 86400


@pytest.fixture(params=["a.dta", "a.sav"])
def survey(request, tmp_path):
    def survey(values, labels):
        frame = pl.DataFrame({"x": values}).cast(pl.Float64)
        WRITERS[request.param](frame, tmp_path / request.param, variable_value_labels={"x": labels})
        return request.param

    return survey


@pytest.mark.parametrize(
    ("code", "label"),
    [
        *[(-8, "Not applicable"), (-1, "Don't know"), (-2, "-2. Refused"), (98, "DK/NA"), (0, "IAP")],
        *[(9, "Refused"), (-8, "不适用"), (-2, "拒绝回答"), (-1, "不知道"), (99, "不詳"), (-3, "Valid skip")],
    ],
)
def test_a_code_labelled_as_no_answer_is_missing(read, survey, code, label):
    source = read(name=survey([1, code, 2], {code: label}))
    assert (source.frame.collect()["x"].to_list(), source.faults) == ([1, None, 2], {})
    assert f"x ({code} “{label}”)" in str(source.notes[-1])


@pytest.mark.parametrize(
    ("values", "labels"),
    [
        ([1, 2], {1: "Approved", 2: "Refused"}),
        ([0, 12], {0: "None"}),
        ([-1, 0, 1], {-1: "Worse", 1: "Better"}),
        ([-2, -1, 0, 1], {-2: "Much worse", -1: "Worse", 0: "Same", 1: "Better"}),
        ([-5, -2, 3], {-5: "Left", 5: "Right"}),
        ([-1, 1], {-1: "Against", 1: "For"}),
        ([20, 40, 99], {99: "99 or older"}),
        ([1, 2, 99], {1: "Bus", 2: "Car", 99: "Other"}),
        ([1, 2], {1: "Missing teeth", 2: "Does not know the candidate"}),
    ],
)
def test_other_labelled_codes_are_data(table, survey, values, labels):
    assert table(name=survey(values, labels)) == {"x": values}


@pytest.mark.parametrize("code", [-7, 999])
def test_a_code_set_apart_under_an_unknown_label_is_settled_by_missing(read, table, survey, code):
    name = survey([12, code, 9], {code: "Proxy interview"})
    assert f"`missing: {{x: [{code}]}}`" in str(read(name=name).faults["x"])
    assert table(name=name, missing_by_column={"x": (str(code),)}) == {"x": [12, None, 9]}
    assert table(name=name, missing=("Proxy interview",)) == {"x": [12, None, 9]}
    assert table(name=name, missing_by_column={"x": ()}) == {"x": [12, code, 9]}


def test_missing_adds_to_the_codes_found_and_an_empty_list_keeps_them(table, survey):
    name = survey([1, 8, 5], {1: "Yes", 8: "Don't know"})
    assert table(name=name, missing_by_column={"x": ("5",)}) == {"x": [1, None, None]}
    assert table(name=name, missing_by_column={"x": ()}) == {"x": [1, 8, 5]}


def test_spss_user_missing_values_are_missing(table, tmp_path):
    frame = pl.DataFrame({"x": [1.0, -3, 77], "s": ["a", "zz", "b"]})
    declared = {"x": [{"lo": -9, "hi": -1}, 77], "s": ["zz"]}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges=declared)
    assert table(name="a.sav") == {"x": [1, None, None], "s": ["a", None, "b"]}


@pytest.mark.parametrize(
    ("name", "displays", "stored", "expected"),
    [
        ("a.dta", "%td %tdnn/dd/CCYY %-tdMon_dd %d %dD_m_Y", DAYS, DAY),
        ("a.dta", "%tc %tcCCYY-NN-DD_HH:MM %tcHH:MM", SECONDS * 1000, MOMENT),
        ("a.dta", "%tC", (SECONDS + 27) * 1000, MOMENT),  # There were 27 leap seconds from 1972 to 2016.
        ("a.dta", "%tcHH:MM:SS", 34_200_000, "09:30:00"),
        ("a.dta", "%tm %tmCCYY!mNN", 723, DAY),
        ("a.dta", "%tq %-tqCCYY!qq", 241, DAY),
        ("a.dta", "%th", 121, date(2020, 7, 1)),
        ("a.dta", "%ty %tw %tg %9.0g", 2020, 2020),
        ("a.sav", "DATE11 ADATE10 EDATE8 JDATE7 SDATE10 QYR8 MOYR8 WKYR10", SPSS_SECONDS, DAY),
        ("a.sav", "DATETIME20 YMDHMS19", SPSS_SECONDS + 34200, MOMENT),
        ("a.sav", "TIME8", 34200, "09:30:00"),
        ("a.sav", "TIME8 DTIME11", 100_000, 100_000),
        ("a.sav", "WKDAY3 MONTH3 F8.2", 4, 4),
        (
            "a.xpt",
            "DATE9. YYMMDD10. MONYY7. YYQ6. YYMMN6. WORDDATE18. YEAR4. E8601DA10. NLDATE20.",
            DAYS,
            DAY,
        ),
        ("a.xpt", "DATETIME20. DTDATE9. E8601DT19. NLDATM30.", SECONDS, MOMENT),
        ("a.xpt", "BEST12. YEARGRP. DOLLAR8.", 4, 4),
    ],
)
def test_a_date_is_known_by_the_family_of_its_format(table, tmp_path, name, displays, stored, expected):
    formats = {f"v{i}": display for i, display in enumerate(displays.split())}
    frame = pl.DataFrame({column: [None, float(stored)] for column in formats})
    WRITERS[name](frame, tmp_path / name, variable_format=formats)
    assert table(name=name) == {column: [None, expected] for column in formats}


def test_statas_floats_are_the_decimals_that_were_typed(table, tmp_path):
    pd.DataFrame({"x": np.float32([0.2, 1234.567, 123456792, np.nan])}).to_stata(
        tmp_path / "a.dta", write_index=False
    )
    assert table(name="a.dta") == {"x": [0.2, 1234.567, 123456792, None]}


@pytest.mark.parametrize("version", [114, 117])
@pytest.mark.parametrize(
    ("encoding", "places", "label"),
    [
        ("gbk", ["北京", "广东"], "家庭年收入"),
        ("big5", ["臺北市", "高雄市"], "家庭年收入"),
        ("utf-8", ["北京", "广东"], "家庭年收入"),
        ("cp1252", ["Zürich", "São Paulo"], "Revenu du ménage"),
        ("cp1252", ["Québec", "Ontario"], "Income"),
    ],
)
def test_old_stata_text_is_decoded_as_a_text_file_is(read, tmp_path, version, encoding, places, label):
    def raw(text):
        return text.encode(encoding).decode("latin-1")

    pd.DataFrame({"place": map(raw, places), "x": [1, 2]}).to_stata(
        tmp_path / "a.dta",
        version=version,
        write_index=False,
        variable_labels={"x": raw(label), "place": ("a" + raw(label * 20))[:80]},
        value_labels={"x": {1: raw(places[0])}},
    )
    for source in (read(name="a.dta"), read(name="a.dta", encoding=encoding)):
        assert source.frame.collect()["place"].to_list() == places
        assert (source.labels["x"], source.value_labels) == (label, {"x": {1: places[0]}})
        assert source.labels["place"].startswith("a" + label)


def test_a_new_stata_file_with_untranslated_text_needs_its_encoding(read, table, tmp_path):
    pyreadstat.write_dta(pl.DataFrame({"place": ["QQQQ"]}), tmp_path / "a.dta", version=14)
    content = (tmp_path / "a.dta").read_bytes().replace(b"QQQQ", "北京".encode("gbk"))
    with pytest.raises(ReportError, match="encoding: gbk"):
        read(content, "a.dta")
    assert table(name="a.dta", encoding="gbk") == {"place": ["北京"]}


def test_an_encoding_that_does_not_fit_is_refused(read, tmp_path):
    pd.DataFrame({"place": ["Zürich"]}).to_stata(tmp_path / "a.dta", version=114)
    with pytest.raises(ReportError, match="not UTF-8 text"):
        read(name="a.dta", encoding="utf-8")
