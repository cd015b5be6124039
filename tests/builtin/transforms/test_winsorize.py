"""Expected values are from numpy's `quantile`, whose default is R's."""

import numpy as np
import pytest

X = np.random.default_rng(0).lognormal(size=40)
DATA = {"x": X, "y": np.log(X) + np.sin(np.arange(40)), "g": ["a", "b"] * 20}


def pulled_in(values, share):
    return values.clip(*np.nanquantile(values, [share, 1 - share]))


@pytest.mark.parametrize("streamed", [False, True])
def test_values_are_pulled_in_and_missing_ones_stay_missing(findings, request, streamed):
    if streamed:
        request.getfixturevalue("tiny_blocks")
    x = np.where(np.arange(40) == 3, np.nan, X)
    found = findings("transforms: [winsorize: {columns: x, share: 0.1}]", {**DATA, "x": x})
    assert found.data.frame.collect()["x"].to_numpy() == pytest.approx(pulled_in(x, 0.1), nan_ok=True)
    assert "Winsorizing x at the 10% and 90% quantiles changed 8 values." in found.results.notes


def test_each_group_has_its_own_quantiles(findings):
    found = findings("transforms: [winsorize: {columns: x, share: 0.1, by: g}]", DATA)
    x = found.data.frame.collect()["x"].to_numpy()
    assert x[::2] == pytest.approx(pulled_in(X[::2], 0.1))
    assert x[1::2] == pytest.approx(pulled_in(X[1::2], 0.1))
    assert "quantiles of each g changed 8 values" in found.results.notes[-1]


def test_a_column_keeps_its_label_and_its_log_and_predicts_as_given(findings):
    spec = """
        dataset: {path: data.parquet, labels: {x: Size}}
        transforms: [log: x, winsorize: {columns: [x, log_x], share: 0.1, by: g}]
        models: {m: {formula: y ~ log_x, predict: {x: 100}, tests: []}}
    """
    found = findings(spec, DATA)
    lineage = found.data.column("log_x").lineage
    assert (found.data.column("x").label, lineage.label, lineage.operations[0].name) == (
        "Size",
        "Size",
        "log",
    )
    model = found.models[0]
    assert model.predictions[0].fit == pytest.approx(model.coef @ [1, np.log(100)])


def test_the_log_of_zero_is_not_hidden(refusal):
    spec = "transforms: [log: x, winsorize: {columns: log_x, share: 0.1}]\nmodels: {m: y ~ log_x}"
    assert "log_x" in refusal(spec, {**DATA, "x": np.where(np.arange(40) == 3, 0, X)})


def test_categories_are_refused(refusal):
    assert "`g` is not a quantity" in refusal("transforms: [winsorize: g]", DATA)
