from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.builtin.estimators import _r_series
from report.builtin.estimators._arima_fit import ArimaProblem
from report.builtin.estimators._arima_order import best_order, differences_needed
from report.builtin.estimators._arma import Arima, Lags
from report.builtin.estimators._shocks import assumed
from report.kits import series, stats
from report.kits.stats import Array
from report.kits.text import Text, figure

_PERIODS = {"quarterly": 4, "monthly": 12}
_MOST_PARAMETERS, _MOST_REACH, _MOST_MISSING, _NEAR_ONE = 30, 800, 500, 0.99
_Part = series.LagCount | list[Annotated[int, Field(ge=1, le=1000)]]


@report.estimator(r=_r_series.arima)
def arima(
    sample: report.Sample,
    *,
    order: list[_Part] | Literal["auto"] = "auto",
    seasonal: list[_Part] | None = None,
    period: Annotated[int, Field(ge=1, le=400)] | None = None,
    drift: bool = False,
) -> report.Fit:
    """A regression with ARIMA errors, by exact maximum likelihood, as R's `arima` fits it.

    `order` is [p, d, q] and `seasonal` is [P, D, Q]. A list in place of p or q gives only those lags.
    `period` is 4 for quarters and 12 for months unless given. `(Intercept)` is the mean, which differencing
    removes; `drift` adds a linear trend. `order: auto` chooses both orders and the drift, by tests and AICc.
    Missing periods stay in the series as gaps.

    Example:
        estimator: {arima: {order: [0, 1, 1], seasonal: [0, 1, 1]}}
    """
    own = series.sample_series(sample)
    places, period = own.order.positions, period or _PERIODS.get(sample.data.frequency or "", 1)
    if stats.outcome_lags(sample):
        raise report.NotApplicable(
            "a lag of the outcome is among the regressors", "Put it in `order` instead."
        )
    if own.order.span - sample.n > _MOST_MISSING:
        raise report.NotApplicable(f"more than {_MOST_MISSING} periods are missing", "Check `time`.")
    X, y = np.zeros((own.order.span, len(sample.terms) + 1)), np.full(own.order.span, np.nan)
    X[places, :-1], X[:, -1], y[places] = sample.array("X"), np.arange(1, len(y) + 1), own.values[:, 0]

    def columns(form: Arima, *, mean: bool, trend: bool) -> list[int]:
        wanted = [*range(sample.intercept and not (mean and not form.lost), len(sample.terms))]
        return _independent(form, X, y, [*wanted, len(sample.terms)] if trend else wanted, own)

    def chosen(form: Arima, constant: bool) -> list[int]:
        return columns(form, mean=constant, trend=drift or (constant and form.lost > 0))

    tables = {}
    if order != "auto":
        form = _form(order, seasonal or [0, 0, 0], period)
        kept = columns(form, mean=True, trend=drift)
    elif seasonal:
        raise report.ReportError(
            "`order: auto` chooses the seasonal order too", "Give both orders, or neither."
        )
    else:
        errors = y - X[:, :-1] @ np.linalg.lstsq(X[places, :-1], y[places])[0]
        form, constant, tables["order_selection"] = best_order(
            lambda form, constant: ArimaProblem(form, X[:, chosen(form, constant)], y),
            differences_needed(errors, period),
            period,
            constant=sample.intercept,
        )
        kept = chosen(form, constant)
    if drift and len(sample.terms) not in kept:
        raise report.ReportError(
            "the differences or the regressors leave no drift to estimate", "Remove `drift`."
        )
    return _fit(sample, ArimaProblem(form, X[:, kept], y), kept, tables)


def _form(order: list[_Part], seasonal: list[_Part], period: int) -> Arima:
    def read(name: str, given: list[_Part]) -> tuple[Lags, int, Lags]:
        if len(given) != 3 or isinstance(count := given[1], list) or count > 2:
            remedy = f"Write `{name}: [1, 1, 0]`: AR terms, differences (at most 2), and MA terms."
            if name == "seasonal" and len(given) == 4:
                remedy += f" The season's length goes in `period: {given[3]}`."
            raise report.ReportError(f"`{name}` is {given}", remedy)
        ar, ma = (sorted(set(each)) if isinstance(each, list) else range(1, each + 1) for each in given[::2])
        return tuple(ar), count, tuple(ma)

    (p, d, q), (sp, sd, sq) = read("order", order), read("seasonal", seasonal)
    if period == 1 and (sp or sd or sq):
        raise report.ReportError("the length of the season is unknown", "Give it, as in `period: 7`.")
    form = Arima((p, q, sp, sq), d, sd, period)
    if len(form.names) > _MOST_PARAMETERS or form.reach > _MOST_REACH:
        remedy = f"Use at most {_MOST_PARAMETERS} terms, with lags up to {_MOST_REACH}."
        raise report.ReportError(f"{form} is too large", remedy)
    return form


