"""Finds what separates the cells of a text file."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from report.data.sources.values.cells import is_value
from report.errors import ReportError

SPACES, COLUMNS = " ", "  "
#: Stands in for any separator that is not a single ASCII character.
_UNIT_SEPARATOR = "\x1f"
_CANDIDATES = ("\t", ";", ",", "|", "，", COLUMNS, SPACES)
_SPELLED = {"tab": "\t", "\\t": "\t", "space": SPACES, "spaces": SPACES, "whitespace": SPACES}
_SPELLED |= {"comma": ",", "semicolon": ";"}
_GAPS = {SPACES: rb"[ \t]+", COLUMNS: rb"[ \t]{2,}|\t"}
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_LINES_JUDGED = 120


@dataclass(frozen=True)
class Separator:
    text: str

    @property
    def is_aligned(self) -> bool:
        return self.text in _GAPS

    @property
    def character(self) -> str:
        """What stands between the cells of a `regular` block."""
        is_plain = len(self.text) == 1 and self.text.isascii() and not self.is_aligned
        return self.text if is_plain else _UNIT_SEPARATOR

    def regular(self, block: bytes) -> bytes:
        if self.character == self.text:
            return block
        gap = _GAPS.get(self.text) or re.escape(self.text.encode())
        if self.is_aligned:
            block = b"\n".join(line.strip() for line in block.split(b"\n"))
        pieces = re.split(rb'("[^"\n]*")', block)
        pieces[::2] = [re.sub(gap, _UNIT_SEPARATOR.encode(), piece) for piece in pieces[::2]]
        return b"".join(pieces)


def find_separator(start: bytes, given: str | None) -> Separator:
    """The given separator, the one on Excel's `sep=` line, or the one that yields the most values."""
    if given:
        if '"' in given or "\n" in given or "\r" in given:
            raise ReportError(
                "a quote or a line end cannot be the `separator`", 'Write one such as ";" or tab.'
            )
        return Separator(_SPELLED.get(given.lower(), given))
    if declared := _DECLARED.match(start[:200].decode(errors="ignore")):
        return Separator(declared[1])
    sample = b"\n".join(start.split(b"\n", _LINES_JUDGED)[:_LINES_JUDGED])
    present = [Separator(text) for text in _CANDIDATES if text.encode() in sample]
    scores = {separator: _score(sample, separator) for separator in present}
    return max((each for each in present if scores[each]), key=scores.__getitem__, default=Separator(","))


def _score(sample: bytes, separator: Separator) -> float:
    lines = separator.regular(sample).decode(errors="replace").split("\n")
    try:
        rows = [row for row in csv.reader(lines, delimiter=separator.character, skipinitialspace=True) if row]
    except csv.Error:
        return 0
    by_width: Counter[int] = Counter()
    for row in rows:
        if len(row) > 1:
            by_width[len(row)] += 1 + sum(is_value(cell.strip()) for cell in row[:40])
    if not by_width:
        return 0
    width, score = by_width.most_common(1)[0]
    even = [row for row in rows if len(row) == width]
    if separator.text == ",":
        return score
    # A single column may hold spaces or bars; a table has them in most rows, and numbers or a header too.
    if 2 * len(even) < len(rows) and score < len(rows):
        return 0
    if separator.is_aligned:
        return 0.7 * score if len(rows[0]) > 1 or score >= 1.5 * len(even) else 0
    return score
