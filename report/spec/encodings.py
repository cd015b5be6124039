"""The encoding of a spec or a data file, as it is named or as it is guessed."""

import codecs
import io
import re

from report.errors import ReportError

#: Each further candidate makes chardet worse at these on short files.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5hkscs cp1252"
#: Digits say nothing of an encoding, and among many of them chardet takes Windows-1252 for Big5.
_LONG_ASCII = re.compile(rb"[\x01-\x7f]{24}[\x00-\x7f]*")
_CONTROLS = bytes(range(32))


def codec_named(encoding: str) -> str:
    """Python's own name for an encoding of text."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)  # Unlike `lookup`, it refuses the likes of base64.
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        remedy = "Usual ones are utf-8, gbk, big5, utf-16 and windows-1252."
        raise ReportError(f"there is no encoding `{encoding}`", remedy) from None


def guess_encoding(content: bytes) -> str | None:
    """None if it is not text."""
    if not (evidence := _LONG_ASCII.sub(_ends, content)):
        return "utf-8"
    import chardet

    return chardet.detect(evidence, include_encodings=_ENCODINGS.split(), compat_names=False)["encoding"]


def _ends(run: re.Match[bytes]) -> bytes:
    """The few letters of a run of ASCII that stand beside other characters."""
    first = run[0][:8] + b" " if run.start() else b""
    last = run[0][-8:] if run.end() < len(run.string) else b""
    return (first + last).translate(None, _CONTROLS)
