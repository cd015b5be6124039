"""What the example reports must say. The figures are those of R's lm on the same files."""

from pathlib import Path

import pytest

import report

SPECS = Path(__file__).parent.parent / "specs"


@pytest.mark.parametrize(
    ("name", "verdict"),
    [("consumption", r"do not support $\alpha > 0$"), ("consumption_zh", r"不支持 $\alpha > 0$")],
)
def test_the_consumption_paper_states_its_findings(findings, document, name, verdict):
    spec = (SPECS / f"{name}.yaml").read_text("utf-8").replace("path: data/", "path: DATA/")
    elements = document(spec).elements
    prose = " ".join(each.markdown for each in elements if isinstance(each, report.Prose)).replace("\\,", ",")
    [equation] = (each.tex for each in elements if isinstance(each, report.Formula))
    assert findings(spec).results.expectations_hold
    assert verdict in prose
    assert all(figure in prose.replace("\\.", ".") for figure in ("64,435.1", "537.0", "64,972.1"))
    assert all(figure in equation for figure in ("{67.58}", "{0.979}"))
    assert any("847.9" in note for each in elements if isinstance(each, report.Table) for note in each.notes)


def test_the_solow_table_implies_too_large_a_share_of_capital(results):
    models = results((SPECS / "growth.yaml").read_text("utf-8").replace("path: data/", "path: DATA/")).models
    assert [models[name].stats["n"] for name in ("non_oil", "intermediate", "oecd")] == [98, 75, 22]
    assert models["non_oil_r"].estimates[0].estimate == pytest.approx(0.598069768)


def test_the_difference_in_differences_is_the_same_in_the_means_and_the_regression(document):
    # coeftest(m, vcovCL(m, ~state))
    spec = (SPECS / "tax_rise.yaml").read_text("utf-8").replace("path: data/", "path: DATA/")
    means, regression = (each for each in document(spec).elements if isinstance(each, report.Table))
    estimate, error = regression.rows[-1].cells[1:3]
    assert (estimate.value, error.value) == pytest.approx((-13.73810784, 2.887063501))
    assert means.rows[-3].cells[-1].value == pytest.approx(estimate.value)


def test_the_senate_paper_finds_rdrobusts_jump(results):
    found = results((SPECS / "senate.yaml").read_text("utf-8").replace("path: data/", "path: DATA/"))
    assert found.expectations_hold


def test_matching_turns_the_sign_of_the_training_effect_and_covers_the_experiment(results):
    # lm(re78 ~ treat) gives 1794.343 on the experiment, which is `lalonde` in R's Matching.
    spec = (SPECS / "training.yaml").read_text("utf-8").replace("path: data/", "path: DATA/")
    rows = {name: model.coefficients[1] for name, model in results(spec).models.items()}
    assert rows["raw"].estimate == pytest.approx(-8498, abs=0.5)  # Dehejia and Wahba (1999)
    assert rows["moments"].estimate == pytest.approx(1571, abs=0.5)  # Hainmueller (2012)
    for name in ("nearest", "means", "moments"):
        assert rows[name].estimate > 0
        assert rows[name].conf_low < 1794 < rows[name].conf_high
