from dataclasses import dataclass

import report
from report.kits.tables import Cell, Row, sample_note


@dataclass(frozen=True)
class _Source:
    key: str
    squares: float
    df: int


@report.output
def anova(words: report.Words, *, model: report.Model) -> report.Table:
    """The analysis of variance: the outcome's sum of squares, split into explained and residual parts.

    Its F is always the classical one, whatever the model's `se`. Fixed effects have a row of their own.

    Example:
        anova: keynes
    """
    stats, sample = model.stats, model.sample
    if not model.fit.is_least_squares or stats.get("ss_model") is None:
        raise report.NotApplicable(
            f"sums of squares add up only under least squares, and it was fitted by {model.fit.method}"
        )
    if not any(term.parts for term in model.terms):
        raise report.NotApplicable("it has no regressor, so all of the variation is residual")
    residual = _Source("residual", stats["ss_residual"] or 0.0, model.df_residual)
    explained = _explained(model, residual)
    parts = [*explained, residual]
    total = _Source("total", sum(part.squares for part in parts), sum(part.df for part in parts))
    rows = [Row([*_cells(source, words), *_test(source, residual)]) for source in explained]
    rows.append(Row([*_cells(residual, words), None, None]))
    rows.append(Row([*_cells(total, words)[:3], None, None, None], rule_above=True))
    notes = [words("tables.anova.classical" if model.covariance.is_classical else "tables.anova.not_robust")]
    notes += [] if sample.has_constant else [words("tables.anova.uncentered")]
    notes += [words("tables.anova.weighted", by=sample.weights.label)] if sample.weights else []
    header = [words(f"tables.anova.{key}") for key in ("source", "squares", "df", "mean_square")]
    title = words("tables.anova.title")
    return report.Table(
        [*header, "F", words("tables.p_value")], rows, title, [*notes, sample_note(model, words)]
    )


def _explained(model: report.Model, residual: _Source) -> list[_Source]:
    squares, within = model.stats["ss_model"] or 0.0, model.stats.get("r_squared_within")
    df = model.sample.n - model.sample.has_constant - residual.df
    if within is None or within == 1:
        return [_Source("regression", squares, df)]
    slopes = _Source("regressors", residual.squares * within / (1 - within), len(model.coef))
    # Demeaning has already taken the effects' share out of the outcome.
    if model.sample.from_demeaning or df == slopes.df:
        return [slopes]
    return [_Source("effects", squares - slopes.squares, df - slopes.df), slopes]


def _cells(source: _Source, words: report.Words) -> list[Cell]:
    return [
        words(f"tables.anova.{source.key}"),
        report.Number(source.squares),
        report.Number(source.df, "count"),
        report.Number(source.squares / source.df),
    ]


def _test(source: _Source, residual: _Source) -> list[Cell]:
    if source.key == "effects":
        return [None, None]
    if not residual.squares:
        return [report.Number(None), report.Number(None)]
    ratio = (source.squares / source.df) / (residual.squares / residual.df)
    test = report.f_test(ratio, (source.df, residual.df))
    return [report.Number(ratio, decimals=2), report.Number(test.p_value, "p_value")]
