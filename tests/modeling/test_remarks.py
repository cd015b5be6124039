import pytest


@pytest.mark.parametrize(
    ("other", "is_noted"), [("East", True), ("east.", True), ("ｅａｓｔ", True), ("east-", False)]
)
def test_levels_that_are_spelt_alike_stay_apart_with_a_note(results, other, is_noted):
    data = {"y": [1, 3, 2, 5, 4, 7], "g": ["east", "east", other, other, "west", "west"]}
    model = results("models: {m: {formula: y ~ g, tests: []}}", data).models["m"]
    assert len(model.coefficients) == 3
    assert any(f"“{other}” count as two levels of g" in note for note in model.notes) == is_noted


@pytest.mark.parametrize("model", ["formula: y ~ x | g", "formula: y ~ x, se: {cluster: g}"])
def test_effects_and_clusters_that_are_spelt_alike_get_the_same_note(results, model):
    data = {"y": [1, 3, 2, 5, 4, 7], "x": [1, 2, 4, 3, 5, 9], "g": ["a", "a", "A", "A", "b", "b"]}
    notes = results(f"models: {{m: {{{model}, tests: []}}}}", data).models["m"].notes
    assert any("“a” and “A” count as two levels of g" in note for note in notes)
