"""The one lookup of a fit's statistics: their order and digits, which are shown, and which compare.

Labels are under `[statistic]` in the locale file. A key that is not here is shown under the label that its
estimator gives it, or else under its own name.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

import report
from report.kits.stats import outcomes_differ, samples_differ
from report.kits.tables import Caveat, Cell
from report.kits.text import suggest

FLAG = "†"


@dataclass(frozen=True)
class Statistic:
    """`shown`: by default. `is_likelihood`: it compares only across one outcome and one sample."""

    form: report.Number
    shown: bool = False
    is_likelihood: bool = False


_COUNT, _REAL = report.Number(None, "count"), report.Number(None)
_SHARE, _TWO_PLACES = report.Number(None, decimals=3), report.Number(None, decimals=2)
_P_VALUE = report.Number(None, "p_value")

STATISTICS = {
    "quantile": Statistic(report.Number(None, "exact"), shown=True),
    "n": Statistic(_COUNT, shown=True),
    "n_groups": Statistic(_COUNT, shown=True),
    "n_clusters": Statistic(_COUNT),
    "outcome_mean": Statistic(_REAL),
    "n_dropped": Statistic(_COUNT),
    "df_residual": Statistic(_COUNT),
    "r_squared": Statistic(_SHARE, shown=True),
    "adj_r_squared": Statistic(_SHARE, shown=True),
    "r_squared_within": Statistic(_SHARE, shown=True),
    "r_squared_uncentered": Statistic(_SHARE, shown=True),
    "adj_r_squared_uncentered": Statistic(_SHARE),
    "r_squared_centered": Statistic(_SHARE, shown=True),
    "pseudo_r_squared": Statistic(_SHARE, shown=True),
    "sigma": Statistic(_REAL, shown=True),
    "sigma_unit": Statistic(_REAL, shown=True),
    "sigma_idiosyncratic": Statistic(_REAL, shown=True),
    "unit_variance_share": Statistic(_SHARE, shown=True),
    "theta": Statistic(_SHARE, shown=True),
    "theta_min": Statistic(_SHARE),
    "theta_max": Statistic(_SHARE),
    "rho": Statistic(_SHARE, shown=True),
    "sigma_innovation": Statistic(_REAL),
    "durbin_watson": Statistic(_TWO_PLACES, shown=True),
    "dispersion": Statistic(_REAL, shown=True),
    "ss_model": Statistic(_REAL),
    "ss_residual": Statistic(_REAL),
    "ss_total": Statistic(_REAL),
    "deviance": Statistic(_TWO_PLACES, is_likelihood=True),
    "null_deviance": Statistic(_TWO_PLACES, is_likelihood=True),
    "log_likelihood": Statistic(_TWO_PLACES, is_likelihood=True),
    "aic": Statistic(_TWO_PLACES, is_likelihood=True),
    "aicc": Statistic(_TWO_PLACES, shown=True, is_likelihood=True),
    "bic": Statistic(_TWO_PLACES, is_likelihood=True),
    "f": Statistic(_TWO_PLACES),
    "f_p_value": Statistic(_P_VALUE),
    "wald": Statistic(_TWO_PLACES),
    "wald_p_value": Statistic(_P_VALUE),
    "iterations": Statistic(_COUNT),
}
_WITHOUT_R_SQUARED = ("log_likelihood", "aic")
_KINDS = {
    "r_squared": ("r_squared", "r_squared_uncentered", "r_squared_centered"),
    "adj_r_squared": ("adj_r_squared", "adj_r_squared_uncentered"),
}


def statistics_of(model: report.Model, asked: Collection[str] = ()) -> dict[str, float]:
    """Those that are defined. An uncentred R² has its own key, so it never shares a centred one's row."""
    uncentred = _KINDS if "r_squared_centered" in model.stats else ()
    return {
        f"{key}_uncentered" if key in uncentred else key: value
        for key, value in (*model.stats.items(), *_derived(model, asked))
        if value is not None
    }


