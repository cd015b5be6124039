"""The parser's errors, told as the slip that caused them. It often stops a line or more after that."""

import re
from collections.abc import Sequence

import yaml

from report.spec import yaml_mistakes as slips
from report.spec.yaml_mistakes import Slip, fit_to_show, key_and_value


def explain_syntax(error: yaml.MarkedYAMLError, lines: Sequence[str]) -> tuple[int, str, str]:
    """The row at fault, counted from 0, the cause and the remedy."""
    stop = min(error.problem_mark.line if error.problem_mark else 0, len(lines) - 1)
    start = min(error.context_mark.line if error.context_mark else stop, stop)
    context, problem = error.context or "", error.problem or ""
    written = (row for row in range(stop - 1, -1, -1) if lines[row].strip()[:1] not in ("", "#"))
    above = next(written, None) if "mapping values" in problem else None
    # A line that is not read as a key runs on into the next one.
    if above is not None and (slip := _miswritten_key(fit_to_show(lines[above]))):
        return above, *slip
    if (
        "mapping values" in problem
        and error.problem_mark
        and ": " in lines[stop][: error.problem_mark.column]
    ):
        return stop, *_second_colon(fit_to_show(lines[stop]))
    is_open = any(word in context for word in ("flow", "quoted", "simple key"))
    for row in (start, stop) if is_open else (stop,):
        if slip := _in_line(fit_to_show(lines[row]), context, problem):
            return row, *slip
    if is_open:
        return start, *_left_open(fit_to_show(lines[start]), context)
    if above is not None:
        key, value = key_and_value(fit_to_show(lines[above]))
        return (stop, *_below_a_value(key, value)) if key else (above, *_no_colon(value))
    if "block" in context or "document start" in problem:
        cause = "this line is not indented to match the lines above it"
        return stop, cause, "Line up the keys of one mapping, and the dashes of one list, in the same column."
    return stop, f"this is not valid YAML: {problem}", "Put the value in quotes if it is text."


def _miswritten_key(line: str) -> Slip | None:
    if re.match(r" *-?[\u3000\xa0]", line):
        return slips.WIDE_SPACE
    return slips.explain_key(line.strip().removeprefix("- "))


def _second_colon(line: str) -> Slip:
    key, value = key_and_value(line)
    cause = "the value holds `: `, which YAML reads as the start of another key"
    if re.match(r"[a-z_0-9]+: ", value) and not slips.is_prose([key]):
        return cause, f"Type `{key}: {{{value}}}`, or indent `{value}` on the next line."
    return cause, f"Put the value in quotes: {slips.with_value_quoted(line)}"


def _no_colon(text: str) -> Slip:
    if text.isidentifier():
        return f"`{text}` has no colon after it", f"Type `{text}:`."
    return "this line has no `key:`", "Write `key: value`, or indent the line if it continues a text."


def _left_open(line: str, context: str) -> Slip:
    if "simple key" in context:
        return _no_colon(line.strip())
    if "quoted" in context:
        return "a quote opens here and is not closed", "Close it, or remove it."
    cause = "a `[` or `{` is not closed, or holds something that YAML cannot read there"
    return cause, f"Close it, with commas between entries. Is an entry an expression? {slips.BLOCK_STYLE}"


def _below_a_value(key: str, value: str) -> Slip:
    cause = f"this line is indented under `{key}`, which already has a value"
    if key == "dataset" or ("~" in value and key != "formula"):
        name = "path" if key == "dataset" else "formula"
        return cause, f"Leave `{key}:` alone on its line, and indent `{name}: {value}` below it."
    remedy = f"Line it up with `{key}`. A step with several options has them all below its name."
    return cause, f"{remedy} If this line continues a text, write `{key}: |` and indent the text below it."


def _in_line(line: str, context: str, problem: str) -> Slip | None:
    value = key_and_value(line)[1]
    indent = line[: len(line) - len(line.lstrip())]
    quote_it = f"Put the value in quotes: {slips.with_value_quoted(line)}"
    if "\t" in indent or line.lstrip().startswith("-\t"):
        return "this line is indented with a tab, which YAML does not allow", "Use two spaces for each level."
    if line.startswith("```"):
        return "this is the fence of a Markdown code block", "Remove this line, and the closing one."
    if slip := _miswritten_key(line):
        return slip
    if re.match(r"\s*-[^\s-]", line):
        return "the dash of a list item needs a space after it", f"Type `- {line.strip()[1:]}`."
    if "escape" in problem or "hexdecimal" in problem or "hexadecimal" in problem:
        return slips.BACKSLASH
    if value.startswith("{{"):
        return slips.BRACES_OPEN_A_VALUE
    if "flow" in context and any(ord(mark) in slips.HALF_WIDTH for mark in line):
        return slips.explain_full_width(line)
    if "block scalar" in context:
        return f"after `{value[:1]}` the text starts on the next line", f"Indent it below. Or: {quote_it}"
    if value.startswith(("`", "@", "%", "*", "&", "!", "? ", "- ", ",")) or value in ("-", "?"):
        return f"a YAML value cannot start with {value[0]}", quote_it
    if "block" in context and re.match(r"""("[^"]*"|'[^']*'|\[[^\]]*\])\s*[^\s#:,\]]""", value):
        return "the value goes on after its closing quote or bracket", quote_it
    return None
