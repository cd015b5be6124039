"""The fitted models of one build, found by the names that steps give."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from report.errors import ReportError, located, suggest
from report.modeling.model import Model
from report.pipeline.steps import options_in_role, texts_in
from report.plugin.bound import Bound
from report.plugin.option_types import Role
from report.spec.model import ModelSpec


def named(name: str, models: Sequence[Model]) -> list[Model]:
    """A family's name stands for all of its variants."""
    found = [model for model in models if name in (model.name, model.family)]
    if not found:
        raise unknown_model(name, [model.family for model in models])
    return found


def specs_named(name: str, specs: Sequence[ModelSpec]) -> list[ModelSpec]:
    """The entries that give the models of this name. Groups such as `m[east]` are known only once fitted."""
    found = [each for each in specs if name in (each.name, each.family)] or [
        each
        for each in specs
        if name.startswith(f"{each.family}[{each.variant}, " if each.variant else f"{each.name}[")
    ]
    if not found:
        raise unknown_model(name, [each.name for each in specs])
    return found


def unknown_model(name: str, names: Sequence[str]) -> ReportError:
    return ReportError(f"unknown model `{name}`", suggest(name, names, "models"))


def model_options(
    bound: Bound, models: Sequence[Model], *, are_subjects: bool = False
) -> Iterator[Mapping[str, Any]]:
    """The model options of each call of a step. Its first single model may stand for several: a call each.

    If the models `are_subjects` of a section, they fill even an optional `model`.
    """
    found: dict[str, list[Model]] = {}
    for option, value in options_in_role(bound, Role.MODEL).items():
        with located(bound.given.get(option) or bound.location):
            if value is not None:
                found[option] = [model for name in texts_in(value) for model in named(name, models)]
            elif _is_required(bound, option) or (are_subjects and option == "model"):
                if not models:
                    raise ReportError(
                        f"`{bound.name}` needs a model, and the spec has none", "Add one under `models`."
                    )
                found[option] = list(models)
    lists = {option: each for option, each in found.items() if option in bound.takes_list}
    singles = [option for option in found if option not in lists]
    if not singles:
        yield lists
        return
    for leader in found[singles[0]]:
        yield {
            **lists,
            **{option: _counterpart(found[option], leader.variant) for option in singles[1:]},
            singles[0]: leader,
        }


def other_models(bound: Bound, models: Sequence[Model], variant: str = "") -> dict[str, object]:
    """The model options of a step that belongs to one model. A family gives its model of the same variant."""
    found: dict[str, object] = {}
    for option, value in options_in_role(bound, Role.MODEL).items():
        if value is None and not _is_required(bound, option):
            continue
        with located(bound.given.get(option) or bound.location):
            candidates = (
                list(models)
                if value is None
                else [m for name in texts_in(value) for m in named(name, models)]
            )
            if (value is None and not (option in bound.takes_list or len(candidates) == 1)) or not candidates:
                raise ReportError(
                    f"`{bound.name}` needs another model",
                    f"Name it, as in `{bound.name}: {{{option}: other}}`.",
                )
            found[option] = candidates if option in bound.takes_list else _counterpart(candidates, variant)
    return found


def _counterpart(candidates: Sequence[Model], variant: str) -> Model:
    matching = (
        candidates if len(candidates) == 1 else [each for each in candidates if each.variant == variant]
    )
    if len(matching) != 1:
        raise ReportError(
            f"`{candidates[0].family}` is several models, and none is the counterpart of this one",
            f"Give both the same `by`, or name one, such as `{candidates[0].name}`.",
        )
    return matching[0]


def _is_required(bound: Bound, option: str) -> bool:
    return option not in (bound.function.__kwdefaults__ or {})
