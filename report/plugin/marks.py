"""The decorators that make a function a plugin. They only mark it: each run builds its own registry."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, get_args, overload

from report.records.capabilities import Capabilities, OutcomeKind

Kind: TypeAlias = Literal["transform", "estimator", "covariance", "test", "output"]
DROP_IN_FOLDER = Path("plugins")
MARK = "__report_kind__"
CAPABILITIES = "__report_capabilities__"
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Decorator:
    """Used bare, or with any of `keywords`, which are fields of `Capabilities`."""

    # Otherwise pytest would collect `test` from any module that imports it.
    __test__ = False

    def __init__(self, kind: Kind, *keywords: str) -> None:
        self._kind, self._keywords = kind, keywords

    @overload
    def __call__(self, function: _Function, /) -> _Function: ...
    @overload
    def __call__(self, /, **declared: Any) -> Callable[[_Function], _Function]: ...
    def __call__(self, function: Any = None, /, **declared: Any) -> Any:
        if unknown := sorted(declared.keys() - self._keywords):
            takes = ", ".join(self._keywords) or "nothing"
            raise TypeError(f"@report.{self._kind} has no `{unknown[0]}`; it takes {takes}")
        if declared.get("outcome", "number") not in get_args(OutcomeKind):
            raise ValueError(f"`outcome` must be one of {', '.join(get_args(OutcomeKind))}")

        def mark(marked: _Function) -> _Function:
            setattr(marked, MARK, self._kind)
            setattr(marked, CAPABILITIES, Capabilities(**declared))
            return marked

        return mark if function is None else mark(function)


transform = _Decorator("transform", "outputs", "r")
estimator = _Decorator(
    "estimator",
    "outcome",
    "weights",
    "effects",
    "instruments",
    "offset",
    "slopes",
    "incomplete",
    "zero_weights",
    "r",
)
covariance = _Decorator("covariance", "r")
test = _Decorator("test", "outputs")
output = _Decorator("output", "describes_sample", "overlays", "no_defaults")
