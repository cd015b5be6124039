"""What a plugin's signature says: positional parameters are its needs, keyword-only ones its options."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import SimpleNamespace, UnionType
from typing import Annotated, Any, Union, get_args, get_origin, get_type_hints

from report.errors import ReportError
from report.modeling.model import Model
from report.plugin.option_types import Role
from report.plugin.plugin import Plugin
from report.spec.model import DatasetSpec
from report.spec.validation import alternatives

ModelName = Annotated[str, Role.MODEL]
_LISTS = (list, tuple, set, frozenset, Sequence)
_MAPPINGS = (dict, Mapping)


@dataclass(frozen=True)
class Option:
    """`annotation` is what the YAML is validated as, so a model is its name there."""

    name: str
    annotation: Any
    default: Any = inspect.Parameter.empty

    @cached_property
    def role(self) -> Role | None:
        return _role_in(self.annotation)

    @property
    def has_default(self) -> bool:
        return self.default is not inspect.Parameter.empty

    @property
    def is_required(self) -> bool:
        """A model may always be left out: the build then gives the only one, or all."""
        return not self.has_default and self.role is not Role.MODEL

    @property
    def takes_list(self) -> bool:
        return self._is_always(*_LISTS)

    @property
    def takes_no_scalar(self) -> bool:
        return self._is_always(*_LISTS, *_MAPPINGS)

    @property
    def takes_mapping(self) -> bool:
        return self._is_always(*_MAPPINGS)

    @property
    def takes_dataset(self) -> bool:
        return self._is_always(DatasetSpec)

    def _is_always(self, *kinds: type) -> bool:
        return all((get_origin(each) or each) in kinds for each in alternatives(self.annotation))


@dataclass(frozen=True)
class Signature:
    """`makes` is `tables` or `charts`, if the return annotation names only one of the two."""

    needs: tuple[str, ...]
    options: Mapping[str, Option]
    makes: str | None = None


def signature_of(plugin: Plugin, function: Callable[..., Any]) -> Signature:
    with readable_options(plugin):
        return _signature(function)


@contextmanager
def readable_options(plugin: Plugin) -> Iterator[None]:
    """An annotation that cannot be evaluated, or that pydantic cannot validate, is the plugin's fault."""
    try:
        yield
    except ReportError:
        raise
    except Exception as error:
        if plugin.file.built_in:
            raise
        what = f"the options of `{plugin.name}` cannot be read"
        remedy = "Annotate each with a type that YAML can hold, such as `int`, `str` or `list[float]`."
        raise plugin.file.blame(error, what, remedy, plugin.definition.line) from error


@lru_cache(maxsize=256)
def _signature(function: Callable[..., Any]) -> Signature:
    parameters = inspect.signature(function).parameters.values()
    needs = [
        each.name for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]
    keywords = [each for each in parameters if each.kind is each.KEYWORD_ONLY]
    # Only these are evaluated: a need's annotation may name what is imported for type checkers alone.
    written = {each.name: each.annotation for each in keywords if each.annotation is not each.empty}
    holder: Any = SimpleNamespace(__annotations__=written)
    hints = get_type_hints(holder, inspect.unwrap(function).__globals__, include_extras=True)
    options = [Option(each.name, _as_written(hints.get(each.name, Any)), each.default) for each in keywords]
    return Signature(tuple(needs), {option.name: option for option in options}, _makes(function))


def _makes(function: Callable[..., Any]) -> str | None:
    returned = str(inspect.signature(function).return_annotation)
    kinds = [kind for word, kind in (("Table", "tables"), ("Chart", "charts")) if word in returned]
    return kinds[0] if len(kinds) == 1 else None


def _as_written(annotation: Any) -> Any:
    """The annotation with each `Model` in it as a model's name, and `Each` as one value or a list."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Annotated and Role.EACH in arguments:
        return one_or_each(arguments[0], *(each for each in arguments[1:] if each is not Role.EACH))
    if origin is None:
        return ModelName if annotation is Model else annotation
    replaced = tuple(map(_as_written, arguments))
    if all(new is old for new, old in zip(replaced, arguments, strict=True)):
        return annotation
    generic: Any = Union if origin is UnionType else origin
    return generic[replaced]


def one_or_each(kind: Any, *constraints: Any) -> Any:
    annotated: Any = Annotated
    one = annotated[kind, *constraints] if constraints else kind
    listed: Any = list
    return annotated[one | listed[one], Role.EACH]


def _role_in(annotation: Any) -> Role | None:
    if isinstance(annotation, Role):
        return annotation
    return next(filter(None, map(_role_in, get_args(annotation))), None)
