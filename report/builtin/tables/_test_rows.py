"""The rows of `compare` that hold its models' tests."""

from collections.abc import Iterator, Sequence

import report
from report.kits.stats import TestOutcome
from report.kits.tables import Row, distribution_text, null_text
from report.kits.text import suggest


def _test_ids(models: Sequence[report.Model], asked: bool | list[str] | str) -> Iterator[str]:
    every = [test for model in models for test in model.tests]
    if isinstance(asked, bool):
        listed = [test for model in models if not model.has_default_tests for test in model.tests]
        yield from (test.id for test in listed or every if asked)
        return
    for name in [asked] if isinstance(asked, str) else asked:
        if not (ids := [test.id for test in every if name in (test.id, test.name)]):
            hint = suggest(name, dict.fromkeys(test.id for test in every), "tests")
            raise report.ReportError(
                f"none of these models has the test `{name}`",
                f"{hint} A test must be listed under its model's `tests`.",
            )
        yield from ids


def rows_of_tests(
    models: Sequence[report.Model], asked: bool | list[str] | str, words: report.Words
) -> Iterator[Row]:
    for wanted in dict.fromkeys(_test_ids(models, asked)):
        # Two hypotheses may share an id, and are still different tests.
        found: dict[str, dict[int, TestOutcome]] = {}
        for place, model in enumerate(models):
            for test in (test for test in model.tests if test.id == wanted):
                stated = words("model.group", label=test.title, group=null_text(test, model, words))
                found.setdefault(stated if test.is_restriction else test.title, {})[place] = test
        for label, by_place in found.items():
            tests = [by_place.get(place) for place in range(len(models))]
            yield Row(
                [label, *(report.Number(test.statistic, decimals=2) if test else None for test in tests)]
            )
            # A χ² beside an F would be read as the larger statistic.
            if len({test.distribution for test in by_place.values()}) > 1:
                kinds = (distribution_text(test.distribution, test.df) if test else None for test in tests)
                yield Row([f"\N{EM SPACE}{words('tables.tests.statistic')}", *kinds], attached=True)
            p_values = (report.Number(test.p_value, "p_value") if test else None for test in tests)
            yield Row([f"\N{EM SPACE}{words('tables.p_value')}", *p_values], attached=True)