def _independent(form: Arima, X: Array, y: Array, wanted: list[int], own: series.Series) -> list[int]:
    """Those of the wanted columns that are not collinear after differencing."""
    if len(own.values) <= form.lost + len(wanted) + 2:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Use a lower order.")
    if len(gaps := np.flatnonzero(np.isnan(y[: form.lost]))):
        raise report.NotApplicable(
            f"differencing starts from the first {form.lost} periods, and the one after "
            f"{own.period(gaps[0] - 1)} is missing",
            "Start the sample after that gap, with `subset`.",
        )
    problem = ArimaProblem(form, X[:, wanted], y)
    columns = np.column_stack([problem.columns, np.zeros(len(problem.columns))])
    kept = stats.regress([stats.Block(columns[:, :-1], columns[:, -1])]).kept
    # Differences keep the rounding of the levels, which the test of collinearity cannot see.
    if columns.shape[1] - 2 not in kept or np.abs(columns[:, -2]).max() < 1e-13 * np.nanmax(np.abs(y)):
        raise report.NotApplicable(report.Phrase("diagnostics.unit_root.deterministic"), "Check the outcome.")
    return [column for place, column in enumerate(wanted) if place + problem.missing in kept]


def _fit(
    sample: report.Sample, problem: ArimaProblem, kept: list[int], tables: dict[str, pl.DataFrame]
) -> report.Fit:
    form, n = problem.form, problem.n
    k = len(form.names) + len(kept) + 1
    if n <= form.reach + k + 1:
        raise report.NotApplicable(report.Phrase("diagnostics.too_few_rows"), "Use a lower order.")
    try:
        parameters = problem.maximum()
        slopes, vcov, variance = problem.estimates(parameters)
    except np.linalg.LinAlgError:
        raise report.ReportError(
            f"the likelihood of {form} has no clear maximum",
            "Difference a series that wanders, lower the order, or use `order: auto`.",
        ) from None
    shocks = problem.shocks(parameters, slopes)
    used = sample.without(np.arange(sample.n) < form.lost, report.Phrase("series.arima.differenced"))
    terms = [*sample.terms, report.Term("drift", report.Phrase("series.arima.drift"))]
    if sample.intercept and kept == [0]:
        terms[0] = replace(terms[0], label=report.Phrase("series.arima.mean"))
    criteria = stats.information_criteria(problem.profile(parameters), k, n)

    def forecast(future: series.Future) -> series.Forecast:
        X = np.column_stack([future.X, len(problem.y) + np.arange(1, future.steps + 1)])
        return problem.forecast(parameters, slopes, variance, X[:, kept])

    roots, has_slopes = form.largest_roots(parameters), any(terms[place].parts for place in kept)
    lags = max(len(form.names) + 3, min(2 * form.period if form.period > 1 else 10, n // 5))
    notes: list[Text] = [report.Phrase("series.arima.auto", count=len(table)) for table in tables.values()]
    notes += [report.Phrase("series.arima.gaps", count=problem.missing)] if problem.missing else []
    said = report.Phrase("series.arima.finding", sigma=figure(variance**0.5))
    return report.Fit(
        np.concatenate([parameters, slopes]),
        vcov,
        terms=[*map(_term, form.names), *(terms[place] for place in kept)],
        dropped=[term.name for place, term in enumerate(sample.terms) if term.parts and place not in kept],
        distribution="z",
        sample=used,
        fitted=used.array("y") - shocks,
        details=form,
        dynamics=series.Dynamics(shocks, len(form.names), forecast),
        stats={
            "sigma": variance**0.5,
            **criteria,
            "aicc": (criteria["aic"] or 0) + 2 * k * (k + 1) / (n - k - 1),
        },
        tables=tables,
        labels={
            "sigma": report.Phrase("series.arima.sigma"),
            "aicc": "AICc",
            **{key: report.Phrase(f"series.label.{key}") for key in ("order_selection", "model", "constant")},
        },
        method=report.Phrase(f"series.arima.{'regression' if has_slopes else 'method'}", order=str(form)),
        nesting=stats.Nesting(given=form.lost, by_name=True),
        meaning=stats.Meaning() if has_slopes else None,
        findings=[] if has_slopes else [*notes[: len(tables)], said],
        notes=[*notes, *([] if sample.data.time else [report.Phrase("diagnostics.order.file")])],
        cautions=[
            report.Phrase(f"series.arima.{key}")
            for key, sizes in (("unit_ar", roots[::2]), ("unit_ma", roots[1::2]))
            if max(sizes) > _NEAR_ONE
        ],
        assumes=[
            assumed("uncorrelated", {"ljung_box": lags}),
            assumed("constant_variance", "arch_lm", "estimator: garch"),
            assumed("normal", "jarque_bera"),
        ],
        tests=[{"ljung_box": lags}, "arch_lm", "jarque_bera"],
        outputs={"reading": ["interpretation"] if has_slopes else []},
    )


def _term(name: str) -> report.Term:
    kind = name.rstrip("0123456789")
    return report.Term(name, report.Phrase(f"series.arima.{kind}", lag=name.removeprefix(kind)))
