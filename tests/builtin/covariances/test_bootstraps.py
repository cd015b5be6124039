"""R's values are from tests/references/resampling.R."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from report.kits import stats
from report.process import progress

R = json.loads((Path(__file__).parents[2] / "references/resampling.json").read_text(encoding="utf-8"))
PANEL = "{path: DATA/investment.csv, unit: firm, time: year}"
EIGHT_FIRMS = [
    {"filter": "year >= 1945 & !(firm %in% c('American Steel', 'Diamond Match', 'Goodyear'))"},
    {"derive": {"y": "log(invest)", "x": "log(value)", "z": "log(capital)"}},
]


def errors(model):
    return [row.std_error for row in model.coefficients]


def notes(model):
    return {note.key: note for note in model.covariance.notes}


@pytest.mark.parametrize(("name", "options"), [("rows", {}), ("clusters", {"cluster": "year"})])
def test_errors_are_near_those_of_vcovbs(one_model, name, options):
    se = {"bootstrap": {"draws": 3000, **options}}
    model = one_model("DATA/investment.csv", "y ~ x + z", transforms=EIGHT_FIRMS, se=se)
    assert errors(model) == pytest.approx(R["bootstrap"][name], rel=0.05)


def test_any_estimator_is_refitted(one_model):
    formula, se = "participation ~ age + education", {"bootstrap": {"draws": 200}}
    model = one_model("DATA/participation.csv", formula, estimator="logit", se=se)
    assert errors(model) == pytest.approx(R["bootstrap"]["logit"], rel=0.15)


@pytest.mark.parametrize(
    "formula", ["y ~ x + z", "y ~ x | firm[year]", "y ~ x | firm", "y ~ x + offset(z) | firm + year"]
)
def test_the_algebra_gives_what_refitting_gives(one_model, monkeypatch, formula):
    keys = {"transforms": EIGHT_FIRMS, "weights": "capital", "se": {"bootstrap": {"draws": 30}}}
    quick = one_model(PANEL, formula, **keys)
    monkeypatch.setattr("report.kits.stats.projection_of", lambda model: None)
    assert errors(quick) == pytest.approx(errors(one_model(PANEL, formula, **keys)), rel=1e-6)
    assert quick.covariance.clusters[0].name == "firm"


@pytest.mark.parametrize("estimator", ["random_effects", {"dynamic_panel": {"lags": [2, 3]}}])
def test_a_unit_that_is_drawn_twice_counts_as_two(one_model, tmp_path, estimator):
    path, formula = "DATA/state_product.csv", "unemployment ~ lag(unemployment) + log(product)"
    dataset = "{{path: '{}', unit: state, time: year}}".format
    model = one_model(dataset(path), formula, estimator=estimator, subset="year < 1977")
    bare = model.for_draws()
    resampler, frame = stats.Resampler.of(bare.sample), model.sample.data.frame.collect()
    counts = resampler.counts(np.random.default_rng(0))
    times = dict(zip(bare.sample.values("state"), counts, strict=True))
    copies = [
        frame.filter(state=name).select("year", "product", "unemployment", state=pl.lit(f"{name} {copy}"))
        for name, count in times.items()
        for copy in range(count)
    ]
    pl.concat(copies).write_csv(tmp_path / "drawn.csv")
    written = one_model(dataset("drawn.csv"), formula, estimator=estimator, subset="year < 1977")
    drawn = bare.refit(rows=resampler.places(counts), clusters=resampler.clusters)
    assert drawn.coef == pytest.approx(written.coef, rel=1e-6)


def test_choices_are_drawn_whole(one_model):
    # The model is true, so the errors from its likelihood are right too.
    rng = np.random.default_rng(0)
    x = rng.normal(size=(300, 3))
    utility = x + rng.gumbel(size=x.shape)
    chosen = (utility == utility.max(axis=1, keepdims=True)).ravel() * 1
    data = {"y": chosen, "x": x.ravel(), "trip": np.arange(900) // 3}
    drawn, exact = (
        errors(one_model(data, "y ~ x", estimator={"conditional_logit": "trip"}, se=se))
        for se in ({"bootstrap": {"draws": 99}}, "classical")
    )
    assert drawn == pytest.approx(exact, rel=0.25)


def test_the_seed_decides_the_draws_and_the_cores_do_not(one_model, monkeypatch):
    def drawn(**options):
        return errors(one_model("DATA/wages.csv", "wage ~ age", se={"bootstrap": {"draws": 50, **options}}))

    alone = drawn()
    assert drawn(seed=1) != alone
    monkeypatch.setattr("report.modeling.resampling._ROWS_FOR_THREADS", 0)
    monkeypatch.setattr("polars.thread_pool_size", lambda: 5)
    assert drawn() == alone


@pytest.mark.parametrize("step", ["bootstrap", "wild_bootstrap"])
def test_progress_is_told_up_to_the_last_draw(one_model, step):
    told = []
    with progress.reporting(lambda *event: told.append(event)):
        one_model(PANEL, "invest ~ value", se={step: {"draws": 40}})
    assert ("m", 40, 40, "draws") in told


def test_draws_that_lose_a_rare_level_are_counted_and_too_many_are_refused(one_model, refusal):
    # A level of two rows is absent from e⁻² = 13.5% of the draws, and a level of one row from 37%.
    model = one_model("DATA/wages.csv", "wage ~ I(education < 4)", se="bootstrap")
    assert 100 < notes(model)["covariances.failed_draws"].values["count"] < 170
    spec = "dataset: DATA/wages.csv\nmodels: {m: {formula: wage ~ I(education < 3), se: bootstrap}}"
    assert "of 999 draws" in refusal(spec)


@pytest.mark.parametrize("case", R["wild"].values(), ids=R["wild"])
def test_the_wild_bootstrap_equals_a_refit_under_every_pattern_of_signs(one_model, case):
    keys = {"transforms": EIGHT_FIRMS, **({"weights": case["weights"]} if case["weights"] else {})}
    tests = [{"hypothesis": "x <= 0.5"}, {"hypothesis": ["x = 0", "z = 0"]}]
    model = one_model(PANEL, case["formula"], se="wild_bootstrap", tests=tests, **keys)
    row = model.row("x")
    assert row.p_value == case["p_value"]
    assert [row.conf_low, row.conf_high] == pytest.approx(case["interval"], abs=1e-6)
    assert [test.p_value for test in model.tests] == [case["at_most_half"], case["joint"]]
    assert errors(model) == errors(one_model(PANEL, case["formula"], se={"cluster": "firm"}, **keys))


def test_with_five_clusters_the_wild_interval_has_no_ends(one_model):
    model = one_model(PANEL, "invest ~ value", subset="year < 1940", se={"wild_bootstrap": "year"})
    assert (model.row("value").p_value, model.row("value").conf_low) == (2 / 32, None)
    assert "resampling.wild.too_few" in notes(model)


def test_the_wild_bootstrap_holds_its_size_where_clustered_errors_do_not(one_model):
    # Three standard errors of 400 trials at 5% are 0.033.
    rng, firm = np.random.default_rng(3), np.repeat(np.arange(10), [4, 4, 6, 6, 8, 10, 12, 20, 30, 50])
    data = {
        "firm": firm,
        "x": rng.normal(size=10)[firm] + rng.normal(size=150) / 2,
        "y": rng.normal(size=150),
    }
    outcomes = rng.normal(size=(400, 10))[:, firm] + rng.normal(size=(400, 150))
    sizes = {}
    for step in ("wild_bootstrap", "cluster"):
        model = one_model(data, "y ~ x", se={step: "firm"})
        sizes[step] = np.mean(
            [model.on(model.sample.changed(y=y)).row("x").p_value <= 0.05 for y in outcomes]
        )
    assert 0.017 < sizes["wild_bootstrap"] < 0.083 < sizes["cluster"]


def test_percentile_intervals_cover(one_model):
    rng = np.random.default_rng(4)
    x = rng.normal(size=150)
    model = one_model({"x": x, "y": rng.normal(size=150)}, "y ~ x", se={"bootstrap": {"draws": 199}})
    outcomes = x + (1 + np.abs(x)) * rng.normal(size=(100, 150))
    rows = [model.on(model.sample.changed(y=y)).row("x") for y in outcomes]
    assert 0.88 <= np.mean([row.conf_low < 1 < row.conf_high for row in rows]) < 1


@pytest.mark.parametrize(
    ("dataset", "model", "cause"),
    [
        (
            "{path: DATA/us_macro.csv, time: quarter}",
            "formula: unemp ~ gdp, se: bootstrap",
            "one time series",
        ),
        ("DATA/wages.csv", "formula: wage ~ age, se: wild_bootstrap", "a column of clusters"),
        ("DATA/wages.csv", "formula: wage ~ age, se: {bootstrap: {draws: 5}}", "19"),
        (PANEL, "formula: invest ~ value, estimator: poisson, se: wild_bootstrap", "needs least squares"),
        (PANEL, "formula: invest ~ 1 | value ~ capital, se: wild_bootstrap", "no instruments"),
    ],
)
def test_what_cannot_be_resampled_is_refused(refusal, dataset, model, cause):
    assert cause in refusal(f"dataset: {dataset}\nmodels: {{m: {{{model}}}}}")
