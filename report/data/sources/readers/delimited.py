"""Splits delimited or aligned text into cells."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Iterator
from functools import partial
from itertools import chain, islice

import polars as pl

from report.data.sources.readers.decoding import TextFile
from report.data.sources.readers.separators import Separator, find_separator
from report.data.sources.values.cells import (
    COUNT,
    EXTRA,
    HEAD_ROWS,
    LINE,
    NA,
    PlainColumns,
    TextGrid,
    frames_of,
    trim,
    trimmed_row,
)
from report.errors import Location, ReportError
from report.text.phrases import Phrase, Text

_MAX_CELL_CHARACTERS = 16 << 20
#: As R writes a table: every name in quotes, and text in quotes on the next line too.
_QUOTES_ALL_TEXT = re.compile(rb'(?:"[^"\n]*"[,;\t ])*"[^"\n]*"\n[^"\n]*"')
_BARE_NA = re.compile(rb"NA(?<=[,;\t \n]NA)[,;\t \n]")
#: Quoted text, and the only letters that R leaves outside quotes.
_AS_R_WRITES = re.compile(rb'"[^"]*"?|\b(?:NA|NaN|Inf|TRUE|FALSE)\b|\de[-+]')
_LETTER = re.compile(rb"[A-Za-z\x80-\xff]")
_BYTES_JUDGED = 1 << 18


def delimited_grid(file: TextFile, given_separator: str | None) -> TextGrid:
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    try:
        start = next(file.blocks(), b"")
        if start[:200].lstrip().lower().startswith((b"<!doctype", b"<html", b"<?xml", b"<table", b"<meta")):
            raise ReportError(
                "the file is a web page or XML, not a table",
                "If a spreadsheet program opens it, save it from there as .xlsx or CSV.",
                Location(file.name),
            )
        separator = find_separator(start, given_separator)
        lines = (separator.regular(line) for block in file.blocks() for line in io.BytesIO(block))
        head = [trimmed_row(*row) for row in islice(_rows(lines, 1, separator, file), HEAD_ROWS)]
        missing = (NA,) if _has_unquoted_na(start, file) else ()
    except UnicodeError as error:
        raise file.undecodable(error) from None
    notes: list[Text] = []
    if file.encoding != "utf-8":
        notes.append(Phrase("sources.encoding", encoding=file.encoding_name))
    plain = PlainColumns()
    batches = partial(_batches, file, separator, plain)
    return TextGrid(file.name, head, batches, separator.text, tuple(notes), missing, plain)


def _has_unquoted_na(start: bytes, file: TextFile) -> bool:
    """Where all text is quoted and `NA` never is, it is R's missing value and not Namibia."""
    if not (_QUOTES_ALL_TEXT.match(start) and _BARE_NA.search(start)):
        return False
    if _LETTER.search(_AS_R_WRITES.sub(b"", start[: start.find(b"\n", _BYTES_JUDGED)])):
        return False
    return not any(b'"NA"' in block for block in file.blocks())


def _batches(
    file: TextFile, separator: Separator, plain: PlainColumns, width: int, first_line: int
) -> Iterator[pl.DataFrame]:
    blocks = map(separator.regular, _from_line(file.blocks(), first_line))
    line = first_line
    try:
        for block in blocks:
            if (frame := _rectangle(block, separator.character, width, plain.positions)) is not None:
                yield frame.with_columns(pl.int_range(line, line + frame.height).alias(LINE))
                line += frame.height
            else:
                lines = _Lines(block, blocks)
                yield from frames_of(lines.until_block_end(_rows(lines, line, separator, file)), width)
                line += lines.count
    except UnicodeError as error:
        raise file.undecodable(error) from None


def _from_line(blocks: Iterator[bytes], first_line: int) -> Iterator[bytes]:
    to_skip = first_line - 1
    for block in blocks:
        *skipped, rest = block.split(b"\n", to_skip)
        to_skip -= len(skipped)
        if rest:
            return chain([rest], blocks)
    return iter(())


