"""What every kind of step shares: column options in the data's spelling, and refusals as errors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import polars as pl

from report.data.dataset import Dataset
from report.errors import Location, NotApplicable, ReportError, located
from report.plugin.bound import Bound
from report.plugin.marks import Kind
from report.plugin.option_types import Role
from report.plugin.registry import Registry
from report.records.capabilities import WrittenStep
from report.spec.model import Spec, Step

_Subject = TypeVar("_Subject")


def supplies(
    needs: Mapping[str, Callable[[_Subject], object]], subject: _Subject
) -> dict[str, Callable[[], object]]:
    return {name: partial(make, subject) for name, make in needs.items()}


def bind_step(kind: Kind, step: Step, spec: Spec, registry: Registry) -> Bound:
    """A step that nobody wrote, such as the default estimator, is always the built-in of that name."""
    return (registry if step.location else registry.built_ins).bind(kind, step, spec.path.parent)


def declared_steps(written: Sequence[WrittenStep], location: Location | None) -> list[Step]:
    """Steps that a plugin names. `location` is that of a user's plugin, whose steps may be the user's too."""
    pairs = ((each, None) if isinstance(each, str) else next(iter(each.items())) for each in written)
    return [Step(name, value, location) for name, value in pairs]


def options_in_role(bound: Bound, role: Role) -> dict[str, Any]:
    return {name: bound.options[name] for name, found in bound.roles.items() if found is role}


def each_text(value: Any, change: Callable[[str], str]) -> Any:
    """An option with each text in it changed, whether it is one, a list or a mapping's values."""
    if isinstance(value, dict):
        return {key: each_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(each_text(item, change) for item in value)
    return change(value) if isinstance(value, str) else value


def texts_in(value: Any) -> list[str]:
    if isinstance(value, dict | list | tuple):
        return [
            text for item in (value.values() if isinstance(value, dict) else value) for text in texts_in(item)
        ]
    return [value] if isinstance(value, str) else []


def column_options(bound: Bound, data: Dataset) -> dict[str, Any]:
    resolved = {}
    for role, named in ((Role.COLUMN, _column_named), (Role.VARIABLE, _variable_named)):
        for name, value in options_in_role(bound, role).items():
            with located(bound.given.get(name) or bound.location):
                resolved[name] = each_text(value, partial(named, data=data))
    return resolved


def _variable_named(text: str, data: Dataset) -> str:
    if "(" in text and not data.find(text.strip("`")):
        return data.variable(text).name
    return _column_named(text, data)


def _column_named(text: str, data: Dataset) -> str:
    """A name may be in backticks, as it must be in a param that a formula uses too."""
    is_quoted = len(text) > 2 and text[0] == text[-1] == "`" and not data.find(text)
    return data.resolve(text[1:-1] if is_quoted else text)


@contextmanager
def asked_for(bound: Bound, subject: str = "", location: Location | None = None) -> Iterator[None]:
    """A step that the spec names may not decline in silence."""
    with located(bound.location or location):
        try:
            yield
        except NotApplicable as refusal:
            target = f" to `{subject}`" if subject else ""
            raise ReportError(
                f"the {bound.kind} `{bound.name}` does not apply{target}: {refusal}",
                refusal.remedy or f"Remove it, or see `report plugins {bound.name}`.",
            ) from refusal


@contextmanager
def damage_reported(spec: Spec) -> Iterator[None]:
    """Parquet and Arrow are read only as they are needed, so damage can show in any pass over the rows."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        if not _is_damage(error):
            raise
        raise ReportError(
            f"a data file is damaged: {str(error).splitlines()[0]}",
            "Copy or save it again.",
            spec.dataset.inner.get("path", spec.dataset.location),
        ) from error


def _is_damage(error: Exception) -> bool:
    return str(error).startswith(("parquet:", "out-of-spec"))


@contextmanager
def lazy_faults(bound: Bound) -> Iterator[None]:
    """polars runs a plugin's expression only after the plugin has returned."""
    try:
        yield
    except pl.exceptions.PolarsError as error:
        if _is_damage(error):
            raise
        cause = f"the {bound.kind} `{bound.name}` failed: {str(error).splitlines()[0]}"
        if bound.plugin.file.built_in:
            raise ReportError(
                cause, "Check the types of the columns that it uses.", bound.location
            ) from error
        raise bound.fault(cause, "Mend the polars expression that it returns.") from error
