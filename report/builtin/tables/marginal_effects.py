import report
from report.kits.stats import Coefficient, MarginalEffect, average_marginal_effects, has_probability_link
from report.kits.tables import Cell, inference_cells, interval_heading, model_notes


@report.output
def marginal_effects(words: report.Words, *, model: report.Model) -> report.Table:
    """Average marginal effects on the outcome's own scale, with delta-method errors.

    A variable has one effect, however many squares, logs and interactions it enters. A factor, or a variable
    that is only 0 or 1, has the change from its first level to each other level.

    Example:
        marginal_effects: participation
    """
    effects = average_marginal_effects(model)
    is_several = len(model.outcomes) > 1
    rows = [
        [*([words.text(effect.outcome)] * is_several), *_row(effect, effect.row, words)]
        for effect in effects
        if effect.row
    ]
    if not rows:
        raise report.NotApplicable(report.Phrase("estimators.declined.no_effects"))
    header = [
        *(
            words(f"estimators.margins.{key}")
            for key in ("outcome", "variable", "change", "effect")[not is_several :]
        ),
        words("tables.std_error"),
        model.inference.symbol,
        words("tables.p_value"),
        interval_heading(model.confidence, words),
    ]
    notes = [_meaning(model, words), *model_notes(model, words), words("estimators.margins.delta")]
    if model.sample.weights:
        notes.append(words("estimators.margins.weighted"))
    if model.fit.absorbed and model.fit.link:
        notes.append(words("terms.margins_with_effects"))
    if hidden := list(dict.fromkeys(effect.name for effect in effects if effect.row is None)):
        notes.append(words("estimators.margins.left_out", names=hidden))
    title = words("estimators.margins.title")
    return report.Table(header, rows, title, notes, stub_columns=2 + is_several)


def _row(effect: MarginalEffect, row: Coefficient, words: report.Words) -> list[Cell]:
    variable = effect.variable
    if effect.level and effect.reference:
        change = words("estimators.margins.step", reference=effect.reference.name, level=effect.level.name)
    else:
        change = words(f"estimators.margins.{'slope_unit' if variable.unit else 'slope'}", unit=variable.unit)
    return [words.text(variable.label), change, *inference_cells(row)]


def _meaning(model: report.Model, words: report.Words) -> str:
    outcome = model.sample.outcome
    if len(model.outcomes) > 1:
        return words(
            f"estimators.margins.on_{'levels' if outcome.is_factor else 'each'}", outcome=outcome.label
        )
    if model.outcomes:
        return words("limited.on_prediction", outcome=model.outcomes[0])
    if levels := model.sample.levels.get(outcome):
        event = words("interpretation.outcome.event", of=outcome.label, level=levels[1].name)
        return words("estimators.margins.on_probability", outcome=event)
    is_probability = outcome.type == "logical" or has_probability_link(model)
    return words(
        f"estimators.margins.on_{'probability' if is_probability else 'mean'}", outcome=outcome.label
    )
