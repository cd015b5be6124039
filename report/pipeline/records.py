"""Fitted models and the data, written down as results."""

import math
import platform
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache
from typing import Any

import numpy
import polars as pl
import scipy

from report.data.dataset import Dataset
from report.data.index import TIME
from report.data.source import Origin
from report.language.values import type_of
from report.modeling.design import Role
from report.modeling.model import Model
from report.modeling.remarks import model_remarks
from report.plugin.registry import Registry
from report.records.results import (
    Coefficient,
    ColumnSummary,
    DatasetSummary,
    LostRows,
    ModelResults,
    Provenance,
    Scalar,
)
from report.spec.model import RUN_DATE, Spec
from report.text.phrases import Words
from report.version import __version__


def model_results(model: Model, words: Words) -> ModelResults:
    def rows(role: Role) -> tuple[Coefficient, ...]:
        return tuple(
            row for row, term in zip(model.coefficients, model.terms, strict=True) if term.role == role
        )

    def cell(value: object) -> Scalar:
        return model.sample.data.period_text(value) if isinstance(value, date) else _stored(value)

    return ModelResults(
        estimator=model.estimator.name,
        formula=model.formula,
        label=model.label,
        covariance=words.text(model.covariance.label),
        coefficients=rows("coefficient"),
        dropped_terms=tuple(term.name for term in model.dropped_terms),
        stats=model.stats,
        tests=model.tests,
        estimates=model.estimates,
        predictions=model.predictions,
        lost_rows=tuple(LostRows(words.text(lost.reason), lost.rows) for lost in model.sample.lost),
        notes=tuple(map(words.text, model_remarks(model))),
        term_labels={t.name: label for t in model.terms if (label := words.text(t.label)) != t.name},
        auxiliary=rows("auxiliary"),
        tables={
            name: tuple(
                {key: cell(value) for key, value in row.items()} for row in table.iter_rows(named=True)
            )
            for name, table in model.tables.items()
        },
        family=model.family,
        variant=model.variant,
        focus=model.focus,
    )


def dataset_summary(data: Dataset, names: Iterable[str]) -> DatasetSummary:
    types = {name: type_of(data.schema[name]) for name in map(data.resolve, names)}
    if not types:
        return DatasetSummary(data.rows, {})
    found: dict[str, dict[str, Any]] = {
        name: {measure: _stored(value) for measure, value in summary._asdict().items()}
        for name, summary in data.summaries.of(types).items()
    }
    columns = {
        name: ColumnSummary(
            "text" if kind == "missing" else kind, missing=data.rows - found[name]["n"], **found[name]
        )
        for name, kind in types.items()
    }
    return DatasetSummary(data.rows, columns, _span_of(data))


def time_as_number(data: Dataset) -> pl.Expr | None:
    """The declared time, or else the first column of dates. Dates are days from 1970."""
    dates = (
        name for name in data.names if type_of(data.schema[name]) == "date" and not data.columns[name].fault
    )
    if not (name := TIME if data.time else next(dates, "")):
        return None
    time = pl.col(name)
    return time.dt.epoch("s") / 86_400 if data.schema[name].is_temporal() else time.cast(pl.Float64)


def _span_of(data: Dataset) -> tuple[float, ...]:
    if (time := time_as_number(data)) is None:
        return ()
    first, last = data.frame.select(first=time.min(), last=time.max()).collect().row(0)
    return () if first is None else (first, last)


def _stored(value: object) -> Scalar:
    if isinstance(value, int | float):
        return value if math.isfinite(value) else None
    return None if value is None else str(value)


def provenance(spec: Spec, origins: Sequence[Origin], registry: Registry) -> Provenance:
    plugins = {
        f"plugin {used.name}": f"{used.version} sha256:{used.sha256}".strip() for used in registry.used
    }
    return Provenance(
        spec_sha256=spec.sha256,
        data={origin.name: origin.sha256() for origin in origins},
        params={name: value for name, value in spec.params.items() if name != RUN_DATE},
        versions=_versions() | plugins,
        run_date=str(spec.params[RUN_DATE]),
    )


@cache
def _versions() -> dict[str, str]:
    libraries = {library.__name__: library.__version__ for library in (pl, numpy, scipy)}
    return {"report": __version__, "python": platform.python_version(), **libraries}
