"""One covariance for the coefficients of several models, as in seemingly unrelated estimation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
import polars as pl

from report.errors import NotApplicable
from report.modeling.blocks import Array
from report.modeling.chain import Integers, Population, generator_from, rows_of
from report.modeling.clusters import clustered_label, few_clusters
from report.modeling.covariance import Covariance
from report.modeling.draws import Draws, Percentiles
from report.modeling.groups import numbered
from report.modeling.inference import Inference, TestResult
from report.modeling.model import Model
from report.modeling.resampling import Resampler, repeat
from report.text.phrases import Phrase

_SAME_SE = "Give them the same `se`, for example under `defaults`."


@dataclass(frozen=True)
class Joint:
    """Several models' coefficients, end to end in `coef`, and their `inference`, which uses z and χ²."""

    models: Sequence[Model]
    coef: Array
    inference: Inference

    def span(self, model: Model) -> slice:
        """Where a model's coefficients are."""
        start = sum(len(each.coef) for each in self.models[: self.models.index(model)])
        return slice(start, start + len(model.coef))

    def place(self, model: Model, key: str) -> int:
        return int(self.span(model).start) + [term.key for term in model.terms].index(key)

    def test_equal(self, places: Sequence[int]) -> TestResult:
        """That these coefficients are all equal. For two it is z, of the second less the first."""
        gradients = np.zeros((len(places) - 1, len(self.coef)))
        gradients[:, places[0]] = -1
        gradients[np.arange(len(gradients)), places[1:]] += 1
        distances = gradients @ self.coef
        if len(distances) > 1:
            return self.inference.joint(gradients, distances)
        return self.inference.single(self.inference.quantity(float(distances[0]), gradients[0]), "=")


def joint(models: Sequence[Model]) -> Joint:
    """The models' coefficients under one covariance, for estimates and tests across them.

    It is the cross-product of their influence functions, matched by row and summed within clusters (Weesie,
    1999). Each model's part is scaled as its own errors are, and classical errors count as hc1. Models whose
    errors come from draws are bootstrapped together. It declines models that do not cluster alike.
    """
    models = list(dict.fromkeys(models))
    draws = [each.draws for model in models if isinstance(each := model.covariance.distribution, Percentiles)]
    if len(draws) == len(models):
        return joint_bootstrap(models, generator_from(draws[0]), max(map(len, draws)))
    if draws:
        raise NotApplicable(Phrase("several.mixed_bootstrap"), _SAME_SE)
    return _joined(models, _sandwich(models, _clusters(models)))


def joint_bootstrap(models: Sequence[Model], rng: np.random.Generator, draws: int) -> Joint:
    """As `joint`, by fitting every model to the same draws of rows, clusters or a panel's units."""
    models = list(dict.fromkeys(models))
    ways = _clusters(models)
    if len(ways) > 1:
        raise NotApplicable(Phrase("several.two_way_bootstrap"), "Cluster by one column.")
    _require_same_rows(models)
    drawn = [Resampler.of(model.sample, ways[0].strip("`") if ways else None).clusters for model in models]
    groups = next(filter(None, drawn), None)
    population = Population.of(models, groups.name if groups else "")

    def draw(rng: np.random.Generator) -> Array:
        resample = population.draw(rng)
        return np.concatenate([resample.refitted(model).fit.coef for model in models])

    estimates = repeat(draw, rng, draws, task=models[0].name, rows=max(model.sample.n for model in models))
    label = Phrase("several.bootstrap_rows", draws=draws)
    if groups:
        label = Phrase("several.bootstrap_clusters", draws=draws, column=groups.label, count=population.count)
    coef = np.concatenate([model.coef for model in models])
    return _joined(models, Draws(estimates, label, notes=few_clusters(population.count)).covariance(coef))


def _joined(models: Sequence[Model], covariance: Covariance) -> Joint:
    coef = np.concatenate([model.coef for model in models])
    return Joint(models, coef, Inference(covariance, None, models[0].confidence))


def _clusters(models: Sequence[Model]) -> list[str]:
    first, *others = (sorted(groups.name for groups in model.covariance.clusters) for model in models)
    for model, own in zip(models[1:], others, strict=True):
        if own != first:
            raise NotApplicable(Phrase("several.unlike", first=models[0].name, second=model.name), _SAME_SE)
    return first


def _require_same_rows(models: Sequence[Model]) -> None:
    for model in models:
        if model.sample.data.numbering is not models[0].sample.data.numbering:
            raise NotApplicable(
                Phrase("several.other_rows", first=models[0].name, second=model.name),
                "Move the step that makes new rows, such as `aggregate`, to the spec's own `transforms`.",
            )


