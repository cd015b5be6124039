"""One fitted model, as polars frames whose columns are named as in results.json."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import polars as pl

from report.api.display import Display
from report.data.sources.readers.frames import as_polars
from report.errors import NotApplicable, ReportError, suggest
from report.modeling.model import Model
from report.modeling.points import predict_rows
from report.pipeline.findings import Findings
from report.records.results import Coefficient, ModelResults

_NAMES = ("term", "equation")


@dataclass(frozen=True, repr=False)
class FittedModel:
    """One model of a run. `model` is what a plugin would be given."""

    model: Model
    _findings: Findings

    @property
    def results(self) -> ModelResults:
        """Its part of results.json."""
        return self._findings.results.models[self.model.name]

    def tidy(self) -> pl.DataFrame:
        """A row for each coefficient, and then for each auxiliary parameter and each of its `estimates`."""
        own = self.results
        frame = _frame([*own.coefficients, *own.auxiliary, *own.estimates])
        return (
            frame.select("equation", pl.exclude("equation"))
            if any(frame["equation"])
            else frame.drop("equation")
        )

    def glance(self) -> pl.DataFrame:
        """One row, of the statistics of the fit."""
        return pl.DataFrame([dict(self.results.stats)]).cast({pl.Null: pl.Float64})

    def tests(self) -> pl.DataFrame:
        """A row for each test."""
        schema = {
            "name": str,
            "id": str,
            "statistic": float,
            "p_value": float,
            "df": pl.List(pl.Float64),
            "null": str,
        }
        rows = [{**asdict(test), "df": list(map(float, test.df))} for test in self.results.tests]
        return pl.DataFrame(rows, schema=schema)  # type: ignore[arg-type]

    def table(self, name: str) -> pl.DataFrame:
        """One of its `tables`, such as `forecast` or `event`."""
        if name not in self.model.tables:
            raise KeyError(f"there is no table `{name}`. {suggest(name, self.model.tables, 'tables')}")
        return self.model.tables[name].clone()

    def augment(self) -> pl.DataFrame:
        """The rows that were used, with `row` (their place in the data, from 1), `fit` and `residual`.

        A column of the data that has one of those names gains `_data`.
        """
        sample = self.model.sample
        try:
            added = pl.DataFrame(
                {"fit": self.model.whole("fitted"), "residual": self.model.whole("residuals")}
            )
        except NotApplicable as refusal:
            raise ReportError(
                f"`augment` does not apply: {refusal}", "Use `predict`, if it has predictions."
            ) from None
        rows = sample.frame().rename(lambda name: f"{name}_data" if name in ("row", *added.columns) else name)
        return pl.DataFrame([sample.row_numbers().cast(pl.Int64), *rows, *added]).sort(
            "row", maintain_order=True
        )

    def predict(self, new_rows: Any) -> pl.DataFrame:
        """At each row of a frame or a dict of columns: `fit`, and the ends of its two intervals.

        A row that lacks a value gets nulls. With several outcomes, each row has a line for each `outcome`.
        """
        try:
            return predict_rows(self.model, as_polars(new_rows), self._findings.words.text)
        except NotApplicable as refusal:
            own = " or ".join(f'`table("{name}")`' for name in self.model.tables)
            remedy = f"Its own results are in {own}." if own else "Use another estimator."
            raise ReportError(f"`{self.model.name}` cannot predict: {refusal}", remedy) from None

    def output(self, name: str, value: object = None, /, **options: object) -> Display:
        """Any output, of this model: `m.output("fit_plot")`."""
        return Display.of(self._alone, name, value, options)

    @property
    def _alone(self) -> Findings:
        results = replace(self._findings.results, models={self.model.name: self.results})
        return replace(self._findings, models=[self.model], results=results)

    def _repr_html_(self) -> str:
        return self.output("coefficients")._repr_html_()

    def __repr__(self) -> str:
        from report.cli.summary import summary

        return summary(replace(self._alone.results, title=""))


def _frame(rows: Sequence[Coefficient]) -> pl.DataFrame:
    schema = {each.name: pl.String if each.name in _NAMES else pl.Float64 for each in fields(Coefficient)}
    return pl.DataFrame(list(map(asdict, rows)), schema=schema)
