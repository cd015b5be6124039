from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

import report
from report.builtin.estimators import _r_series
from report.builtin.estimators._gmm import Moments, solve
from report.builtin.estimators._panel_moments import Lagged, Stack, instruments_of
from report.builtin.estimators._panel_tests import overidentification, serial_correlation
from report.kits import r, stats
from report.kits.text import Text

_ALL_LAGS = 10**9


def _phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"panels.dynamic.{key}", **values)


def _in_r(
    model: r.RModel,
    *,
    method: str,
    steps: int,
    instruments: list[str] | None,
    lags: list[int] | dict[str, list[int]] | None,
    collapse: bool,
) -> r.RFit:
    lagged = _lagged(model.sample, instruments or [], lags or [2])
    return _r_series.pgmm(model, lagged, method=method, steps=steps, collapse=collapse)


@report.estimator(effects=True, instruments=True, r=_in_r)
def dynamic_panel(
    sample: report.Sample,
    *,
    method: Literal["difference", "system"] = "difference",
    steps: Literal[1, 2] = 2,
    instruments: list[report.Expression] | None = None,
    lags: list[int] | dict[str, list[int]] | None = None,
    collapse: bool = False,
) -> report.Fit:
    """GMM for a panel with unit effects and lags of the outcome: Arellano–Bond, or Blundell–Bond's `system`.

    The outcome, and each variable in `instruments`, is instrumented by its own earlier levels. Other
    regressors are strictly exogenous. `lags` is [FIRST, LAST] or [FIRST], by default [2], or a mapping of
    variables to those. `collapse` gives one instrument for each lag, not for each lag and period.
    `| year` adds period effects. The errors are robust within units, with Windmeijer's correction after
    two `steps`.

    Example:
        estimator: {dynamic_panel: {method: system, lags: [2, 4], collapse: true}}
    """
    from scipy import sparse

    line = _timeline(sample)
    lagged, order = _lagged(sample, instruments or [], lags or [2]), stats.time_order(line)
    stack = _stack(order, line["period"].to_numpy(), min(each.first for each in lagged), method)
    whole, terms = sample.whole, [_marked(term, sample, lagged) for term in sample.terms]
    dummies = _absorbed(sample, stack)
    own = stats.side_by_side(
        whole.X[:, [not term.endogenous and bool(term.parts) for term in terms]], whole.Z
    )
    constants = np.column_stack([dummies, whole.X[:, : int(sample.intercept)]])
    Z, root = instruments_of(sample, stack, lagged, own, constants, collapse=collapse)

    X, y = stack.operator @ np.column_stack([dummies, whole.X]), stack.operator @ whole.y
    kept = stats.regress([stats.Block(X, y)]).kept
    every = [*(report.Term(f"(effect {at + 1})", role="internal") for at in range(dummies.shape[1])), *terms]
    units = np.unique(line["unit"].to_numpy()[stack.rows], return_inverse=True)[1]
    moments = Moments(X[:, kept], y, Z, sparse.csr_array((np.ones(len(y)), (units, np.arange(len(y))))), root)
    if (count := moments.units.shape[0]) <= len(kept):
        raise report.NotApplicable(
            f"{count:,} units are too few for {len(kept):,} parameters",
            f"The method is for many units. With many periods, use y ~ lag(y) + x | {sample.data.unit}.",
        )
    found, size = solve(moments, steps), root.shape[1]
    last = sorted(range(len(kept)), key=lambda at: every[kept[at]].role == "internal")
    vcov, groups = found.vcov[np.ix_(last, last)], sample.groups(sample.data.unit or "")
    used = sample.without(~np.isin(np.arange(sample.n), stack.rows), _phrase("lost"))
    clusters = used.groups(groups.name)
    # The units' effects are removed whether or not the formula names them, and tables should say so.
    used = used.absorbing(clusters, *(each for each in used.effects if each.name != groups.name))
    label = _phrase(f"errors_{steps}", unit=groups.label)
    serial = max(min(each.first for each in lagged), 2)
    return stats.MomentFit(
        found.coef[last],
        vcov,
        [every[kept[at]] for at in last],
        distribution="z",
        covariance=report.Covariance(vcov, label, robust_to=["heteroskedasticity"], clusters=[clusters]),
        dropped=[term.name for at, term in enumerate(every) if at not in kept and term.parts],
        sample=used,
        stats={"n_groups": count, "n_instruments": size},
        labels={"n_instruments": _phrase("n_instruments")},
        method=_phrase(f"{method}_{steps}"),
        meaning=stats.Meaning(),
        notes=list(_notes(terms, lagged, sample, method, collapse=collapse)),
        cautions=[_phrase("too_many", instruments=size, units=count)] if size >= count else [],
        assumes=["sampling", "variation", *_assumptions(method, serial)],
        tests=["hansen", *({"arellano_bond": each} for each in (1, serial))],
        outputs={"estimates": ["coefficients"], "checks": ["assumptions", "tests"]},
        overidentification=partial(overidentification, found.j, size - len(kept)),
        serial_correlation=partial(serial_correlation, moments, found, stack, order),
    )


