"""Work that the models of one build have in common: their rows, their groups and their swept columns."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

_Value = TypeVar("_Value")


class SharedWork:
    """Results under keys that say all that they depend on."""

    def __init__(self) -> None:
        self._done: dict[Hashable, Any] = {}
        self._cells: dict[Hashable, int] = {}

    def reserve(self, keys: Sequence[Hashable], cells: int, limit: int) -> bool:
        """Make room for results of `cells` each, unless all that have room would then exceed the limit."""
        new = {key: cells for key in keys if key not in self._cells}
        if has_room := sum(self._cells.values()) + sum(new.values()) <= limit:
            self._cells |= new
        return has_room

    def once(self, key: Hashable, compute: Callable[[], _Value]) -> _Value:
        return self.together([key], lambda _: [compute()])[0]

    def together(
        self, keys: Sequence[Hashable], compute: Callable[[list[int]], Sequence[_Value]]
    ) -> list[_Value]:
        """`compute` is given the places of the keys that are new, so that one pass can serve them all."""
        if new := [place for place, key in enumerate(keys) if key not in self._done]:
            self._done.update(zip((keys[place] for place in new), compute(new), strict=True))
        return [self._done[key] for key in keys]
