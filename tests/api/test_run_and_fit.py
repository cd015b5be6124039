"""`report.run` and `report.fit`. Expected values are statsmodels', or the command's own results."""

import json
from pathlib import Path

import docx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf

import report

SPECS = Path(__file__).parents[2] / "specs"
WAGES = pl.read_csv(SPECS / "data/wages.csv")
FIRMS = pl.read_csv(SPECS / "data/investment.csv")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("data", [WAGES, WAGES.lazy(), WAGES.to_pandas(), SPECS / "data/wages.csv"], ids=type)
def test_any_frame_or_file_gives_the_same_fit_and_writes_nothing(data, tmp_path):
    m = report.fit("wage ~ education + gender", data, se="robust")
    theirs = smf.ols("wage ~ education + gender", WAGES.to_pandas()).fit(cov_type="HC1")
    tidy = m.tidy().sort("estimate")
    assert tidy["estimate"].to_list() == pytest.approx(theirs.params.sort_values().to_list())
    assert tidy["std_error"].to_list() == pytest.approx(
        theirs.bse[theirs.params.sort_values().index].to_list()
    )
    assert m.glance().select("n", "r_squared").row(0) == (534, pytest.approx(theirs.rsquared))
    assert "<table" in m._repr_html_()
    assert list(tmp_path.iterdir()) == []


def test_a_path_gives_the_results_of_the_command(tmp_path):
    run = report.run(SPECS / "consumption.yaml")
    built = report.build(SPECS / "consumption.yaml", out=tmp_path, formats=["json"])
    assert run.results.models == built.models
    stored = json.loads((tmp_path / "results.json").read_text("utf-8"))["models"]
    [(name, model)] = list(run.models.items())[:1]
    assert model.tidy().head(2).to_dicts() == [
        {key: value for key, value in row.items() if key != "equation"}
        for row in stored[name]["coefficients"]
    ]


def test_a_frame_takes_the_place_of_a_specs_file():
    half = pl.read_csv(SPECS / "data/consumption.csv").head(6)
    assert {m.glance()["n"][0] for m in report.run(SPECS / "consumption.yaml", half).models.values()} == {6}


def test_residuals_return_to_their_own_rows():
    shuffled = FIRMS.sample(fraction=1, shuffle=True, seed=1).with_row_index("id")
    shuffled = shuffled.with_columns(value=pl.when(pl.col("id") != 3).then("value"))
    added = report.fit("invest ~ value | firm", shuffled, unit="firm", time="year").augment()
    theirs = smf.ols("invest ~ value + firm", shuffled.to_pandas()).fit()
    assert added["id"].to_list() == (added["row"] - 1).to_list() == list(theirs.resid.index)
    assert added["residual"].to_numpy() == pytest.approx(theirs.resid.to_numpy())


def test_predictions_have_both_intervals_and_a_null_for_an_incomplete_row():
    m = report.fit("log(wage) ~ education * gender", WAGES)
    new = pl.DataFrame(
        {"education": [12, None, 16, 9], "gender": ["male", "male", "female", None], "note (1)": "x"}
    )
    theirs = smf.ols("np.log(wage) ~ education * gender", WAGES.to_pandas()).fit()
    wanted = theirs.get_prediction(new.drop_nulls().to_pandas()).summary_frame().drop(columns="mean_se")
    ours = m.predict(new)
    assert ours.columns == ["fit", "conf_low", "conf_high", "pred_low", "pred_high"]
    assert ours["fit"].is_null().to_list() == [False, True, False, True]
    assert ours.drop_nulls().to_numpy() == pytest.approx(wanted.to_numpy())


def test_predictions_add_each_rows_own_fixed_effects():
    m = report.fit("invest ~ value | firm + year", FIRMS)
    assert m.predict(FIRMS)["fit"].to_numpy() == pytest.approx(m.augment()["fit"].to_numpy())
    new = {"value": [1.0, 1.0], "firm": ["IBM", "Acme"], "year": [1940.0, 1940.0]}
    assert m.predict(new)["fit"].is_null().to_list() == [False, True]


def test_groups_with_long_numbers_stay_apart():
    rng = np.random.default_rng(1)
    frame = pl.DataFrame({"id": [110101199003070000 + i % 3 for i in range(30)], "x": rng.normal(size=30)})
    frame = frame.with_columns(y=pl.col("id") % 3 * 10 + rng.normal(size=30))
    m = report.fit("y ~ x | id", frame)
    assert m.predict(frame)["fit"].to_numpy() == pytest.approx(m.augment()["fit"].to_numpy())


def test_a_constant_is_predicted_for_each_row():
    assert report.fit("wage ~ 1", WAGES).predict(WAGES.head(3))["fit"].to_list() == pytest.approx(
        [WAGES["wage"].mean()] * 3
    )


def test_pandas_keeps_its_index_of_periods_and_its_order_of_categories():
    rng = np.random.default_rng(2)
    size = pd.Categorical(["small", "large", None, "medium"] * 6, ["small", "medium", "large"])
    frame = pd.DataFrame(
        {"y": rng.normal(size=24), "size": size}, pd.period_range("2000Q1", periods=24, name="q")
    )
    m = report.fit("y ~ size + lag(y)", frame, time="q")
    assert m.tidy()["term"].to_list() == ["(Intercept)", "sizemedium", "sizelarge", "lag(y)"]
    assert m.glance()["n"][0] == 17


