from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
import polars as pl
from pydantic import Field

import report
from report.builtin.estimators import _r_designs
from report.builtin.estimators._bandwidth import has_mass_points, optimal_bandwidths
from report.builtin.estimators._jump import BiasCorrected, Jump
from report.builtin.estimators._local_polynomial import Kernel, Side, adjustment
from report.kits import designs, stats
from report.kits.columns import Variable
from report.kits.stats import Array
from report.kits.text import Text, datum, figure

_MULTIPLES = (0.5, 0.75, 1.0, 1.25, 1.5, 1.75, 2.0)
#: With fewer distinct values than this on a side, within the bandwidth, the intervals are rough.
_FEW = 10
#: The level of the check that no covariate jumps, after Bonferroni's correction.
_LEVEL = 0.05


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"rd.{key}", **values)


@report.estimator(weights=True, outcome="binary", r=_r_designs.rd)
def rd(
    sample: report.Sample,
    *,
    cutoff: Annotated[float, Field(allow_inf_nan=False)],
    bandwidth: Annotated[float, Field(gt=0, allow_inf_nan=False)] | None = None,
    kernel: Literal["triangular", "uniform", "epanechnikov"] = "triangular",
    degree: Annotated[int, Field(ge=0, le=4)] = 1,
    treatment: report.ColumnName | None = None,
) -> report.Fit:
    """Regression discontinuity: the jump in y where the first term reaches `cutoff`, by local polynomials.

    Later terms are covariates. With `treatment` the design is fuzzy, and the jump in y is divided by the
    jump in that column. The `bandwidth` minimizes the mean squared error unless it is given. The term `jump`
    has the conventional estimate and error, and the robust bias-corrected interval and p-value, as in
    rdrobust. Errors are by nearest neighbours; `se: {cluster: COLUMN}` also changes the bandwidth.

    Example:
        estimator: {rd: {cutoff: 0, bandwidth: 10}}
    """
    places = [place for place, term in enumerate(sample.terms) if term.parts]
    parts = sample.terms[places[0]].parts if places else ()
    if len(parts) != 1 or parts[0].level or not sample.intercept:
        raise report.NotApplicable(
            "its first term must be the running variable, a number, and it needs an intercept",
            "Write y ~ running, or y ~ running + covariates.",
        )
    X, running = sample.array("X"), parts[0].variable
    x = X[:, places[0]]
    if not x.min() < cutoff < x.max():
        raise report.NotApplicable(
            f"`{running.name}` runs from {x.min():g} to {x.max():g}, "
            f"so it does not cross the cutoff {cutoff:g}",
            "Write the running variable first, and give the cutoff in its units.",
        )
    responses = {sample.outcome: sample.array("y")}
    if treatment:
        taken = sample.data.column(treatment)
        coded = designs.zero_or_one(taken, sample.data) if taken.is_factor else taken.number
        responses[taken] = sample.select(coded.cast(pl.Float64)).collect().to_series().to_numpy()
    Y = np.column_stack([*responses.values(), X[:, places[1:]]])
    covariates = [sample.terms[place] for place in places[1:]]
    return _Design(
        sample, running, x, list(responses), covariates, Y, cutoff, bandwidth, kernel, degree
    ).fit()