def _sandwich(models: Sequence[Model], ways: Sequence[str]) -> Covariance:
    """Two ways of clustering add, less what their intersections counted twice."""
    if ways:
        signed = [(_codes(models, [way]), 1) for way in ways]
        signed += [(_codes(models, ways), -1)] if len(ways) > 1 else []
    else:
        _require_same_rows(models)
        signed = [([rows_of(model.sample) for model in models], 1)]
    parts = [
        _scaled_totals(model, [(codes[place], sign) for codes, sign in signed])
        for place, model in enumerate(models)
    ]
    blocks: list[list[Array]] = [[np.empty(0)] * len(models) for _ in models]
    for i, j in combinations_with_replacement(range(len(models)), 2):
        blocks[i][j] = _product(parts[i], parts[j])
        blocks[j][i] = blocks[i][j].T
    if not ways:
        return Covariance(np.block(blocks), Phrase("several.joint_robust"))
    counts = [int(max(each.max() for each in codes)) + 1 for codes, _ in signed[: len(ways)]]
    labels = {groups.name: groups.label for groups in models[0].covariance.clusters}
    label = clustered_label((labels[way], count) for way, count in zip(ways, counts, strict=True))
    fewest = min(groups.count for model in models for groups in model.covariance.clusters)
    return Covariance(np.block(blocks), label, notes=few_clusters(fewest))


def _codes(models: Sequence[Model], columns: Sequence[str]) -> list[Integers]:
    """Each model's rows, numbered by cluster in one way for all the models."""
    frames = [pl.DataFrame([model.sample.values(name) for name in columns]) for model in models]
    stacked = pl.concat(frames, how="vertical_relaxed")
    codes = numbered(stacked.get_columns(), stacked.height)[0].astype(np.intp)
    return np.split(codes, np.cumsum([model.sample.n for model in models])[:-1])


@dataclass(frozen=True)
class _Totals:
    """A model's influence, summed within each of the sorted `units`."""

    units: Integers
    values: Array
    sign: int


def _totals(influence: Array, codes: Integers, sign: int) -> _Totals:
    units, places = np.unique(codes, return_inverse=True)
    return _Totals(units, np.column_stack([np.bincount(places, each) for each in influence.T]), sign)


def _product(left: Sequence[_Totals], right: Sequence[_Totals]) -> Array:
    total = np.zeros((left[0].values.shape[1], right[0].values.shape[1]))
    for one, other in zip(left, right, strict=True):
        _, own, theirs = np.intersect1d(one.units, other.units, assume_unique=True, return_indices=True)
        total += one.sign * one.values[own].T @ other.values[theirs]
    return total


def _scaled_totals(model: Model, signed: Sequence[tuple[Integers, int]]) -> list[_Totals]:
    """Scaled to give the model's own errors. If no scale does, they are of a kind that cannot be joined."""
    remedy = "Use `se: robust`, `se: {cluster: COLUMN}` or `se: bootstrap` in each model."
    if model.fit.scores is None or model.fit.bread is None:
        raise NotApplicable(
            Phrase("several.no_scores", name=model.name), "Use `se: bootstrap` in each model."
        )
    sandwich = model.sandwich
    influence = sandwich.influence()
    is_serial = "autocorrelation" in (model.covariance.robust_to or ()) and not model.covariance.clusters

    def as_hc1() -> list[_Totals]:
        return [_totals(influence * np.sqrt(sandwich.n / (sandwich.n - sandwich.k)), *signed[0])]

    if model.covariance.is_classical:
        return as_hc1()
    own = np.diag(model.covariance.vcov)
    # hc2 and hc3 divide each row by a power of 1 − its leverage.
    for power in (
        (0, 0.5, 1) if sandwich.leverage_runs is not None and not model.covariance.clusters else (0,)
    ):
        leverages = np.concatenate([run for _, run in sandwich.leverages()])[:, None] if power else 0
        totals = [_totals(influence / (1 - leverages) ** power, *each) for each in signed]
        raw = np.diag(_product(totals, totals))
        usable = (own > 0) & (raw > 0)
        ratios = own[usable] / raw[usable]
        if len(ratios) and not is_serial and np.allclose(ratios, ratios[0], rtol=1e-6, atol=0):
            return [_Totals(each.units, each.values * np.sqrt(ratios[0]), each.sign) for each in totals]
    # An estimator's own formula for independent rows, such as a quantile's, counts as classical errors do.
    is_own = np.array_equal(model.covariance.matrix, model.fit.vcov)
    if is_own and not (is_serial or model.covariance.clusters):
        return as_hc1()
    raise NotApplicable(Phrase("several.cannot_join", name=model.name, label=model.covariance.label), remedy)
