"""`NA` among text: R's missing value, or Namibia."""

import pytest


@pytest.mark.parametrize(
    ("text", "missing", "is_noted"),
    [
        ('"law","x"\n"no",1\nNA,2\n"yes",3\n', 1, False),  # as R's write.csv writes c("no", NA, "yes")
        ('"x";"law"\r\n1;"no"\r\n2;NA\r\n3;"yes"\r\n', 1, False),
        ('"law","x"\n"ZA",1\n"NA",NA\n"BW",3\n', 0, True),
        ('"law","x"\nZA,1\nNA,2\nBW,3\n', 0, True),
        ("law,x\nZA,1\nNA,2\nBW,3\n", 0, True),
    ],
)
def test_na_is_missing_only_where_all_other_text_is_quoted(tmp_path, results, text, missing, is_noted):
    (tmp_path / "a.csv").write_bytes(text.encode())
    found = results("dataset: a.csv")
    assert found.dataset.columns["law"].missing == missing
    assert any("kept as text" in note for note in found.notes) == is_noted
