"""A plugin that has been found: what it is called, where it is, and its help."""

import re
import textwrap
from dataclasses import dataclass

from report.errors import Location
from report.plugin.files import Definition, PluginFile
from report.plugin.marks import Kind

#: The key of a spec under which each kind of step is written.
PLACES: dict[Kind, str] = {
    "transform": "transforms",
    "estimator": "estimator",
    "covariance": "se",
    "test": "tests",
    "output": "outputs",
}


@dataclass(frozen=True)
class Plugin:
    """All of this is known without running the file."""

    file: PluginFile
    definition: Definition

    @property
    def kind(self) -> Kind:
        return self.definition.kind

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def location(self) -> Location:
        return self.file.at(self.definition.line)

    @property
    def summary(self) -> str:
        """The docstring's first paragraph, on one line."""
        return " ".join(self._prose.partition("\n\n")[0].split())

    @property
    def details(self) -> str:
        return self._prose.partition("\n\n")[2].strip()

    @property
    def example(self) -> str:
        """The YAML under `Example:`, in its place in a spec. The docstring may give the step alone."""
        text, place = self._sections[1], PLACES[self.kind]
        if text.partition(":")[0] != self.name and not text.startswith("- "):
            return text
        is_listed = self.kind not in ("estimator", "covariance")
        if is_listed:
            text = (
                text if text.startswith("- ") else re.sub(r"(?m)^  (?=\w)", "- ", textwrap.indent(text, "  "))
            )
        elif text == self.name:
            return f"{place}: {text}"
        return f"{place}:\n{textwrap.indent(text, '  ')}"

    @property
    def _prose(self) -> str:
        return self._sections[0]

    @property
    def _sections(self) -> tuple[str, str]:
        before, _, rest = f"\n{self.definition.docstring}".partition("\nExample:")
        lines = rest.split("\n")
        end = next((i for i, line in enumerate(lines) if i and line[:1].strip()), len(lines))
        example = textwrap.dedent("\n".join(lines[:end])).strip("\n")
        return "\n\n".join([before.strip(), "\n".join(lines[end:])]).strip(), example
