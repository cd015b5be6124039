"""Options that every table or chart takes. The build applies them to whatever the output returns."""

from datetime import date
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from report.plugin.signature import Option


def _ascending(limits: list[Any]) -> list[Any]:
    low, high = limits
    if low is not None and type(low) is type(high) and low >= high:
        raise ValueError("the lower limit must come first", "Write [low, high], with null for an open end.")
    return limits


_Limit = Annotated[float, Field(allow_inf_nan=False)] | date | None
_Limits = Annotated[list[_Limit], Field(min_length=2, max_length=2), AfterValidator(_ascending)]
_Centimetres = Annotated[float, Field(ge=2, le=40)]

TABLE_LOOKS: dict[str, Any] = {
    "decimals": Annotated[int, Field(ge=0, le=10)],
    "notes": Literal[False] | str | list[str],
}
CHART_LOOKS: dict[str, Any] = {
    "x_title": str,
    "y_title": str,
    "x_limits": _Limits,
    "y_limits": _Limits,
    "width": _Centimetres,
    "height": _Centimetres,
    "orientation": Literal["horizontal", "vertical"],
    "black_and_white": bool,
    "bands": bool,
    "notes": TABLE_LOOKS["notes"],
}
LOOKS = {name: Option(name, kind, None) for name, kind in (TABLE_LOOKS | CHART_LOOKS).items()}