@dataclass(frozen=True)
class _Design:
    """`Y` has the `responses`, which are the outcome and any treatment, and then the `covariates`."""

    sample: report.Sample
    running: Variable
    x: Array
    responses: list[Variable]
    covariates: list[report.Term]
    Y: Array
    cutoff: float
    given: float | None
    kernel: Kernel
    degree: int
    clustered: report.Covariance | None = None

    @cached_property
    def sides(self) -> list[Side]:
        order, weights = np.argsort(self.x), self.sample.array("weights")
        count = np.count_nonzero(self.x < self.cutoff)
        codes = self.clustered.clusters[0].codes if self.clustered else None

        def side(name: Literal["below", "above"]) -> Side:
            rows = order[:count][::-1] if name == "below" else order[count:]
            distance, clusters = np.abs(self.x[rows] - self.cutoff), None if codes is None else codes[rows]
            return Side(name, distance, self.Y[rows], weights[rows], rows, clusters, self.kernel)

        return [side("below"), side("above")]

    @cached_property
    def bandwidths(self) -> tuple[float, float]:
        if self.given:
            return self.given, self.given
        return optimal_bandwidths(self.sides, self.degree, len(self.responses))

    @cached_property
    def jump(self) -> Jump:
        return Jump(self.sides, *self.bandwidths, self.degree)

    @property
    def errors(self) -> Text:
        return self.clustered.label if self.clustered else _phrase("neighbours")

    def fit(self) -> report.Fit:
        (h, b), is_fuzzy = self.bandwidths, len(self.responses) == 2
        coef, gradient = self.jump.effect(len(self.responses))
        vcov = self.jump.vcov(gradient)
        own = self.clustered or report.Covariance(vcov, self.errors, robust_to=["heteroskedasticity"])
        below, above = (len(side.within(h).distance) for side in self.sides)
        numbers: dict[str, float] = {"bandwidth": h, "bias_bandwidth": b, "n_below": below, "n_above": above}
        numbers |= self._first_stage() if is_fuzzy else {}
        where = {
            "running": self.running.label,
            "cutoff": datum(self.cutoff),
            "treatment": self.responses[-1].label,
        }
        lead = _phrase("lead.fuzzy" if is_fuzzy else "lead.sharp", **where, h=figure(h), n=below + above)
        assumed = ["continuity", *(["compliers"] if is_fuzzy else [])]

        def scores() -> Iterator[Array]:
            every = np.zeros((self.sample.n, 2))
            shares = self.jump.influence(gradient, from_residuals=True)
            for side, each in zip(self.jump.sides, shares, strict=True):
                every[side.rows] = each
            yield every

        def under(covariance: report.Covariance) -> report.Fit:
            if covariance.label == self.errors:
                return fit
            if len(covariance.clusters) == 1 and not covariance.distribution and not self.clustered:
                return replace(self, clustered=covariance).fit()
            notes = [*fit.notes, _phrase("note.own_errors", errors=self.errors)]
            return replace(fit, covariance=_corrected(coef, covariance), notes=notes)

        fit = report.Fit(
            coef,
            vcov,
            terms=[
                report.Term("jump", _phrase("effect" if is_fuzzy else "jump", **where)),
                report.Term("bias_corrected", _phrase("bias_corrected"), role="auxiliary"),
            ],
            distribution="z",
            scores=scores,
            bread=np.eye(2),
            covariance=_corrected(coef, replace(own, matrix=vcov, notes=())),
            under=under,
            stats=numbers,
            tables={"bandwidths": self._across_bandwidths}
            | ({"covariates": self._covariate_jumps} if self.covariates else {}),
            labels={k: _phrase(f"label.{k}") for k in (*numbers, "bandwidths", "covariates", "term")},
            method=_phrase("method.fuzzy" if is_fuzzy else "method.sharp"),
            meaning=stats.Meaning(lead=lead, is_effect=True),
            assumes=[
                *(stats.Assumption(_phrase(f"{k}.name"), _phrase(f"{k}.remark", **where)) for k in assumed),
                stats.Assumption(_phrase("sorting.name"), "", "manipulation", _phrase("sorting.rejected")),
            ],
            tests=["manipulation"],
            outputs={
                "estimates": ["coefficients"],
                "reading": ["interpretation", "rd_plot", "bandwidth_plot"]
                + ([{"model_table": {"keep": "covariates"}}] if self.covariates else []),
                "checks": ["assumptions", "tests", "density_plot"],
            },
            notes=list(self._notes()),
            cautions=list(self._cautions(numbers)),
            details=self._details(),
        )
        return fit

    def _first_stage(self) -> dict[str, float]:
        gradient = adjustment(self.jump.fits, 2)[:, 1]
        jump, variance = float(self.jump.jumps[0] @ gradient), float(self.jump.vcov(gradient)[0, 0])
        return {"first_stage": jump} | (
            {"first_stage_f": jump**2 / variance} if variance > 1e-20 * jump**2 else {}
        )

    def _notes(self) -> Iterator[Text]:
        key = "note.given" if self.given else "note.chosen"
        yield _phrase(key, degree=self.degree, kernel=_phrase(f"kernel.{self.kernel}"))
        yield _phrase("note.robust")
        if self.covariates:
            yield _phrase("note.covariates", terms=[term.label for term in self.covariates])
        if has_mass_points(self.sides):
            yield _phrase("note.mass_points", running=self.running.label)

    def _cautions(self, numbers: dict[str, float]) -> Iterator[Text]:
        near = [side.within(self.bandwidths[0]) for side in self.sides]
        if (fewest := min(len(side.starts) for side in near)) < _FEW:
            yield _phrase("caution.few_values", count=fewest, running=self.running.label)
        counts = [len(np.unique(side.clusters)) for side in near if side.clusters is not None]
        if counts and min(counts) < 2 * _FEW:
            yield _phrase("caution.few_clusters", count=min(counts))
        if numbers.get("first_stage_f", np.inf) < stats.WEAK_F:
            yield _phrase("caution.weak", f=figure(numbers["first_stage_f"]))
        if self.covariates:
            plain = stats.Inference(report.Covariance(np.eye(2)), None, confidence=0.95)
            p_values = self._covariate_jumps(plain)["p_value"].fill_null(1) * len(self.covariates)
            if terms := [term.label for term, p in zip(self.covariates, p_values, strict=True) if p < _LEVEL]:
                yield _phrase("caution.covariates", terms=terms)

    def _details(self) -> designs.Discontinuity:
        fits, count = self.jump.fits, len(self.responses)
        adjusted = adjustment(fits, count)
        # The lines are drawn for covariates at their mean near the cutoff.
        centre = np.sum([f.weights @ f.side.Y for f in fits], axis=0) / sum(f.weights.sum() for f in fits)
        below, above = (f.coef @ adjusted for f in fits)
        for each in (below, above):
            each[0] -= centre[count:] @ adjusted[count:]
        below *= (-1.0) ** np.arange(len(below))[:, None]
        responses = [
            designs.Response(variable, self.Y[:, at], below[:, at], above[:, at])
            for at, variable in enumerate(self.responses)
        ]
        return designs.Discontinuity(
            self.running, self.x, self.cutoff, self.bandwidths[0], responses, self.errors
        )

    def _across_bandwidths(self, inference: stats.Inference) -> pl.DataFrame:
        (h, b), rows = self.bandwidths, []
        for multiple in _MULTIPLES:
            try:
                jump = (
                    self.jump if multiple == 1 else Jump(self.sides, multiple * h, multiple * b, self.degree)
                )
                coef, gradient = jump.effect(len(self.responses))
                row = _row(coef, jump.vcov(gradient), inference)
            except report.NotApplicable:
                continue
            rows.append(row.select(pl.lit(multiple * h).alias("bandwidth"), pl.all()))
        return pl.concat(rows)

    def _covariate_jumps(self, inference: stats.Inference) -> pl.DataFrame:
        units = np.eye(self.Y.shape[1])[len(self.responses) :]
        rows = pl.concat(_row(self.jump.jumps @ unit, self.jump.vcov(unit), inference) for unit in units)
        return rows.select(pl.Series("term", [term.name for term in self.covariates]), pl.all())


def _corrected(coef: Array, covariance: report.Covariance) -> report.Covariance:
    plain = stats.Inference(covariance, None, confidence=0.95)
    return replace(covariance, distribution=BiasCorrected(coef, plain))


def _row(coef: Array, vcov: Array, inference: stats.Inference) -> pl.DataFrame:
    own = replace(inference, covariance=_corrected(coef, report.Covariance(vcov)))
    return own.frame(coef[:1], np.eye(2)[:1]).drop("statistic")
