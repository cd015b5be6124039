"""The keys of a spec and the values that each takes. Validation and the JSON Schema both come from here."""

import math
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, WithJsonSchema, model_validator

from report.records.formats import format_named
from report.spec.document import DocumentShape
from report.spec.forecast import ForecastValue
from report.spec.model import ColumnType, Format, Frequency
from report.spec.validation import OneOrMore, Shape
from report.spec.yaml_mistakes import fit_to_show
from report.text.phrases import Language

#: What people write for a choice, in lower case, and the choice that they can only mean.
_LANGUAGES = {"en": "en", "zh-hans": "zh-Hans", "zh-cn": "zh-Hans", "zh-hant": "zh-Hant", "zh-tw": "zh-Hant"}
_PAPERS = {"a4": "A4", "letter": "Letter"}
_SCALAR_TYPES = ["string", "number", "boolean"]


def _spelled(choices: dict[str, str]) -> BeforeValidator:
    return BeforeValidator(lambda value: choices.get(str(value).lower().replace("_", "-"), value))


def _confidence(value: Any) -> Any:
    try:
        level = float(str(value).removesuffix("%"))
    except ValueError:
        return value
    if 0.5 <= level < 1 and not str(value).endswith("%"):
        return level
    meant = level / 100 if 50 <= level < 100 else 1 - level if 0 < level < 0.5 else 0.95
    raise ValueError(
        f"`confidence` is the intervals' coverage, from 0.5 to below 1, so it cannot be {value}",
        f"Type `confidence: {meant:g}`.",
    )


def _scalar(value: Any) -> Any:
    if not isinstance(value, str | int | float):
        raise ValueError("a number, text, true or false belongs here", "Give one such value.")
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"the number {value} is not finite", "Give a finite number, or quote it as text.")
    return value


def _point(value: Any) -> Any:
    if isinstance(value, list):
        raise ValueError("a point has one value for each column", "Write `predict: [{x: 1}, {x: 2}]`.")
    return _scalar(value)


def _param(value: Any) -> Any:
    if isinstance(value, list):
        return tuple(map(_scalar, value))
    return None if value is None else _scalar(value)


def _formats(value: Any) -> Any:
    names = value.split(",") if isinstance(value, str) else value
    if not isinstance(names, list):
        return value
    return [format_named(name) if isinstance(name, str) else name for name in names]


def _named_models(value: Any) -> Any:
    formula = value[0] if isinstance(value, list) and value else value
    if (
        isinstance(formula, str)
        and "~" in formula
        and "：" not in formula
        and ":" not in formula.split("~")[0]
    ):
        remedy = f"Leave `models:` alone on its line, and indent `first: {fit_to_show(formula)}` below it."
        raise ValueError("each model needs a name", remedy)
    return value


def _names(value: Any) -> Any:
    is_list_of_names = isinstance(value, list) and all(isinstance(name, str) for name in value)
    return ", ".join(value) if is_list_of_names else value


def _marks(value: Any) -> Any:
    """One mark may stand for a list of one."""
    if isinstance(value, dict):
        return {name: marks if isinstance(marks, list) else [marks] for name, marks in value.items()}
    return value if isinstance(value, list) else [value]


def _one_column(value: Any) -> Any:
    if isinstance(value, list):
        raise ValueError("one column belongs here, not a list", "Name one column, without brackets.")
    return value


PointValue = Annotated[Any, AfterValidator(_point), WithJsonSchema({"type": _SCALAR_TYPES})]
ParamValue = Annotated[
    Any, AfterValidator(_param), WithJsonSchema({"type": [*_SCALAR_TYPES, "array", "null"]})
]
Column = Annotated[str, BeforeValidator(_one_column)]
Count = Annotated[int, Field(ge=0, le=2**53, strict=True)]


