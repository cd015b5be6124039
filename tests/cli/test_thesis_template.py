"""`report init --template thesis` writes a chapter that builds as it stands."""

from pathlib import Path

import polars as pl
import pytest

import report
from report.cli import main

DATA = Path(__file__).parents[2] / "specs/data"


@pytest.fixture
def chapter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def start(data, *options):
        assert main(["init", "--template", "thesis", str(data), *options]) == 0
        run = report.run(next(tmp_path.glob("*.yaml")))
        run.save("chapter.xlsx")
        return run

    return start


def test_a_panel_with_a_policy_gets_its_checks_in_chinese(chapter):
    run = chapter(DATA / "firms.csv")
    assert run.results.language == "zh-Hans"
    assert run.results.models["base"].formula == "专利 ~ 试点 + 总资产 + 负债率 + 收益率 | 企业 + 年份"
    assert {"event", "shuffled", "matched"} < run.models.keys()


@pytest.mark.parametrize("name", ["wages", "consumption", "investment"])
def test_other_data_get_the_sections_that_they_allow(chapter, name):
    run = chapter(DATA / f"{name}.csv", "--language", "zh-Hant")
    assert run.results.title == "實證分析"
    assert "event" not in run.models


def test_names_that_need_quotes_stay_names(chapter):
    wages = pl.read_csv(DATA / "wages.csv").rename(
        {"wage": "pay: US$ #1", "education": "a + b", "age": "2020"}
    )
    wages.write_csv("odd.csv")
    assert chapter("odd.csv")["base"].tidy()["term"].to_list()[1:] == ["`a + b`", "experience", "`2020`"]


def test_too_few_columns_are_refused(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("x\n1\n2\n3\n")
    assert main(["init", "--template", "thesis", "d.csv"]) == 2
    assert "two columns of numbers" in capsys.readouterr().err


def test_a_column_of_codes_is_labelled_by_what_they_stand_for(chapter):
    pl.read_csv(DATA / "firms.csv").rename({"企业": "企业代码"}).head(200).write_csv("codes.csv")
    assert "聚类到企业层面" in chapter("codes.csv").results.models["base"].covariance
