"""Differences in differences and regression discontinuity, as R code."""

from dataclasses import dataclass, replace

import report
from report.kits import adoption, r

ALL_TREATED = report.Phrase("did.lost.all_treated")


@dataclass(frozen=True)
class _Panel:
    """The names of the columns of `rows` that the methods use."""

    y: str
    treated: str
    covariates: list[str]
    weights: str | None
    unit: str
    time: str
    adopted: str

    def arguments(self) -> dict[str, str]:
        names = {"yname": self.y, "tname": self.time, "idname": self.unit, "gname": self.adopted}
        return {key: r.literal(name) for key, name in names.items()}


def _panel(model: r.RModel) -> _Panel:
    sample = model.sample
    column = adoption.treatment_column(sample)
    treatment = sample.terms[column]
    unit = f"list({model.expression(str(sample.data.unit))})"
    on = f"ifelse({model.values(treatment)} == 1, .period + 1, Inf)"
    return _Panel(
        model.outcome,
        model.indicator(treatment),
        [model.indicator(sample.terms[at]) for at in adoption.covariate_columns(sample, column)],
        model.weights,
        model.computed("id", f"group_of({unit})"),
        model.computed("time", ".period + 1"),
        model.computed("adopted", f"per_group({on}, {unit}, function(x) min(x, Inf, na.rm = TRUE))"),
    )


def did(model: r.RModel, *, method: str, controls: str | None, window: list[int] | None) -> r.RFit:
    panel = _panel(model)
    weighted = [f"rows <- rows[rows${panel.weights} > 0, ]"] if panel.weights else []
    if method == "twfe":
        lines = [*weighted, _regression(model, panel, panel.treated), "effect <- fixest::coeftable(fit)[1, ]"]
        return _effect(lines, "nobs(fit)", is_clustered=bool(model.cluster))
    if method == "sun_abraham":
        lines = [
            *weighted,
            *_comparable(panel, never="1e9"),
            _regression(model, panel, f"sunab({panel.adopted}, {panel.time})"),
            'effect <- fixest::coeftable(summary(fit, agg = "att"))["ATT", ]',
        ]
        return _effect(lines, "nobs(fit)", is_clustered=bool(model.cluster))
    # These packages take names as text, in which the backticks around other scripts' letters have no place.
    given = [name for name in (panel.y, panel.weights, *panel.covariates) if name and not name.isascii()]
    plain = {name: f"copy.{place}" for place, name in enumerate(given, 1)}
    lines = [*_comparable(panel, never="0"), *(f"rows${new} <- rows${old}" for old, new in plain.items())]
    panel = replace(
        panel,
        y=plain.get(panel.y, panel.y),
        weights=panel.weights and plain.get(panel.weights, panel.weights),
        covariates=[plain.get(name, name) for name in panel.covariates],
    )
    return _imputation(panel, lines) if method == "imputation" else _group_time(model, panel, controls, lines)


def _comparable(panel: _Panel, never: str) -> list[str]:
    return [
        "# Units that are never seen untreated, and periods with no untreated unit, allow no comparison.",
        f"rows <- rows[ave(rows${panel.treated}, rows${panel.unit}, FUN = min) == 0, ]",
        f"rows <- rows[ave(rows${panel.treated}, rows${panel.time}, FUN = min) == 0, ]",
        f"rows <- rows[ave(rows$.row, rows${panel.unit}, FUN = length) > 1, ]",
        f"rows${panel.adopted}[rows${panel.adopted} > max(rows${panel.time})] <- {never}",
    ]


def _regression(model: r.RModel, panel: _Panel, treatment: str) -> str:
    effects = " + ".join(filter(None, [panel.unit, panel.time, *_other_effects(model)]))
    formula = f"{panel.y} ~ {' + '.join([treatment, *panel.covariates])} | {effects}"
    weights, cluster = panel.weights and f"~{panel.weights}", f"~{model.cluster or panel.unit}"
    return f"fit <- {r.call('fixest::feols', formula, 'rows', weights=weights, cluster=cluster)}"


def _other_effects(model: r.RModel) -> list[str]:
    data = model.sample.data
    own = [model.column(str(name)) for name in (data.unit, data.time)] if model.effects else []
    return [each for each in model.effects.split(" + ") if each not in own]


