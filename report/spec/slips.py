"""The slips that people make when typing YAML, each told as a cause and what to type instead."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import yaml

Slip: TypeAlias = tuple[str, str]

#: What stands in a path of keys for an item of a list, and for a key itself.
ITEM, KEY = "[]", "{}"
#: No more of a line than this is shown or searched.
WIDTH = 300
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")

_PROSE_KEYS = frozenset({"title", "subtitle", "author", "label", "caption", "text", "source", "notes"})
_PROSE_MAPPINGS = frozenset({"labels", "units", "rename"})
_ADDRESS = re.compile(r"(?<=\w://)(?:\S*@)?([\w.-]*(?::\d+\b)?)[^\s\"']*")
_PASSWORD = re.compile(r"(?i)\b(password|pwd)=[^\s;]+")
_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]*"|'[^']*')|`[^`]*`""")
_OPEN_QUOTE = re.compile(r"""(?<![\w)])["'](?!\d0s)|`""")
_KEY_AND_VALUE = re.compile(r"\s*(?:- +)*(?:([^\s:'\"{\[][^:]*): +)?(.*?)\s*")
_KEY_AND_COLON = re.compile(r"(\w+)(：\s*|:(?![\s/\\]|$))(.*)")
_HALF_WIDTH = str.maketrans(
    dict(zip("：，、【】［］｛｝“”‘’", [": ", ", ", ", ", *"[][]{}\"\"''"], strict=True))
)
_BLOCK_STYLE = (
    "Put it in quotes, or write it in block style: each entry on a line of its own, with no brackets."
)

BRACES_OPEN_A_VALUE: Slip = (
    "YAML reads a value that starts with `{{` as a mapping",
    'Put the text in quotes, as in `text: "{{ m.stats.n }} rows"`, or write `text: |` and indent it below.',
)
_WIDE_SPACE: Slip = (
    "this line holds a full-width or no-break space where YAML needs an ordinary one",
    "Type the spaces again, with the keyboard in English mode.",
)


def fit_to_show(text: str) -> str:
    """Text for a message: short, printable, and without the parts of an address that may be secret."""
    shown = _ADDRESS.sub(
        lambda found: found[1] + ("" if found[0] == found[1] else "/..."), text[: 10 * WIDTH]
    )
    shown = UNPRINTABLE.sub("?", _PASSWORD.sub(r"\1=...", shown))
    return shown if len(shown) <= WIDTH else f"{shown[:WIDTH]}..."


def _quoted(text: str) -> str:
    text = fit_to_show(text)
    return "'" + text.replace("'", "''") + "'" if '"' in text or "\\" in text else f'"{text}"'


def _with_value_quoted(line: str) -> str:
    key, value = _split(line)
    dash = "- " if line.lstrip().startswith("- ") else ""
    return f"{dash}{key}: {_quoted(value)}" if key else f"{dash}{_quoted(value)}"


def _split(line: str) -> tuple[str, str]:
    found = _KEY_AND_VALUE.fullmatch(line)
    return (found[1] or "", found[2]) if found else ("", line)


def _is_left_open(text: str) -> bool:
    bare = _QUOTED.sub("", text[: 10 * WIDTH])
    return bare.count("(") > bare.count(")") or bool(_OPEN_QUOTE.search(bare))


def explain_tag(line: str) -> Slip:
    cause = "YAML reads a value that starts with `!` as a tag, and would drop the `!`"
    if _split(line)[1].startswith("!"):
        return cause, f"Put the value in quotes: {_with_value_quoted(line)}"
    return cause, 'Put the value in quotes, as in `filter: "!is.na(x)"`.'


def explain_key(text: str) -> Slip | None:
    """Why text that was meant as `key: value` was read as one word, if it looks so."""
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
        _BLOCK_STYLE,
    )


def in_unquoted(text: str, after: str, keys: Sequence[str], *, in_flow: bool) -> Slip | None:
    """A slip that YAML accepts in silence. `after` is the rest of the line, and `keys` lead to the value."""
    names = [key for key in keys if key != ITEM] or [""]
    is_prose = names[-1] in _PROSE_KEYS or not _PROSE_MAPPINGS.isdisjoint(names[-2:-1])
    if text.startswith(("\u3000", "\xa0")) and not is_prose:
        return _WIDE_SPACE
    if in_flow and after.lstrip().startswith(",") and _is_left_open(text):
        return _cut_at_comma(text)
    if after.lstrip().startswith("#"):
        is_tight = re.match(r" #\S" if text else r" ##", after)
        if _is_left_open(text) or (is_tight and is_prose) or after.startswith(" #N/A"):
            cause = "the value is cut at ` #`, where YAML starts a comment"
            return cause, f"Put it in quotes: {_quoted((text + after).strip())}. Start a comment with `  # `."
    if is_prose or names[-1] == KEY:
        return None
    is_wrapped = text[:1] + text[-1:] in ("“”", "‘’", "【】", "［］", "｛｝")
    if is_wrapped or (in_flow and keys[-1] == ITEM and re.search("[，、]", _QUOTED.sub("", text[:WIDTH]))):
        return _full_width(text)
    return None


