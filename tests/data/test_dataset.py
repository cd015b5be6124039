import polars as pl
import pytest

from report import Words
from report.kits.columns import Operation

DATA = {"Wage": [1.0, 2.0, None, 8.0], "hours": [2, 0, 4, 4], "firm": ["a", "a", "b", None]}


def test_lineage_follows_transforms_and_renaming_not_names(findings):
    spec = """
        dataset: {path: data.parquet, labels: {wage: Hourly wage}, units: {wage: dollars}}
        transforms:
          - derive: {a: log(wage), log_hours: hours + 1}
          - rename: {wage: pay}
          - demean: a
    """
    data = findings(spec, DATA).data
    variable = data.variable("I(demean_a^2)")
    assert variable.lineage.operations == (Operation("power", 2), Operation("demean"), Operation("log"))
    assert (variable.lineage.base, variable.lineage.unit, variable.inputs) == ("pay", "dollars", ("pay",))
    assert Words().text(data.column("a").label) == "log Hourly wage"
    assert data.column("log_hours").lineage.operations == ()


def test_summaries_skip_missing_values_and_a_missing_group_has_none(findings):
    spec = """
        transforms:
          - derive:
              all: mean(wage)
              own: sum(wage, by = firm)
              size: n(by = firm)
    """
    frame = findings(spec, DATA).data.frame.collect()
    assert frame["all"].to_list() == [pytest.approx(11 / 3)] * 4
    assert frame["own"].to_list() == [3, 3, None, None]
    assert frame["size"].to_list() == [2, 2, 1, None]


def test_a_filter_counts_false_and_unknown_rows_apart(results):
    assert results("transforms: [filter: wage > 1]", DATA).notes == (
        "1 row was left out: not meeting the condition wage > 1.",
        "1 row was left out: missing a value that the filter wage > 1 needs.",
    )


def test_a_filter_that_leaves_nothing_is_an_error(refusal):
    assert "none of the 4" in refusal("transforms: [filter: firm == 'A']", DATA)


def test_integers_do_not_overflow(findings):
    frame = findings("transforms: [derive: {big: k * k * k}]", {"k": [10**9]}).data.frame.collect()
    assert frame["big"][0] == pytest.approx(1e27)


def test_nested_macros_cannot_grow_without_bound(refusal):
    spec = "dataset: {path: data.parquet, time: t}\ntransforms:\n  - filter: " + "diff(" * 40 + "t" + ")" * 40
    assert "limit of 20,000" in refusal(spec, {"t": [1, 2, 3]})


def test_streamed_data_know_the_rows_and_types_that_polars_finds_after_each_derive(findings, tiny_blocks):
    spec = """
        transforms:
          - derive:
              long: hours > 3
              one: 1
              hours: ifelse(long, "full", "part")
              share: wage / sum(wage, by = firm)
    """
    data = findings(spec, DATA).data
    frame = data.frame.collect()
    assert (data.rows, list(data.schema.items())) == (frame.height, list(frame.schema.items()))


def test_a_sources_own_order_of_levels_is_kept(results):
    """As in R, the first level of the factor is the one left out."""
    levels = ["low", "mid", "high"]
    data = {"g": pl.Series(levels * 3, dtype=pl.Enum(levels)), "y": [1.0, 2, 4, 2, 3, 7, 1, 4, 5]}
    model = results("models: {m: y ~ g}", data).models["m"]
    assert [each.term for each in model.coefficients] == ["(Intercept)", "gmid", "ghigh"]
