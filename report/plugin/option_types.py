"""Annotations that tell the build what a plugin's option means, beyond its type."""

from enum import Enum
from typing import Annotated, TypeAlias, TypeVar

_Value = TypeVar("_Value")


class Role(Enum):
    COLUMN = "column"
    VARIABLE = "variable"
    EXPRESSION = "expression"
    HYPOTHESIS = "hypothesis"
    MARKDOWN = "markdown"
    PARAMETERS = "parameters"
    MODEL = "model"
    FORMULA = "formula"
    TERMS = "terms"
    EACH = "each"


#: Checked against the data, and passed in the data's spelling. Named by an estimator or a covariance,
#: the column also takes part in choosing the sample.
ColumnName: TypeAlias = Annotated[str, Role.COLUMN]

#: An output's column, or an expression such as a formula's `log(income)`. It is checked against the data.
VariableName: TypeAlias = Annotated[str, Role.VARIABLE]

#: Text in the expression language. A number or a truth value in the YAML arrives as its text.
Expression: TypeAlias = Annotated[str, Role.EXPRESSION]

#: A null hypothesis, written with =, >= or <=.
Hypothesis: TypeAlias = Annotated[str, Role.HYPOTHESIS]

#: Markdown, which `report check` reads for bad mathematics and missing images.
MarkdownText: TypeAlias = Annotated[str, Role.MARKDOWN]

#: An estimator's named parameters. The formula's right side is then arithmetic in these names.
Parameters: TypeAlias = Annotated[dict[str, float], Role.PARAMETERS]

#: An estimator's second formula. It joins `sample.equations` under the option's name.
ExtraFormula: TypeAlias = Annotated[str, Role.FORMULA]

#: The right side of an estimator's second equation: `a + b`, or a list of terms.
ExtraTerms: TypeAlias = Annotated[str | list[str], Role.TERMS]

#: `Each[float]` is an estimator's option that may be a list, which gives a model for each value.
Each: TypeAlias = Annotated[_Value, Role.EACH]
