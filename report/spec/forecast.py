"""A model's `forecast`: a number of steps, or a mapping that also gives the regressors' future values."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator, Field

from report.errors import Location, ReportError
from report.spec.model import ForecastSpec
from report.spec.validation import OneOrMore, Shape

_Steps = Annotated[int, Field(ge=1, le=500, strict=True)]


class ForecastShape(Shape):
    """Forecasts of the periods after the sample's last."""

    remedies: ClassVar = dict.fromkeys(("h", "horizon", "periods"), "Did you mean `steps`?")

    steps: _Steps = Field(1, description="How many periods to forecast.")
    at: dict[str, OneOrMore[Any]] = Field({}, description="A column's future value, or one for each step.")
    backtest: _Steps | None = Field(
        None, description="How many of the sample's last periods to forecast from the ones before each."
    )

    def spec(self, location: Location | None) -> ForecastSpec:
        for name, values in self.at.items():
            if len(values) not in (1, self.steps) or not all(
                isinstance(v, str | int | float) for v in values
            ):
                raise ReportError(
                    f"`{name}` needs one value, or one for each of the {self.steps} steps",
                    "Give a number or text, or a list of them.",
                    location,
                )
        at = {name: values * (self.steps // len(values)) for name, values in self.at.items()}
        return ForecastSpec(self.steps, at, self.backtest or 0, location)


def _with_steps(value: Any) -> Any:
    return value if value is None or isinstance(value, dict) else {"steps": value}


ForecastValue = Annotated[
    ForecastShape | None, BeforeValidator(_with_steps, json_schema_input_type=_Steps | ForecastShape | None)
]
