import pytest

from report.cli import progress_bar
from report.process import progress


@pytest.mark.parametrize(
    ("shown", "patience", "appears"), [(True, 0, True), (True, 3600, False), (False, 0, False)]
)
def test_the_bar_appears_only_on_a_terminal_and_for_a_long_build(
    monkeypatch, capsys, shown, patience, appears
):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress_bar, "PATIENCE_SECONDS", patience)
    with progress_bar.progress_bar(shown=shown):
        progress.advance("m[east]", 2_000, 8_000)
    out, err = capsys.readouterr()
    assert (out, "m[east]" in err, "2,000 of 8,000 rows" in err) == ("", appears, appears)