def _imputation(panel: _Panel, lines: list[str]) -> r.RFit:
    if panel.weights:
        raise report.NotApplicable("didimputation weights its average in another way")
    stage = f"~ {' + '.join(panel.covariates)} | {panel.unit} + {panel.time}" if panel.covariates else None
    code = r.call("didimputation::did_imputation", "rows", **panel.arguments(), first_stage=stage)
    return _effect([*lines, f"fit <- {code}", "effect <- c(fit$estimate, fit$std.error)"], "nrow(rows)")


def _group_time(model: r.RModel, panel: _Panel, controls: str | None, lines: list[str]) -> r.RFit:
    sample, data = model.sample, model.sample.data
    if (sample.groups(str(data.unit)).sizes != sample.groups(str(data.time)).count).any():
        raise report.NotApplicable("R's did package treats an unbalanced panel as repeated cross-sections")
    if panel.weights and not sample.array("weights").all():
        raise report.NotApplicable("R's did package treats weights of zero in another way")
    not_yet = controls == "not_yet_treated" or any(lost.reason == ALL_TREATED for lost in sample.lost)
    ways = [each.name for each in model.model.covariance.clusters]
    if is_clustered := len(ways) == 1 and ways != [data.unit]:
        lines = [*lines, f"rows$.cluster <- group_of(list(rows${model.cluster}))"]
    code = r.call(
        "did::att_gt",
        **panel.arguments(),
        xformla=f"~ {' + '.join(panel.covariates) or 1}",
        data="rows",
        weightsname=panel.weights and r.literal(panel.weights),
        control_group='"notyettreated"' if not_yet else '"nevertreated"',
        clustervars='".cluster"' if is_clustered else None,
        base_period='"universal"',
        bstrap="FALSE",
        cband="FALSE",
    )
    average = [
        'fit <- did::aggte(cells, "simple", na.rm = TRUE)',
        "effect <- c(fit$overall.att, fit$overall.se)",
    ]
    fit = _effect([*lines, f"cells <- {code}", *average], "nrow(rows)")
    count = f"length(unique(rows${'.cluster' if is_clustered else panel.unit}))"
    return replace(fit, clustered=f"{fit.vcov} * {count} / ({count} - 1)")


def _effect(lines: list[str], n: str, *, is_clustered: bool = False) -> r.RFit:
    variance = "effect[[2]]^2"
    return r.RFit(
        "\n".join(lines), "c(ATT = effect[[1]])", variance, n, clustered=variance if is_clustered else None
    )


def rd(
    model: r.RModel,
    *,
    cutoff: float,
    bandwidth: float | None,
    kernel: str,
    degree: int,
    treatment: str | None,
) -> r.RFit:
    """The conventional estimate is that of a weighted regression, with a polynomial on each side."""
    running, *covariates = (model.indicator(term) for term in model.sample.terms if term.parts)
    width = r.literal(model.model.fit.stats["bandwidth"])
    shape = {"triangular": "1 - abs(.u)", "uniform": "1 + 0 * .u", "epanechnikov": "1 - .u^2"}[kernel]
    weighted = f" * {model.weights}" if model.weights else ""
    powers = [f"I(.u^{power}) + I(.above * .u^{power})" for power in range(1, degree + 1)]
    lines = [
        f"rows$.u <- (rows${running} - {r.literal(cutoff)}) / {width}",
        "rows$.above <- as.numeric(rows$.u >= 0)",
        f"rows$.kernel <- with(rows, ({shape}) * (abs(.u) <= 1){weighted})",
    ]
    taken = [model.column(treatment)] if treatment else []
    if treatment and model.sample.data.column(treatment).type == "text":
        raise report.NotApplicable("its treatment is text")
    for name, y in zip(("fit", "first_stage"), (model.outcome, *taken), strict=False):
        formula = f"{y} ~ {' + '.join(['.above', *powers, *covariates])}"
        lines.append(f"{name} <- {r.call('lm', formula, 'rows', weights='.kernel')}")
    return r.RFit(
        "\n".join(lines),
        coef=f"c(jump = coef(fit)[[2]]{' / coef(first_stage)[[2]]' if treatment else ''})",
        vcov=None,
        n="nrow(rows)",
        names=lambda term: term.name if term.role == "coefficient" else None,
        taken=[] if bandwidth else ["the bandwidth"],
    )
