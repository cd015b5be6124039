import math
from typing import Any, Literal

import numpy as np
from scipy import special

import report
from report.builtin.estimators import _limited, _r_limited
from report.builtin.estimators._limited import phrase
from report.builtin.estimators._spells import spell_counts, spells
from report.kits import stats
from report.kits.stats import Array

#: For each law of the standardized log duration: its log density, its log survival function, and its median.
_EXTREME = (lambda z: z - np.exp(z), lambda z: -np.exp(z), math.log(math.log(2)))
_LAWS: dict[str, tuple[Any, Any, float]] = {
    "weibull": _EXTREME,
    "exponential": _EXTREME,
    "lognormal": (_limited.log_density, lambda z: special.log_ndtr(-z), 0.0),
    "loglogistic": (lambda z: z + 2 * special.log_expit(-z), lambda z: special.log_expit(-z), 0.0),
}


@report.estimator(weights=True, r=_r_limited.duration)
def duration(
    sample: report.Sample,
    *,
    distribution: Literal["weibull", "exponential", "lognormal", "loglogistic"] = "weibull",
    event: report.Expression = "1",
) -> report.Fit:
    """Regression of the time until an event: log(time) = Xβ + `sigma` · error, as R's survreg.

    `event` is true or 1 where the spell ended, and false or 0 where it is censored. Without it, every spell
    ended. A positive coefficient lengthens spells. Predictions are of the median duration.

    Example:
        estimator: {duration: {distribution: weibull, event: found_job}}
    """
    sample, ended = spells(sample, event)
    y, name, label = sample.array("y"), sample.outcome.name, sample.outcome.label
    remedy = f"Give the time itself and not its log, or leave those rows out with `subset: {name} > 0`."
    _limited.require_all(sample, y > 0, y, f"the duration `{name}` must be above 0", remedy)
    logs, (density, survival, median) = np.log(y), _LAWS[distribution]

    def log_likelihood(logs: Array, ended: Any, index: Any, sigma: Any = 1.0) -> Any:
        z = (logs - index) / sigma
        return np.where(ended, density(z) - np.log(sigma) - logs, survival(z))

    scale = [] if distribution == "exponential" else [_limited.scale(logs.std())]
    fit = stats.maximum_likelihood(
        sample,
        log_likelihood,
        [stats.Index(start=logs), *scale],
        mean=lambda index, sigma=1.0: np.exp(index + sigma * median),
        derivatives="automatic",
        outcomes=[logs, ended],
        if_flat="a term picks out spells that are all censored",
    )
    return _limited.described(
        fit,
        _limited.assumption("duration_distribution", "estimator: cox"),
        _limited.untestable("censoring"),
        counts=spell_counts(ended),
        sample=sample,
        limits=(0, np.inf),
        method=phrase(f"method.{distribution}"),
        meaning=stats.Meaning(label, phrase("time_ratio"), phrase("lead.duration")),
        predicts=[phrase("predicts.median", y=label)],
        likelihood_kind="continuous" if ended.all() else f"censored by {event}",
        details=stats.RiskSets(y, ended, sample.array("weights")),
        reading=["survival_plot"],
        nesting=stats.Nesting(
            [phrase("method.exponential")] if distribution == "weibull" else [], given=event
        ),
    )
