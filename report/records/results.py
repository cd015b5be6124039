"""The numbers of one build, as frozen records, and their stored form: results.json."""

import json
import math
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, is_dataclass
from functools import cache
from typing import Any, Literal, TypeAlias, get_args, get_origin, get_type_hints

from report.errors import ReportError
from report.text.phrases import Language

FORMAT = 1
Scalar: TypeAlias = str | int | float | bool | None


@dataclass(frozen=True)
class Coefficient:
    """An estimate with its error, its test against zero and its interval."""

    term: str
    estimate: float
    std_error: float | None
    statistic: float | None
    p_value: float | None
    conf_low: float | None
    conf_high: float | None
    equation: str = ""

    @property
    def key(self) -> str:
        """Unique within a model."""
        return f"{self.equation}.{self.term}" if self.equation else self.term


@dataclass(frozen=True)
class TestOutcome:
    """A test's result, in the report's language. `name` is the plugin's; `id` is unique within the model."""

    __test__ = False

    name: str
    id: str
    title: str
    statistic: float
    p_value: float | None
    df: tuple[float, ...] = ()
    distribution: str = ""
    null: str = ""
    note: str = ""
    checks: str = ""
    is_restriction: bool = False
    caution: str = ""


@dataclass(frozen=True)
class Prediction:
    """On the outcome's scale. `outside_range` names the inputs that lie beyond the sample's values."""

    at: Mapping[str, Scalar]
    fit: float
    conf_low: float | None
    conf_high: float | None
    pred_low: float | None
    pred_high: float | None
    outside_range: tuple[str, ...] = ()
    outcome: str = ""


@dataclass(frozen=True)
class LostRows:
    reason: str
    rows: int


@dataclass(frozen=True)
class ModelResults:
    """`term_labels` has what readers see in place of a term's name, where that differs.

    `focus` has the keys of the coefficients and estimates that the report is about.
    `notes` are for readers, and `advice` is for the spec's author.
    """

    estimator: str
    formula: str
    label: str
    covariance: str
    coefficients: tuple[Coefficient, ...]
    dropped_terms: tuple[str, ...]
    stats: Mapping[str, float | None]
    tests: tuple[TestOutcome, ...] = ()
    estimates: tuple[Coefficient, ...] = ()
    predictions: tuple[Prediction, ...] = ()
    lost_rows: tuple[LostRows, ...] = ()
    notes: tuple[str, ...] = ()
    term_labels: Mapping[str, str] = field(default_factory=dict)
    auxiliary: tuple[Coefficient, ...] = ()
    tables: Mapping[str, tuple[Mapping[str, Scalar], ...]] = field(default_factory=dict)
    family: str = ""
    variant: str = ""
    focus: tuple[str, ...] = ()
    advice: tuple[str, ...] = ()

    @property
    def focus_rows(self) -> tuple[Coefficient, ...]:
        """The rows in `focus`. Results that were stored without one get the default."""
        if self.focus:
            rows = {row.key: row for row in (*self.auxiliary, *self.coefficients, *self.estimates)}
            return tuple(rows[key] for key in self.focus)
        slopes = tuple(row for row in self.coefficients if row.term != "(Intercept)")
        # A dummy is labelled "Region: north", and one set has the same labels but for the levels.
        sets = [re.sub("(: |：)[^×]*", ":", self.label_of(row.term)) for row in slopes]
        sizes = Counter(sets)
        single = tuple(row for row, own in zip(slopes, sets, strict=True) if sizes[own] == 1)
        return self.estimates or single or slopes or self.coefficients

    def label_of(self, term: str) -> str:
        return self.term_labels.get(term, term)


@dataclass(frozen=True)
class ColumnSummary:
    type: Literal["number", "text", "logical", "date"]
    n: int
    missing: int
    mean: float | None = None
    sd: float | None = None
    min: Scalar = None
    max: Scalar = None


@dataclass(frozen=True)
class DatasetSummary:
    """`span` is the first and the last time, with dates as days from 1970.

    A schedule adds the rest: the count of `units`, the `new_rows` that are later than the last run's span,
    the `discrete` columns, whose values mostly recur, and whether the span is of dates that may not be times.
    """

    rows: int
    columns: Mapping[str, ColumnSummary]
    span: tuple[float, ...] = ()
    units: int | None = None
    new_rows: int = 0
    discrete: tuple[str, ...] = ()
    is_time_guessed: bool = False


@dataclass(frozen=True)
class Expectation:
    """One `expect` line, with the value that each name in it had, and its author's `message`."""

    condition: str
    holds: bool
    values: Mapping[str, Scalar] = field(default_factory=dict)
    message: str = ""


@dataclass(frozen=True)
class Provenance:
    """`data` maps each source's name, free of secrets and of this machine's folders, to its SHA-256."""

    spec_sha256: str = ""
    data: Mapping[str, str] = field(default_factory=dict)
    params: Mapping[str, Any] = field(default_factory=dict)
    versions: Mapping[str, str] = field(default_factory=dict)
    run_date: str = ""


@dataclass(frozen=True)
class Results:
    """The numbers of one build, as results.json holds them.

    `estimates` and `tests` are those across models, and `joint_notes` say how their errors were found.
    A scheduled run has its `summary`, as paragraphs of plain text.
    `omitted_notes` are those that `appendix: false` kept out of the document.
    """

    title: str
    dataset: DatasetSummary
    models: Mapping[str, ModelResults]
    expectations: tuple[Expectation, ...] = ()
    notes: tuple[str, ...] = ()
    provenance: Provenance = Provenance()
    language: Language = "en"
    confidence: float = 0.95
    estimates: tuple[Coefficient, ...] = ()
    tests: tuple[TestOutcome, ...] = ()
    joint_notes: tuple[str, ...] = ()
    summary: tuple[str, ...] = ()
    omitted_notes: tuple[str, ...] = ()

    @property
    def expectations_hold(self) -> bool:
        return all(expectation.holds for expectation in self.expectations)

    def to_json(self) -> str:
        from pydantic_core import to_json  # Python's own encoder is several times slower when it indents.

        return to_json({"format": FORMAT, **_strict(self)}, indent=2).decode() + "\n"

    @staticmethod
    def from_json(text: str) -> "Results":
        try:
            stored = json.loads(text)
            if (found := stored["format"]) != FORMAT:
                raise ReportError(
                    f"these results are in format {found}, and this version reads format {FORMAT}",
                    "Upgrade report to read them.",
                )
            results: Results = _reviver(Results)(stored)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise ReportError("this is not a results.json written by report", "Build it again.") from error
        return results


def _strict(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, list | tuple):
        return [_strict(item) for item in value]
    if is_dataclass(value):
        return {name: _strict(getattr(value, name)) for name in value.__dataclass_fields__}
    return {key: _strict(item) for key, item in value.items()} if isinstance(value, dict) else str(value)


@cache
def _reviver(kind: Any) -> Callable[[Any], Any]:
    """By hand, since an unchanged build must read its results without the cost of importing pydantic.

    Types are looked into once, since a schedule reads up to 60 earlier results for each report.
    """
    if isinstance(kind, type) and is_dataclass(kind):
        fields = {name: _reviver(each) for name, each in get_type_hints(kind).items()}
        return lambda value: kind(**{name: own(value[name]) for name, own in fields.items() if name in value})
    if get_origin(kind) is tuple:
        item = _reviver(get_args(kind)[0])
        return lambda value: tuple(map(item, value))
    if get_origin(kind) is Mapping:
        item = _reviver(get_args(kind)[1])
        return lambda value: {key: item(each) for key, each in value.items()}
    return lambda value: value
