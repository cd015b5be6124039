import pytest

PANEL = "dataset: {path: 'DATA/investment.csv', time: year, unit: firm}\nmodels:\n"
SERIES = "dataset: {path: 'DATA/us_macro.csv', time: quarter}\nmodels:\n"


@pytest.mark.parametrize(
    ("model", "test", "cause"),
    [
        ("invest ~ 1", "breusch_pagan", "no regressor"),
        ("invest ~ 1", "reset", "no regressor"),
        ("invest ~ firm", "reset", "already reproduce"),
        ("I(value^2) ~ value", "reset", "the fit is perfect"),
        ("invest ~ value | firm, subset: year < 1938", "breusch_pagan", "5 rows or fewer"),
        ("invest ~ value | firm, subset: year < 1938", "jarque_bera", "5 rows or fewer"),
        ("invest ~ value, subset: firm == 'IBM' & year < 1938", "white", "too few rows"),
        ("invest ~ value, subset: firm == 'IBM' & year < 1938", "durbin_watson", "too few rows"),
        ("invest ~ value * firm * capital", "white", "more than 40"),
        ("invest ~ value | firm", "goldfeld_quandt", "fixed effects"),
        ("invest ~ value", "goldfeld_quandt: firm", "not a number"),
        ("invest ~ value", "goldfeld_quandt: lag(value)", "missing in 11 rows"),
        ("invest ~ lag(invest)", "durbin_watson", "breusch_godfrey"),
        ("log(invest) ~ log(lag(invest))", "durbin_watson", "lag of the outcome"),
        ("invest ~ value, subset: year == 1940", "durbin_watson", "no two rows"),
        ("invest ~ value | firm", "breusch_godfrey", "even when the errors are not"),
        ("invest ~ value + firm", "ljung_box", "even when the errors are not"),
        ("invest ~ value", "breusch_godfrey: 20", "the 20 periods"),
        ("invest ~ value", "ljung_box: 0", "from 1 to"),
        ("invest ~ value", "chow: year > 2000", "holds in 0 of"),
        ("invest ~ value", "chow: lag(value) > 100", "missing in 11 rows"),
        ("invest ~ value * I(year > 1945)", "chow: year > 1945", "already lets"),
        ("invest ~ value, se: hc1", "chow: invest == 317.6", "classical errors"),
        ("invest ~ value", "hypothesis: [value = 0, 2 * value = 0]", "repeat one another"),
        ("invest ~ value + capital", "hypothesis: [value >= 0, capital = 0]", "inequality"),
        ("invest ~ value", "adf", "several units"),
        ("invest ~ value", "engle_granger", "several units"),
        ("invest ~ value", "adf: firm", "not a number"),
        ("I(invest > 50) ~ value, estimator: logit", "white", "least squares"),
    ],
)
def test_a_test_that_does_not_apply_gives_its_reason(refusal, model, test, cause):
    assert cause in refusal(f"{PANEL}  m: {{formula: {model}, tests: [{test}]}}")


@pytest.mark.parametrize(
    ("model", "test", "cause"),
    [
        ("gdp ~ dpi", "adf: log(tbill - 3)", "undefined"),
        ("gdp ~ dpi", "adf: gdp / gdp", "exact rule"),
        ("gdp ~ dpi", "adf: {lags: 150}", "too few rows"),
        ("gdp ~ 0 + dpi", "engle_granger", "on a constant"),
        ("gdp ~ dpi + I(dpi^2)", "engle_granger", "different series"),
        ("gdp ~ dpi + lag(gdp)", "engle_granger", "different series"),
    ],
)
def test_a_unit_root_test_declines_what_its_tables_do_not_cover(refusal, model, test, cause):
    assert cause in refusal(f"{SERIES}  m: {{formula: {model}, tests: [{test}]}}")


@pytest.mark.parametrize(
    ("larger", "smaller", "cause"),
    [
        ("invest ~ value + lag(value)", "invest ~ value", "m has 209 and small has 220"),
        ("invest ~ value, subset: year > 1935", "invest ~ 1, subset: year < 1954", "not the same ones"),
        ("invest ~ value", "log(invest) ~ 1", "different outcomes"),
        ("invest ~ value, weights: capital", "invest ~ 1", "different weights"),
        ("invest ~ value + capital", "invest ~ log(value)", "not nested"),
        ("invest ~ value + capital", "invest ~ value, transforms: [derive: {value: value^2}]", "not nested"),
        ("invest ~ value", "invest ~ value + capital", "under `small`"),
        ("invest ~ value + capital | firm", "invest ~ value | year", "not nested"),
        ("invest ~ value", "invest ~ I(2 * value)", "adds nothing"),
        ("invest ~ value | firm, se: hc1", "invest ~ value", "classical standard errors"),
        ("invest ~ year | value ~ capital", "invest ~ value", "same way"),
    ],
)
def test_nested_needs_models_that_really_are(refusal, larger, smaller, cause):
    models = f"  small: {{formula: {smaller}, tests: []}}\n  m: {{formula: {larger}, tests: [nested: small]}}"
    assert cause in refusal(PANEL + models)


def test_residuals_of_one_size_are_not_called_heteroskedastic(refusal):
    data = {"x": [1, 1, 2, 2, 3, 3], "y": [0.1, 0.3, 0.2, 0.4, 0.3, 0.5]}
    assert "same size" in refusal("models: {m: {formula: y ~ x, tests: [breusch_pagan]}}", data)


@pytest.mark.parametrize("test", ["durbin_watson", "breusch_godfrey", "ljung_box", "goldfeld_quandt", "adf"])
def test_without_time_the_note_says_that_the_files_order_was_used(results, test):
    spec = f"dataset: DATA/consumption.csv\nmodels: {{m: {{formula: consumption ~ income, tests: [{test}]}}}}"
    assert "file’s order" in results(spec).models["m"].tests[0].note
