"""Scans Parquet and Arrow files, without reading them into memory."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from report.errors import Location, ReportError

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def scan_columnar(paths: Sequence[Path], name: str, root: Path | None) -> pl.LazyFrame:
    """Files may differ in the order and the width of their types. Folders such as `year=2020` under
    `root` become columns."""
    try:
        keys = _partition_keys(paths, root)
        frames = [_scan(path) for path in paths]
        names = frames[0].collect_schema().names()
        for path, frame in zip(paths[1:], frames[1:], strict=True):
            if differing := set(frame.collect_schema()) ^ set(names):
                raise ReportError(
                    f"only one of `{paths[0].name}` and `{path.name}` has the column `{min(differing)}`",
                    "Narrow `path` to files with the same columns.",
                    Location(name),
                )
        frames = [
            frame.with_columns(
                pl.lit(key[index], key.dtype).alias(key.name) for key in keys if key.name not in names
            )
            for index, frame in enumerate(frames)
        ]
        whole = pl.concat(frames, how="diagonal_relaxed")
        whole.head(1).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise ReportError(
            f"the data cannot be read as Parquet or Arrow: {str(error).splitlines()[0]}",
            "Check that the file is complete, or save it again.",
            Location(name),
        ) from None
    return whole


def _scan(path: Path) -> pl.LazyFrame:
    with path.open("rb") as file:
        start = file.read(6)
    if start.startswith(b"\xff\xff\xff\xff"):
        return pl.read_ipc_stream(path).lazy()
    scan = pl.scan_ipc if start == b"ARROW1" else pl.scan_parquet
    return scan(path, glob=False, hive_partitioning=False)


def _partition_keys(paths: Sequence[Path], root: Path | None) -> list[pl.Series]:
    """Each key's value for each file. polars' own reading would drop the zeros of `code=007`."""
    folders = [path.relative_to(root).parts[:-1] if root else () for path in paths]
    found = [dict(unquote(part).split("=", 1) for part in parts if "=" in part) for parts in folders]
    keys = []
    for name in dict.fromkeys(name for each in found for name in each):
        text = pl.Series(name, [each.get(name) for each in found], pl.String).replace(_NO_VALUE, None)
        numbers = text.cast(pl.Int64, strict=False)
        keys.append(numbers if numbers.cast(pl.String).equals(text) else text)
    return keys
