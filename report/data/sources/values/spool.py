"""Keeps batches: in memory while they are few, and then in temporary Arrow files."""

import os
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

import polars as pl

from report.errors import ReportError
from report.process.temporary import temporary_folder as temporary_folder

MEMORY_BYTES = 32 << 20


class Spool:
    """Uncompressed Arrow is scanned about twenty times as fast as text is parsed."""

    def __init__(self, memory_bytes: int | None = None) -> None:
        self._memory_bytes = memory_bytes or MEMORY_BYTES
        self._held: list[pl.DataFrame] = []
        self._files: list[Path] = []
        self._schemas: list[pl.Schema] = []
        self._folder: TemporaryDirectory[str] | None = None

    @classmethod
    def of_files(cls, files: Sequence[Path]) -> Self:
        """From the files of `save`, which it does not need afterwards."""
        spool = cls()
        spool._folder = temporary_folder()
        spool._files = [_linked(file, Path(spool._folder.name)) for file in files]
        spool._schemas = [pl.scan_ipc(file, glob=False).collect_schema() for file in spool._files]
        return spool

    @property
    def size(self) -> int:
        """In bytes."""
        held = sum(batch.estimated_size() for batch in self._held)
        return int(held) + sum(file.stat().st_size for file in self._files)

    def save(self, folder: Path) -> list[Path]:
        files = [folder / f"{number}.arrow" for number in range(len(self._held))]
        for batch, file in zip(self._held, files, strict=True):
            batch.write_ipc(file, compression="uncompressed")
        return files + [_linked(file, folder) for file in self._files]

    def add(self, batch: pl.DataFrame) -> None:
        self._held.append(batch)
        if self._folder is None and self.size > self._memory_bytes:
            self._folder = temporary_folder()
        while self._folder and self._held:
            self._write(self._held.pop(0), Path(self._folder.name) / f"{len(self._files)}.arrow")

    def batches(self) -> Iterator[pl.DataFrame]:
        """Just as they were added."""
        yield from self._held
        yield from (pl.scan_ipc(file, glob=False).collect() for file in self._files)

    def frame(self) -> pl.LazyFrame:
        """Batches may differ in type only where one holds dates and another times."""
        if not self._files:
            return pl.concat(self._held, how="vertical_relaxed", rechunk=True).lazy()
        if all(schema == self._schemas[0] for schema in self._schemas):
            return pl.scan_ipc(self._files, glob=False)
        return pl.concat([pl.scan_ipc(file, glob=False) for file in self._files], how="vertical_relaxed")

    def _write(self, batch: pl.DataFrame, file: Path) -> None:
        try:
            batch.write_ipc(file, compression="uncompressed")
        except (OSError, pl.exceptions.PolarsError) as error:
            raise ReportError(
                f"the data could not be copied to the temporary folder {file.parent}: {error}",
                "Free some space there, or set TMPDIR to a folder with more room.",
            ) from None
        self._files.append(file)
        self._schemas.append(batch.schema)


def _linked(file: Path, folder: Path) -> Path:
    """A second name for the file, or on another disk a copy."""
    try:
        os.link(file, folder / file.name)
    except OSError:
        shutil.copyfile(file, folder / file.name)
    return folder / file.name
