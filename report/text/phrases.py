"""Generated words. Each sentence lives in `locales/<language>/<area>.toml` under the key `area.name`."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any, Literal, TypeAlias

Language: TypeAlias = Literal["en", "zh-Hans", "zh-Hant"]
LOCALES = Path(__file__).parent.with_name("locales")
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_MEETING_OF_SCRIPTS = re.compile("[\u4e00-\u9fff][A-Za-z0-9]|[A-Za-z0-9][\u4e00-\u9fff]")


class Markdown(str):
    """A string that is already Markdown. Any other string is plain text, and is escaped on its way in."""

    __slots__ = ()


class Phrase:
    """A sentence whose language is not chosen yet: a locale key and the values of its `{fields}`."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __str__(self) -> str:
        return Words("en").text(self)

    def __repr__(self) -> str:
        return f"Phrase({self.key!r}, **{self.values!r})"


Text: TypeAlias = str | Phrase


def escape_markdown(text: str) -> Markdown:
    """Markdown that reads as exactly this text, on one line."""
    if isinstance(text, Markdown):
        return text
    return Markdown(_PUNCTUATION.sub(r"\\\1", " ".join(text.splitlines())))


@cache
def _area(language: Language, area: str) -> dict[str, Any]:
    return tomllib.loads((LOCALES / language / f"{area}.toml").read_text(encoding="utf-8"))


def _filled(template: str, fields: dict[str, object]) -> str:
    return _spaced(
        piece
        for literal, name, layout, _ in Formatter().parse(template)
        for piece in (literal, format(fields[name], layout or "") if name else "")
    )


def _spaced(pieces: Iterable[str]) -> str:
    """Joined, with the space that Chinese sets beside a Latin word. Each piece is left as it is."""
    text = ""
    for piece in pieces:
        text += f" {piece}" if _MEETING_OF_SCRIPTS.match(text[-1:] + piece[:1]) else piece
    return text


@dataclass(frozen=True)
class Words:
    """The sentences of one language.

    A field's value may be text, a `Phrase`, a number (formatted as the template says, such as `{n:,}`),
    or a list or tuple of those, which is joined as the language joins lists. An entry that is a table of
    `one` and `other` is chosen by the field `count`.
    """

    language: Language = "en"

    def __call__(self, key: str, /, **values: object) -> str:
        """The sentence as plain text."""
        return _filled(self._template(key, values), {k: self._field(v) for k, v in values.items()})

    def markdown(self, key: str, /, **values: object) -> Markdown:
        """The sentence as Markdown: its template is Markdown, and its fields stay text."""
        fields = {name: self._field(value, as_markdown=True) for name, value in values.items()}
        return Markdown(_filled(self._template(key, values), fields))

    def text(self, text: Text) -> str:
        return text if isinstance(text, str) else self(text.key, **text.values)

    def join(self, items: Iterable[str]) -> str:
        """`a, b and c`."""
        *rest, last = list(items) or [""]
        return _spaced([self("common.comma").join(rest), self("common.and"), last]) if rest else last

    def _template(self, key: str, values: dict[str, object]) -> str:
        area, *path = key.split(".")
        entry: Any = _area(self.language, area)
        for name in path:
            entry = entry[name]
        return entry if isinstance(entry, str) else str(entry["one" if values["count"] == 1 else "other"])

    def _field(self, value: object, *, as_markdown: bool = False) -> object:
        if isinstance(value, list | tuple):
            return self.join(str(self._field(item, as_markdown=as_markdown)) for item in value)
        if isinstance(value, str | Phrase):
            return escape_markdown(self.text(value)) if as_markdown else self.text(value)
        return value
