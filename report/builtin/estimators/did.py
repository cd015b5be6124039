from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl

import report
from report.builtin.estimators import _did_regressions as regressions
from report.builtin.estimators import _did_wording as wording
from report.builtin.estimators import _r_designs
from report.builtin.estimators._did_imputation import imputation
from report.builtin.estimators._did_wording import phrase
from report.kits import adoption
from report.kits.adoption import NEVER, Effects, Panel
from report.kits.stats import Array, Inference, Meaning, clustered_label, few_clusters
from report.kits.text import Text

Method = Literal["callaway_santanna", "sun_abraham", "imputation", "twfe"]
Controls = Literal["never_treated", "not_yet_treated"]

_MOST_TIMES = 1000
_ROUNDING = 1e-7
_RUN = 2**16
_LABELS = ("event", "time", "adopters", "cohorts", "n_units", "n_treated", "n_cohorts")


@report.estimator(weights=True, effects=True, zero_weights=True, r=_r_designs.did)
def did(
    sample: report.Sample,
    *,
    method: Method = "callaway_santanna",
    controls: Controls | None = None,
    window: list[int] | None = None,
) -> report.Fit:
    """Difference in differences on a panel, with units that adopt a treatment at one time or at several.

    Write y ~ treated + covariates. The first term is 0 or 1, and stays on once it is on. The coefficient
    `ATT` is the average effect on the treated, and the table `event` has the effect in each period since
    adoption. Errors are clustered by unit. `controls` is for `callaway_santanna`: units that are never
    treated where there are any, and else those not yet treated. `window: [-5, 5]` limits the table `event`.

    Example:
        estimator: {did: {method: imputation, window: [-5, 5]}}
    """
    low, high = _window(window)
    panel = _panel(sample, method)
    compared = _controls(panel, method, controls)
    times = _event_times(panel, low, high)
    if method == "callaway_santanna":
        not_yet = compared == "not_yet_treated"
        effects = adoption.callaway_santanna(panel, times, not_yet=not_yet, covariates=panel.covariates)
    elif method == "twfe":
        effects = regressions.twfe(panel, low, high)
    else:
        effects = (imputation if method == "imputation" else regressions.sun_abraham)(panel, times)
    return _fit(panel, _without_rounding(effects), method, compared)


def _window(window: list[int] | None) -> tuple[int, int]:
    if window is None:
        return -NEVER, NEVER
    if len(window) != 2 or not window[0] < 0 <= window[1]:
        raise report.ReportError(
            "`window` takes a period before adoption and one from adoption on", "Write `window: [-5, 5]`."
        )
    return window[0], window[1]


def _panel(sample: report.Sample, method: Method) -> Panel:
    panel = adoption.panel_of(sample, adoption.treatment_column(sample))
    for term in sample.terms:
        if {each.name for each in sample.first_term} < {part.variable.name for part in term.parts}:
            raise report.NotApplicable(
                f"the covariate `{term.name}` is made from the treatment",
                "Write y ~ treated + covariates, or y ~ group:post + covariates. "
                "For an effect in each group, add `by: COLUMN`.",
            )
    others = [each.name for each in sample.effects if each.name not in (sample.data.unit, sample.data.time)]
    if others and method in ("callaway_santanna", "imputation"):
        raise report.NotApplicable(
            f"`{method}` allows for units and periods, and cannot absorb `{others[0]}` too",
            "Remove it, or use `method: sun_abraham`.",
        )
    # Callaway and Sant'Anna weight a comparison by its earlier row, so the later one may have no weight.
    panel = panel.without_weightless(whole_units=method == "callaway_santanna")
    if method == "twfe" and panel.cohorts:
        return panel.without_lone_rows()
    panel = adoption.comparable(panel)
    return regressions.with_base_and_controls(panel) if method == "sun_abraham" else panel


def _controls(panel: Panel, method: Method, asked: Controls | None) -> str:
    """The key of the words for the units that the treated are compared with."""
    never = "never_treated" if panel.has_never_treated else None
    own = {"sun_abraham": never or "last_cohort", "imputation": "not_yet_treated", "twfe": "every_unit"}
    if asked and own.get(method, asked) != asked:
        raise report.ReportError(f"`{method}` has no choice of `controls`", "Remove `controls`.")
    if asked == "never_treated" and not never:
        raise report.NotApplicable("every unit is treated in the end", "Use `controls: not_yet_treated`.")
    return own.get(method) or asked or never or "not_yet_treated"


