import math
from collections.abc import Callable

import numpy as np
import polars as pl

import report
from report.builtin.diagnostics._assignments import Assignments, Places, assignments
from report.builtin.diagnostics._residuals import sentences
from report.kits import stats
from report.kits.stats import Array
from report.kits.text import Text

#: Estimates that are this close, in proportion, are tied.
_TIE = 1e-8
#: An assignment that leaves less than this share of its columns unexplained is left to the estimator.
_NEARLY_COLLINEAR = 1e-6
#: A list of every assignment has a number for each unit in each. Past this many, they are drawn at random.
_MOST_LISTED = 50_000_000


@report.test(outputs=["placebo_plot"])
def placebo(
    model: report.Model,
    rng: np.random.Generator,
    *,
    term: str | None = None,
    draws: stats.DrawCount = 999,
    cluster: report.ColumnName | None = None,
    column: report.ColumnName | None = None,
) -> report.TestResult:
    """A permutation test: how large the estimate of `term` is when the treatment is assigned at random.

    Left out, it is the formula's first term.
    The term's columns, or only `column`, are permuted between rows. In a panel, whole paths move between
    units. They move between clusters if `cluster` is given, or if the model's own clusters were treated as a
    whole. Every term that is made from them follows. If there are at most `draws` assignments, all are used.

    Example:
        tests:
          - placebo: treated
    """
    if not (term := term or ":".join(each.name for each in model.sample.first_term)):
        raise report.NotApplicable("the model has no regressor", "Add the treatment to the formula.")
    place, columns = _target(model, term)
    bare = model.for_draws()
    columns = [column] if column else columns
    moved = stats.Reassignment(bare.sample, columns)
    if not moved.moving:
        raise report.NotApplicable(f"no term is made from `{columns[0]}`", "Name a column of the term.")
    if any(model.sample.terms[each].endogenous for each in moved.moving):
        raise report.NotApplicable(
            f"`{columns[0]}` is instrumented, so it was not assigned at random",
            "Test the instrument in a regression of the outcome on it.",
        )
    ways = assignments(bare, moved, columns, cluster)
    if ways.log_count() < math.log(1.5):
        raise report.NotApplicable(
            f"`{columns[0]}` has only one possible assignment",
            "It must differ between units that are seen in the same periods.",
        )
    estimate, real = _estimator(model, moved, ways, place), float(model.coef[place])
    task, rows = model.name, model.sample.n
    if is_every := ways.log_count() < math.log(min(draws, _MOST_LISTED // len(ways.paths)) + 0.5):
        found = stats.for_each_draw(estimate, ways.every(), task=task, rows=rows)
    else:
        found = stats.repeat(lambda rng: estimate(ways.random(rng)), rng, draws, task=task, rows=rows)
    kept = np.array([each for each in found if each is not None and math.isfinite(each)])
    failures = stats.failed_draws(len(kept), len(found), "Use a simpler model, or a t test.")
    as_large, added = int((np.abs(kept) >= abs(real) * (1 - _TIE)).sum()), int(not is_every)
    notes = [*_notes(model, ways, columns, len(found), is_every=is_every), *failures]
    return report.TestResult(
        real,
        (as_large + added) / (len(kept) + added),
        null=report.Phrase("resampling.placebo.null", columns=_labels(model, columns)),
        title=report.Phrase("resampling.placebo.title", term=model.terms[place].label or term),
        note=sentences(notes),
        tables={"draws": pl.DataFrame({"estimate": kept})},
    )


def _target(model: report.Model, name: str) -> tuple[int, list[str]]:
    """The coefficient's place, and its columns. One with no column of X is the first term's effect."""
    sample, wanted = model.sample, "".join(name.split())
    treatment = sample.first_term
    slopes = [at for at, t in enumerate(model.terms) if t.role == "coefficient" and t.name != stats.INTERCEPT]

    def variables(place: int) -> list[str]:
        return [each.name for each in [part.variable for part in model.terms[place].parts] or treatment]

    def is_named(text: str) -> bool:
        return "".join(text.split()) == wanted or text == sample.data.find(name)

    by_key = [at for at in slopes if is_named(model.terms[at].key)]
    by_variable = [at for at in slopes if is_named(":".join(variables(at)))]
    if by_variable and not model.terms[by_variable[0]].parts:
        by_variable = by_variable[:1]
    if len(found := by_key or by_variable) != 1 or not treatment:
        is_dropped = any(map(is_named, model.fit.dropped))
        names = ", ".join(model.terms[at].key for at in (found or slopes)[:12])
        cause = (
            "has several coefficients"
            if found
            else "is collinear"
            if is_dropped
            else "is not a slope of the model"
        )
        raise report.NotApplicable(
            f"`{name}` {cause}", f"Name one of: {names}." if names else "Add a regressor."
        )
    behind = [part.variable for part in model.terms[found[0]].parts] or treatment
    columns = [column for each in behind for column in each.columns]
    # The calendar is not assigned, and neither are the units' names.
    columns = [each for each in columns if each not in (sample.data.time, sample.data.unit)] or columns
    return found[0], list(dict.fromkeys(columns))


def _estimator(
    model: report.Model, moved: stats.Reassignment, ways: Assignments, place: int
) -> Callable[[Places], float]:
    shortcut = None if model.given else _by_algebra(model, moved, place)

    def estimate(donors: Places) -> float:
        sources = ways.sources(donors)
        if shortcut and (value := shortcut(moved.columns(sources))) is not None:
            return value
        return float(model.fit_to(moved.sample(sources)).coef[place])

    return estimate


def _by_algebra(
    model: report.Model, moved: stats.Reassignment, place: int
) -> Callable[[Array], float | None] | None:
    """For least squares, only the moving columns need new residuals (Frisch and Waugh, 1933)."""
    projection, sample = stats.projection_of(model), model.sample
    places = {term.name: at for at, term in enumerate(model.terms)}
    names = [sample.terms[column].name for column in moved.moving]
    if projection is None or model.terms[place].name not in names:
        return None
    used = [at for at, name in enumerate(names) if name in places]
    moving = [places[names[at]] for at in used]
    fixed = [at for at in range(len(model.coef)) if at not in moving]
    triangle = np.linalg.inv(projection.basis)
    axes = np.linalg.qr(triangle[:, fixed], mode="complete")[0]
    others, rest = np.asfortranarray(projection.Q @ axes[:, : len(fixed)]), axes[:, len(fixed) :]
    outcome = projection.residuals + projection.Q @ (
        rest @ (rest.T @ (triangle[:, moving] @ model.coef[moving]))
    )
    origin = sample.whole.X[:, moved.moving][:, used].mean(axis=0) * sample.has_constant

    def estimate(columns: Array) -> float | None:
        T = (columns[:, used] - origin) * projection.root[:, None]
        explained = [others.T @ T, *(projection.effects.coordinates(T) if projection.effects else ())]
        whole = T.T @ T
        left, lengths = whole - sum(part.T @ part for part in explained), np.sqrt(np.diag(whole))
        if not lengths.all() or np.linalg.eigvalsh(left / np.outer(lengths, lengths))[0] < _NEARLY_COLLINEAR:
            return None
        return float(np.linalg.solve(left, outcome @ T)[moving.index(place)])

    return estimate


def _labels(model: report.Model, columns: list[str]) -> list[Text]:
    return [model.sample.data.column(name).label for name in columns]


def _notes(
    model: report.Model, ways: Assignments, columns: list[str], draws: int, *, is_every: bool
) -> list[Text]:
    def phrase(key: str, **fields: object) -> report.Phrase:
        return report.Phrase(f"resampling.placebo.{key}", **fields)

    between = phrase("rows")
    if ways.column:
        between = phrase("groups", column=model.sample.data.column(ways.column).label, count=len(ways.paths))
    notes: list[Text] = [
        phrase(
            "every" if is_every else "random", columns=_labels(model, columns), between=between, draws=draws
        )
    ]
    if ways.strata[-1]:
        notes.append(phrase("unbalanced"))
    if alone := int((np.bincount(ways.strata) == 1).sum()):
        notes.append(phrase("alone", count=alone))
    if not ways.column and (model.covariance.clusters or model.sample.data.unit):
        notes.append(phrase("not_clustered"))
    return notes
