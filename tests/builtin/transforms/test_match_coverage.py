"""Seeded simulations of what no package confirms. The true effect is 1, and each `g` is one sample."""

import numpy as np
import pytest
from scipy.special import expit

from report.kits import designs
from report.modeling.design import Part, Term
from report.modeling.groups import Groups

SAMPLES, ROWS = 150, 500


def test_intervals_cover_the_effect(findings):
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, SAMPLES * ROWS))
    t = 1 * (rng.random(len(x)) < expit(0.6 * x + 0.4 * z - 0.5))
    data = {"g": np.arange(len(x)) // ROWS, "x": x, "z": z, "t": t, "y": t + x + z + noise}
    spec = """
        transforms: [match: {formula: t ~ x + z, by: g}]
        models:
          matched: {formula: y ~ t + x + z, weights: match_weight, by: g}
          aipw: {formula: y ~ t + x + z, estimator: aipw, by: g}
    """
    models = findings(spec, data).models
    for family, key in (("matched", "t"), ("aipw", "ATE")):
        rows = [model.row(key) for model in models if model.family == family]
        assert np.mean([row.conf_low < 1 < row.conf_high for row in rows]) == pytest.approx(0.95, abs=0.04)


def test_the_clustered_test_of_balance_holds_its_size_on_a_panel(findings):
    rng, codes = np.random.default_rng(0), np.repeat(np.arange(200, dtype=np.int32), 5)
    term = Term("x", parts=(Part(findings("title: x", {"x": [1.0, 2.0]}).data.column("x")),))
    X = rng.normal(size=(200, 1000))[codes] + rng.normal(size=(1000, 1000)) / 2
    weights, units = rng.uniform(0.5, 2, 1000), Groups("unit", "unit", codes, 200)
    weighting = designs.Weighting([term] * 1000, X, 1.0 * (codes < 80), weights, weights, weights, units)
    assert np.mean([row.p_value < 0.05 for row in weighting.balance_after]) == pytest.approx(0.05, abs=0.02)
