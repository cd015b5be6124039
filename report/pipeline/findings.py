"""What a run has found, and what an output may ask for of it."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from report.data.dataset import Dataset
from report.errors import ReportError
from report.modeling.model import Model
from report.pipeline.diagnostics import Tester
from report.pipeline.live import LiveValues
from report.plugin.registry import Registry
from report.records.results import Results
from report.spec.model import Spec
from report.text.phrases import Words

#: A name that is one file on any system. Windows takes CON.csv for a device.
_FILE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)\.)\w[\w .()-]{0,70}\.\w{1,8}", re.IGNORECASE)


@dataclass(frozen=True)
class Findings:
    """Everything that an output can draw on. `files` are those that outputs have saved.

    `omitted_notes` are those that the document would have closed with, but for `appendix: false`.
    """

    spec: Spec
    registry: Registry
    data: Dataset
    models: Sequence[Model]
    results: Results
    previous: Results | None
    words: Words
    tester: Tester
    live: LiveValues
    files: dict[str, bytes] = field(default_factory=dict)
    earlier: Sequence[Results] = ()
    omitted_notes: list[str] = field(default_factory=list)
    #: The rows before the transforms, if they were given and not read from the spec's `dataset`.
    source: Dataset | None = None

    def save_file(self, name: str, content: bytes) -> None:
        """The file is written with the report's own, or not at all."""
        if not _FILE_NAME.fullmatch(name):
            raise ReportError(
                f"`{name}` cannot name a file in the output folder",
                "Give a short name with an ending and no folder, such as prepared.csv.",
            )
        if name.casefold() in map(str.casefold, self.files):
            raise ReportError(f"two outputs save `{name}`", "Give each file a name of its own.")
        self.files[name] = content


OUTPUT_NEEDS: dict[str, Callable[[Findings], object]] = {
    "data": lambda findings: findings.data,
    "results": lambda findings: findings.results,
    "previous": lambda findings: findings.previous,
    "earlier": lambda findings: findings.earlier,
    "fitted_models": lambda findings: findings.models,
    "words": lambda findings: findings.words,
    "is_automatic": lambda findings: findings.spec.outputs is None,
    "is_manuscript": lambda findings: findings.spec.settings.is_manuscript,
    "live": lambda findings: findings.live,
    "run_test": lambda findings: findings.tester,
    "save_file": lambda findings: findings.save_file,
}
