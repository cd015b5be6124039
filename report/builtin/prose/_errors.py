"""Where the design or a test calls a model's standard errors into doubt, the findings under sounder ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import report
from report.builtin.prose._checks import test_of
from report.builtin.prose._error_checks import (
    LONG_SERIES,
    clusters_units,
    is_short_for_lags,
    robust_errors,
    serial_test,
)
from report.builtin.prose._questions import Question, others, questions, row_label
from report.builtin.prose._scales import binary_variables
from report.builtin.prose._undeclared import Undeclared
from report.kits.stats import (
    FEW_CLUSTERS,
    Coefficient,
    Groups,
    Tester,
    TestOutcome,
    WrittenStep,
    has_probability_link,
    outcome_lags,
)
from report.kits.text import Text, figure, p_equals, percent

#: With fewer clusters than this, clustered errors are noise.
_FEWEST_CLUSTERS = 6
#: Above this many rows a test costs as much as the robust errors, and would reject in any case.
_MANY_ROWS = 100_000
#: The wild bootstrap is run unasked up to so many terms.
_MOST_BOOTSTRAPPED = 25
#: An error that changes by less than this factor changes nobody's mind.
_MATERIAL = 1.25
_MOST_OTHERS = 5


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"summary.errors.{key}", **values)


@dataclass(frozen=True)
class Sounder:
    """Why the model's errors are doubted, and the `se` that is better. `name` is that for readers.

    `is_routine`: nothing casts doubt in advance, so the check is told only if the errors differ much.
    """

    reason: Text
    name: Text
    step: WrittenStep
    caveat: Text = ""
    is_routine: bool = False

    @property
    def line(self) -> str:
        if isinstance(self.step, str):
            return f"se: {self.step}"
        [(name, value)] = self.step.items()
        return f"se: {{{name}: {'[' + ', '.join(value) + ']' if isinstance(value, list) else value}}}"


@dataclass(frozen=True)
class Compared:
    """One quantity under the model's `own` errors and the `sound` ones. `level` is that of significance."""

    question: Question
    own: Coefficient
    sound: Coefficient
    level: float

    @property
    def verdict(self) -> str:
        was, stays = (row.p_value is not None and row.p_value < self.level for row in (self.own, self.sound))
        return ("survives" if stays else "lost") if was else "gained" if stays else "uncertain"

    @property
    def is_reversed(self) -> bool:
        return self.verdict in ("lost", "gained")

    @property
    def matters(self) -> bool:
        return self.is_reversed or self.is_understated

    @property
    def is_understated(self) -> bool:
        ratio = (self.sound.std_error or 1) / (self.own.std_error or 1)
        return self.verdict != "uncertain" and ratio > _MATERIAL


@dataclass(frozen=True)
class Recheck:
    """`chief` are the model's questions, and `rest` other terms whose significance is lost.

    `form_p`: the p-value of the test of the functional form, if it rejects only under the model's errors.
    """

    errors: Sounder
    chief: Sequence[Compared]
    rest: Sequence[Compared]
    form_p: float | None = None

    @property
    def matters(self) -> bool:
        return any(each.matters for each in self.chief) or bool(self.rest)

    def verdict_on(self, compared: Compared, *, is_biased: bool = False) -> report.Phrase:
        """An estimate that may be biased is not said to survive: sounder errors do not clear it."""
        key = "significant" if is_biased and compared.verdict == "survives" else compared.verdict
        return phrase(key, errors=self.errors.name, figures=_figures(compared), level=percent(compared.level))

    def overall(self) -> report.Phrase:
        """One sentence for all the findings, where none of them changes."""
        shown = next((each for each in self.chief if each.verdict == "survives"), self.chief[0])
        return phrase(
            "unchanged", errors=self.errors.name, of=row_label(shown.question), figures=_figures(shown)
        )

    def closing(self) -> Iterator[Text]:
        if self.rest:
            labels = [row_label(each.question) for each in self.rest]
            yield phrase("also_lost", errors=self.errors.name, terms=labels, count=len(labels))
        if self.errors.caveat:
            yield self.errors.caveat


def _figures(compared: Compared) -> report.Phrase:
    own, sound = compared.own, compared.sound
    before, after = p_equals(own.p_value), p_equals(sound.p_value)
    if own.std_error is None or own.std_error == sound.std_error:
        return phrase("same_p", p=after) if before == after else phrase("p_values", own_p=before, p=after)
    errors = {"own": figure(own.std_error), "error": figure(sound.std_error)}
    return phrase("figures", value=figure(own.estimate), own_p=before, p=after, **errors)


def recheck(model: report.Model, run_test: Tester, undeclared: Undeclared | None) -> Recheck | None:
    """On large data it costs one pass over the scores, and no refit."""
    fit = model.fit
    # A design that brings its own errors knows better, and errors that declare nothing cannot be judged.
    if fit.scores is None or fit.under or fit.score_groups or model.covariance.robust_to is None:
        return None
    if model.is_perfect or (fit.dynamics and not fit.is_least_squares) or not questions(model):
        return None
    for errors in _candidates(model, run_test, undeclared):
        try:
            other = run_test.with_errors(model, errors.step)
            compare = [_compared(question, model, other) for question in questions(model)]
        except (report.NotApplicable, report.ReportError):
            continue
        if chief := [each for each in compare if None not in (each.own.p_value, each.sound.p_value)]:
            if errors.is_routine and not any(each.is_understated for each in chief):
                continue
            is_cheap = other.covariance.distribution is None and model.has_default_focus
            rest = (_compared(question, model, other) for question in (others(model) if is_cheap else ()))
            lost = (each for each in rest if each.verdict == "lost")
            return Recheck(errors, chief, list(islice(lost, _MOST_OTHERS)), _form_p(model, other, run_test))
    return None


