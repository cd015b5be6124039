"""Whatever would change a reader's belief in a model's findings, with the advice for its author."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import report
from report.builtin.prose._audit import biasing_checks
from report.builtin.prose._checks import Check
from report.builtin.prose._errors import Recheck, recheck
from report.builtin.prose._questions import row_label
from report.builtin.prose._scales import binary_variables
from report.builtin.prose._trends import trend_check
from report.builtin.prose._undeclared import Undeclared, undeclared
from report.kits.stats import FEW_CLUSTERS, Tester, dynamic_panel_bias, model_cautions
from report.kits.text import Text, figure, p_equals, percent

#: A line through a yes-or-no outcome may leave [0, 1] in this share of the rows without remark.
_STRAY_SHARE = 0.01
#: With more terms than this, robust errors cost more than all the rest of a report.
_MOST_RECHECKED = 1_000


def phrase(key: str, **values: object) -> report.Phrase:
    return report.Phrase(f"summary.{key}", **values)


@dataclass(frozen=True)
class Advice:
    """`line` is spec syntax, which the sentence under `key` quotes."""

    key: str
    line: str

    def quoting(self, line: str) -> report.Phrase:
        return phrase(f"advice.{self.key}", line=line)


@dataclass(frozen=True)
class Doubt:
    """`is_bias`: the estimate itself is in doubt, and not only its error."""

    sentences: Sequence[Text]
    advice: Advice | None = None
    is_bias: bool = False


@dataclass(frozen=True)
class Review:
    doubts: Sequence[Doubt]
    recheck: Recheck | None = None

    @property
    def is_biased(self) -> bool:
        return any(doubt.is_bias for doubt in self.doubts)

    @property
    def advice(self) -> list[Advice]:
        found = [doubt.advice for doubt in self.doubts if doubt.advice]
        errors = [Advice("errors", self.recheck.errors.line)] if self.recheck else []
        return list(dict.fromkeys([*found, *errors]))

    def on_errors(self, words: report.Words) -> list[Text]:
        """The check of the errors as one note, if it would change a reader's mind."""
        if not (found := self.recheck) or not found.matters:
            return []
        verdicts = [
            phrase(
                "labelled",
                label=row_label(each.question),
                text=words.text(found.verdict_on(each, is_biased=self.is_biased)),
            )
            for each in found.chief
            if each.matters
        ]
        return [found.errors.reason, *verdicts, *found.closing()]


_found: WeakKeyDictionary[report.Model, Review] = WeakKeyDictionary()


def review(model: report.Model, run_test: Tester) -> Review:
    """With `tests: []` it has only what costs no pass over the rows."""
    if model not in _found:
        bias = dynamic_panel_bias(model)
        doubts = [
            Doubt([each], Advice("dynamic", "estimator: dynamic_panel"), True)
            if each == bias
            else Doubt([each])
            for each in model_cautions(model)
        ]
        if model.is_tested and not model.is_perfect:
            hidden = undeclared(model)
            is_too_wide = len(model.terms) > _MOST_RECHECKED
            checked = None if is_too_wide else recheck(model, run_test, hidden)
            if is_too_wide and model.covariance.is_classical:
                doubts.append(
                    Doubt(
                        [phrase("errors.unchecked", count=len(model.terms))],
                        Advice("absorb", "y ~ x | group"),
                    )
                )
            # An undeclared panel matters only where the errors ignore it.
            hidden = None if hidden and hidden.unit and not checked else hidden
            doubts += [] if checked else _of_few_clusters(model)
            _found[model] = Review([*doubts, *_doubts(model, run_test, hidden)], checked)
        else:
            _found[model] = Review(doubts)
    return _found[model]


def _doubts(model: report.Model, run_test: Tester, hidden: Undeclared | None) -> Iterator[Doubt]:
    for check in biasing_checks(model, run_test):
        if check.verdict in ("rejected", "doubtful") and not (check.test and check.test.caution):
            yield _failed(check, model, run_test)
    if (trend := trend_check(model, run_test)) is not None:
        advice = Advice("periods" if model.sample.data.unit else "differences", trend.remedy)
        yield Doubt(trend.remarks, advice, is_bias=trend.verdict == "doubtful")
    if hidden:
        yield from _of_undeclared(model, hidden)
    yield from _of_probabilities(model)


def _of_few_clusters(model: report.Model) -> list[Doubt]:
    """Where no bootstrap could check them. A design with errors of its own gives its own caution."""
    covariance = model.covariance
    fewest = min((each.count for each in covariance.clusters), default=FEW_CLUSTERS)
    is_few = fewest < FEW_CLUSTERS and covariance.distribution is None and not model.fit.score_groups
    return [Doubt([report.Phrase("covariances.few_clusters", count=fewest)])] if is_few else []


def _failed(check: Check, model: report.Model, run_test: Tester) -> Doubt:
    advice = Advice("general", check.remedy) if check.remedy else None
    if check.name != "strength":
        return Doubt([rejection(check), *check.remarks[:1]], advice, is_bias=True)
    sentences = list(check.remarks)
    with suppress(report.NotApplicable):
        robust = run_test(model, "anderson_rubin")
        key = "rejects" if (robust.p_value or 0) < 1 - model.confidence else "accepts"
        sentences.append(phrase(f"weak_instruments.{key}", p=p_equals(robust.p_value)))
    return Doubt(sentences, advice, is_bias=True)


def rejection(check: Check) -> report.Phrase:
    """It names the test and its p-value, since the report may have no table of them."""
    assert check.test is not None
    return phrase("rejects", name=check.label, test=check.test.title, p=p_equals(check.test.p_value))


def _of_undeclared(model: report.Model, hidden: Undeclared) -> Iterator[Doubt]:
    data = model.sample.data
    keys = {"unit": hidden.unit, "time": "" if data.time else hidden.time}
    advice = Advice("declare", ", ".join(f"{key}: {name}" for key, name in keys.items() if name))
    if hidden.unit:
        if not model.covariance.clusters:
            yield Doubt([phrase("undeclared.panel", unit=data.column(hidden.unit).label)], advice)
    elif hidden.is_autocorrelated and hidden.durbin_watson is not None:
        first, last = hidden.ends
        statistic, time = figure(hidden.durbin_watson), data.column(hidden.time).label
        sentences = [phrase("undeclared.series", time=time, first=first, last=last, statistic=statistic)]
        # Granger and Newbold's (1974) rule of thumb.
        is_spurious = hidden.durbin_watson < (model.stats.get("r_squared") or 0)
        yield Doubt([*sentences, *[phrase("undeclared.spurious")] * is_spurious], advice, is_spurious)


def _of_probabilities(model: report.Model) -> Iterator[Doubt]:
    sample = model.sample
    if not (model.fit.is_least_squares and model.line) or sample.outcome not in binary_variables(sample):
        return
    outside = sum(int((abs(block.fitted - 0.5) > 0.5 + 1e-9).sum()) for block in model.blocks())
    advice = Advice("general", "estimator: logit")
    if outside > _STRAY_SHARE * sample.n:
        yield Doubt([phrase("outside_probabilities", share=percent(outside / sample.n))], advice)
    if stray := [each.fit for each in model.predictions if not 0 <= each.fit <= 1]:
        yield Doubt([phrase("outside_prediction", value=figure(stray[0]))], advice)
