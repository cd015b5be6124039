"""A plugin that has been found: what it is called, where it is, and its help."""

import textwrap
from dataclasses import dataclass

from report.errors import Location
from report.plugin.files import Definition, PluginFile
from report.plugin.marks import Kind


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
        """The YAML that is indented under `Example:`."""
        return self._sections[1]

    @property
    def _prose(self) -> str:
        return self._sections[0]

    @property
    def _sections(self) -> tuple[str, str]:
        before, _, rest = f"\n{self.definition.docstring}".partition("\nExample:")
        lines = rest.split("\n")
        end = next((i for i, line in enumerate(lines) if i and line[:1].strip()), len(lines))
        example = textwrap.dedent("\n".join(lines[:end])).strip("\n")
        return "\n".join([before, *lines[end:]]).strip(), example
