"""Running a model's tests: those that the spec names, or else those that suit its estimator."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from report.errors import NotApplicable, ReportError, located
from report.modeling.covariance import Covariance
from report.modeling.inference import TestResult
from report.modeling.model import Model, classical_covariance
from report.pipeline.fitting import COVARIANCE_NEEDS
from report.pipeline.models import other_models
from report.pipeline.returned import checked_covariance, checked_test
from report.pipeline.steps import asked_for, column_options, declared_steps, supplies
from report.plugin.bound import Bound
from report.plugin.registry import Registry
from report.records.capabilities import WrittenStep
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
    """Runs tests, each once. An output is given it as `run_test`."""

    registry: Registry
    models: Sequence[Model]
    words: Words
    folder: Path = Path()
    #: What the report lacks, such as an optional test that declined, is added here.
    omitted: list[str] = field(default_factory=list)
    built_ins_only: bool = False
    _done: dict[tuple[object, ...], TestResult] = field(default_factory=dict)

    def __call__(self, model: Model, name: str, /, **options: object) -> TestResult:
        """Run any test on a model, for an output. It raises NotApplicable if the test declines."""
        registry = self.registry.built_ins if self.built_ins_only else self.registry
        return self._run(registry.bind("test", Step(name, options or None), self.folder), model)

    def declared(self, model: Model, test: WrittenStep) -> TestResult:
        """Run a test that the model's estimator names."""
        return self._run(self._bind(*declared_steps([test], model.estimator.location)), model)

    def with_errors(self, model: Model, errors: WrittenStep) -> Model:
        """The same fit under a built-in `se`. It raises NotApplicable if that declines."""
        bound = self.registry.built_ins.bind("covariance", declared_steps([errors], None)[0], self.folder)
        options = column_options(bound, model.sample.data)

        def infer(each: Model) -> Covariance:
            return checked_covariance(
                bound.call(supplies(COVARIANCE_NEEDS, each), **options), each.fit, bound
            )

        plain = replace(model, covariance=classical_covariance(model.fit), infer=None, tests=())
        # Its own name keeps its tests apart from the model's.
        return replace(plain, name=f"{model.name} ({errors})", covariance=infer(plain), infer=infer)

    def _bind(self, step: Step) -> Bound:
        return (self.registry if step.location else self.registry.built_ins).bind("test", step, self.folder)

    def for_output(self, output: Bound) -> "Tester":
        """A built-in output runs built-in tests, whatever the user's plugins are called."""
        return replace(self, built_ins_only=output.plugin.file.built_in)

    def tested(self, model: Model, steps: Sequence[Step] | None) -> Model:
        """The model with its tests' outcomes and tables."""
        results = list(self._results(model, steps))
        outcomes = outcomes_of(results, self.words)
        tables = {
            f"{outcome.id}_{name}": table
            for outcome, (_, result) in zip(outcomes, results, strict=True)
            for name, table in result.tables.items()
        }
        return model.updated(tests=outcomes, test_tables=tables, has_default_tests=steps is None)

    def _results(self, model: Model, steps: Sequence[Step] | None) -> Iterator[tuple[Bound, TestResult]]:
        for step in declared_steps(model.fit.tests, model.estimator.location) if steps is None else steps:
            bound = self._bind(step)
            with suppress(NotApplicable) if steps is None else asked_for(bound, model.name):
                try:
                    yield bound, self._run(bound, model)
                except NotApplicable as refusal:
                    if not bound.is_optional:
                        raise
                    self.omitted.append(
                        self.words(
                            "report.test_omitted",
                            name=bound.title or bound.name,
                            label=model.label,
                            reason=refusal.reason,
                        )
                    )

    def _run(self, bound: Bound, model: Model) -> TestResult:
        key = (model.fit.coef.tobytes(), model.name, bound.function, repr(bound.options), bound.seed)
        if key not in self._done:
            needs = set(bound.needs)
            if model.is_perfect and needs & {"residuals", "least_squares"}:
                raise NotApplicable(Phrase("model.perfect_fit"))
            if model.sample.weights and "residuals" in needs and "weights" not in needs:
                raise NotApplicable(
                    Phrase("model.ignores_weights"), "The test must name `weights` to accept them."
                )
            with located(bound.location):
                options = column_options(bound, model.sample.data) | other_models(
                    bound, self.models, model.variant
                )
                result = bound.call(supplies(TEST_NEEDS, model), **options)
            self._done[key] = checked_test(result, bound)
        return self._done[key]


def outcomes_of(results: Sequence[tuple[Bound, TestResult]], words: Words) -> tuple[TestOutcome, ...]:
    """Tests as they are stored, each with an id of its own."""
    outcomes: dict[str, TestOutcome] = {}
    for bound, result in results:
        if bound.id in outcomes:
            raise ReportError(f"the id `{bound.id}` is used twice", "Give each test its own.", bound.location)
        ids = (
            bound.id or bound.name,
            *(f"{bound.name}_{count}" for count in range(2, len(outcomes) + 2)),
        )
        identifier = next(each for each in ids if each not in outcomes)
        assert isinstance(result.df, tuple)
        outcomes[identifier] = TestOutcome(
            name=bound.name,
            id=identifier,
            title=bound.title or words.text(result.title) or bound.name,
            statistic=result.statistic,
            p_value=result.p_value,
            df=result.df,
            distribution=result.distribution,
            null=words.text(result.null),
            note=" ".join(filter(None, (bound.caption, words.text(result.note)))),
            checks=result.checks,
            is_restriction=result.is_restriction,
            caution=words.text(result.caution),
        )
    return tuple(outcomes.values())
