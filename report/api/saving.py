"""Writing one document to the path that a program names."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from report.building.publish import write_durably, writing
from report.building.request import known_format
from report.errors import Location, ReportError
from report.pipeline.findings import Findings
from report.pipeline.r_script import r_files
from report.records.document import Document
from report.render.renderer import Renderer


def save(path: Path, document: Callable[[], Document], findings: Findings) -> Path:
    """Each file is replaced whole. Only the named file and an earlier save's companions are ever replaced."""
    kind = known_format(path.suffix or path.name, Location(str(path)))
    if kind == "json":
        files = {path.name: findings.results.to_json().encode()}
    elif kind == "r":
        files = r_files(findings, path.stem)
        files[path.name] = files.pop(f"{path.stem}.R")
    else:
        rendered = Renderer((), helper=False).render(document(), path.stem, [kind])
        if rendered.failure:
            raise rendered.failure
        files = {
            path.name if name == f"{path.stem}.{kind}" else name: made
            for name, made in rendered.files.items()
        }
        files = findings.files | files
    sources = [
        file
        for data in (findings.data, *(m.sample.data for m in findings.models))
        for o in data.origins
        for file in o.files
    ]
    for target in (path.parent / name for name in files):
        if target.exists() and (not path.exists() or any(map(target.samefile, filter(Path.exists, sources)))):
            raise ReportError(
                "saving would replace this file, which is not an earlier copy of the report",
                "Save under another name, or in another folder.",
                Location(str(target)),
            )
    with writing(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".report-") as staging:
            for name, content in files.items():
                write_durably(Path(staging, name), content)
            for name in files:
                (path.parent / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(Path(staging, name), path.parent / name)  # noqa: PTH105
    return path
