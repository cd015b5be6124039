"""The fitted models of one build, found by the names that steps give."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from report.errors import ReportError, located, suggest
from report.modeling.model import Model
from report.pipeline.steps import options_in_role, texts_in
from report.plugin.bound import Bound
from report.plugin.option_types import Role


def named(name: str, models: Sequence[Model]) -> list[Model]:
    """A model fitted `by` a column stands for all of its groups."""
    found = [model for model in models if name in (model.name, model.family)]
    if not found:
        raise unknown_model(name, [model.family for model in models])
    return found


def family_of(name: str) -> str:
    """The name in the spec of a model such as `m[east]`."""
    return name.partition("[")[0]


def unknown_model(name: str, names: Sequence[str]) -> ReportError:
    return ReportError(f"unknown model `{name}`", suggest(name, names, "models"))


def model_options(bound: Bound, models: Sequence[Model]) -> Iterator[Mapping[str, Any]]:
    """The model options of each call of a step. Its first single model may stand for several: a call each."""
    found: dict[str, list[Model]] = {}
    for option, value in options_in_role(bound, Role.MODEL).items():
        with located(bound.given.get(option) or bound.location):
            if value is not None:
                found[option] = [model for name in texts_in(value) for model in named(name, models)]
            elif _is_required(bound, option):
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
            **{option: same_group(found[option], leader) for option in singles[1:]},
            singles[0]: leader,
        }


def same_group(candidates: Sequence[Model], leader: Model) -> Model:
    matching = (
        candidates if len(candidates) == 1 else [each for each in candidates if each.group == leader.group]
    )
    if len(matching) != 1:
        raise ReportError(
            f"`{candidates[0].family}` is several models, and none is the counterpart of `{leader.name}`",
            f"Give both the same `by`, or name one, such as `{candidates[0].name}`.",
        )
    return matching[0]


def _is_required(bound: Bound, option: str) -> bool:
    return option not in (bound.function.__kwdefaults__ or {})
