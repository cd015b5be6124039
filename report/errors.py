"""Faults of the spec, the data or a plugin. Each says where, why and what to do."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from report.text.phrases import Text
from report.text.secrets import line_without_secrets, without_secrets

_NAMES_LISTED = 30


@dataclass(frozen=True)
class Location:
    """A line of a file, counted from 1, and what is written there, less any password or token."""

    file: str
    line: int | None = None
    text: str = ""

    def __post_init__(self) -> None:
        object.__setattr__(self, "text", line_without_secrets(self.text))

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class ReportError(Exception):
    """A fault that the user can mend. The command prints it and exits with status 2.

    It is also logged, stored and sent, so it never holds the secrets of an address that it quotes.
    """

    def __init__(self, cause: str, remedy: str = "", location: Location | None = None) -> None:
        cause, remedy = without_secrets(cause), without_secrets(remedy)
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy
        self.location = location

    @property
    def errors(self) -> tuple["ReportError", ...]:
        """Each single fault."""
        return (self,)

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.cause}" if self.location else self.cause]
        if self.location and self.location.text:
            lines.append(f"    {self.location.text.strip()}")
        if self.remedy:
            lines.append(self.remedy)
        return "\n".join(lines)


class Problems(ReportError):
    """Several faults, reported at once."""

    def __init__(self, errors: Sequence[ReportError]) -> None:
        super().__init__(errors[0].cause, errors[0].remedy, errors[0].location)
        self._errors = tuple(each for error in errors for each in error.errors)
        self.args = (self._errors,)

    @property
    def errors(self) -> tuple[ReportError, ...]:
        return self._errors

    def __str__(self) -> str:
        return "\n\n".join(dict.fromkeys(map(str, self.errors)))


class NotApplicable(Exception):
    """A plugin declines. Asked for by name this is an error; in a default it is left out."""

    def __init__(self, reason: Text, remedy: str = "") -> None:
        super().__init__(reason, remedy)
        self.reason = reason
        self.remedy = remedy

    def __str__(self) -> str:
        return str(self.reason)


@contextmanager
def located(location: Location | None) -> Iterator[None]:
    """Give this location to any error from the block that has none of its own."""
    try:
        yield
    except ReportError as error:
        for each in error.errors:
            each.location = each.location or location
        raise


def suggest(name: str, valid: Iterable[str], what: str = "names") -> str:
    """A remedy for an unknown name: the nearest valid one, or else a list of them."""
    by_folded = {each.casefold(): each for each in valid}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean `{by_folded[close[0]]}`?"
    if not by_folded:
        return f"There are no {what}."
    names = list(by_folded.values())
    more = f" and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else ""
    return f"The {what} are: {', '.join(names[:_NAMES_LISTED])}{more}."
