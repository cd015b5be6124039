"""`NA` among text: R's missing value, or Namibia."""

import pytest


@pytest.mark.parametrize(
    ("text", "missing", "is_noted"),
    [
        ('"law","x"\n"no",1\nNA,2\n"yes",3\n', 1, False),  # as R's write.csv writes c("no", NA, "yes")
        ('"x";"law"\r\n1;"no"\r\n2;NA\r\n3;"yes"\r\n', 1, False),
        ('"law","x"\n"ZA",1\n"NA",NA\n"BW",3\n', 0, True),
        ('"law","x"\nZA,1\nNA,2\nBW,3\n', 0, True),
        ('"law","x","b"\n"no",1e+05,TRUE\nNA,2,NA\n"y""e,s",NaN,FALSE\n', 1, False),
        ('law,x\n"Korea, Rep.",1\nNA,2\nBW,3\n', 0, True),
        ('"law","x"\n"Korea, Rep.",1\nNA,2\nBW,3\n', 0, True),
        ('"law","x"\n"Korea, Rep.",1\nNA,2\n中国,3\n', 0, True),
        ('"name","law","x"\n"Korea, Rep.",KR,1\n"Namibia",NA,2\n"Botswana",BW,3\n', 0, True),
        ("law,x\nZA,1\nNA,2\nBW,3\n", 0, True),
    ],
)
def test_na_is_missing_only_where_all_other_text_is_quoted(tmp_path, results, text, missing, is_noted):
    (tmp_path / "a.csv").write_bytes(text.encode())
    found = results("dataset: a.csv")
    assert found.dataset.columns["law"].missing == missing
    assert any("kept as text" in note for note in found.notes) == is_noted


@pytest.mark.parametrize(
    ("second", "last"), [("law,x\nZA,3\nNA,4\n", "NA"), ('"law","x"\n"ZA",3\nNA,4\n', None)]
)
def test_among_stacked_files_na_is_missing_only_if_all_agree(tmp_path, table, second, last):
    (tmp_path / "a1.csv").write_text('"law","x"\n"BW",1\n"KR",NA\n')
    (tmp_path / "a2.csv").write_text(second)
    assert table(name="a*.csv") == {"law": ["BW", "KR", "ZA", last], "x": [1, None, 3, 4]}
