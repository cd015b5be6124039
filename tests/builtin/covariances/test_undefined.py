import pytest

PANEL = "dataset: {path: 'DATA/investment.csv', time: year, unit: firm}\nmodels:\n  m: "


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("formula: invest ~ value, subset: firm == 'IBM', se: {cluster: firm}", "only one cluster of firm"),
        ("formula: invest ~ firm, se: {cluster: firm}", "fits each cluster exactly"),
        ("formula: invest ~ value, se: {cluster: [firm, Firm]}", "two different ones"),
        ("formula: invest ~ value, se: {cluster: [firm, year, value]}", "two different ones"),
        ("formula: invest ~ value + I(invest == 317.6), se: hc2", "leverage of 1"),
        ("formula: invest ~ value + I(invest == 317.6), se: hc3", "leverage of 1"),
        ("formula: invest ~ value, se: {newey_west: 20}", "the 20 periods"),
        ("formula: invest ~ value, se: {newey_west: -1}", "negative"),
    ],
)
def test_an_undefined_covariance_is_an_error_with_its_cause(refusal, model, cause):
    assert cause in refusal(f"{PANEL}{{{model}}}")


def test_clusters_are_counted_and_few_get_a_note(results):
    model = results(PANEL + "{formula: invest ~ value, se: {cluster: [firm, year]}}").models["m"]
    assert model.covariance == "clustered by firm (11 clusters) and year (20 clusters)"
    assert any("only 11 clusters" in note for note in model.notes)
    assert not results(PANEL + "{formula: invest ~ value, se: {cluster: value}}").models["m"].notes


def test_the_default_lag_is_printed_and_counts_periods_not_rows(results):
    # ⌊4 (20 / 100)^(2/9)⌋ = 2, where 220 rows would give 4.
    model = results(PANEL + "{formula: invest ~ value, se: newey_west}").models["m"]
    assert model.covariance == "Newey–West (2 lags)"


def test_a_mended_two_way_matrix_is_said_to_be(results):
    spec = """
        dataset: DATA/wages.csv
        models:
          m: {formula: log(wage) ~ education + experience + occupation, se: {cluster: [sector, ethnicity]}}
    """
    model = results(spec).models["m"]
    assert any("negative eigenvalues" in note for note in model.notes)
    assert model.stats["f"] is None


@pytest.mark.parametrize(
    ("model", "term"),
    [
        ("formula: invest ~ firm + factor(year), se: {cluster: firm}", "firmChrysler"),
        ("formula: invest ~ I(invest != 317.6), se: hc1", "(Intercept)"),
    ],
)
def test_a_variance_that_is_only_rounding_earns_no_stars(results, model, term):
    fitted = results(f"{PANEL}{{{model}}}").models["m"]
    row = next(row for row in fitted.coefficients if row.term == term)
    assert (row.std_error, row.p_value) == (0, None)
    assert any("not precision" in note for note in fitted.notes)
