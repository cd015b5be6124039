"""The models that one entry stands for once the data are known: one for each group and each listed value."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import polars as pl

from report.data.columns import Lost
from report.data.index import HIDDEN
from report.errors import ReportError
from report.language.nodes import value_text
from report.modeling.plan import Plan
from report.pipeline.steps import options_in_role
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.spec.model import ModelSpec
from report.text.phrases import Phrase, Words

MAX_GROUPS = 500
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


def variants_of(spec: ModelSpec, plan: Plan, estimator: Bound, words: Words) -> Iterator[Variant]:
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
            {spec.by.text: group} if spec.by else {}
        )
        added, label = ", ".join(parts.values()), spec.label or spec.name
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


def _groups(plan: Plan, spec: ModelSpec) -> Iterator[tuple[str, Plan]]:
    assert spec.by is not None
    by, inside = plan.data.variable(spec.by.text), pl.lit(True) if plan.subset is None else plan.subset
    rows = plan.data.frame.with_columns(by.expr.alias(_GROUP), inside.alias(_INSIDE)).filter(_INSIDE)
    sizes = dict(rows.group_by(_GROUP).len().collect().iter_rows())
    ungrouped = (Lost(Phrase("data.no_group", column=by.name), sizes.pop(None)),) if None in sizes else ()
    if not 0 < len(sizes) <= MAX_GROUPS:
        raise ReportError(
            f"`{by.name}` has {len(sizes):,} values, and `by` takes from 1 to {MAX_GROUPS}",
            "Name a column of categories; for many groups, use `for_each`.",
            spec.by.location,
        )
    data = replace(plan.data, lost=plan.data.lost + ungrouped)
    # Set apart once, each group costs only its own rows. Streamed data stay streamed.
    parts = rows.collect().partition_by(_GROUP, as_dict=True) if data.is_in_memory else {}
    for level in by.shown_levels(sizes):
        part = parts[level.value,].lazy() if parts else None
        text = " & ".join(
            filter(None, (plan.subset_text and f"({plan.subset_text})", f"{by.name} = {level.name}"))
        )
        yield (
            level.name,
            replace(
                plan, data=data, subset=inside & (by.expr == level.value), subset_text=text, subset_rows=part
            ),
        )
