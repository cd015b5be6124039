import numpy as np
import pytest

import report

WAGES = "dataset: DATA/wages.csv\n"


def outline(document):
    return [each.text for each in document.elements if isinstance(each, report.Heading)]


def titles(document, kind=report.Table | report.Chart):
    return "; ".join(each.title for each in document.elements if isinstance(each, kind))


def test_one_model_is_summarised_estimated_read_and_checked(document):
    built = document(WAGES + "models: {m: {formula: wage ~ education, predict: [{education: 12}]}}")
    assert outline(built) == [
        "Summary",
        "The data",
        "Estimates",
        "What the estimates say",
        "Predictions",
        "Checks",
    ]


def test_with_no_model_the_data_are_described(document):
    built = document(WAGES)
    assert outline(built) == ["Summary", "The data"]
    assert all(title in titles(built) for title in ("Summary statistics", "Correlations", "Distribution"))


def test_later_models_are_compared_and_treated_briefly(document):
    built = document(WAGES + "models: {a: wage ~ education, b: wage ~ education + age}")
    assert [each for each in outline(built) if "odel" in each] == [
        "The models side by side",
        "Model: a",
        "Model: b",
    ]
    assert titles(built).count("The assumptions") == 1


def test_many_groups_take_no_more_room_than_few(document):
    def size(column):
        model = f"{{formula: product ~ unemployment, by: {column}}}"
        built = document(f"dataset: DATA/state_product.csv\nmodels: {{m: {model}}}")
        return len(built.elements)

    assert size("state") <= size("region")


def test_lost_rows_are_always_shown(document):
    assert "The sample" not in titles(document(WAGES + "models: {m: wage ~ age}"))
    assert "The sample" in titles(document(WAGES + "models: {m: {formula: wage ~ age, subset: age > 30}}"))


def test_a_model_without_tests_gets_no_audit(document):
    assert "The assumptions" not in titles(document(WAGES + "models: {m: {formula: wage ~ age, tests: []}}"))


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("{formula: union ~ age, estimator: logit}", "marginal effects"),
        ("{formula: union ~ age, estimator: logit}", "The assumptions of the regression; Binned residuals"),
        ("wage ~ age | education ~ gender", "First stage"),
    ],
)
def test_an_estimator_brings_its_own_tables(document, model, expected):
    assert expected in titles(document(f"{WAGES}models:\n  m: {model}"))


@pytest.mark.parametrize("formula", ["y ~ x", "y ~ x + z"])
def test_a_very_large_sample_is_never_held_whole(document, monkeypatch, formula):
    monkeypatch.setattr("report.pipeline.layout._LARGE", 1000)
    monkeypatch.setattr(
        report.Model, "whole", lambda *_: pytest.fail("an output asked for every row at once")
    )
    data = dict(zip("xyz", np.random.default_rng(0).normal(size=(3, 20_000)), strict=True))
    assert "The assumptions" in titles(document(f"models: {{m: {formula}}}", data))