def _timeline(sample: report.Sample) -> pl.DataFrame:
    data = sample.data
    if not (data.unit and data.time):
        raise report.NotApplicable(
            "it needs a panel", "Add `unit: COLUMN` and `time: COLUMN` to the dataset."
        )
    # A bootstrap or a placebo test changes the data along with the columns.
    if sample.column_keys is None and not sample.estimates_only:
        raise report.NotApplicable("its instruments come from the data's own rows, so it cannot be refitted")
    if other := next((each for each in sample.effects if each.name not in (data.unit, data.time)), None):
        raise report.NotApplicable(
            f"it absorbs only the effects of `{data.unit}` and `{data.time}`, not `{other.name}`",
            "Use plain variables, and factor(group) as a term.",
        )
    return sample.timeline()


def _lagged(
    sample: report.Sample, instruments: Sequence[str], lags: list[int] | Mapping[str, list[int]]
) -> list[Lagged]:
    named = lags if isinstance(lags, Mapping) else {}
    default = [2] if isinstance(lags, Mapping) else lags
    outcome = [sample.outcome.name] if stats.outcome_lags(sample) else []
    found = {}
    for text, ends in [*((each, default) for each in (*outcome, *instruments)), *named.items()]:
        variable = sample.data.variable(text)
        if variable.is_factor and variable.type != "logical":
            raise report.ReportError(f"the instrument `{text}` is not a number", "Write a condition instead.")
        key = stats.identity_of(variable, sample)
        least = 2 if key == stats.identity_of(sample.outcome, sample) else 0
        if len(ends) not in (1, 2) or not least <= ends[0] <= ends[-1]:
            raise report.ReportError(
                f"the lags of `{text}` are {ends}",
                f"Write [FIRST, LAST] or [FIRST], with FIRST at least {least}, as in `lags: [2, 4]`.",
            )
        found[key] = Lagged(variable, ends[0], ends[1] if len(ends) > 1 else _ALL_LAGS)
    if not found:
        raise report.NotApplicable(
            "the formula has no lag of the outcome, and nothing else is instrumented by its lags",
            f"Add lag({sample.outcome.name}) as a term, or list `instruments`.",
        )
    return list(found.values())


def _marked(term: report.Term, sample: report.Sample, lagged: Sequence[Lagged]) -> report.Term:
    """A term made from a lag of the outcome, or from one of `instruments`, is not its own instrument."""
    outcome, lags = stats.identity_of(sample.outcome, sample), stats.outcome_lags(sample)
    others = [set(e.variable.inputs) for e in lagged if stats.identity_of(e.variable, sample) != outcome]
    variables = [part.variable for part in term.parts]
    is_made = any(v in lags or any(inputs <= set(v.inputs) for inputs in others) for v in variables)
    return replace(term, endogenous=term.endogenous or is_made)


def _stack(order: stats.Order, periods: NDArray[np.int64], first_lag: int, method: str) -> Stack:
    """As in plm, the periods before the first that has a lagged instrument are not used."""
    previous = order.earlier(1)
    differences = np.flatnonzero((previous >= 0) & (periods >= first_lag))
    if not differences.size:
        raise report.NotApplicable(
            "no unit has enough periods in a row for a difference and its instruments",
            "With one lag of the outcome, a unit needs three.",
        )
    levels = np.flatnonzero((periods >= first_lag - 1) & (method == "system"))
    return Stack(differences, previous[differences], levels, periods)


def _absorbed(sample: report.Sample, stack: Stack) -> stats.Array:
    """A dummy for each period, or else the constant that `| unit` holds."""
    if any(each.name == sample.data.time for each in sample.effects):
        return np.asarray(stack.periods[:, None] == np.unique(stack.periods), dtype=float)
    return np.ones((sample.n, int(bool(sample.effects))))


def _notes(
    terms: Sequence[report.Term],
    lagged: Sequence[Lagged],
    sample: report.Sample,
    method: str,
    *,
    collapse: bool,
) -> Iterator[Text]:
    spans = [
        _phrase(
            "all_lags" if e.last == _ALL_LAGS else "lags", of=e.variable.label, first=e.first, last=e.last
        )
        for e in lagged
    ]
    yield _phrase("collapsed" if collapse else "instruments", spans=spans)
    if method == "system":
        yield _phrase("levels")
    if own := [term.label for term in (*terms, *sample.instruments) if term.parts and not term.endogenous]:
        yield _phrase(f"exogenous_{method}", terms=own)


def _assumptions(method: str, serial: int) -> Iterator[stats.Assumption]:
    yield stats.Assumption(
        _phrase("serial.name"),
        test={"arellano_bond": serial},
        if_rejected=_phrase("serial.rejected"),
        remedy=f"lags: [{serial + 1}]",
    )
    yield stats.Assumption(
        report.Phrase("assumptions.name.validity"),
        _phrase("validity"),
        "hansen",
        report.Phrase("assumptions.validity.rejected"),
    )
    if method == "system":
        yield stats.Assumption(_phrase("start.name"), _phrase("start.remark"), remedy="method: difference")
