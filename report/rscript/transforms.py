"""What a transform's R translation is given."""

from collections.abc import Mapping
from dataclasses import dataclass

from report.data.dataset import Dataset
from report.rscript.expressions import RData
from report.rscript.text import literal


@dataclass
class RTransform(RData):
    """A transform's place in the R script. `data` are the data before it, and `after` those that it gave.

    The translation returns lines of R that change the data frame `d` in the same way.
    """

    after: Dataset

    def derive(self, name: str, expression: str) -> str:
        """The line that adds or replaces a column. Later expressions can use it."""
        code = self.expression(expression)
        self.data = self.data.derive(name, expression)
        return f"d${self.column(name)} <- with(d, {code})"

    def rename(self, new_names: Mapping[str, str]) -> str:
        """The line that renames columns, which are keyed by the data's own spelling."""
        names = self.files.names
        self.data = self.data.renamed(new_names)
        return f"d <- renamed(d, {literal({names.of(old): names.of(new) for old, new in new_names.items()})})"

    def read(self, other: Dataset) -> str:
        """Code that reads a second dataset, from a file that is written beside the script."""
        return self.files.add(other, other.names)
