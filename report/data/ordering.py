"""Keys for sorting a column's values. Only text differs from its own order."""

import itertools
import re
from collections.abc import Iterable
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


def sorts_by_number(texts: Iterable[str]) -> bool:
    """Whether their numbers alone give these texts their natural order, as with bands or `grade 10`."""
    keys = [natural(text) for text in texts]
    if not all(numbers for _, numbers, _ in keys) or len({words for words, _, _ in keys}) > 1:
        return False
    # "6 months" and "2 years" are in different units, while "1 poor" and "2 fair" count up by one.
    firsts = sorted(numbers[0][:2] for _, numbers, _ in keys)
    units = {numbers[-1][2].strip(" +") for _, numbers, _ in keys if not numbers[0][1]} - {""}
    is_numbered = all(b[0] - a[0] == 1 for a, b in itertools.pairwise(firsts))
    return len(set(firsts)) == len(firsts) and (len(units) < 2 or is_numbered)
