"""The decorators that make a function a plugin. They only mark it: each run builds its own registry."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

Kind: TypeAlias = Literal["transform", "estimator", "covariance", "test", "output"]
DROP_IN_FOLDER = Path("plugins")
MARK = "__report_kind__"
_Function = TypeVar("_Function", bound=Callable[..., Any])


def _marker(kind: Kind) -> Callable[[_Function], _Function]:
    def mark(function: _Function) -> _Function:
        setattr(function, MARK, kind)
        return function

    # Otherwise pytest would collect `test` from any module that imports it.
    mark.__test__ = False  # type: ignore[attr-defined]
    return mark


transform = _marker("transform")
estimator = _marker("estimator")
covariance = _marker("covariance")
test = _marker("test")
output = _marker("output")