def _derived(model: report.Model, asked: Collection[str]) -> Iterator[tuple[str, float]]:
    """Two ways of clustering give the smaller count, which sets the degrees of freedom."""
    if "n_clusters" in asked and model.covariance.clusters:
        yield "n_clusters", min(groups.count for groups in model.covariance.clusters)
    sample = model.sample
    if "outcome_mean" in asked and not sample.has_categories and model.estimator.accepts.outcome != "several":
        total = weight = 0.0
        for block in sample.blocks():
            weights = np.isfinite(block.y) * (1.0 if block.weights is None else block.weights)
            total, weight = total + float(np.nan_to_num(block.y) @ weights), weight + weights.sum()
        yield "outcome_mean", float(total / weight)


def chosen_statistics(models: Sequence[report.Model], asked: Sequence[str] | None) -> list[str]:
    found = dict.fromkeys(key for model in models for key in statistics_of(model, asked or ()))
    if asked is None:
        extra = _WITHOUT_R_SQUARED if any(model.stats.get("r_squared") is None for model in models) else ()
        known = [key for key, each in STATISTICS.items() if key in found and (each.shown or key in extra)]
        return known + [key for key in found if key not in STATISTICS]
    for key in asked:
        if key not in STATISTICS and not any(key in model.stats for model in models):
            raise report.ReportError(f"there is no statistic `{key}`", suggest(key, found, "statistics"))
    return list(dict.fromkeys(kind for key in asked for kind in _KINDS.get(key, (key,)) if kind in found))


def statistic_label(key: str, models: Sequence[report.Model], words: report.Words) -> str:
    if own := next((model.fit.labels[key] for model in models if key in model.fit.labels), None):
        return words.text(own)
    return words(f"tables.statistic.{key}") if key in STATISTICS else key


def statistic_cell(key: str, value: float | None) -> Cell:
    if value is None:
        return None
    if key in STATISTICS:
        form = STATISTICS[key].form
        # A fit that is not perfect should not read 1.000.
        if form is _SHARE and 0 < 1 - value < 0.0005:
            form = replace(form, decimals=min(9, math.ceil(-math.log10(1 - value))))
        return replace(form, value=value)
    return report.Number(value, "count" if isinstance(value, int) else "real")


def _likelihood_kinds(models: Sequence[report.Model]) -> set[str]:
    fits = (model.fit for model in models if model.stats.get("log_likelihood"))
    return {fit.likelihood_kind or ("discrete" if fit.link else "continuous") for fit in fits}


def cautions(
    models: Sequence[report.Model], statistics: Sequence[str], words: report.Words
) -> tuple[set[str], list[str]]:
    """The statistics to flag, and the notes that say why."""
    reasons = {
        "outcomes": outcomes_differ(models),
        "samples": samples_differ(models),
        "weights": len({model.sample.weights and model.sample.weights.name for model in models}) > 1,
    }
    differing = [words(f"tables.compare.{key}") for key, differs in reasons.items() if differs]
    likelihoods = {key for key in statistics if key in STATISTICS and STATISTICS[key].is_likelihood}
    flagged, notes = set(), []
    if differing:
        flagged = likelihoods | {key for key in statistics if "r_squared" in key or key.startswith("ss_")}
        flagged |= {"sigma"} & set(statistics)
        if flagged:
            notes.append(words("tables.compare.differ_flagged", flag=FLAG, what=differing))
    elif likelihoods and len(kinds := _likelihood_kinds(models)) > 1:
        flagged, area = likelihoods, "tables.compare" if kinds == {"discrete", "continuous"} else "limited"
        notes.append(words(f"{area}.likelihoods", flag=FLAG))
    shares = {"r_squared", "adj_r_squared"} & set(statistics)
    if (
        shares
        and len({model.estimator.name for model in models if model.stats.get("r_squared") is not None}) > 1
    ):
        flagged |= shares
        notes.append(words("tables.compare.estimators", flag=FLAG))
    notes = list(map(Caveat, notes))
    if "r_squared_uncentered" in statistics:
        notes.append(words("tables.note.uncentered"))
    if "pseudo_r_squared" in statistics and "r_squared" in statistics:
        notes.append(words("tables.compare.pseudo"))
    return flagged, notes