class _Lines:
    """A block's lines, running on into later blocks only while a quoted cell is open."""

    def __init__(self, block: bytes, later: Iterator[bytes]) -> None:
        self._blocks = chain([block], later)
        self._at_block_end = False
        self.count = 0

    def __iter__(self) -> Iterator[bytes]:
        for block in self._blocks:
            stream = io.BytesIO(block)
            for line in stream:
                self.count += 1
                self._at_block_end = stream.tell() == len(block)
                yield line

    def until_block_end(self, rows: Iterator[tuple[int, list[str]]]) -> Iterator[tuple[int, list[str]]]:
        for row in rows:
            yield row
            if self._at_block_end:
                return


def _rows(
    lines: Iterable[bytes], first_line: int, separator: Separator, file: TextFile
) -> Iterator[tuple[int, list[str]]]:
    """Each row with the line that it starts on. The csv module bears with quotes as people type them."""
    raw: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            raw.append(line.decode())
            yield raw[-1]
        raw.append("")

    reader = csv.reader(remembered(), delimiter=separator.character, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            if len(raw) > 1:
                _check_quotes(raw, separator)
            yield line, cells
            line += len(raw)
            raw.clear()
    except csv.Error:
        raise ReportError(
            "a quotation mark opens a cell on this line and is not closed",
            "Close the quotation mark or remove it.",
            Location(file.name, line, raw[0][:200]),
        ) from None


def _check_quotes(lines: list[str], separator: Separator) -> None:
    """A cell may span lines only if it is quoted properly, or one stray mark would swallow rows."""
    next(csv.reader(lines, delimiter=separator.character, skipinitialspace=True, strict=True))


def _rectangle(block: bytes, separator: str, width: int, plain: Collection[int]) -> pl.DataFrame | None:
    """The block's cells, if every line is one full row, so that polars can split it on all cores."""
    has_quotes, mark = b'"' in block, separator.encode()
    if (frame := _split(block, separator, width, plain)) is None:
        return None
    count = frame.width
    if count < max(width, 2) or (has_quotes and not _is_line_for_line(frame, block)):
        return None
    if frame[:, -1].has_nulls():
        # polars pads a short row without a word, so the separators must add up.
        in_cells = pl.col(pl.String).str.count_matches(separator, literal=True).sum()
        inside = frame.select(pl.sum_horizontal(0, in_cells)).item() if has_quotes else 0
        if block.count(mark) - inside != frame.height * (count - 1):
            return None
    frame.columns = [str(position) for position in range(count)]
    beyond = frame.columns[width:]
    extra = pl.concat_str(beyond, separator=" ", ignore_nulls=True) if beyond else pl.lit(None, pl.String)
    frame = frame.with_columns(extra.alias(EXTRA), pl.lit(count, pl.Int64).alias(COUNT)).drop(beyond)
    is_padded = any(padding in block for padding in (b" ", b"\t", b"\0", b"\x1a") if padding != mark)
    return trim(frame) if is_padded or has_quotes or beyond or not block.isascii() else frame


def _split(block: bytes, separator: str, width: int, plain: Collection[int]) -> pl.DataFrame | None:
    """With numbers at the `plain` positions, unless a cell there must be judged by its text, as `nan` is."""
    schema = {str(position): pl.Float64 if position in plain else pl.String for position in range(width)}
    try:
        frame = pl.read_csv(
            block, has_header=False, separator=separator, infer_schema=False, schema=schema if plain else None
        )
    except pl.exceptions.PolarsError:
        return _split(block, separator, width, ()) if plain else None
    has_nan = any(math.isnan(frame.to_series(position).sum()) for position in plain)
    return _split(block, separator, width, ()) if has_nan else frame


def _is_line_for_line(frame: pl.DataFrame, block: bytes) -> bool:
    """Whether each line gave one row, with no quotation mark left in a cell to be read another way."""
    quotes = frame.select(pl.any_horizontal(False, pl.col(pl.String).str.contains('"', literal=True).any()))
    return frame.height == block.count(b"\n") and not quotes.item()
