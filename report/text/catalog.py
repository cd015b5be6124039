"""Where templates are kept: `locales/<language>/<area>.toml`, ours or beside a plugin."""

import tomllib
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

Language: TypeAlias = Literal["en", "zh-Hans", "zh-Hant"]
#: A template, or a table of the templates `one` and `other`.
Entry: TypeAlias = str | Mapping[str, str]
LOCALES = Path(__file__).parent.with_name("locales")


class WordsError(LookupError):
    """A plugin's translations lack something, or cannot be read."""


class OwnKey(str):
    """A key that carries a plugin's entries, so that it means the same in any module or process."""

    entries: Mapping[Language, Entry]


def own_key(key: str, entries: Mapping[Language, Entry]) -> OwnKey:
    found = OwnKey(key)
    found.entries = entries
    return found


def locale_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("locales/*/[!.]*.toml"))


def entry_of(key: str, language: Language) -> Entry:
    if isinstance(key, OwnKey):
        return key.entries[language if language in key.entries else "en"]
    area, *path = key.split(".")
    entry: Any = _our_area(language, area)
    for name in path:
        entry = entry[name]
    return entry  # type: ignore[no-any-return]


def key_in_module(key: str, module: Mapping[str, Any], language: Language) -> str:
    """What the key means to the module with these globals, which needs it in `language` or English.

    A plugin's own entries come before ours. They are looked for beside the module, and then beside each
    package that holds it.
    """
    if isinstance(key, OwnKey) or module.get("__name__", "").startswith("report."):
        return key
    area, *path = key.split(".")
    if not area or not path:
        raise WordsError(f"`{key}` is not a key such as `area.name`. For a sentence, use `Phrase.of(en=...)`")
    depth = (module.get("__package__") or "").count(".") + 1
    folders = [folder / "locales" for folder in Path(module.get("__file__") or "_").parents][:depth]
    entries: dict[Language, Entry] = {}
    for folder in reversed(folders):
        for each in get_args(Language):
            if (entry := _entry_in(folder / each / f"{area}.toml", path)) is not None:
                entries[each] = entry
    if "en" not in entries and _entry_in(LOCALES / "en" / f"{area}.toml", path) is not None:
        if not entries:
            return key
        entries = {each: entry_of(key, each) for each in get_args(Language)} | entries
    if language in entries or "en" in entries:
        return own_key(key, entries)
    file = next(filter(Path.is_dir, folders), folders[-1]) / "en" / f"{area}.toml"
    raise WordsError(f'there are no words for `{key}`. Write `{".".join(path)} = "..."` in {file}')


@cache
def _our_area(language: Language, area: str) -> dict[str, Any]:
    return tomllib.loads((LOCALES / language / f"{area}.toml").read_text(encoding="utf-8"))


def _entry_in(file: Path, path: list[str]) -> Entry | None:
    """The file is read each time, so that a warm process sees an edit."""
    try:
        entry: Any = _parsed(file.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except ValueError as error:
        raise WordsError(f"{file} is not TOML in UTF-8: {error}") from None
    for name in path:
        entry = entry.get(name) if isinstance(entry, dict) else None
    is_plural = isinstance(entry, dict) and set(entry) == {"one", "other"}
    return entry if is_plural or isinstance(entry, str) else None


@lru_cache(maxsize=64)
def _parsed(content: bytes) -> dict[str, Any]:
    return tomllib.loads(content.decode("utf-8-sig"))