def test_categories_that_are_numbers_are_a_factor_unless_they_are_the_time():
    frame = WAGES.to_pandas().assign(band=lambda rows: pd.Categorical(rows["age"] // 20, [2, 0, 1, 3]))
    m, theirs = report.fit("wage ~ band", frame), smf.ols("wage ~ band", frame).fit()
    assert m.tidy()["estimate"].sort().to_list() == pytest.approx(sorted(theirs.params))
    for rows in (frame.head(3), {"band": frame["band"].head(3).tolist()}):
        assert m.predict(rows)["fit"].to_list() == pytest.approx(theirs.fittedvalues[:3].to_list())
    series = pd.DataFrame({"year": pd.Categorical(range(2000, 2008)), "y": [1, 3, 2, 5, 4, 7, 9, 8]})
    assert report.fit("y ~ lag(y)", series, time="year").glance()["n"][0] == 7


@pytest.mark.parametrize(
    "odd",
    [
        lambda rows: rows.assign(remark=[1, "a", None] * 178),
        lambda rows: rows.assign(education=pd.arrays.SparseArray(rows["education"])),
        lambda rows: rows.set_index(pd.interval_range(0, len(rows), name="bin")),
        lambda rows: rows.set_index([pd.date_range("2000", periods=len(rows))] * 2),
    ],
)
def test_odd_columns_and_indexes_of_pandas_are_not_in_the_way(odd):
    frame = WAGES.to_pandas()
    fitted = report.fit("wage ~ education", odd(frame)).augment()["fit"]
    assert fitted.to_list() == pytest.approx(smf.ols("wage ~ education", frame).fit().fittedvalues.to_list())


@pytest.mark.parametrize(("outcome", "estimator", "lines"), [("wage", "tobit", 1), ("g", "multinomial", 3)])
def test_a_likelihood_predicts_nulls_if_no_row_is_complete(outcome, estimator, lines):
    rows = WAGES.with_columns(wage=(pl.col("wage") - 5).clip(0), g=pl.Series(["a", "b", "c"] * 178))
    m = report.fit(f"{outcome} ~ education + age", rows, estimator=estimator)
    assert m.predict({"education": [None], "age": [30]})["fit"].to_list() == [None] * lines
    assert m.predict({"education": [12, 16], "age": 30})["fit"].null_count() == 0


def test_a_function_is_a_plugin():
    @report.test
    def largest(residuals):
        """The largest residual."""
        return report.TestResult(statistic=residuals.max(), p_value=0.5, null="None is large")

    m = report.fit("wage ~ education", WAGES, tests=["largest"], plugins=[largest])
    assert m.tests().select("name", "statistic").row(0) == ("largest", m.augment()["residual"].max())


def test_save_writes_the_named_file_alone(tmp_path):
    run = report.run(
        {"title": "Wages", "models": {"m": "wage ~ education"}, "outputs": ["coefficients"]}, WAGES
    )
    run.save("new/paper.docx")
    assert [path.name for path in tmp_path.rglob("*.*")] == ["paper.docx"]
    assert "0.7505" in [cell.text for cell in docx.Document("new/paper.docx").tables[0].columns[1].cells]


def test_save_never_replaces_the_data(tmp_path):
    WAGES.write_json(tmp_path / "wages.json")
    with pytest.raises(report.ReportError, match="would replace"):
        report.run({"dataset": "wages.json", "models": {"m": "wage ~ education"}}).save("wages.json")
    assert pl.read_json(tmp_path / "wages.json").equals(WAGES)


def test_a_part_of_for_each_is_chosen_by_its_value():
    spec = {"for_each": "gender", "models": {"m": "wage ~ education"}}
    assert report.run(spec, WAGES, part="female")["m"].glance()["n"][0] == 245


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: report.fit("wage ~ educaton", WAGES), r"(?s)models\.m\.formula.*education"),
        (lambda: report.fit("wage ~ education", WAGES, ses="robust"), "`se`"),
        (lambda: report.fit("wage ~ education", WAGES, by="gender"), "gives 2 models"),
        (lambda: report.fit("y ~ x", [1, 2]), "polars or pandas frame, not list"),
        (lambda: report.fit("y ~ x", pd.DataFrame({"y": [1, 2], "x": [1, "a"]})), "`x` mixes"),
        (lambda: report.fit("wage ~ education", WAGES, plugins=[len]), "not a plugin"),
        (lambda: report.run({"dataset": WAGES}), "Pass a frame as `data=`"),
        (lambda: report.run({"for_each": "gender"}, WAGES), "part="),
        (lambda: report.fit("wage ~ gender", WAGES).predict({"gender": ["mail"]}), "no level `mail`"),
        (lambda: report.fit("wage ~ education", WAGES).predict({"age": [30]}), "a value for `education`"),
    ],
)
def test_a_mistake_is_named(call, message):
    with pytest.raises(report.ReportError, match=message):
        call()


def test_an_output_refuses_a_bare_value_beside_named_options():
    run = report.run({"models": {"a": "wage ~ education", "b": "wage ~ experience"}}, WAGES)
    with pytest.raises(report.ReportError, match="both a bare value and named options"):
        run.output("compare", ["a"], below="t")
    with pytest.raises(report.ReportError, match="both a bare value and named options"):
        run["a"].output("describe", ["wage"], title="Wages")
    [table] = run.output("compare", models=["a"], below="t").elements
    assert len(table.header) == 2
