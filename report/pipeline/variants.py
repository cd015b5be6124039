"""The models that one entry stands for once the data are known: one for each group and each listed value."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import polars as pl

from report.data.columns import Lost
from report.data.index import HIDDEN
from report.data.scopes import RowScope
from report.errors import ReportError
from report.language.nodes import Call, text_of, value_text
from report.language.parser import parse
from report.language.values import Value
from report.modeling.plan import Plan
from report.pipeline.steps import options_in_role
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.spec.model import ModelSpec
from report.text.phrases import Phrase, Words

MAX_GROUPS = 5_000
_GROUP, _INSIDE = f"{HIDDEN}group", f"{HIDDEN}inside"


@dataclass(frozen=True)
class Variant:
    """`options` replace the estimator's. `condition` tells it from the others, for errors."""

    name: str
    variant: str
    label: str
    plan: Plan
    options: Mapping[str, object]
    condition: str
    group: str


def variants_of(
    spec: ModelSpec, plan: Plan, estimator: Bound, words: Words, *, is_manuscript: bool = False
) -> Iterator[Variant]:
    """A thesis or an article never shows a name from the spec: there, a model goes by its outcome."""
    label = spec.label.removesuffix(f" [{spec.variant}]") if spec.variant else spec.label
    label = label or (words.text(plan.outcome.label) if is_manuscript else spec.family or spec.name)
    label += f" ({spec.variant})" if spec.variant else ""
    listed = {
        name: value
        for name, value in options_in_role(estimator, Role.EACH).items()
        if isinstance(value, list)
    }
    for name, given in listed.items():
        if not given or len(set(given)) < len(given):
            raise ReportError(f"`{name}` must list different values", "List each once.", estimator.location)
    groups = list(_groups(plan, spec)) if spec.by else [("", plan)]
    for values, (group, own) in itertools.product(itertools.product(*listed.values()), groups):
        parts = dict(zip(listed, map(value_text, values), strict=True)) | (
            {", ".join(by_columns(spec)): group} if spec.by else {}
        )
        levels = (words.text(by.heading(level)) for by, level in own.group)
        added = ", ".join([*map(value_text, values), *levels])
        variant = ", ".join([spec.variant, *parts.values()] if spec.variant else parts.values())
        yield Variant(
            f"{spec.family or spec.name}[{variant}]" if parts or spec.variant else spec.name,
            variant,
            words("model.group", label=label, group=added) if parts else label,
            own,
            dict(zip(listed, values, strict=True)),
            " and ".join(f"{name} is {value}" for name, value in parts.items()),
            group,
        )


def by_columns(spec: ModelSpec) -> list[str]:
    """Several columns are written c(industry, year), as for a function's `by`."""
    if spec.by and spec.by.text.startswith("c(") and isinstance(node := parse(spec.by.text), Call):
        return list(map(text_of, node.arguments)) or [spec.by.text]
    return [spec.by.text] if spec.by else []


def _groups(plan: Plan, spec: ModelSpec) -> Iterator[tuple[str, Plan]]:
    """A group for each combination of the `by` columns' values that the subset has."""
    assert spec.by is not None
    columns = list(map(plan.data.variable, by_columns(spec)))
    keys, name = [f"{_GROUP}{place}" for place in range(len(columns))], ", ".join(by.name for by in columns)
    inside = pl.lit(True) if plan.subset is None else plan.subset
    if plan.data.is_in_memory and not inside.meta.is_row_separable(schema=plan.data.schema):
        # A condition that reads other rows, such as a group's size, would cost each group a whole pass.
        inside = RowScope(plan.data).pinned(Value(inside, "logical")).expr
    named = (by.expr.alias(key) for by, key in zip(columns, keys, strict=True))
    rows = plan.data.frame.with_columns(*named, inside.alias(_INSIDE)).filter(_INSIDE)
    sizes = {row[:-1]: row[-1] for row in rows.group_by(keys).len().collect().iter_rows()}
    missing = sum(sizes.pop(values) for values in list(sizes) if None in values)
    ungrouped = (Lost(Phrase("data.no_group", column=name), missing),) if missing else ()
    if not 0 < len(sizes) <= MAX_GROUPS:
        raise ReportError(
            f"`{name}` has {len(sizes):,} values, and `by` takes from 1 to {MAX_GROUPS:,}",
            "Name a column of categories; for many groups, use `for_each`.",
            spec.by.location,
        )
    data = replace(plan.data, lost=plan.data.lost + ungrouped)
    # Set apart once, each group costs only its own rows. Streamed data stay streamed.
    parts = rows.collect().partition_by(keys, as_dict=True) if data.is_in_memory else {}
    ranks = [
        {level.value: (rank, level) for rank, level in enumerate(by.shown_levels({key[at] for key in sizes}))}
        for at, by in enumerate(columns)
    ]
    for values in sorted(sizes, key=lambda key: [ranks[at][value][0] for at, value in enumerate(key)]):
        levels = [(by, ranks[at][values[at]][1]) for at, by in enumerate(columns)]
        conditions = [f"{by.name} = {level.name}" for by, level in levels]
        yield (
            ", ".join(level.name for _, level in levels),
            replace(
                plan,
                data=data,
                subset=pl.all_horizontal(inside, *(by.expr == level.value for by, level in levels)),
                subset_text=" & ".join(
                    filter(None, (plan.subset_text and f"({plan.subset_text})", *conditions))
                ),
                group=tuple(levels),
                grouped_subset=plan.subset_text,
                subset_rows=parts[values].lazy() if parts else None,
            ),
        )
