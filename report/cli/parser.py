"""argparse, with mistakes told as every other fault is: the cause, and what to type instead."""

import argparse
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

from report.errors import Location, ReportError, suggest
from report.records.formats import FORMAT_ALIASES, FORMAT_NAMES

SPEC_SUFFIXES = (".yaml", ".yml")
_SYNONYMS = {"run": "build", "render": "build", "knit": "build", "new": "init", "validate": "check"}
_FORMATS = (*FORMAT_NAMES, *FORMAT_ALIASES)
_OPTION_SYNONYMS = {
    "o": "--out",
    "f": "--format",
    "to": "--format",
    "j": "--jobs",
    "q": "--quiet",
    "param": "--set",
}
_SPEC_KEYS = ("title", "author", "language", "paper", "css", "logo", "confidence", "dataset")

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[Any]
else:
    Commands = Any


class Parser(argparse.ArgumentParser):
    commands: Mapping[str, "Parser"]

    def __init__(self, **settings: Any) -> None:
        self.option_names: list[str] = []
        # An abbreviation that works today would break when an option is added.
        settings |= {"allow_abbrev": False, "formatter_class": argparse.RawDescriptionHelpFormatter}
        super().__init__(**settings)

    def add_argument(self, *names: Any, **settings: Any) -> argparse.Action:
        action = super().add_argument(*names, **settings)
        self.option_names += action.option_strings
        return action

    def error(self, message: str) -> NoReturn:
        needed = [str(action.metavar) for action in self._actions if not action.option_strings]
        remedy = f"Write `{' '.join([self.prog, *needed])}`. " if "required" in message else ""
        raise ReportError(message, f"{remedy}`{self.prog} --help` explains the options.", Location(self.prog))

    def parse_command(self, arguments: Sequence[str]) -> argparse.Namespace:
        name, *rest = arguments
        if name == "help":
            return self.parse_command([*rest[:1], "--help"])
        if name in self.option_names:
            return self.parse_args([name])
        if name not in self.commands:
            raise ReportError(f"there is no command `{name}`", self._meant(name), Location(self.prog))
        command = self.commands[name]
        for word in rest[: rest.index("--")] if "--" in rest else rest:
            if word.startswith("--") and (option := word.partition("=")[0]) not in command.option_names:
                command.refuse_option(option)
        parsed, extra = command.parse_known_intermixed_args(rest)
        if extra and extra[0].startswith("-"):
            command.refuse_option(extra[0])
        if extra:
            remedy = "Quote a value that holds spaces."
            if name == "build" and PurePath(extra[0]).suffix in SPEC_SUFFIXES:
                remedy = "`report batch` builds several specs."
            elif "--format" in rest and extra[0].isalpha():
                remedy = "Separate formats by commas, with no spaces: `--format html,pdf`."
            elif extra[0].lower() in _FORMATS and "--format" in command.option_names:
                remedy = f"Write `--format {extra[0]}`."
            raise ReportError(f"`{extra[0]}` is one argument too many", remedy, Location(command.prog))
        return parsed

    def refuse_option(self, option: str) -> NoReturn:
        word, names = (
            option.lstrip("-").lower(),
            [name for name in self.option_names if name.startswith("--")],
        )
        if word in _FORMATS and "--format" in names:
            remedy = f"Write `--format {word}`."
        elif word in _SPEC_KEYS:
            remedy = f"Write `{word}: VALUE` in the spec."
        else:
            meant = _OPTION_SYNONYMS.get(word, "")
            remedy = suggest(meant if meant in names else option, names, "options")
        raise ReportError(f"there is no option `{option}`", remedy, Location(self.prog))

    def _meant(self, word: str) -> str:
        if word.startswith("-"):
            return "A command comes first, as in `report build SPEC`. `report --help` lists them."
        if suffix := PurePath(word).suffix.lower():
            return f"Did you mean `report {'build' if suffix in SPEC_SUFFIXES else 'init'} {word}`?"
        return (
            "Did you mean `--version`?"
            if word == "version"
            else suggest(_SYNONYMS.get(word, word), self.commands, "commands")
        )


def shell_word(path: PurePath) -> str:
    """The path as one argument of a suggested command. Double quotes work in every usual shell."""
    return str(path) if re.fullmatch(r"[\w./\\:-]+", str(path)) else f'"{path}"'
