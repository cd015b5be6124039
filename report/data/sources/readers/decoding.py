"""Turns a file, gzipped or not and in any usual encoding, into blocks of whole UTF-8 lines."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from report.errors import Location, ReportError
from report.spec.encodings import codec_named, guess_encoding

BLOCK_BYTES = 12 << 20
_EVIDENCE_BYTES = 4 << 20
_NAMES = {"gb18030": "GBK", "big5hkscs": "Big5", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class TextFile:
    path: Path
    name: str
    encoding: str

    @property
    def encoding_name(self) -> str:
        return _NAMES.get(self.encoding, self.encoding.upper())

    def blocks(self) -> Iterator[bytes]:
        """Lines end in a bare line feed, and so does each block."""
        rest, first = b"", True
        for chunk in _with_line_ends(self._chunks()):
            text = rest + (chunk.removeprefix(codecs.BOM_UTF8) if first else chunk)
            first = False
            if b"\r" in text:
                # A final CR waits, because its LF may open the next chunk.
                waiting = b"\r" * text.endswith(b"\r")
                text = text.removesuffix(waiting).replace(b"\r\n", b"\n").replace(b"\r", b"\n") + waiting
            end = text.rfind(b"\n") + 1
            rest = text[end:]
            if end:
                yield text[:end]
        if rest:
            yield rest.removesuffix(b"\r") + b"\n"

    def undecodable(self, error: UnicodeError) -> ReportError:
        found = (
            error.object[error.start : error.end].hex(" ") if isinstance(error, UnicodeDecodeError) else ""
        )
        return ReportError(
            f"the file is not {self.encoding_name} text throughout" + (f" (bytes {found})" if found else ""),
            "Name its encoding under `dataset`, such as `encoding: gbk`, `big5` or `windows-1252`.",
            Location(self.name),
        )

    def _chunks(self) -> Iterator[bytes]:
        chunks = _read(self.path, self.name, BLOCK_BYTES)
        if self.encoding == "utf-8":
            return chunks
        return (text.encode() for text in codecs.iterdecode(chunks, self.encoding))


def _with_line_ends(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """Joins the chunks of a very long line at once, since JSON may be one line of a gigabyte."""
    held: list[bytes] = []
    for chunk in chunks:
        held.append(chunk)
        if b"\n" in chunk or b"\r" in chunk:
            yield b"".join(held)
            held.clear()
    if held:
        yield b"".join(held)


def open_text(path: Path, name: str, encoding: str | None) -> TextFile:
    if encoding is None:
        encoding = guess_encoding(next(_read(path, name, _EVIDENCE_BYTES), b""))
    if encoding is None:
        raise ReportError(
            "the file is neither text nor in a format that can be read",
            "Save it as CSV, Excel, Parquet, Arrow, JSON, Stata, SPSS, SAS, R or gretl, with its extension.",
            Location(name),
        )
    canonical = codec_named(encoding)
    return TextFile(path, name, "utf-8" if canonical in ("ascii", "utf-8-sig") else canonical)


def _read(path: Path, name: str, size: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        try:
            while chunk := stream.read(_to_line_end(file, size) if stream is file else size):
                yield chunk
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise ReportError(
                "the compressed file is damaged or cut short", "Download or save it again.", Location(name)
            ) from None


def _to_line_end(file: io.BufferedReader, size: int) -> int:
    """`size`, and the rest of the line there, which spares `blocks` two copies of every chunk."""
    start = file.tell()
    file.seek(start + size)
    rest = len(file.readline(1 << 16))
    file.seek(start)
    return size + rest
