"""Users' text as R names, strings and comments. Nothing else may put such text in a script."""

import math
import re
from collections.abc import Iterable, Mapping
from datetime import date, datetime

#: Letters on every platform: Latin, Greek, Cyrillic, kana, Chinese and Korean.
_LETTERS = "A-Za-zÀ-ÖØ-öø-ſΑ-ΡΣ-Ωα-ωА-яぁ-ゖァ-ヺ一-龥가-힣"
_PLAIN = re.compile(rf"[{_LETTERS} !#-\[\]-_a-~，。、：（）]*")
_RESERVED = frozenset(
    {"if", "else", "repeat", "while", "function", "for", "in", "next", "break", "TRUE", "FALSE", "NULL"}
    | {"Inf", "NaN", "NA", "NA_integer_", "NA_real_", "NA_character_", "NA_complex_", "pi"}
    # The script's own objects, and the arguments of data.frame() and c().
    | {"d", "rows", "fit", "stringsAsFactors", "recursive"}
)
_LONGEST = 40
WIDTH = 100


def literal(value: object) -> str:
    """A value, a list or a mapping as R code. A date is a number of days."""
    match value:
        case None:
            return "NA"
        case bool():
            return "TRUE" if value else "FALSE"
        case float() if not math.isfinite(value):
            return "NA" if math.isnan(value) else "Inf" if value > 0 else "-Inf"
        case float():
            return repr(float(value)).removesuffix(".0")
        case int():
            return str(value)
        case datetime():
            return f'days("{value:%Y-%m-%d %H:%M:%S.%f}")'
        case date():
            return f'days("{value}")'
        case Mapping():
            return call("c", *(f"{literal(key)} = {literal(each)}" for key, each in value.items()))
        case list() | tuple():
            return call("c", *map(literal, value))
    return _string(str(value))


def _string(text: str) -> str:
    """Quotes are escaped by number, as in GBK a backslash can be read as the end of the letter before it."""
    if _PLAIN.fullmatch(text):
        return f'"{text}"'
    shown = text.replace("\0", "\ufffd")
    escaped = (c if c.isascii() and _PLAIN.fullmatch(c) else f"\\U{{{ord(c):x}}}" for c in shown)
    return f'"{"".join(escaped)}"'


def call(function: str, *arguments: str | None, **named: str | None) -> str:
    """A call, from arguments that are code already. Those that are None or empty are left out."""
    parts = [*filter(None, arguments), *(f"{key} = {value}" for key, value in named.items() if value)]
    if len(line := f"{function}({', '.join(parts)})") <= WIDTH and "\n" not in line:
        return line
    lines: list[str] = []
    for part in parts:
        if lines and len(lines[-1]) + len(part) < WIDTH - 4:
            lines[-1] += f", {part}"
        else:
            lines.append(part)
    return f"{function}(\n  " + ",\n".join(lines).replace("\n", "\n  ") + "\n)"


def comment(text: str) -> str:
    """One line, whatever the text holds. A backtick could end a name that another encoding left open."""
    shown = "".join(c if c.isprintable() else " " for c in text).replace("`", "'")
    return f"# {shown}".rstrip()


def symbol(name: str) -> str:
    """A name from `Names`, as it is written in code."""
    return name if name.isascii() else f"`{name}`"


def word(text: str) -> str:
    """The text's letters and digits, with an underscore for each run of anything else."""
    return re.sub(f"[^{_LETTERS}0-9_]+", "_", text).strip("_")[:_LONGEST]


def distinct(wanted: str, taken: Iterable[str]) -> str:
    used, name, count = set(taken), wanted, 1
    while name in used:
        name = f"{wanted}_{(count := count + 1)}"
    return name


class Names:
    """Gives each thing a name of its own that R's formulas can hold, as near as can be to its text."""

    def __init__(self) -> None:
        self.given: dict[str, str] = {}

    def of(self, text: str, key: str | None = None) -> str:
        if (key := key or text) not in self.given:
            name = word(text)
            name = name if name[:1].isalpha() else f"x{name}"
            self.given[key] = distinct(name, [*_RESERVED, *self.given.values()])
        return self.given[key]


def bare(code: str) -> str:
    """The code without its strings and comments, and so without users' text."""
    return re.sub(r'"[^"]*"|#.*', "", code)
