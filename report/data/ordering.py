"""Keys for sorting a column's values. Only text differs from its own order."""

import re
from typing import Any

_NUMBER = re.compile(r"((?:^-)?[0-9]+(?:,[0-9]{3}(?![0-9]))*(?:\.[0-9]+)?)")
#: What stands before the number of a lowest or a highest band.
_BELOW = re.compile(
    r"(?:<=?|≤|under|below|less than|up to|小于|小於|低于|低於|少于|少於|不足|不满|未滿) *(?=-?[0-9])"
)
_ABOVE = re.compile(r"(?:>=?|≥|over|above|more than|大于|大於|高于|高於|超过|超過) *(?=-?[0-9])")
_AND_BELOW = ("以下", "以内", "以內", "or less", "or fewer", "and under")


def alphabetical(value: Any) -> Any:
    """As R sorts levels: without case, and then with small letters first."""
    return (value.casefold(), value.swapcase()) if isinstance(value, str) else value


def natural(value: Any) -> Any:
    """With numbers by size: t2 before t10, and <5, 5-9, 10-49, >49."""
    if not isinstance(value, str):
        return value
    text = value.casefold()
    side = -1 if _BELOW.match(text) or text.endswith(_AND_BELOW) else 1 if _ABOVE.match(text) else 0
    if bound := _BELOW.match(text) or _ABOVE.match(text):
        text = text[bound.end() :]
    words, *rest = _NUMBER.split(text)
    numbers = [
        (float(number.replace(",", "")), side, after)
        for number, after in zip(rest[::2], rest[1::2], strict=True)
    ]
    return words, numbers, alphabetical(value)