def _form_p(model: report.Model, other: report.Model, run_test: Tester) -> float | None:
    level = 1 - model.confidence
    own = next((test for test in model.tests if test.checks == "linearity"), None)
    if not own or (own.p_value or 0) >= level or model.sample.n > _MANY_ROWS or other.covariance.distribution:
        return None
    try:
        p_value = run_test(other, own.name).p_value
    except (report.NotApplicable, report.ReportError):
        return None
    return p_value if (p_value or 0) >= level else None


def _compared(question: Question, model: report.Model, other: report.Model) -> Compared:
    return Compared(question, question.measure(model), question.measure(other), 1 - model.confidence)


def _candidates(model: report.Model, run_test: Tester, undeclared: Undeclared | None) -> Iterator[Sounder]:
    """The widest fault comes first, since its remedy allows for the narrower ones too."""
    data, covariance = model.sample.data, model.covariance
    unit = data.unit or (undeclared.unit if undeclared else "")
    if unit and (units := model.sample.groups(unit)).count < model.sample.n:
        yield from _of_panel(model, units)
    elif "autocorrelation" not in (*(covariance.robust_to or ()), *model.fit.allows_for):
        yield from () if covariance.clusters else _of_series(model, run_test, undeclared)
    if len(covariance.clusters) == 1:
        yield from _of_few_clusters(model, covariance.clusters[0])
    if not (covariance.robust_to or covariance.clusters) and (reason := _unequal_variance(model, run_test)):
        name = phrase(
            "name.robust" if "variance" in model.fit.assumes and not model.fit.link else "name.sandwich"
        )
        is_routine = reason in (phrase("reason.untested"), phrase("reason.distribution"))
        for step in dict.fromkeys([robust_errors(model), "robust"]):
            yield Sounder(reason, name, step, is_routine=is_routine)


def _of_panel(model: report.Model, units: Groups) -> Iterator[Sounder]:
    covariance, periods = model.covariance, round(model.sample.n / units.count)
    if clusters_units(model, units):
        return
    reason = phrase("reason.panel", unit=units.label, count=units.count)
    if "autocorrelation" in (covariance.robust_to or ()):
        if not is_short_for_lags(model, units):
            return
        reason = phrase("reason.short_panel", unit=units.label, periods=periods)
    elif units.count < _FEWEST_CLUSTERS and periods >= LONG_SERIES and model.sample.data.unit:
        yield Sounder(reason, phrase("name.newey_west"), "newey_west")
    if units.count < _FEWEST_CLUSTERS:
        return
    ways = [units, *(each for each in covariance.clusters[:1] if not each.is_nested_in(units))]
    fewest = min(each.count for each in ways)
    yield Sounder(
        reason,
        phrase("name.clustered", by=[each.label for each in ways]),
        {"cluster": [each.name for each in ways] if len(ways) > 1 else units.name},
        phrase("few_clusters", count=fewest) if fewest < FEW_CLUSTERS else "",
    )


def _of_series(model: report.Model, run_test: Tester, undeclared: Undeclared | None) -> Iterator[Sounder]:
    reason: Text = ""
    if undeclared and undeclared.is_autocorrelated and undeclared.is_in_order:
        reason = phrase("reason.series")
    elif model.sample.data.time and not (model.sample.data.unit or outcome_lags(model.sample)):
        try:
            reason = _rejection("autocorrelation", serial_test(model, run_test), model)
        except report.NotApplicable:
            reason = phrase("reason.series")
    if reason:
        caveat = phrase("short_series", n=model.sample.n) if model.sample.n < 2 * LONG_SERIES else ""
        yield Sounder(
            reason,
            phrase("name.newey_west"),
            "newey_west",
            caveat,
            reason == phrase("reason.series") and not undeclared,
        )


def _of_few_clusters(model: report.Model, clusters: Groups) -> Iterator[Sounder]:
    is_small = model.sample.n <= _MANY_ROWS and len(model.coef) <= _MOST_BOOTSTRAPPED
    is_wald = model.covariance.distribution is None and model.fit.is_least_squares
    if _FEWEST_CLUSTERS <= clusters.count < FEW_CLUSTERS and is_small and is_wald:
        reason = phrase("reason.few_clusters", count=clusters.count)
        yield Sounder(reason, phrase("name.wild"), {"wild_bootstrap": clusters.name})


def _unequal_variance(model: report.Model, run_test: Tester) -> Text:
    sample, dispersion = model.sample, model.fit.stats.get("dispersion")
    if sample.weights:
        key = "precision_weights" if model.fit.is_least_squares else "weights"
        return phrase(f"reason.{key}", weights=sample.weights.label)
    if dispersion:
        is_far = not 1 / _MATERIAL < dispersion < _MATERIAL
        return phrase("reason.dispersion", dispersion=figure(dispersion)) if is_far else ""
    if has_probability_link(model) or not model.fit.assumes:
        return ""
    if "variance" not in model.fit.assumes:
        return phrase("reason.distribution")
    if sample.outcome in binary_variables(sample):
        return phrase("reason.binary")
    if sample.n > _MANY_ROWS and not any(test.checks == "variance" for test in model.tests):
        return phrase("reason.untested")
    try:
        return _rejection("variance", test_of("variance", "breusch_pagan", model, run_test), model)
    except report.NotApplicable:
        return phrase("reason.untested")


def _rejection(key: str, test: report.TestResult | TestOutcome, model: report.Model) -> Text:
    is_rejected = test.p_value is not None and test.p_value < 1 - model.confidence
    return phrase(f"reason.{key}", test=test.title, p=p_equals(test.p_value)) if is_rejected else ""
