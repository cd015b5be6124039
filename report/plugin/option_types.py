"""Annotations that tell the build what a plugin's option means, beyond its type."""

from enum import Enum
from typing import Annotated, TypeAlias


class Role(Enum):
    COLUMN = "column"
    EXPRESSION = "expression"
    PARAMETERS = "parameters"
    MODEL = "model"


#: Checked against the data, and passed in the data's spelling. Named by an estimator or a covariance,
#: the column also takes part in choosing the sample.
ColumnName: TypeAlias = Annotated[str, Role.COLUMN]

#: Text in the expression language. A number or a truth value in the YAML arrives as its text.
Expression: TypeAlias = Annotated[str, Role.EXPRESSION]

#: An estimator's named parameters. The formula's right side is then arithmetic in these names.
Parameters: TypeAlias = Annotated[dict[str, float], Role.PARAMETERS]
