import pytest


@pytest.mark.parametrize(
    ("other", "is_noted"), [("East", True), ("east.", True), ("ｅａｓｔ", True), ("east-", False)]
)
def test_levels_that_are_spelt_alike_stay_apart_with_a_note(results, other, is_noted):
    data = {"y": [1, 3, 2, 5, 4, 7], "g": ["east", "east", other, other, "west", "west"]}
    model = results("models: {m: {formula: y ~ g, tests: []}}", data).models["m"]
    assert len(model.coefficients) == 3
    assert any(f"“{other}” count as two levels of g" in note for note in model.notes) == is_noted