def _full_width(text: str) -> Slip:
    text = fit_to_show(text).strip()
    marks = " ".join(dict.fromkeys(mark for mark in text if ord(mark) in _HALF_WIDTH))
    return (
        f"YAML reads full-width punctuation ({marks}) as ordinary text",
        f"Type `{re.sub(' +', ' ', text.translate(_HALF_WIDTH))}`. If it is meant as text, put it in quotes.",
    )


def explain_syntax(error: yaml.MarkedYAMLError, lines: Sequence[str]) -> tuple[int, str, str]:
    """The row (from 0), cause and remedy. The parser often stops a line or more after the slip."""
    stop = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    start = min(error.context_mark.line if error.context_mark else stop, stop)
    context, problem = error.context or "", error.problem or ""
    is_open = any(word in context for word in ("flow", "quoted", "simple key"))
    written = (row for row in range(stop - 1, -1, -1) if lines[row].strip()[:1] not in ("", "#"))
    above = next(written, stop)
    if "mapping values" in problem and (slip := _in_line_above(fit_to_show(lines[above]))):
        return above, *slip
    for row in (start, stop) if is_open else (stop,):
        if slip := _in_line(fit_to_show(lines[row]), context, problem):
            return row, *slip
    if "simple key" in context:
        return (
            start,
            "this line has no `key:`",
            "Write `key: value`, or indent the line if it continues a text.",
        )
    if "quoted" in context:
        return start, "a quote opens here and is not closed", "Close it, or remove it."
    if "flow" in context:
        cause = "a `[` or `{` is not closed, or holds something that YAML cannot read there"
        return (
            start,
            cause,
            f"Close it, with commas between entries. Is an entry an expression? {_BLOCK_STYLE}",
        )
    if "block" in context or "mapping values" in problem or "document start" in problem:
        cause = "this line is not indented to match the lines above it"
        if "mapping values" in problem and above != stop and not _split(fit_to_show(lines[above]))[0]:
            return (
                above,
                "this line has entries below it but no colon",
                f"Type `{fit_to_show(lines[above]).strip()}:`.",
            )
        return stop, cause, "Line up the keys of one mapping, and the dashes of one list, in the same column."
    return stop, f"this is not valid YAML: {problem}", "Put the value in quotes if it is text."


def _in_line_above(line: str) -> Slip | None:
    """A line that was not read as a key runs on into the next, where the parser stops."""
    return explain_key(line.strip().removeprefix("- "))


def _in_line(line: str, context: str, problem: str) -> Slip | None:
    key, value = _split(line)
    indent = line[: len(line) - len(line.lstrip())]
    quote_it = f"Put the value in quotes: {_with_value_quoted(line)}"
    if "\t" in indent or line.lstrip().startswith("-\t"):
        return "this line is indented with a tab, which YAML does not allow", "Use two spaces for each level."
    if indent.strip(" ") or re.match(r"\s*(-|\w+:)[\u3000\xa0]", line):
        return _WIDE_SPACE
    if slip := _in_line_above(line):
        return slip
    if re.match(r"\s*-[^\s-]", line):
        return "the dash of a list item needs a space after it", f"Type `- {line.strip()[1:]}`."
    if "escape" in problem or "hexdecimal" in problem or "hexadecimal" in problem:
        return "inside double quotes a backslash starts an escape", "Use single quotes, or `/` in a path."
    if value.startswith("{{"):
        return BRACES_OPEN_A_VALUE
    if "flow" in context and any(ord(mark) in _HALF_WIDTH for mark in line):
        return _full_width(line)
    if "block scalar" in context:
        return f"after `{value[:1]}` the text starts on the next line", f"Indent it below. Or: {quote_it}"
    if value.startswith(("`", "@", "%", "*", "&", "!")):
        return f"a YAML value cannot start with {value[0]}", quote_it
    if key and "mapping values" in problem and (": " in value or value.endswith(":")):
        return "the value holds `: `, which YAML reads as the start of another key", quote_it
    if "block" in context and re.match(r"""("[^"]*"|'[^']*'|\[[^\]]*\])\s*[^\s#:,\]]""", value):
        return "the value goes on after its closing quote or bracket", quote_it
    return None
