"""The slips that people make when typing YAML, each told as a cause and what to type instead."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from report.text.secrets import without_secrets

Slip: TypeAlias = tuple[str, str]

#: What stands in a path of keys for an item of a list, and for a key itself.
ITEM, KEY = "[]", "{}"
#: No more of a line than this is shown or searched.
WIDTH = 300
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")

_PROSE_KEYS = frozenset(
    {"title", "subtitle", "author", "label", "caption", "text", "abstract", "source", "notes"}
)
_PATH_KEYS = frozenset(
    {"dataset", "path", "database", "css", "logo", "template", "bibliography", "out", "plugins"}
)
_PROSE_MAPPINGS = frozenset({"labels", "units", "rename"})
_ADDRESS = re.compile(r"(?<=\w://)(?:\S*@)?([\w.-]*(?::\d+\b)?)[^\s\"']*")
_PASSWORD = re.compile(r"(?i)\b(password|pwd)=[^\s;]+")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')|`[^`]*`""")
_OPEN_QUOTE = re.compile(r"""(?<![\w)])["'](?!\d0s)|`""")
_KEY_AND_VALUE = re.compile(r"\s*(?:- +)*(?:([^\s:'\"{\[][^:]*): +)?(.*?)\s*")
_KEY_AND_COLON = re.compile(r"(\w+)(：\s*|:(?![\s/\\]|$))(.*)")
HALF_WIDTH = str.maketrans(
    dict(zip("：，、【】［］｛｝“”‘’", [": ", ", ", ", ", *"[][]{}\"\"''"], strict=True))
)
BLOCK_STYLE = (
    "Put it in quotes, or write it in block style: each entry on a line of its own, with no brackets."
)

BRACES_OPEN_A_VALUE: Slip = (
    "YAML reads a value that starts with `{{` as a mapping",
    'Put the text in quotes, as in `text: "{{ m.stats.n }} rows"`, or write `text: |` and indent it below.',
)
BACKSLASH: Slip = (
    "inside double quotes a backslash starts an escape",
    "Use single quotes, which keep it. In a path, `/` works everywhere.",
)
WIDE_SPACE: Slip = (
    "this line holds a full-width or no-break space where YAML needs an ordinary one",
    "Type the spaces again, with the keyboard in English mode.",
)


def fit_to_show(text: str) -> str:
    """Text for a message: short, printable, and without the parts of an address that may be secret."""
    shown = _ADDRESS.sub(
        lambda found: found[1] + ("" if found[0] == found[1] else "/..."), without_secrets(text[: 10 * WIDTH])
    )
    shown = UNPRINTABLE.sub("?", _PASSWORD.sub(r"\1=...", shown))
    return shown if len(shown) <= WIDTH else f"{shown[:WIDTH]}..."


def _quoted(text: str) -> str:
    text = fit_to_show(text)
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def with_value_quoted(line: str) -> str:
    key, value = key_and_value(line)
    dash = "- " if line.lstrip().startswith("- ") else ""
    return f"{dash}{key}: {_quoted(value)}" if key else f"{dash}{_quoted(value)}"


def key_and_value(line: str) -> tuple[str, str]:
    found = _KEY_AND_VALUE.fullmatch(line)
    return (found[1] or "", found[2]) if found else ("", line)


def _is_left_open(text: str) -> bool:
    bare = _QUOTED.sub("", text[: 10 * WIDTH])
    return bare.count("(") > bare.count(")") or bool(_OPEN_QUOTE.search(bare))


def explain_tag(line: str) -> Slip:
    cause = "YAML reads a value that starts with `!` as a tag, and would drop the `!`"
    if key_and_value(line)[1].startswith("!"):
        return cause, f"Put the value in quotes: {with_value_quoted(line)}"
    return cause, 'Put the value in quotes, as in `filter: "!is.na(x)"`.'


def explain_key(text: str) -> Slip | None:
    """Why text that was meant as `key: value` was read as one word, if it looks so."""
    if re.match(r"\w+:[\u3000\xa0]", text):
        return WIDE_SPACE
    if not (found := _KEY_AND_COLON.fullmatch(fit_to_show(text))):
        return None
    remedy = f"Type `{found[1]}: {found[3]}".rstrip() + "`."
    if found[2].startswith("："):
        return f"the colon after `{found[1]}` is the full-width `：`, which YAML reads as text", remedy
    return f"the colon after `{found[1]}` needs a space after it", remedy


def explain_lone_key(name: str, previous_value: str) -> Slip:
    """An entry of `{...}` that has no colon."""
    if slip := explain_key(name):
        return slip
    if previous_value:
        return _cut_at_comma(previous_value)
    name = fit_to_show(name)
    return f"`{name}` has no value", f"Write `{name}: VALUE`. A list goes in `[...]`, and text in quotes."


def _cut_at_comma(text: str) -> Slip:
    return (
        f"`{fit_to_show(text)}` is cut at a comma, which ends a value inside `{{...}}` or `[...]`",
        BLOCK_STYLE,
    )


def is_prose(keys: Sequence[str]) -> bool:
    names = [key for key in keys if key != ITEM]
    return not (_PROSE_KEYS.isdisjoint(names[-1:]) and _PROSE_MAPPINGS.isdisjoint(names[-2:-1]))


def meant_as_key(text: str, keys: Sequence[str]) -> Slip | None:
    """An unquoted value that is a line such as `formula：y ~ x`."""
    is_suspect = re.match(r"[a-z_]+：|(path|formula|query):", text) and not is_prose(keys)
    return explain_key(text) if is_suspect else None


def in_unquoted(text: str, after: str, keys: Sequence[str], *, in_flow: bool) -> Slip | None:
    """A slip that YAML accepts in silence. `after` is the rest of the line, and `keys` lead to the value."""
    if text.startswith(("\u3000", "\xa0")) and not is_prose(keys):
        return WIDE_SPACE
    if in_flow and after.lstrip().startswith(",") and _is_left_open(text):
        return _cut_at_comma(text)
    if after.lstrip().startswith("#"):
        is_tight = re.match(r" #\S" if text else r" ##", after)
        if _is_left_open(text) or (is_tight and is_prose(keys)) or after.startswith(" #N/A"):
            cause = "the value is cut at ` #`, where YAML starts a comment"
            return cause, f"Put it in quotes: {_quoted((text + after).strip())}. Start a comment with `  # `."
    if is_prose(keys) or KEY in keys:
        return None
    is_wrapped = text[:1] + text[-1:] in ("“”", "‘’", "【】", "［］", "｛｝")
    if is_wrapped or (in_flow and keys[-1] == ITEM and re.search("[，、]", _QUOTED.sub("", text[:WIDTH]))):
        return explain_full_width(text)
    return None


def in_double_quotes(text: str, keys: Sequence[str]) -> Slip | None:
    """A Windows path or TeX whose backslashes happen to make valid escapes, as `\\new` and `\\beta` do."""
    is_path = not _PATH_KEYS.isdisjoint(keys[-1:])
    spoilt = r"[\t\n\r]" if is_path else r"\r[a-z]|\t(heta|au|imes|ext|ilde)|\n(u|e|eq)\b"
    return BACKSLASH if UNPRINTABLE.search(text) or re.search(spoilt, text) else None


def explain_full_width(text: str) -> Slip:
    text = fit_to_show(text).strip()
    marks = " ".join(dict.fromkeys(mark for mark in text if ord(mark) in HALF_WIDTH))
    return (
        f"YAML reads full-width punctuation ({marks}) as ordinary text",
        f"Type `{re.sub(' +', ' ', text.translate(HALF_WIDTH))}`. If it is meant as text, put it in quotes.",
    )
