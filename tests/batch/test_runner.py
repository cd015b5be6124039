import csv
import html
import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote

import psutil
import pytest

import report
from report.cli import main
from report.process.child import Child


def batch(*arguments):
    return main(["batch", *arguments, "--format", "json"])


def slopes(path="out/estimates.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["term"] == "x"]
    return {row["value"] or row["report"]: pytest.approx(float(row["estimate"])) for row in rows}


def page(path="out/index.html"):
    return Path(path).read_text(encoding="utf-8")


def words(path="out/index.html"):
    return html.unescape(re.sub(r"<[^>]*>", "", page(path)))


def test_a_failing_a_crashing_and_a_hanging_report_do_not_stop_the_rest(project, capfd):
    for name, test in {"a": "crashes", "b": "waits", "c": "no_such_test", "d": "", "e": ""}.items():
        project.spec(name, test=test)
    assert batch(".", "--jobs", "2", "--timeout", "5") == 1
    assert slopes() == {"d": 0.8, "e": 0.8}
    for said in (capfd.readouterr().err, words()):
        assert "crashed (exit status 9)" in said
        assert "stopped after 5 seconds" in said
        assert "there is no test `no_such_test`" in said
    assert not psutil.pid_exists(project.waiting()[0][0])


def test_a_hanging_worker_does_not_outlive_a_killed_batch(project):
    project.spec("a", test="waits")
    with subprocess.Popen([sys.executable, "-m", "report", "batch", "a.yaml", "--format", "json"]) as parent:
        worker = psutil.Process(project.until(project.waiting)[0][0])
        parent.kill()

    def has_ended():
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    assert project.until(has_ended)


def test_for_each_returns_each_values_results_to_python(project):
    project.regions({"east": 1, "北京": 2, "": 3}, more="title: In {{ $region }}")
    results = report.build("regions.yaml", formats=["json"])
    found = {value: each.models["m"].coefficients[1].estimate for value, each in results.items()}
    assert found == pytest.approx({"east": 0.8, "北京": 1.6, None: 2.4})
    assert json.loads(Path("out/regions/北京/results.json").read_bytes())["title"] == "In 北京"


def test_only_what_changed_is_rebuilt_and_the_index_says_what_moved(project, inline, capsys):
    project.spec("a")
    project.spec("b")
    assert batch(".") == 0
    project.data("b", scale=-1)
    assert batch(".") == 0
    assert "1 built, 1 unchanged" in capsys.readouterr().out
    assert slopes() == {"a": 0.8, "b": -0.8}
    assert "x changed sign, from 0.8000 to −0.8000" in words()
    assert "<svg" in page()
    assert batch(".", "--force") == 0
    assert "2 built" in capsys.readouterr().out


def test_a_failed_report_keeps_its_old_files_but_they_are_not_listed(project, inline):
    project.spec("a")
    project.spec("b")
    batch(".")
    Path("b.csv").unlink()
    assert batch(".") == 1
    assert Path("out/b/results.json").exists()
    assert slopes() == {"a": 0.8}
    assert 'href="b/' not in page()


def test_a_batch_that_is_stopped_leaves_no_old_index_beside_new_results(project, inline, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    project.regions({"east": 1})
    batch("regions.yaml")
    project.regions({"east": 2})
    with monkeypatch.context() as patch:
        patch.setattr("report.cli.batch_display.ProgressLines.__call__", interrupt)
        assert batch("regions.yaml") == 130
    assert [*Path("out").rglob("index.html"), *Path("out").rglob("estimates.csv")] == []
    assert batch("regions.yaml") == 0
    assert slopes() == {"east": 1.6}


def test_a_failed_expectation_gives_status_1_and_is_on_the_index(project, inline):
    project.spec("a", more="expect: [m.coef.x > 1]")
    assert [batch("."), batch(".")] == [1, 1]
    assert "does not hold: m.coef.x > 1. Here m.coef.x = 0.8" in words()


def test_specs_with_one_stem_do_not_share_a_folder(project, inline):
    project.spec("a/x", scale=1)
    project.spec("b/x", scale=2)
    assert batch("a", "b") == 0
    assert slopes() == {"a/x.yaml": 0.8, "b/x.yaml": 1.6}
    assert len(list(Path("out").glob("*/results.json"))) == 2


def test_odd_values_stay_text_and_their_links_work(project, inline):
    values = ["../x", "A/B", "north", "North", "北京", "=1+1", "<b>[x](y)#?%20"]
    project.regions(dict.fromkeys(values, 1))
    assert main(["build", "regions.yaml", "--format", "json", "--out", "o"]) == 0
    links = {
        unquote(html.unescape(link))
        for link in re.findall(r'href="([^"]*results.json)"', page("o/index.html"))
    }
    assert {Path("o", link) for link in links} == set(Path().rglob("results.json"))
    assert len(links) == len(values)
    assert "<b>[x]" not in page("o/index.html")
    assert all(value in words("o/index.html") for value in values)
    assert Path("o/estimates.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert set(slopes("o/estimates.csv")) == {value.replace("=1", "'=1") for value in values}


def test_a_control_character_in_a_value_reaches_neither_the_terminal_nor_the_chart(project, capfd):
    project.regions({"\x1b[31mred": 1, "a\x01b": 2})
    assert batch("regions.yaml", "--jobs", "1") == 0
    assert "\x1b" not in capfd.readouterr().out
    assert "<svg" in page()


def test_the_source_of_for_each_is_read_once(project, inline):
    project.regions({"east": 1, "west": 2})
    project.write("plugins/remove.py", REMOVES_THE_SOURCE)
    project.write("regions.yaml", Path("regions.yaml").read_text().replace("[]", "[removes]"))
    assert batch("regions.yaml") == 0
    assert slopes() == slopes("out/regions/estimates.csv") == {"east": 0.8, "west": 1.6}


REMOVES_THE_SOURCE = """
import pathlib, report

@report.test
def removes(residuals) -> report.TestResult:
    '''Leaves nothing for a second reading.'''
    pathlib.Path("regions.csv").unlink(missing_ok=True)
    return report.TestResult(statistic=1.0, p_value=0.5)
"""


def test_a_value_that_left_the_data_is_named_and_its_report_kept(project, inline, capsys):
    project.regions({"east": 1, "west": 2})
    batch("regions.yaml")
    batch("regions.yaml")
    assert "2 unchanged" in capsys.readouterr().out
    project.regions({"east": 1})
    assert batch("regions.yaml") == 0
    assert "not rebuilt: regions/west" in words()
    assert slopes() == {"east": 0.8}
    assert Path("out/regions/west/results.json").exists()


def test_a_spec_whose_every_part_fails_is_at_fault_and_leaves_the_index(project, inline, capsys):
    project.regions({"east": 1, "west": 2})
    main(["build", "regions.yaml", "--format", "json"])
    before = page("out/regions/index.html")
    project.write("regions.yaml", Path("regions.yaml").read_text().replace("~ x", "~ z"))
    assert main(["build", "regions.yaml", "--format", "json"]) == 2
    assert capsys.readouterr().err.count("regions.yaml:2") == 1
    assert page("out/regions/index.html") == before


def test_the_index_speaks_the_reports_language(project, inline):
    project.regions({"北京": 1, "上海": 2}, more="language: zh-Hans")
    batch("regions.yaml")
    assert "共 2 份报告：已生成 2 份" in words()


@pytest.mark.parametrize("option", ["--jobs=0", "--jobs=two", "--timeout=-1", "--timeout=nan"])
def test_a_senseless_option_is_refused(project, capsys, option):
    project.spec("a")
    assert batch("a.yaml", option) == 2
    assert option.partition("=")[0] in capsys.readouterr().err


def test_the_index_shows_labels_and_the_estimates_file_keeps_names(project, inline):
    project.write(
        "a.yaml", "dataset: {path: regions.csv, labels: {x: Price}}\nfor_each: region\nmodels: {m: y ~ x}"
    )
    for scale in (1, -1):
        project.regions({"east": 1, "west": scale})
        assert batch("a.yaml") == 0
    assert "Price changed sign" in words()
    assert re.search(r"<th[^>]*>Price<", page())
    assert ",x," in Path("out/estimates.csv").read_text("utf-8")


def test_a_worker_whose_code_page_lacks_a_character_can_still_print_it(monkeypatch, capfd):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    with closing(Child()) as child:
        child.call(print, "收入")
    assert r"\u6536\u5165" in capfd.readouterr().err


def test_python_is_told_every_fault_of_a_part(project, inline):
    project.regions({"east": 1})
    project.write("regions.yaml", Path("regions.yaml").read_text().replace("[]", "[white: {p: 1, q: 2}]"))
    with pytest.raises(report.ReportError, match=r"(?s)no option `p`.*no option `q`"):
        report.build("regions.yaml", formats="JSON")
