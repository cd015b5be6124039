"""What a simulation shows, part by part: simulated values beside theoretical ones."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

import report
from report.builtin.teaching._densities import Law, chi_squared, fisher, histogram, normal, overlaid, student
from report.builtin.teaching._experiment import Experiment, Replications
from report.kits import charts
from report.kits.charts import alt
from report.kits.stats import Array
from report.kits.tables import Cell, Element, NumberKind, Row
from report.kits.text import Markdown, figure, paragraph, percent

_ROWS_SHOWN = 10


@dataclass(frozen=True)
class Study:
    model: report.Model
    experiment: Experiment
    words: report.Words
    replications: int
    seed: int

    @property
    def beta(self) -> float:
        return float(self.model.coef[self.experiment.place])

    @cached_property
    def draws(self) -> Replications:
        return self.experiment.run(np.random.default_rng(self.seed), self.replications)

    @property
    def s2(self) -> Array:
        return self.draws.ss_residual / self.experiment.df

    @property
    def classical_variance(self) -> Array:
        return self.s2 * float(np.square(self.experiment.least_squares).sum())

    def label(self, key: str, **values: object) -> Markdown:
        return self.words.markdown(f"simulation.{key}", **values)

    @charts.unvalidated
    def chart(self, part: str, *views: alt.LayerChart) -> report.Chart:
        title = self.words(f"simulation.{part}.chart")
        return charts.figure(views, title, title, columns=len(views))

    def say(self, *keys: str, **values: object) -> report.Prose:
        return report.Prose(
            paragraph((report.Phrase(f"simulation.{key}", **values) for key in keys), self.words)
        )


def sampling(study: Study) -> Iterator[Element]:
    experiment, draws, confidence = study.experiment, study.draws, study.model.confidence
    misses, variance = draws.least_squares, experiment.variance(experiment.least_squares)
    critical = special.stdtrit(experiment.df, (1 + confidence) / 2)
    covered, robust = (
        misses**2 <= critical**2 * each for each in (study.classical_variance, draws.robust_variance)
    )
    factor = float(np.square(experiment.least_squares).sum())

    def row(key: str, values: Array, theory: float | None) -> list[Cell]:
        kind: NumberKind = "percent" if values.dtype == bool else "real"
        error = report.Number(float(values.std()) / math.sqrt(len(values)), kind, digits=2)
        return [
            study.label(f"sampling.{key}"),
            report.Number(float(values.mean()), kind),
            report.Number(theory, kind),
            error,
        ]

    rows = [
        row("mean", study.beta + misses, study.beta),
        row("variance", (misses - misses.mean()) ** 2, variance),
        row("estimated", study.classical_variance, experiment.expected_s2 * factor),
        row("s2", study.s2, experiment.expected_s2),
        row("s", np.sqrt(study.s2), experiment.expected_s),
        row("coverage", covered, confidence),
        *([row("robust", robust, confidence)] if experiment.errors == "heteroskedastic" else []),
    ]
    yield study.say(
        "sampling.lead",
        f"sampling.{experiment.errors}",
        mean=report.format_number(study.beta + float(misses.mean())),
        beta=report.format_number(study.beta),
        confidence=percent(confidence),
        coverage=percent(covered.mean()),
        robust=percent(robust.mean()),
    )
    header = [study.label(key) for key in ("quantity", "simulated", "theory", "sampling.error")]
    yield report.Table(header, rows, study.label("sampling.title"), [study.label("sampling.note")])
    axis = study.words("simulation.sampling.axis")
    yield study.chart(
        "sampling", histogram(study.beta + misses, normal(study.beta, variance), axis, study.words)
    )


def gauss_markov(study: Study) -> Iterator[Element]:
    experiment, draws, words = study.experiment, study.draws, study.words
    rival = "two_points" if np.ptp(experiment.x) else "one_point"
    is_best = experiment.errors != "heteroskedastic"
    estimators = [
        ("least_squares", draws.least_squares, experiment.variance(experiment.least_squares)),
        (f"rival_{rival}", draws.rival, experiment.variance(experiment.rival)),
        *([] if is_best else [("weighted", draws.weighted, experiment.variance(experiment.weighted))]),
    ]
    ratios = [figure(variance / estimators[0][2]) for *_, variance in estimators]
    yield study.say(
        f"gauss_markov.{rival}",
        f"gauss_markov.{'best' if is_best else 'not_best'}",
        ratio=ratios[1],
        weighted=ratios[-1],
    )
    yield report.Table(
        [study.label("gauss_markov.estimator"), *[study.label("simulated"), study.label("theory")] * 2],
        [
            [
                study.label(f"gauss_markov.{key}"),
                study.beta + float(misses.mean()),
                study.beta,
                float(misses.var()),
                variance,
            ]
            for key, misses, variance in estimators
        ],
        study.label("gauss_markov.title"),
        spanners=[("", 1), (study.label("gauss_markov.mean"), 2), (study.label("gauss_markov.variance"), 2)],
    )
    series = {
        words(f"simulation.gauss_markov.{key}"): (study.beta + misses, normal(study.beta, variance))
        for key, misses, variance in estimators[:2]
    }
    yield study.chart("gauss_markov", overlaid(series, words("simulation.sampling.axis"), words))


def laws(study: Study) -> Iterator[Element]:
    experiment, draws, words, level = study.experiment, study.draws, study.words, 1 - study.model.confidence
    k, df = experiment.k, experiment.df
    t = draws.least_squares / np.sqrt(study.classical_variance)
    statistics: list[tuple[str, Array, Law]] = [
        ("t", t, student(df)),
        ("χ²", draws.ss_residual / experiment.sigma**2, chi_squared(df)),
        ("F", (draws.ss_errors - draws.ss_residual) / k / study.s2, fisher(k, df)),
    ]
    yield study.say("laws.lead", k=k, df=df)
    miss = r"(\mathbf{b} - \boldsymbol{\beta})"
    yield report.Formula(
        r"t = \frac{b - \beta}{\mathrm{se}(b)}, \qquad \chi^2 = \frac{(n - k)\, s^2}{\sigma^2}"
    )
    yield report.Formula(rf"F = \frac{{{miss}'\mathbf{{X}}'\mathbf{{X}}{miss}}}{{k\, s^2}}")
    yield study.say(f"laws.{experiment.errors}")
    rows: list[list[Cell]] = []
    for symbol, values, law in statistics:
        sizes, tail = (np.abs(values), level / 2) if symbol == "t" else (values, level)
        critical = law.quantile(1 - tail)
        shares = (
            report.Number(share, "percent", decimals=1) for share in (float(np.mean(sizes > critical)), level)
        )
        rows.append(
            [
                f"|{law.name}|" if symbol == "t" else law.name,
                float(np.quantile(sizes, 1 - level)),
                critical,
                *shares,
            ]
        )
    yield report.Table(
        [study.label("laws.statistic"), *[study.label("simulated"), study.label("theory")] * 2],
        rows,
        study.label("laws.title"),
        spanners=[("", 1), (study.label("laws.critical"), 2), (study.label("laws.rejected"), 2)],
    )
    yield study.chart(
        "laws",
        *(histogram(values, law, law.name, words, 25, charts.MOST_PANELS) for _, values, law in statistics),
    )


def residuals(study: Study) -> Iterator[Element]:
    experiment, draws, n = study.experiment, study.draws, study.experiment.n
    errors = experiment.draw_errors(np.random.default_rng(study.seed), 1)[0]
    left = experiment.residuals(errors)
    yield study.say(
        "residuals.lead",
        residuals=report.format_number(float(draws.ss_residual.mean()) / n),
        theory=report.format_number(experiment.expected_s2 * experiment.df / n),
        errors=report.format_number(float(draws.ss_errors.mean()) / n),
        k=experiment.k,
    )
    decimals = max(0, 2 - math.floor(math.log10(experiment.sigma)))

    def cells(*values: float) -> list[Cell]:
        return [report.Number(round(float(value), decimals + 6), decimals=decimals) for value in values]

    pairs = enumerate(zip(errors[:_ROWS_SHOWN], left, strict=False), start=1)
    sums = cells(errors.sum(), left.sum(), (errors - left).sum())
    yield report.Table(
        [study.label(f"residuals.{key}") for key in ("row", "error", "residual", "gap")],
        [
            *([str(row), *cells(error, residual, error - residual)] for row, (error, residual) in pairs),
            Row([study.label("residuals.sum", n=n), *sums], rule_above=True),
            [
                study.label("residuals.squares"),
                *cells(*(float(each @ each) for each in (errors, left, errors - left))),
            ],
        ],
        study.label("residuals.title"),
    )


def precision(study: Study, experiments: Sequence[tuple[float, Experiment]]) -> Iterator[Element]:
    rows: list[Sequence[Cell]] = []
    for number, (spread, experiment) in enumerate(experiments):
        draws = experiment.run(np.random.default_rng([study.seed, 3, number]), study.replications)
        s = np.sqrt(draws.ss_residual / experiment.df) / experiment.sigma
        expected = experiment.expected_s and experiment.expected_s / experiment.sigma
        deviations = (
            float(draws.least_squares.std()),
            math.sqrt(experiment.variance(experiment.least_squares)),
        )
        rows.append(
            [
                report.Number(experiment.n, "count"),
                report.Number(spread, "exact"),
                *(report.Number(each, digits=3) for each in deviations),
                *(report.Number(each, decimals=3) for each in (float(s.mean()), expected, float(s.std()))),
            ]
        )
    varies = len({spread for spread, _ in experiments}) > 1
    yield study.say("precision.lead", *(["precision.spread"] if varies else []))
    pair = [study.label("simulated"), study.label("theory")]
    yield report.Table(
        [Markdown("$n$"), study.label("precision.x_spread"), *pair, *pair, pair[0]],
        rows,
        study.label("precision.title"),
        [study.label("precision.note")],
        [
            ("", 2),
            (study.label("precision.sd"), 2),
            (study.label("precision.s"), 2),
            (study.label("precision.s_sd"), 1),
        ],
        stub_columns=2,
    )