class DatasetShape(Shape):
    """Where the data are, and what their columns mean."""

    remedies: ClassVar = {
        **dict.fromkeys(("file", "url"), "Did you mean `path`?"),
        **dict.fromkeys(("sep", "delimiter"), "Did you mean `separator`?"),
        **dict.fromkeys(("id", "entity", "panel"), "Did you mean `unit`?"),
        **dict.fromkeys(("skip", "skiprows"), "Write `header_row: N`, for the line that holds the names."),
        **dict.fromkeys(("na", "na_values"), "Did you mean `missing`?"),
        "sql": "Did you mean `query`?",
    }

    path: str | None = Field(None, description="A file, glob, folder of Parquet files or http(s) address.")
    query: str | None = Field(None, description="SQL, run on `database` or `database_env`.")
    database: str | None = Field(None, description="A SQLite file.")
    database_env: str | None = Field(None, description="The variable that holds a connection string.")
    sheet: int | str | None = Field(None, description="A workbook's sheet, by name or number.")
    time: str | list[str] | None = Field(
        None, description="The column that holds the period, or its parts, such as [year, month]."
    )
    unit: Column | None = Field(None, description="The column that names a panel's units.")
    frequency: Frequency | None = Field(None, description="The step between periods.")
    labels: dict[str, str] = Field({}, description="What readers see in place of each column's name.")
    units: dict[str, str] = Field({}, description="Each column's unit of measurement.")
    source: str = Field("", description="The credit for the data.")
    encoding: str | None = Field(None, description="The file's text encoding, such as gbk.")
    separator: str | None = Field(None, description="The mark between cells, or `tab`.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    header_row: Count | None = Field(None, description="The line that holds the columns' names.")
    rows: Count | None = Field(None, description="How many rows of data to read.")
    missing: Annotated[list[str] | dict[str, list[str]], BeforeValidator(_marks)] = Field(
        [], description="Further marks for a missing value: a list, or a list for each column."
    )
    types: dict[str, ColumnType] = Field({}, description="Types for columns that read two ways.")
    date_format: str | None = Field(None, description="How dates are written, such as %d/%m/%Y.")


class ModelShape(Shape):
    """One model."""

    remedies: ClassVar = {
        **dict.fromkeys(("vce", "vcov", "covariance", "cov_type"), "Did you mean `se`?"),
        **dict.fromkeys(("family", "type"), "Did you mean `estimator`?"),
        "method": "Did you mean `estimator`? Its options go inside it: `estimator: {did: {method: twfe}}`.",
        **dict.fromkeys(("if", "where", "filter"), "Did you mean `subset`?"),
        **dict.fromkeys(
            ("fe", "absorb", "fixed_effects"), "Put fixed effects in the formula: `y ~ x | firm`."
        ),
        **dict.fromkeys(("iv", "instruments"), "Put instruments in the formula: `y ~ x | endog ~ z`."),
        **dict.fromkeys(("x", "y"), "Write `formula: y ~ x`."),
        "cluster": "Write `se: {cluster: COLUMN}`.",
        "robust": "Write `se: robust`.",
        "title": "Did you mean `label`?",
        **dict.fromkeys(("extends", "base", "inherit", "update"), "Did you mean `from`?"),
    }

    formula: OneOrMore[str] = Field(
        [], description="Such as `y ~ x + z`, `y ~ x | firm` or `y ~ x | endog ~ z`. A list is a system."
    )
    parent: str | None = Field(None, alias="from", description="A model whose keys this one inherits.")
    focus: OneOrMore[str] = Field([], description="The terms, columns or estimates that matter most.")
    label: str = Field("", description="What readers see in place of the model's name.")
    estimator: Any = Field(None, description="How to fit it. The default is `ols`.")
    se: Any = Field(None, description="Its covariance. The default is `classical`.")
    weights: Column | None = Field(None, description="The weight of each row.")
    subset: str | None = Field(None, description="A condition on rows, applied after lags are taken.")
    by: OneOrMore[Column] = Field([], description="A column, or several: one fit for each of their values.")
    transforms: Any = Field(None, description="Transforms for this model only.")
    tests: Any = Field(None, description="Left out, tests that suit the model run. `[]` runs none.")
    estimates: dict[str, str] = Field({}, description="Named functions of the coefficients.")
    predict: OneOrMore[dict[str, PointValue]] = Field([], description="Values of the data's columns.")
    forecast: ForecastValue = Field(None, description="How many periods to forecast after the sample.")


class ExpectShape(Shape):
    """A condition, or a mapping with a message."""

    check: str = Field(description="Such as `m.coef.x > 0` or `max(month) >= $run_date - 62`.")
    message: str = Field("", description="What to say if it fails.")

    @model_validator(mode="before")
    @classmethod
    def _short_for_check(cls, value: Any) -> Any:
        return value if isinstance(value, dict) else {"check": value}


class SpecShape(DocumentShape):
    """A report."""

    remedies: ClassVar = {
        **dict.fromkeys(("data", "file"), "Did you mean `dataset`?"),
        **dict.fromkeys(("alpha", "level"), "Did you mean `confidence`?"),
        "plugins": "A spec cannot name code to run. Put the files in plugins/, or pass `--plugins PATH`.",
    }

    extends: str | None = Field(None, description="A spec that this one adds to and changes.")
    title: str = Field("", description="The report's title.")
    subtitle: str = Field("", description="A line below the title.")
    author: Annotated[str, BeforeValidator(_names)] = Field("", description="A name, or a list of names.")
    date: str = Field("", description="The date to print, as it is written.")
    language: Annotated[Language, _spelled(_LANGUAGES)] = Field("en", description="Of generated words.")
    paper: Annotated[Literal["A4", "Letter"], _spelled(_PAPERS)] = Field("A4", description="The page size.")
    css: str | None = Field(None, description="A style sheet, relative to the spec.")
    logo: str | None = Field(None, description="An image for the title block, relative to the spec.")
    formats: Annotated[list[Format], BeforeValidator(_formats)] = Field(
        ["html", "pdf"], description="The files to write, beside results.json."
    )
    confidence: Annotated[float, BeforeValidator(_confidence)] = Field(
        0.95, description="The coverage of every interval."
    )
    params: dict[str, ParamValue] = Field({}, description="Values for `$name`, which --set can change.")
    for_each: OneOrMore[Column] = Field(
        [], description="Columns, or params that are lists: one report for each value."
    )
    dataset: Any = Field(description="The data: a path, or a mapping.")
    transforms: Any = Field(None, description="Steps that change the data, in order.")
    defaults: Any = Field(None, description="Keys for every model that does not have its own.")
    models: Annotated[dict[str, Any], BeforeValidator(_named_models)] = Field(
        {}, description="Each model by name: a formula, or a mapping."
    )
    estimates: dict[str, str] = Field({}, description="Named functions of several models' coefficients.")
    tests: Any = Field(None, description="Tests across models.")
    expect: OneOrMore[ExpectShape] = Field(
        [], description="Conditions on the results or the data. A failure gives status 1."
    )
    tables: dict[str, Any] = Field({}, description="Options for every table that takes them.")
    charts: dict[str, Any] = Field({}, description="Options for every chart that takes them.")
    outputs: Any = Field(None, description="The report's parts. Left out, a whole report is laid out.")
