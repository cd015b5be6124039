import json
import re
import string
import tomllib

import numpy as np
import pytest

import report
from report.kits.tables import Row
from report.records.formatting import format_cell
from report.text.phrases import LOCALES

CHINESE = ("zh-Hans", "zh-Hant")
AREAS = sorted({path.name for path in LOCALES.glob("*/*.toml")})
#: Chinese textbooks leave these in Latin letters: people's names, initials, and the names of models.
NAMES = (
    "Breusch Pagan Godfrey Durbin Watson Ramsey RESET Jarque Bera Engle Granger Newey West Cook Duan Hausman "
    "Sargan McFadden MacKinnon Swamy Arora Prais Winsten Ljung Box Logit logit Probit probit Delta delta "
    "AIC BIC VIF GVIF SHA Stock Yogo"
)
#: Each region's own words for the same things.
REGIONAL = {
    "zh-Hans": "迴 歸 變 數 檢 資料 常态 信赖区间 虚无假设 变异数 最小平方",
    "zh-Hant": "回歸 归 变 数 检 變量 數據 正態 置信 原假設 方差 最小二乘 概率 擬合",
}


def entries(language, area):
    """Each key's templates: one, or a singular and a plural."""

    def walk(table, path):
        for key, value in table.items():
            if isinstance(value, str) or set(value) == {"one", "other"}:
                yield f"{path}{key}", [value] if isinstance(value, str) else list(value.values())
            else:
                yield from walk(value, f"{path}{key}.")

    return dict(walk(tomllib.loads((LOCALES / language / area).read_text(encoding="utf-8")), ""))


def fields(templates):
    return {
        name for each in templates for _, name, _, _ in string.Formatter().parse(each) if name is not None
    }


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize("language", CHINESE)
def test_every_language_has_the_same_keys_and_fields(language, area):
    english, chinese = entries("en", area), entries(language, area)
    assert set(chinese) == set(english)
    for key, templates in english.items():
        # Chinese has no plural, so where English has one it may print the count or not.
        optional = {"count"} if len(templates) > 1 else set()
        assert fields(chinese[key]) - optional == fields(templates) - optional, key


@pytest.mark.parametrize("language", CHINESE)
def test_each_region_has_its_own_terms(language):
    texts = [text for area in AREAS for templates in entries(language, area).values() for text in templates]
    pattern = re.compile("|".join(REGIONAL[language].split()).replace("方差", "(?<![平均])方差"))
    assert [text for text in texts if pattern.search(text)] == []


def words_in(element):
    if isinstance(element, report.Table):
        rows = (row.cells if isinstance(row, Row) else row for row in element.rows)
        cells = [format_cell(cell) for row in rows for cell in row]
        return [
            element.title,
            *element.header,
            *element.notes,
            *(text for text, _ in element.spanners),
            *cells,
        ]
    if isinstance(element, report.Chart):
        spec = json.dumps(element.chart.to_dict(validate=False), ensure_ascii=False)
        return [element.title, element.description, *element.notes, *re.findall(r'"title": "([^"]*)"', spec)]
    if isinstance(element, report.Formula):
        return re.findall(r"\\text\{([^{}]*)\}", element.tex)
    return [element.markdown if isinstance(element, report.Prose) else element.text]


@pytest.mark.parametrize("language", CHINESE)
@pytest.mark.parametrize(
    "spec",
    [
        "dataset: data.parquet",
        "dataset: {path: data.parquet, time: 年}\nmodels: {甲: log(消费) ~ 收入 + I(收入^2) + 类 * 价}",
        "models: {甲: {formula: 类 ~ 收入, estimator: logit}, 乙: {formula: 消费 ~ 收入, by: 类}}",
        "models: {甲: 消费 ~ 1 | 收入 ~ 价 + 年, 乙: {formula: 消费 ~ 收入 | 类, se: robust}}",
        "models: {甲: 消费 ~ 收入}\noutputs: [derivation, simulation: {replications: 100}]",
    ],
)
def test_a_chinese_report_holds_no_english(document, language, spec):
    noise = np.random.default_rng(0).normal(size=(3, 60))
    data = {"年": np.arange(1960, 2020), "价": noise[0], "类": ["城", "乡", "乡"] * 20}
    data |= {"收入": 50 + np.arange(60) + noise[1], "消费": 40 + 0.8 * np.arange(60) + noise[2]}
    built = document(f"language: {language}\n{spec}", data)
    text = " ".join(each for element in built.elements for each in words_in(element))
    prose = re.sub(r"`[^`]*`|\$[^$]*\$|data\.parquet", " ", text)
    assert set(re.findall("[A-Za-z]{3,}", prose)) <= set(NAMES.split())


def test_chinese_sets_a_space_beside_a_latin_field_and_leaves_the_field_alone():
    words = report.Words("zh-Hans")
    assert words("report.title", outcome="人均GDP") == "人均GDP 的回归分析"
    assert words("report.title", outcome="消费") == "消费的回归分析"
    assert words.join(["x", "y", "收入"]) == "x、y 和收入"
