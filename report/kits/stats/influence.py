"""Each row's leverage and standardized residual, a block at a time, as R's `influence.measures` has them."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

import report
from report.kits.stats.models import require_residuals
from report.modeling.blocks import Array

_EXACTLY_FITTED = 1 - 1e-10


@dataclass(frozen=True)
class Influence:
    """The leverages and residuals of some rows.

    `positions` are places in the sample. `standardized` is √w·e / (s·√(1 − leverage)).
    """

    positions: Array
    fitted: Array
    residuals: Array
    leverage: Array
    standardized: Array

    def cooks_distance(self, model: report.Model) -> Array:
        return self.standardized**2 * self.leverage / ((1 - self.leverage) * parameter_count(model))

    def studentized(self, df: int) -> Array:
        """With s estimated from the other rows."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.standardized * np.sqrt((df - 1) / np.maximum(df - self.standardized**2, 0))


def parameter_count(model: report.Model) -> int:
    """The model's parameters, absorbed ones too."""
    return model.sample.n - model.df_residual


def require_leverages(model: report.Model) -> None:
    """Decline a fit that is not least squares with hat values."""
    if not model.fit.is_least_squares:
        raise report.NotApplicable(report.Phrase("model.not_least_squares", method=model.fit.method))
    if model.fit.leverages is None:
        raise report.NotApplicable(
            report.Phrase("model.no_leverages"), "Absorb one fixed effect at most; write others as factor(x)."
        )


def influences(model: report.Model) -> Iterator[Influence]:
    """Leverage counts as 0 where the fit gives none. A row of leverage 1 has no residual, and is skipped."""
    require_residuals(model)
    sigma, given = model.stats.get("sigma"), model.fit.leverages if model.fit.is_least_squares else None
    if model.fit.link or not sigma or not (model.line or model.fit.leverages is not None):
        raise report.NotApplicable(f"a model fitted by {model.fit.method} has no error variance to scale by")
    runs = given() if callable(given) else itertools.repeat(None)
    for block, run in zip(model.blocks(), runs, strict=False):
        whole = given[block.rows] if isinstance(given, np.ndarray) else np.zeros(len(block.y))
        leverage = whole if run is None else run
        kept = np.flatnonzero(leverage < _EXACTLY_FITTED)
        standardized = block.source.weighted(block.residuals)[kept] / (sigma * np.sqrt(1 - leverage[kept]))
        positions = (kept + block.rows.start).astype(float)
        yield Influence(positions, block.fitted[kept], block.residuals[kept], leverage[kept], standardized)


def most_influential(held: Influence | None, block: Influence, model: report.Model, count: int) -> Influence:
    """One step of a fold that keeps the rows of largest Cook's distance, in that order."""
    parts = [np.array(list(vars(each).values())) for each in (held, block) if each]
    columns = np.concatenate(parts, axis=1)
    distance = Influence(*columns).cooks_distance(model)
    top = np.argpartition(-distance, count)[:count] if len(distance) > count else np.arange(len(distance))
    return Influence(*columns[:, top[np.lexsort((top, -distance[top]))]])
