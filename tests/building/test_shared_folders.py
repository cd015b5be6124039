import errno
import io
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from report import ReportError
from report.building.build import build_one
from report.building.request import Request

# By hand: Sxy = 8 and Sxx = 10, so the slope of y is 0.8 and that of z is 4.
DATA = "x,y,z\n1,1,5\n2,3,15\n3,2,10\n4,5,25\n5,4,20\n"
SPEC = "dataset: {data}\nmodels: {{m: {{formula: {y} ~ x, tests: []}}}}\noutputs: [{outputs}]\n"
OUT = Path("out")


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text(DATA)


def build(name, y, formats=("tex",), out=OUT, outputs="coefficients", force=True):
    spec = Path(f"{name}.yaml")
    spec.parent.mkdir(exist_ok=True)
    spec.write_text(SPEC.format(data=Path("d.csv").absolute().as_posix(), y=y, outputs=outputs), "utf-8")
    return build_one(Request(spec, out, formats, force=force))


def table_of(stem):
    article = (OUT / f"{stem}.tex").read_text("utf-8")
    return (OUT / article.split("\\input{")[1].split("}")[0]).read_text("utf-8")


def slope(results):
    return results.models["m"].coefficients[1].estimate


def visible(folder=OUT):
    paths = (path for path in folder.rglob("*") if path.is_file() and ".report" not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_two_articles_in_one_folder_keep_their_own_tables_at_steady_paths():
    for _ in range(2):
        build("a", "y")
        built = build("b", "z")
        assert "0.800" in table_of("a")
        assert "4.000" in table_of("b")
        assert set(visible()) == {
            "a.tex",
            "b.tex",
            "tables/table-1.tex",
            "tables/b/table-1.tex",
            "results.json",
        }
    assert OUT / "tables/b/table-1.tex" in built.files
    assert build("b", "z", force=False).skipped
    build("a", "y", ["json"])
    build("b", "z")
    assert set(visible()) == {"b.tex", "tables/b/table-1.tex", "results.json"}
    build("b", "z", ["json"])
    assert not (OUT / "tables").exists()


def test_the_second_article_compiles_with_its_own_table_and_figure(program):
    outputs = "coefficients, fit_plot"
    build("a", "y", outputs=outputs)
    first = visible()
    build("b_2 #1", "z", outputs=outputs)
    assert all(visible()[name] == first[name] for name in first.keys() - {"results.json"})
    for name in first:
        (OUT / name).unlink()
    (OUT / "b_2 #1.tex").rename(OUT / "b.tex")
    subprocess.run([program("xelatex"), "-halt-on-error", "b.tex"], cwd=OUT, check=True, capture_output=True)
    assert b"4.000" in subprocess.check_output([program("pdftotext"), OUT / "b.pdf", "-"])


def test_each_spec_is_compared_with_its_own_last_results():
    build("a", "y", ["json"])
    assert build("b", "z", ["json"]).earlier == []
    assert slope(build("a", "y", ["json"]).earlier[0]) == pytest.approx(0.8)
    assert slope(build("b", "z", ["json"]).earlier[0]) == pytest.approx(4)


def test_a_spec_of_the_same_name_from_another_folder_is_not_a_revision():
    build("north/sales", "y", ["json"])
    assert build("south/sales", "z", ["json"]).earlier == []
    shutil.move("south", "moved")
    assert slope(build("moved/sales", "z", ["json"]).earlier[0]) == pytest.approx(4)


OWN_RESULTS = ['{"format": "csv", "rows": [1]}', '{"format": 1, "models": {"forest": 0.93}}']


@pytest.mark.parametrize("text", OWN_RESULTS)
def test_the_users_own_results_file_is_refused_not_replaced(text):
    Path("results.json").write_text(text)
    with pytest.raises(ReportError, match=r"would replace `results\.json`"):
        build("a", "y", out=Path())
    assert Path("results.json").read_text() == text


@pytest.mark.parametrize("text", OWN_RESULTS)
def test_the_users_own_results_file_saved_over_ours_is_kept(text):
    build("a", "y")
    (OUT / "results.json").write_text(text)
    assert [path.read_text() for path in build("a", "y").kept] == [text]


@pytest.mark.parametrize("locked", ["results.json", "a.tex", "tables/table-1.tex"])
def test_a_file_that_cannot_be_replaced_leaves_the_last_build_whole_and_current(monkeypatch, locked):
    build("a", "y")
    before, replace = visible(), Path.replace

    def as_on_windows(source, target):
        if Path(target) == OUT / locked and "new" in source.parts:
            raise PermissionError(errno.EACCES, "Access is denied", str(source), None, str(target))
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    with pytest.raises(ReportError, match="access is denied") as caught:
        build("a", "z")
    assert Path(caught.value.location.file) == OUT / locked
    assert visible() == before
    assert build("a", "y", force=False).skipped


def test_a_spec_may_be_typed_in_another_case_where_the_disk_ignores_case(monkeypatch):
    def case_blind(function, paths=1):
        def lowered(path):
            return str(path).lower() if isinstance(path, str | Path) and not os.path.isabs(path) else path  # noqa: PTH117

        return lambda *given, **named: function(*map(lowered, given[:paths]), *given[paths:], **named)

    build("sales", "y")
    # What such a disk holds after `report build Sales.yaml`, but for the case of its listing.
    record = OUT / ".report/sales.json"
    record.write_text(record.read_text().replace("sales.", "Sales."))
    for module, name, paths in ((os, "stat", 1), (os, "replace", 2), (io, "open", 1)):
        monkeypatch.setattr(module, name, case_blind(getattr(module, name), paths))
    monkeypatch.setattr("builtins.open", case_blind(open))
    for name in ("sales", "SALES", "Sales"):
        built = build(name, "z")
        assert built.earlier
        assert not built.kept
        assert set(visible()) == {"sales.tex", "tables/table-1.tex", "results.json"}


@pytest.mark.parametrize("order", ["ab", "ba"])
def test_a_folder_from_the_first_release_is_rebuilt_cleanly(order):
    """There b's table has overwritten a's."""
    stored = json.loads(Path(__file__).with_name("folder_v1.json").read_bytes())
    for name, text in stored.items():
        (OUT / name).parent.mkdir(parents=True, exist_ok=True)
        (OUT / name).write_bytes(text.encode())
    built = {name: build(name, {"a": "y", "b": "z"}[name], force=False) for name in order}
    assert not any(each.kept for each in built.values())
    assert built["a"].earlier == []
    assert slope(built["b"].earlier[0]) == pytest.approx(4)
    assert "0.800" in table_of("a")
    assert "4.000" in table_of("b")
    assert set(visible()) == {"a.tex", "b.tex", "tables/table-1.tex", "tables/a/table-1.tex", "results.json"}
