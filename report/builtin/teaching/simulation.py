from typing import Annotated, Literal

import numpy as np
from pydantic import Field

import report
from report.builtin.teaching._experiment import Errors, Experiment
from report.builtin.teaching._lessons import Study, gauss_markov, laws, precision, residuals, sampling
from report.kits.stats import Array, Block, is_plain_least_squares, regress, require_residuals
from report.kits.tables import Element
from report.kits.text import paragraph, suggest

#: Of a larger sample, this many rows are taken at random.
_MOST_ROWS = 1000
_MOST_DRAWS = 10**9
_Sizes = Annotated[list[Annotated[int, Field(ge=2, le=100_000)]], Field(min_length=1, max_length=10)]
_Spreads = Annotated[list[Annotated[float, Field(ge=0.001, le=1000)]], Field(min_length=1, max_length=10)]
_LESSONS = {"sampling": sampling, "gauss_markov": gauss_markov, "laws": laws, "residuals": residuals}


@report.output
def simulation(
    words: report.Words,
    *,
    model: report.Model,
    parts: list[Literal["sampling", "gauss_markov", "laws", "residuals", "precision"]] | None = None,
    errors: Errors = "normal",
    n: _Sizes | None = None,
    x_spread: _Spreads | None = None,
    term: str | None = None,
    replications: Annotated[int, Field(ge=100, le=1_000_000)] = 5000,
    seed: Annotated[int, Field(ge=0)] = 0,
) -> list[Element]:
    """A seeded Monte Carlo study on the model's own regressors, with the fitted model as the truth.

    `parts` picks among `sampling` (unbiasedness, variance, E(s²) and coverage), `gauss_markov` (least squares
    against another linear unbiased estimator), `laws` (t, χ² and F), `residuals` (errors are not residuals)
    and `precision` (a table over the sample sizes in `n` and the multiples of the regressor's spread in
    `x_spread`). `errors` are normal, skewed or heteroskedastic. `term` is the coefficient to study, by
    default the first slope. Of a sample above 1,000 rows, a random 1,000 are used.

    Example:
        outputs:
          - simulation: {model: keynes, errors: skewed, n: [10, 40, 160], x_spread: [1, 2]}
    """
    if not is_plain_least_squares(model):
        raise report.NotApplicable(report.Phrase("simulation.declined"))
    require_residuals(model)
    place = _place(model, term)
    has_slope = bool(model.terms[place].parts)
    if not has_slope and (errors == "heteroskedastic" or x_spread):
        raise report.NotApplicable(report.Phrase("simulation.no_regressor"), "Study a slope.")
    experiment = Experiment(_regressors(model, seed), place, model.stats["sigma"] or 0.0, errors)
    study = Study(model, _full_rank(experiment), words, replications, seed)
    chosen = list(dict.fromkeys(parts or (*_LESSONS, "precision")))
    sizes = n or [experiment.n * times for times in ((1, 4, 16) if experiment.n <= 100 else (1, 4))]
    spreads = x_spread or ([1.0, 2.0] if has_slope else [1.0])
    rows = experiment.n + ("precision" in chosen) * sum(sizes) * len(spreads)
    if rows * replications > _MOST_DRAWS:
        raise report.ReportError(
            f"the simulation would draw {rows * replications:,} errors, and the limit is {_MOST_DRAWS:,}",
            "Lower `replications` or `n`.",
        )
    elements: list[Element] = [_design(study)]
    for part in chosen:
        if len(chosen) > 1:
            elements.append(report.Heading(words(f"simulation.part.{part}"), 2))
        if part == "precision":
            elements += precision(
                study, [(each, _varied(study, size, each)) for each in spreads for size in sizes]
            )
        else:
            elements += _LESSONS[part](study)
    return elements


def _place(model: report.Model, term: str | None) -> int:
    if term is None:
        return next((place for place, each in enumerate(model.terms) if each.parts), 0)
    if (place := model.algebra.position(term)) is None:
        remedy = suggest(term, (each.name for each in model.terms), "terms")
        raise report.ReportError(f"`{model.name}` has no term `{term}`", remedy)
    return place


def _regressors(model: report.Model, seed: int) -> Array:
    size = min(model.sample.n, max(_MOST_ROWS, 4 * len(model.coef)))
    chosen = np.sort(np.random.default_rng([seed, 1]).choice(model.sample.n, size, replace=False))
    return np.concatenate(
        [
            b.X[chosen[(chosen >= b.rows.start) & (chosen < b.rows.stop)] - b.rows.start]
            for b in model.blocks()
        ]
    )


def _varied(study: Study, n: int, spread: float) -> Experiment:
    base = study.experiment
    X = base.X[np.resize(np.random.default_rng([study.seed, 2]).permutation(base.n), n)]
    centre = X[:, base.place].mean() if study.model.sample.intercept else 0.0
    X[:, base.place] = centre + spread * (X[:, base.place] - centre)
    return _full_rank(Experiment(X, base.place, base.sigma, base.errors))


def _full_rank(experiment: Experiment) -> Experiment:
    X = experiment.X
    if experiment.df < 1 or regress([Block(X, np.zeros(len(X)))]).rank < experiment.k:
        raise report.ReportError(
            f"{experiment.n:,} of the sample's rows cannot determine its {experiment.k:,} coefficients",
            "Raise `n`, or simulate a model without rare categories.",
        )
    return experiment


def _design(study: Study) -> report.Prose:
    model, experiment = study.model, study.experiment
    design = report.Phrase(
        "simulation.design",
        term=model.terms[experiment.place].label,
        beta=report.format_number(study.beta),
        sigma=report.format_number(experiment.sigma),
        n=experiment.n,
        replications=study.replications,
        seed=study.seed,
    )
    part = [report.Phrase("simulation.subsample", n=model.sample.n)] if experiment.n < model.sample.n else []
    return report.Prose(
        paragraph([design, *part, report.Phrase(f"simulation.errors.{experiment.errors}")], study.words)
    )
