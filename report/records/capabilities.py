"""What a step declares of itself in its decorator, as in `@report.estimator(weights=True)`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

#: A step as a spec would write it: `"white"`, or `{"ljung_box": {"lags": 8}}`.
WrittenStep: TypeAlias = str | Mapping[str, Any]
OutcomeKind: TypeAlias = Literal["number", "binary", "categories", "several"]


@dataclass(frozen=True)
class Capabilities:
    """The models that an estimator accepts, and what any step asks of the automatic layout.

    outcome: `binary` also takes text of two levels, and `categories` any number of levels, each coded by its
        place. `several` takes `cbind(a, b) ~ x` and a list of formulas.
    offset: the formula may have `offset(z)`, which arrives as each block's `offset`.
    slopes: the absorbed effects may include `state[year]`.
    zero_weights: rows of weight 0 stay in the sample.
    incomplete: the parts of the main formula that may be missing in a row. They arrive as NaN.
    outputs: shown with a transform or a test when the spec has no `outputs`.
    describes_sample: the output accounts for every lost row, so the report need not add a table that does.
    overlays: the output takes a list of models, and the layout gives it all those that ask for it at once.
    no_defaults: the output's options that `tables` and `charts` do not set, as they mean something else here.
    r: writes the step as R code, for the format `r`.
    """

    outcome: OutcomeKind = "number"
    weights: bool = False
    effects: bool = False
    instruments: bool = False
    offset: bool = False
    slopes: bool = False
    incomplete: Sequence[Literal["outcome", "regressors"]] = ()
    outputs: Sequence[WrittenStep] = ()
    describes_sample: bool = False
    overlays: bool = False
    zero_weights: bool = False
    r: Callable[..., object] | None = None
    no_defaults: Sequence[str] = ()
