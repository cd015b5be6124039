import datetime
import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

import report
from report.building.build import build_one
from report.building.request import Request

# By hand: Sxy = 8 and Sxx = 10, so the slope is 0.8.
DATA = "x,y\n1,1\n2,3\n3,2\n4,5\n5,4\n"
REVISED = DATA.replace("5,4", "5,9")
SPEC = "dataset: d.csv\nparams: {least: 0}\nmodels: {m: {formula: y ~ x, tests: []}}\n"
PLUGIN = """
import report

@report.test
def mine(residuals) -> report.TestResult:
    '''A constant.'''
    {body}
    return report.TestResult(statistic=1.0, p_value=0.5)
"""
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="9"></svg>'


def write(name, text):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def asked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("d.csv", DATA)
    write("s.yaml", SPEC)
    return Request(Path("s.yaml"), formats=("json",))


def settled(request):
    assert not build_one(request).skipped
    assert build_one(request).skipped


def slope(results):
    return results.models["m"].coefficients[1].estimate


def test_python_gets_the_results_whether_built_or_skipped(asked):
    first, second = (report.build("s.yaml", formats=["json"]) for _ in range(2))
    assert slope(first) == slope(second) == pytest.approx(0.8)
    assert json.loads(Path("out/s/results.json").read_bytes())["models"]["m"]["stats"]["n"] == 5


def test_python_is_told_of_an_unknown_format(asked):
    with pytest.raises(report.ReportError, match="Did you mean `html`"):
        report.build("s.yaml", formats=["htm"])


def test_an_unchanged_build_imports_nothing_heavy(asked):
    script = (
        "import sys, report; report.build('s.yaml', formats=['json']);"
        "print(sorted({'polars', 'numpy', 'pydantic', 'altair', 'yaml'} & set(sys.modules)))"
    )
    first, second = (subprocess.check_output([sys.executable, "-c", script], text=True) for _ in range(2))
    assert "polars" in first
    assert second.strip() == "[]"


