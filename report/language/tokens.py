"""Text cut into tokens. Punctuation typed on a Chinese keyboard, or pasted from a paper, reads as ASCII."""

import re
from dataclasses import dataclass

from report.errors import ReportError
from report.language.nodes import NAME

MAX_CHARACTERS = 200_000
_AS_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | str.maketrans(
    "−–×÷“”‘’【】〜", "--*/\"\"''[]~"
)
_SYNONYMS = {"**": "^", "&&": "&", "||": "|", "≥": ">=", "≤": "<=", "≠": "!="}
_TOKEN = re.compile(
    rf"""(?P<space>\s+)
    | (?P<name>{NAME})
    | (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    | (?P<operator>%in%|%%|\*\*|&&|\|\||[<>=!]=|[-+*/^~:|&!<>=()\[\],$≥≤≠])
    """,
    re.VERBOSE,
)
_CLOSERS = {"“": "”", "‘": "’"}


@dataclass(frozen=True)
class Token:
    """`kind` is name, quoted (in backticks), number, text, operator or end."""

    kind: str
    text: str
    start: int
    end: int


def tokenize(source: str) -> list[Token]:
    if len(source) > MAX_CHARACTERS:
        raise ReportError(
            f"the expression is longer than the limit of {MAX_CHARACTERS:,} characters",
            "Split it into steps with `derive`.",
        )
    plain = source.translate(_AS_ASCII)
    tokens, position = [], 0
    while position < len(source):
        if plain[position] in "\"'`":
            token = _quoted(source, position, "quoted" if plain[position] == "`" else "text")
        elif (found := _TOKEN.match(plain, position)) and found.lastgroup:
            text = source[position : found.end()] if found.lastgroup == "name" else found.group()
            token = Token(found.lastgroup, _SYNONYMS.get(text, text), position, found.end())
        else:
            raise ReportError(
                f"unexpected {source[position]!r} at character {position + 1}",
                "Put a name that holds such a character in backticks, and text in quotes.",
            )
        if token.kind != "space":
            tokens.append(token)
        position = token.end
    return [*tokens, Token("end", "", position, position)]


def _quoted(source: str, start: int, kind: str) -> Token:
    closer = _CLOSERS.get(source[start], source[start])
    end = source.find(closer, start + 1)
    if end < 0:
        raise ReportError(f"the {source[start]} at character {start + 1} is never closed", f"Add {closer}.")
    return Token(kind, source[start + 1 : end], start, end + 1)
