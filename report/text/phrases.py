"""Generated words. Each sentence lives in `locales/<language>/<area>.toml` under the key `area.name`."""

import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from string import Formatter
from typing import TypeAlias

from report.text.catalog import LOCALES as LOCALES
from report.text.catalog import Entry, OwnKey, WordsError, entry_of, key_in_module, own_key
from report.text.catalog import Language as Language

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
_MEETING_OF_SCRIPTS = re.compile("[\u4e00-\u9fff][A-Za-z0-9]|[A-Za-z0-9][\u4e00-\u9fff]")


class Markdown(str):
    """A string that is already Markdown. Any other string is plain text, and is escaped on its way in."""

    __slots__ = ()


class Phrase:
    """A sentence whose language is not chosen yet: a locale key and the values of its `{fields}`.

    In a plugin, the key is looked for first in the `locales` folder beside it.
    """

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = _callers_key(key, "en", values)
        self.values = values

    @staticmethod
    def of(en: str, zh_Hans: str | None = None, zh_Hant: str | None = None, **values: object) -> "Phrase":
        """A sentence with its templates written in place. A language that is left out gets the English."""
        given: dict[Language, str | None] = {"en": en, "zh-Hans": zh_Hans, "zh-Hant": zh_Hant}
        entries = {language: text for language, text in given.items() if text is not None}
        return Phrase(own_key(en, entries), **values)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Phrase) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self.key)

    def _identity(self) -> tuple[object, ...]:
        return self.key, self.key.entries if isinstance(self.key, OwnKey) else None, self.values

    def __str__(self) -> str:
        return Words("en").text(self)

    def __repr__(self) -> str:
        return f"Phrase({self.key!r}, **{self.values!r})"


#: Words for readers: plain text, or a `Phrase` that is translated.
Text: TypeAlias = str | Phrase


def escape_markdown(text: str) -> Markdown:
    """Markdown that reads as exactly this text, on one line."""
    if isinstance(text, Markdown):
        return text
    return Markdown(_PUNCTUATION.sub(r"\\\1", " ".join(text.splitlines())))


def _callers_key(key: str, language: Language, values: Mapping[str, object]) -> str:
    """The key as the module that called our caller means it.

    A plugin's templates are checked here, in every language, so that a fault is found at its own line.
    """
    key = key_in_module(key, sys._getframe(2).f_globals, language)
    for each, entry in key.entries.items() if isinstance(key, OwnKey) else ():
        needed = {name for _, name, _, _ in Formatter().parse(_template(entry, values)) if name}
        if missing := sorted((needed if isinstance(entry, str) else {"count", *needed}) - values.keys()):
            raise WordsError(f"`{key}` in {each} needs a value for its field: pass `{missing[0]}=...`")
    return key


def _template(entry: Entry, values: Mapping[str, object]) -> str:
    return entry if isinstance(entry, str) else entry["one" if values.get("count") == 1 else "other"]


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
        entry = entry_of(_callers_key(key, self.language, values), self.language)
        return _filled(_template(entry, values), {k: self._field(v) for k, v in values.items()})

    def markdown(self, key: str, /, **values: object) -> Markdown:
        """The sentence as Markdown: its template is Markdown, and its fields stay text."""
        fields = {name: self._field(value, as_markdown=True) for name, value in values.items()}
        entry = entry_of(_callers_key(key, self.language, values), self.language)
        return Markdown(_filled(_template(entry, values), fields))

    def text(self, text: Text) -> str:
        return text if isinstance(text, str) else self(text.key, **text.values)

    def join(self, items: Iterable[str]) -> str:
        """`a, b and c`."""
        *rest, last = list(items) or [""]
        return _spaced([self("common.comma").join(rest), self("common.and"), last]) if rest else last

    def _field(self, value: object, *, as_markdown: bool = False) -> object:
        if isinstance(value, list | tuple):
            return self.join(str(self._field(item, as_markdown=as_markdown)) for item in value)
        if isinstance(value, str | Phrase):
            return escape_markdown(self.text(value)) if as_markdown else self.text(value)
        return value