def test_a_build_of_results_alone_checks_its_charts_without_their_library(asked):
    write("charts.yaml", "dataset: d.csv\nmodels: {m: y ~ x}\noutputs: [fit_plot, {histogram: y}]\n")
    script = (
        "import sys, report; report.build('charts.yaml', formats=['json']);"
        "print(sorted({'altair', 'pandas', 'statsmodels', 'scipy.stats', 'numpy.f2py'} & set(sys.modules)));"
        "import numpy; numpy.testing.assert_equal(1, 1)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_records_behave_alike_in_a_process_that_starts_quickly():
    script = (
        "from report.process.startup import start_quickly; start_quickly()\n"
        "from report.records.document import Heading\n"
        "one, same, other = Heading('a'), Heading('a'), Heading('b')\n"
        "print(one == same, one == other, len({one, same, other}), repr(one))\n"
        "one.text = 'c'"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout.startswith("True False 2 Heading(text='a'")
    assert "FrozenInstanceError" in done.stderr


def test_saving_the_same_bytes_again_changes_nothing(asked):
    settled(asked)
    write("d.csv", DATA)
    write("s.yaml", SPEC)
    assert build_one(asked).skipped


def test_a_revision_that_keeps_size_and_date_is_seen(asked):
    settled(asked)
    before = Path("d.csv").stat()
    write("d.csv", REVISED)
    os.utime("d.csv", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert slope(build_one(asked).results) == pytest.approx(1.8)


@pytest.mark.parametrize(
    "change",
    [
        lambda: write("s.yaml", SPEC + "title: New\n"),
        lambda: write("plugins/new.py", "# may yet clash with a step in use\n"),
        lambda: Path("out/s/results.json").unlink(),
        lambda: write("out/s/results.json", '{"format": 1, "models": {}}'),
        lambda: write("out/s/.report/s.json", "{"),
    ],
    ids=["spec", "new drop-in", "output deleted", "output replaced", "record damaged"],
)
def test_a_change_on_disk_brings_one_rebuild(asked, change):
    settled(asked)
    change()
    settled(asked)


def test_params_and_force_bring_a_rebuild(asked):
    settled(asked)
    assert not build_one(replace(asked, force=True)).skipped
    settled(replace(asked, params={"least": 1}))


def test_another_release_brings_a_rebuild(asked, monkeypatch):
    settled(asked)
    monkeypatch.setattr("report.building.freshness.installation", lambda: "another")
    settled(asked)


def test_a_new_day_matters_only_if_the_run_date_is_used(asked):
    tomorrow = replace(asked, run_date=asked.run_date + datetime.timedelta(days=1))
    settled(asked)
    assert build_one(tomorrow).skipped
    write("s.yaml", SPEC + "title: As of {{ $run_date }}\n")
    settled(asked)
    settled(tomorrow)


def test_a_new_match_of_a_glob_is_seen(asked):
    write("parts/a.csv", DATA)
    write("s.yaml", SPEC.replace("d.csv", "parts/*.csv"))
    settled(asked)
    write("parts/b.csv", DATA)
    assert build_one(asked).results.dataset.rows == 10


def test_a_joined_file_is_an_input(asked):
    write("more.csv", "x,z\n1,1\n2,0\n3,1\n4,1\n5,0\n")
    write("s.yaml", SPEC + "transforms:\n  - join: {dataset: more.csv, by: [x]}\n")
    settled(asked)
    write("more.csv", "x,z\n1,0\n2,0\n3,1\n4,1\n5,0\n")
    settled(asked)


def test_styles_images_and_formats_are_inputs(asked):
    write("s.yaml", SPEC + "css: a.css\nlogo: logo.svg\noutputs:\n  - text: '![a](a.svg)'\n")
    files = {"a.css": "p {{ margin: {}px }}", "logo.svg": SVG, "a.svg": SVG}
    for name, text in files.items():
        write(name, text.format(1))
    settled(asked)
    html = replace(asked, formats=("html",))
    settled(html)
    for name, text in files.items():
        write(name, text.format(2))
        settled(html)
    settled(asked)
    assert not Path("out/s/s.html").exists()


def test_a_query_is_always_run_again(asked):
    with closing(sqlite3.connect("d.db")) as database:
        database.executescript("CREATE TABLE t (x, y); INSERT INTO t VALUES (1, 1), (2, 3), (3, 2);")
    write("s.yaml", SPEC.replace("d.csv", "{query: SELECT * FROM t, database: d.db}"))
    assert [build_one(asked).skipped for _ in range(2)] == [False, False]


def test_an_edited_plugin_is_run_again(asked):
    write("s.yaml", SPEC.replace("[]", "[mine]"))
    write("plugins/mine.py", PLUGIN.format(body=""))
    settled(asked)
    write("plugins/mine.py", PLUGIN.format(body="").replace("1.0", "2.0"))
    built = build_one(asked)
    assert built.results.models["m"].tests[0].statistic == 2
    assert [path.name for path in built.plugins] == ["mine.py"]


def test_data_saved_while_the_documents_are_made_are_not_recorded_as_current(asked, monkeypatch):
    to_json = report.Results.to_json
    with monkeypatch.context() as patch:
        patch.setattr(report.Results, "to_json", lambda results: write("d.csv", REVISED) or to_json(results))
        assert slope(build_one(asked).results) == pytest.approx(0.8)
    assert slope(build_one(asked).results) == pytest.approx(1.8)


def test_a_failed_expectation_gives_status_1_when_skipped_too(asked):
    write("s.yaml", SPEC + "expect: [m.coef.x > 1]\n")
    assert [(built.skipped, built.status) for built in (build_one(asked), build_one(asked))] == [
        (False, 1),
        (True, 1),
    ]


def test_vanished_data_leave_the_last_output_and_the_next_build_recovers(asked):
    settled(asked)
    last = Path("out/s/results.json").read_bytes()
    Path("d.csv").unlink()
    with pytest.raises(report.ReportError, match=r"d\.csv"):
        build_one(asked)
    assert Path("out/s/results.json").read_bytes() == last
    write("d.csv", REVISED)
    assert slope(build_one(asked).results) == pytest.approx(1.8)


def test_without_pango_the_rest_is_published_and_no_old_pdf_stays(asked, monkeypatch):
    from report.render import pdf

    write("s.yaml", SPEC + "outputs: [text: '{{ m.coef.x }}']\n")
    monkeypatch.setattr(pdf, "pdf_files", lambda *_, run: {"s.pdf": b"%PDF"})
    report.build("s.yaml")

    def missing(*_, run):
        raise pdf.PangoMissing("Pango is not installed")

    monkeypatch.setattr(pdf, "pdf_files", missing)
    write("d.csv", REVISED)
    for _ in range(2):
        with pytest.raises(report.ReportError, match="Pango"):
            report.build("s.yaml")
    assert sorted(path.name for path in Path("out/s").glob("[!.]*")) == ["results.json", "s.html"]
    assert "1.800" in Path("out/s/s.html").read_text(encoding="utf-8")
