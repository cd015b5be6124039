"""Running a model's tests: those that the spec names, or else the default battery."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from report.errors import NotApplicable, ReportError, located
from report.modeling.inference import TestResult
from report.modeling.model import Model
from report.pipeline.battery import default_tests
from report.pipeline.models import model_options, same_group
from report.pipeline.returned import checked_test
from report.pipeline.steps import asked_for, column_options, supplies
from report.plugin.bound import Bound
from report.plugin.registry import Registry
from report.records.results import TestOutcome
from report.spec.model import Step
from report.text.phrases import Phrase, Words


def _least_squares(model: Model) -> Model:
    if not model.fit.is_least_squares:
        raise NotApplicable(Phrase("model.not_least_squares", method=model.fit.method))
    return model


TEST_NEEDS: dict[str, Callable[[Model], object]] = {
    "residuals": lambda model: model.whole("residuals"),
    "fitted": lambda model: model.whole("fitted"),
    "y": lambda model: model.whole("y"),
    "X": lambda model: model.whole("X"),
    "weights": lambda model: model.whole("weights"),
    "terms": lambda model: [term.name for term in model.terms],
    "coef": lambda model: model.coef.copy(),
    "vcov": lambda model: model.covariance.vcov.copy(),
    "df_residual": lambda model: model.df_residual,
    "data": lambda model: model.sample.frame(),
    "sample": lambda model: model.sample,
    "model": lambda model: model,
    "least_squares": _least_squares,
}


@dataclass(frozen=True)
class Tester:
    registry: Registry
    models: Sequence[Model]
    words: Words
    folder: Path = Path()
    _done: dict[tuple[object, ...], TestResult] = field(default_factory=dict)

    def __call__(self, model: Model, name: str, /, **options: object) -> TestResult:
        """Run any test on a model, for an output. It raises NotApplicable if the test declines."""
        return self._run(self.registry.bind("test", Step(name, options or None), self.folder), model)

    def outcomes(self, model: Model, steps: Sequence[Step] | None) -> tuple[TestOutcome, ...]:
        outcomes: dict[str, TestOutcome] = {}
        for bound, result in self._results(model, steps):
            if bound.id in outcomes:
                raise ReportError(
                    f"the id `{bound.id}` is used twice", "Give each test its own.", bound.location
                )
            ids = (
                bound.id or bound.name,
                *(f"{bound.name}_{count}" for count in range(2, len(outcomes) + 2)),
            )
            identifier = next(each for each in ids if each not in outcomes)
            assert isinstance(result.df, tuple)
            outcomes[identifier] = TestOutcome(
                name=bound.name,
                id=identifier,
                title=bound.title or self.words.text(result.title) or bound.name,
                statistic=result.statistic,
                p_value=result.p_value,
                df=result.df,
                distribution=result.distribution,
                null=self.words.text(result.null),
                note=" ".join(filter(None, (bound.caption, self.words.text(result.note)))),
            )
        return tuple(outcomes.values())

    def _results(self, model: Model, steps: Sequence[Step] | None) -> Iterator[tuple[Bound, TestResult]]:
        for step in default_tests(model) if steps is None else steps:
            bound = self.registry.bind("test", step, self.folder)
            with suppress(NotApplicable) if steps is None else asked_for(bound, model.name):
                yield bound, self._run(bound, model)

    def _run(self, bound: Bound, model: Model) -> TestResult:
        key = (model.fit.coef.tobytes(), model.name, bound.name, repr(bound.options))
        if key not in self._done:
            needs = set(bound.needs)
            if model.is_perfect and needs & {"residuals", "least_squares"}:
                raise NotApplicable(Phrase("model.perfect_fit"))
            if model.sample.weights and "residuals" in needs and "weights" not in needs:
                raise NotApplicable(
                    Phrase("model.ignores_weights"), "The test must name `weights` to accept them."
                )
            with located(bound.location):
                options = column_options(bound, model.sample.data) | self._other_models(bound, model)
                result = bound.call(supplies(TEST_NEEDS, model), **options)
            self._done[key] = checked_test(result, bound)
        return self._done[key]

    def _other_models(self, bound: Bound, model: Model) -> dict[str, object]:
        calls = list(model_options(bound, self.models))
        if len(calls) > 1:
            option = next(name for name in calls[0] if name not in bound.takes_list)
            if bound.options[option] is None:
                raise ReportError(
                    f"`{bound.name}` needs another model", f"Name it, as in `{bound.name}: other`."
                )
            match = same_group([call[option] for call in calls], model)
            calls = [call for call in calls if call[option] is match]
        return dict(calls[0])
