"""A generalized linear model with fixed effects, as fixest's feglm."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

import report
from report.builtin.estimators._families import Family
from report.builtin.estimators._outcome import checked_outcome
from report.builtin.estimators._separation import separation_error
from report.builtin.estimators._statistics import statistics
from report.kits.stats import (
    REGRESSION,
    AbsorbedMaximum,
    Array,
    left_out,
    maximize_with_effects,
    named_effects,
)
from report.kits.text import Text

#: With more rows than this in a group, the bias of a binary model's slopes is about 5% or less.
SHORT_PANEL = 20
#: Outcomes that span more than this ratio, as trade flows do, can hide a separated row in the rounding.
_WIDE_RANGE = 1e4


def fit_absorbed(drawn: report.Sample, family: Family) -> report.Fit:
    """Rows that the effects predict perfectly leave the sample. Classical errors have (n − 1) / (n − k)."""
    if drawn.from_demeaning:
        raise report.NotApplicable(
            "it cannot use a demeaned outcome", "Use the plain outcome, and `| group`."
        )
    checked_outcome(drawn, family)
    sample, found, cautions = _without_separation(drawn, family)
    parameters = len(found.kept) + found.absorbed.parameters
    if sample.n <= parameters:
        raise report.ReportError(
            f"no residual degrees of freedom are left: {sample.n:,} rows are too few for "
            f"{parameters:,} parameters",
            "Use more rows, or fewer effects.",
        )

    def scores() -> Iterator[Array]:
        for block in sample.blocks():
            swept = found.absorbed.swept(block)[:, found.kept]
            yield (found.basis.T @ swept.T * found.slopes[block.rows]).T

    identity, outcome = np.eye(len(found.kept)), checked_outcome(sample, family)
    return report.Fit(
        coef=found.coef,
        vcov=identity * (sample.n - 1) / (sample.n - parameters),
        terms=[sample.terms[column].name for column in found.kept],
        dropped=left_out(sample, found.kept),
        df_residual=sample.n - parameters,
        distribution="z",
        scores=scores,
        bread=identity,
        basis=found.basis,
        stats=statistics(sample, family, outcome, -2 * found.log_likelihood, parameters),
        link=family.link,
        absorbed=found.absorbed,
        fitted=family.link.inverse(found.index),
        sample=sample,
        assumes=REGRESSION,
        method=family.method,
        cautions=[*cautions, *(_short_panel(sample) if family.is_binary else ())],
        classical_notes=[report.Phrase("estimators.note.frequency_weights")] if sample.weights else [],
    )


def _without_separation(
    sample: report.Sample, family: Family
) -> tuple[report.Sample, AbsorbedMaximum, list[Text]]:
    """The fit to the rows that are left, and a caution for terms that only the separated rows determined."""
    uniform, alone = _uninformative(sample, family, np.zeros(sample.n, dtype=bool))
    separated, first = np.zeros(sample.n, dtype=bool), None
    reason = report.Phrase("terms.lost.same_outcome" if family.is_binary else "terms.lost.only_zeros")
    while True:
        rest, is_left = sample, np.ones(sample.n, dtype=bool)
        for rows, why in (
            (uniform, reason),
            (separated, report.Phrase("terms.lost.separated")),
            (alone, report.Phrase("model.lost.singleton")),
        ):
            if rows.any():
                rest, is_left = rest.without(rows[is_left], why), is_left & ~rows
        found = _maximum(rest, family)
        first = first or found
        if found.separated is None:
            break
        separated[np.flatnonzero(is_left)[found.separated]] = True
        # The rest of a group may now be uniform, and then it was separated too.
        more, alone = _uninformative(sample, family, uniform | separated)
        separated |= more
        if (uniform | separated | alone).all():
            names = [sample.terms[column].name for column in first.kept]
            raise separation_error(sample, family, names, int(separated.sum()))
    lost = [sample.terms[column].name for column in first.kept if column not in found.kept]
    if lost and (family.is_binary or not found.kept):
        raise separation_error(sample, family, lost, int(separated.sum()))
    return rest, found, [report.Phrase("terms.separated", terms=lost, count=len(lost))] if lost else []


def _uninformative(
    sample: report.Sample, family: Family, gone: NDArray[np.bool_]
) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
    """Beyond the rows that are `gone`: those of groups whose effect is infinite, and those then left alone.

    Leaving out one group can make another uniform, so this repeats until none is.
    """
    uniform, alone = np.zeros((2, sample.n), dtype=bool)
    is_event, effects, settled = sample.array("y") > 0, named_effects(sample), 0
    tallies = [np.bincount(2 * g.codes + is_event, minlength=2 * g.count).reshape(-1, 2) for g in effects]
    is_left, place, rows = ~gone, 0, np.flatnonzero(gone)
    while settled < len(effects):
        for groups, tally in zip(effects, tallies, strict=True):
            np.subtract.at(tally, (groups.codes[rows], is_event[rows].astype(int)), 1)
        zeros, events = tallies[place].T
        is_uniform = (events == 0) | (family.is_binary & (zeros == 0))
        leaves, codes = (zeros + events > 0) & (is_uniform | (zeros + events == 1)), effects[place].codes
        rows = np.flatnonzero(leaves[codes] & is_left) if leaves.any() else rows[:0]
        is_left[rows], uniform[rows], alone[rows] = False, is_uniform[codes[rows]], ~is_uniform[codes[rows]]
        settled, place = 1 if len(rows) else settled + 1, (place + 1) % len(effects)
    return uniform, alone


def _maximum(sample: report.Sample, family: Family) -> AbsorbedMaximum:
    y, groups = sample.array("y"), max(sample.effects, key=lambda each: each.count)
    if y.max() > _WIDE_RANGE * y.min(where=y > 0, initial=np.inf) and not y.all():
        # Separation depends only on which outcomes are zero.
        pattern = _maximum(sample.changed(y=y > 0), family)
        if pattern.separated is not None:
            return pattern
    means = np.bincount(groups.codes, y) / groups.sizes
    guess = family.index_of((y + means[groups.codes]) / 2)
    limits = 2 * y - 1 if family.is_binary else -1.0 * (y == 0)
    return maximize_with_effects(sample, family.derivatives, guess, limits, family.information)


def _short_panel(sample: report.Sample) -> Iterator[Text]:
    """The incidental-parameter problem (Neyman and Scott, 1948): the bias is of order 1 / rows in a group."""
    groups = max(sample.effects, key=lambda each: each.count)
    if (rows := sample.n / groups.count) <= SHORT_PANEL and groups.count > 1:
        yield report.Phrase("terms.incidental", of=groups.label, rows=round(rows))