def _event_times(panel: Panel, low: int, high: int) -> list[int]:
    since = pl.Series(panel.since[panel.adopts & ~panel.is_base]).unique().sort()
    times: list[int] = since.filter(since.is_between(low, high)).to_list()
    if len(times) > _MOST_TIMES:
        raise report.NotApplicable(
            f"it would give effects at {len(times):,} times since adoption; the limit is {_MOST_TIMES:,}",
            "Add `window: [-20, 20]`, or use longer periods.",
        )
    return times


def _without_rounding(effects: Effects) -> Effects:
    """Rounding over rounding would pass for a trend."""
    errors = np.sqrt(np.einsum("ij,ij->i", effects.influence, effects.influence))
    is_real = np.maximum(errors, np.abs(effects.estimates)) > _ROUNDING * errors.max()
    if is_real.all():
        return effects
    return replace(
        effects, estimates=effects.estimates * is_real, influence=effects.influence * is_real[:, None]
    )


def _fit(panel: Panel, effects: Effects, method: Method, controls: str) -> report.Fit:
    sample, units, k = panel.absorbing, panel.units, len(effects.estimates)
    n, vcov, df = sample.n, effects.influence @ effects.influence.T, None
    if effects.parameters:
        vcov *= units.count / (units.count - 1) * (n - 1) / (n - effects.parameters)
        df = units.count - 1
    label, few = clustered_label([(units.label, units.count)]), few_clusters(units.count)
    # `se: cluster` takes the formula's own nested effects off k again.
    nested = sum(each.count - 1 for each in sample.effects if each.is_nested_in(units))

    def scores() -> Iterator[Array]:
        # Any one row can hold its unit's score. They take turns, so that no period holds them all.
        rows = panel.first_rows + np.arange(units.count) % units.sizes
        for start in range(0, n, _RUN):
            run = np.zeros((k, min(_RUN, n - start)))
            inside = slice(*np.searchsorted(rows, [start, start + _RUN]))
            run[:, rows[inside] - start] = effects.influence[:, inside]
            yield run.T

    def event(inference: Inference) -> pl.DataFrame:
        rows = inference.frame(effects.estimates[1:], np.eye(k)[1:])
        counts = pl.Series("time", panel.since[panel.adopts]).value_counts(name="adopters")
        rows = rows.insert_column(0, pl.Series("time", effects.times, pl.Int64))
        return rows.join(counts, on="time", how="left", maintain_order="left")

    def cautions(covariance: report.Covariance) -> list[Text]:
        staggered = method == "twfe" and adoption.staggered_caution(
            sample, panel.column, effects.estimates[0]
        )
        clusters = min(covariance.clusters, key=lambda groups: groups.count, default=units)
        return [*([staggered] if staggered else []), *wording.cautions(panel, method, clusters)]

    cohorts, compared = _cohorts(panel), phrase(f"controls.{controls}")
    return report.Fit(
        effects.estimates,
        vcov,
        [report.Term("ATT"), *(report.Term(f"event::{time}", role="internal") for time in effects.times)],
        df_residual=n - (effects.parameters or 1) - nested,
        distribution="t" if df else "z",
        scores=scores,
        bread=np.eye(k),
        score_groups=units,
        covariance=report.Covariance(
            vcov, label, df, notes=few, robust_to=("heteroskedasticity",), clusters=[units]
        ),
        sample=sample,
        stats={"n_units": units.count, "n_treated": int(cohorts["units"].sum()), "n_cohorts": len(cohorts)},
        tables={"event": event, "cohorts": cohorts},
        labels={key: phrase(f"label.{key}") for key in (*_LABELS, *cohorts.columns)},
        method=phrase(f"method.{method}"),
        meaning=Meaning(lead=wording.lead(panel, compared), is_effect=True),
        notes=[*wording.notes(panel, method, compared), *effects.notes],
        find_cautions=cautions,
        assumes=list(wording.assumptions(panel, method)),
        tests=["pretrend"],
        outputs={
            "estimates": ["coefficients", {"model_table": {"keep": "cohorts"}}],
            "reading": ["interpretation", "event_plot", {"model_table": {"keep": "event"}}],
            "checks": ["assumptions", "tests"],
        },
    )


def _cohorts(panel: Panel) -> pl.DataFrame:
    dates = np.array(panel.cohorts)
    before, adopted = panel.base_of(dates) + 1, panel.adopted[~panel.is_always_treated]
    return pl.DataFrame(
        {
            "cohort": [panel.period_text(date) for date in panel.cohorts],
            "units": np.unique(adopted[adopted != NEVER], return_counts=True)[1],
            "before": before,
            "after": panel.periods.count - before,
        }
    )
