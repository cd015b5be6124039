from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import report
from report.kits.columns import Variable, chosen_columns, commonest_levels
from report.kits.tables import Row, source_note
from report.kits.text import capitalized, in_words, suggest, syntax

_MOST_LEVELS = 8
_CLEANING = "transforms.winsorized"
_CONDITIONS = ("<", ">", "<=", ">=", "==", "!=", "&", "|", "%in%")


@report.output
def definitions(
    data: report.Dataset,
    results: report.Results,
    fitted_models: Sequence[report.Model],
    words: report.Words,
    *,
    columns: list[report.Expression] | None = None,
    groups: dict[str, list[report.Expression]] | None = None,
    text: dict[str, str] | None = None,
) -> report.Table:
    """What each variable is: its label, its name, and how it was made or measured.

    Without `columns`, it takes the models' variables, as outcomes, main regressors, controls and instruments.
    `groups` lists variables under titles of your own instead. `text` gives your own definition of a variable.

    Example:
        definitions: {text: {income: Disposable income per head}}
    """
    if columns and groups:
        raise report.ReportError("`definitions` takes `columns` or `groups`, not both", "Remove one of them.")
    known = {v.name: v for model in reversed(fitted_models) for v in model.sample.selection.plan.variables}
    if asked := groups or ({"": columns} if columns else None):
        sets = {title: [known.get(n) or data.variable(n) for n in names] for title, names in asked.items()}
    else:
        sets = _by_role(fitted_models, words) or {"": chosen_columns(None, data, results)}
    variables = [variable for each in sets.values() for variable in each]
    own = _own_texts(text or {}, variables)
    has_titles, has_labels = any(sets), any(words.text(each.label) != each.name for each in variables)
    rows = [
        Row(
            [
                *["" if place else title] * has_titles,
                *[words.text(variable.label)] * has_labels,
                variable.name.replace("`", ""),
                own.get(variable.name) or _definition(variable, own, words),
            ],
            rule_above=not place,
        )
        for title, each in sets.items()
        for place, variable in enumerate(each)
    ]
    keys = [*["role"] * has_titles, *["label"] * has_labels, "name", "definition"]
    # What was done to the values is part of what a variable is.
    cleaning = (n for n in data.notes if isinstance(n, report.Phrase) and n.key.startswith(_CLEANING))
    notes = [*map(words.text, cleaning), *source_note(data, words)]
    header = [words(f"tables.definitions.{key}") for key in keys]
    return report.Table(header, rows, words("tables.definitions.title"), notes, (), len(keys) - 1)


def _by_role(models: Sequence[report.Model], words: report.Words) -> dict[str, list[Variable]]:
    """A variable has the first role that any model gives it."""
    chosen = [model for model in models if not model.has_default_focus]
    roles = {
        "outcomes": [each.outcome for model in models for each in model.sample.equations if each.outcome],
        "focus": [p.variable for m in chosen for term in m.terms if term.key in m.focus for p in term.parts],
        "controls" if chosen else "regressors": [
            part.variable for model in models for term in model.sample.terms for part in term.parts
        ],
        "instruments": [
            p.variable for model in models for term in model.sample.instruments for p in term.parts
        ],
    }
    first: dict[str, tuple[str, Variable]] = {}
    for role, variables in roles.items():
        for variable in variables:
            first.setdefault(variable.name, (words(f"tables.definitions.{role}"), variable))
    sets: dict[str, list[Variable]] = {}
    for title, variable in first.values():
        sets.setdefault(title, []).append(variable)
    return sets


def _own_texts(text: Mapping[str, str], variables: Sequence[Variable]) -> dict[str, str]:
    names = {"".join(name.split()): name for each in variables for name in (each.lineage.base, each.name)}
    for name in text:
        if "".join(name.split()) not in names:
            raise report.ReportError(
                f"the table has no variable `{name}`", suggest(name, names.values(), "variables")
            )
    return {names["".join(name.split())]: definition for name, definition in text.items()}


def _definition(variable: Variable, own: Mapping[str, str], words: report.Words) -> str:
    lineage, data = variable.lineage, variable.data
    column = data.columns.get(lineage.base)
    node = column.definition if column else None if lineage.operations else variable.node
    # A column that replaced its own source is not defined by its own label.
    made = partial(in_words, data=data, words=words, own=variable.name)
    said, unit, steps = made(node) if node else lineage.label, lineage.unit, list(lineage.operations)
    if steps and not column:
        said = made(lineage.base)
        if steps[-1].name == "log" and (counted := _one_less(lineage.base, variable)):
            said, unit = data.label_of(counted) or counted, data.unit_of(counted)
            steps[-1] = replace(steps[-1], name="log1p")
    said = own.get(lineage.base) or said
    if unit:
        said = words("tables.aside", text=said, aside=unit)
    elif (
        steps
        and steps[-1].name != "log1p"
        and (isinstance(node, syntax.Binary) or lineage.label == f"({lineage.base})")
    ):
        said = said if lineage.base in own else f"({said})"
    for step in reversed(steps):
        key = (
            "square"
            if (step.name, step.amount) == ("power", 2)
            else "lead"
            if step.name == "lag" and step.amount < 0
            else step.name
        )
        groups = [data.label_of(name) or name for name in step.by]
        count = -step.amount if key == "lead" else step.amount
        said = words(
            f"tables.definitions.step.{'within' if groups else key}", of=said, count=count, by=groups
        )
    if lineage.operations:
        return capitalized(said)
    if node and (variable.type == "logical" or _is_indicator(node)):
        return words("tables.definitions.indicator", condition=made(_condition(node)))
    if variable.is_factor and not node:
        return _levels(variable, words)
    return said


def _one_less(expression: str, variable: Variable) -> str | None:
    """The column, if the expression adds 1 to one."""
    name = (
        expression.removeprefix("1 + ") if expression.startswith("1 + ") else expression.removesuffix(" + 1")
    )
    return variable.data.find(name.strip("`"))


def _condition(node: syntax.Node) -> syntax.Node:
    """What a dummy tests, without the call that makes it a number."""
    match node:
        case syntax.Call("I" | "as.numeric" | "as.integer", (inner,)) | syntax.Group(inner):
            return _condition(inner)
        case syntax.Call("ifelse", (test, syntax.Constant(1), syntax.Constant(0))):
            return _condition(test)
    return node


def _is_indicator(node: syntax.Node) -> bool:
    inner = _condition(node)
    return isinstance(inner, syntax.Binary) and inner.operator in _CONDITIONS


def _levels(variable: Variable, words: report.Words) -> str:
    assert isinstance(variable.data, report.Dataset)
    levels, total = commonest_levels(variable, variable.data, _MOST_LEVELS)
    if total > _MOST_LEVELS:
        return words("tables.definitions.many", count=total)
    names = [
        f"{each.value:.15g} = {each.name}" if each.value in variable.value_labels else each.name
        for each in levels
    ]
    return words("tables.definitions.levels", levels=names)
