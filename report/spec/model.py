"""A spec once it is read: frozen records that remember their lines."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from report.errors import Location
from report.records.formats import FORMAT_NAMES
from report.records.results import Scalar
from report.records.settings import DocumentSettings
from report.spec.tree import Node
from report.text.phrases import Language

if TYPE_CHECKING:
    Format: TypeAlias = str
else:
    Format = Literal[FORMAT_NAMES]
Frequency: TypeAlias = Literal["yearly", "quarterly", "monthly", "weekly", "daily"]
ColumnType: TypeAlias = Literal["number", "text", "date", "logical"]
Param: TypeAlias = Scalar | tuple[Scalar, ...]

#: The param that every build sets.
RUN_DATE = "run_date"


def is_same_name(written: str, column: str) -> bool:
    """Whether two column names differ only in case, spacing or Unicode form."""
    first, second = (unicodedata.normalize("NFC", " ".join(name.split())) for name in (written, column))
    return first.casefold() == second.casefold()


@dataclass(frozen=True)
class Written:
    """A formula, an expression or a name, and the line that it stands on."""

    text: str
    location: Location | None = None


@dataclass(frozen=True)
class Expect(Written):
    """A condition on the results or the data, and what to say if it fails."""

    message: str = ""


@dataclass(frozen=True)
class Step:
    """`name`, `name: value` or `name: {option: value}`. The plugin's signature gives `value` its meaning.

    `inner` locates the keys or the positions directly inside `value`. `node` is `value` as it was read.
    `when` is the condition under which an output is shown. `folder` is set for a step of an extended
    file, whose paths are relative to it.
    """

    name: str
    value: Any = None
    location: Location | None = None
    inner: Mapping[str | int, Location] = field(default_factory=dict)
    node: Node | None = field(default=None, compare=False, repr=False)
    when: Written | None = None
    folder: Path | None = None


@dataclass(frozen=True)
class DatasetSpec:
    """Where the data are. `path` and `database` are as written, and relative to `folder`.

    `missing` holds the marks of every column, and `missing_by_column` those of single columns.
    With `time_parts`, such as Year and Month, `time` names the column of dates that is made from them.
    """

    path: str | None = None
    query: str | None = None
    database: str | None = None
    database_env: str | None = None
    sheet: str | int | None = None
    time: str | None = None
    time_parts: tuple[str, ...] = ()
    unit: str | None = None
    frequency: Frequency | None = None
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    source: str = ""
    encoding: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    header_row: int | None = None
    rows: int | None = None
    missing: tuple[str, ...] = ()
    missing_by_column: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    types: Mapping[str, ColumnType] = field(default_factory=dict)
    date_format: str | None = None
    folder: Path = Path()
    location: Location | None = None
    inner: Mapping[str | int, Location] = field(default_factory=dict)

    def missing_marks(self, column: str) -> tuple[str, ...]:
        """The marks that mean missing in this column, as they were typed: `("-8", "refused")`."""
        own = (marks for name, marks in self.missing_by_column.items() if is_same_name(name, column))
        return (*self.missing, *chain.from_iterable(own))

    def lists_missing_for(self, column: str) -> bool:
        """Whether `missing` names this column. `missing: {x: []}` says that all of x's codes are data."""
        return any(is_same_name(name, column) for name in self.missing_by_column)


@dataclass(frozen=True)
class PredictAt:
    values: Mapping[str, Scalar]
    location: Location | None = None


@dataclass(frozen=True)
class ForecastSpec:
    """`at` has a value for each step under a column's name. `backtest` counts periods of the sample."""

    steps: int
    at: Mapping[str, Sequence[Scalar]]
    backtest: int = 0
    location: Location | None = None


@dataclass(frozen=True)
class ModelSpec:
    """One model of a spec. `tests` is None when the spec leaves the choice to the estimator.

    One entry may stand for several models: each is then named `family[variant]`.
    `other_formulas` follow `formula` in a system of equations.
    """

    name: str
    formula: Written
    label: str = ""
    estimator: Step = Step("ols")
    se: Step = Step("classical")
    weights: Written | None = None
    subset: Written | None = None
    by: Written | None = None
    transforms: tuple[Step, ...] = ()
    tests: tuple[Step, ...] | None = None
    estimates: Mapping[str, Written] = field(default_factory=dict)
    predict: tuple[PredictAt, ...] = ()
    other_formulas: tuple[Written, ...] = ()
    family: str = ""
    variant: str = ""
    focus: tuple[Written, ...] = ()
    forecast: ForecastSpec | None = None


@dataclass(frozen=True)
class Spec:
    """`params` already holds the overrides and `run_date`. `outputs` is None for the automatic layout.

    `sha256` covers the `extended` files too. `estimates` and `tests` are those across models.
    `output_defaults` has the options under `tables` and under `charts`.
    `tree` is what was written, with the extended files merged in.
    """

    path: Path
    sha256: str
    dataset: DatasetSpec
    title: str = ""
    subtitle: str = ""
    author: str = ""
    date: str = ""
    language: Language = "en"
    paper: Literal["A4", "Letter"] = "A4"
    css: Path | None = None
    logo: Path | None = None
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    settings: DocumentSettings = field(default_factory=DocumentSettings)
    formats: tuple[Format, ...] = ("html", "pdf")
    confidence: float = 0.95
    params: Mapping[str, Param] = field(default_factory=dict)
    for_each: tuple[Written, ...] = ()
    transforms: tuple[Step, ...] = ()
    models: tuple[ModelSpec, ...] = ()
    expect: tuple[Expect, ...] = ()
    outputs: tuple[Step, ...] | None = None
    estimates: Mapping[str, Written] = field(default_factory=dict)
    tests: tuple[Step, ...] = ()
    output_defaults: Mapping[str, Mapping[str, Node]] = field(default_factory=dict)
    extended: tuple[Path, ...] = ()
    tree: Node = field(default=Node(None), compare=False)
