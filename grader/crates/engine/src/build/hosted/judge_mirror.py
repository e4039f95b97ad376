"""Keeps the two copies of each mutable container alike, as if both processes had the one object.

A container that crosses the line gets a number, and crosses as that number. Each message also has
the items of every container that is new or has changed. When one side no longer refers to a
container, both forget it, so a message costs only as much as both still hold.
"""

from __future__ import annotations

import builtins
import collections
import itertools
import operator
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

# A subclass comes before its base.
KINDS: dict[str, type] = {
    **{name: getattr(builtins, name) for name in ("list", "set", "bytearray")},
    **{name: getattr(collections, name) for name in ("deque", "Counter", "OrderedDict", "defaultdict")},
    "dict": dict,
}
MUTABLE = tuple(KINDS.values())


def items_of(container: Any) -> list[Any]:
    """Returns what a container holds. A dictionary gives its factory, its keys and then its values."""
    if not isinstance(container, dict):
        return list(container)
    factory = container.default_factory if isinstance(container, collections.defaultdict) else None
    return [factory, *container, *container.values()]


def fill(container: Any, items: list[Any]) -> None:
    container.clear()
    if isinstance(container, dict):
        middle = len(items) // 2 + 1
        container.update(dict(zip(items[1:middle], items[middle:])))
        if isinstance(container, collections.defaultdict):
            container.default_factory = items[0]
    elif isinstance(container, set):
        container.update(items)
    else:
        container.extend(items)


class Entry:
    """A container, with the items that the other side knows it to have."""

    __slots__ = ("container", "known")

    def __init__(self, container: Any) -> None:
        self.container = container
        self.known: list[Any] | None = None

    def references(self) -> int:
        """Counts the references to the container. PyPy cannot, and gives 0."""
        return sys.getrefcount(self.container) if hasattr(sys, "getrefcount") else 0


UNUSED = Entry([]).references()


class Mirror:
    """The containers that both sides have. Each side gives its own a positive number."""

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.numbers: dict[int, int] = {}
        self.new_numbers = itertools.count(1)
        # The numbers of the containers that the next message has yet to look at.
        self.unchecked: list[int] = []

    def add(self, number: int, container: object) -> None:
        self.entries[number] = Entry(container)
        self.numbers[id(container)] = number

    def forget(self, number: int) -> None:
        del self.numbers[id(self.entries.pop(number).container)]

    def name(self, container: object) -> list[object]:
        """Returns the number and the kind by which a container crosses."""
        if id(container) not in self.numbers:
            self.add(next(self.new_numbers), container)
            self.unchecked.append(self.numbers[id(container)])
        for kind, base in KINDS.items():
            if isinstance(container, base):
                return [self.numbers[id(container)], kind]
        raise TypeError("this is no mutable container")

    def find(self, their_number: int, kind: str) -> object:
        """Returns the container that the other side has named. A new one is empty until `apply`."""
        if their_number > 0 and -their_number not in self.entries:
            self.add(-their_number, KINDS[kind]())
        return self.entries[-their_number].container

    def changes(self, encode: Callable[[list[Any]], list[Any]]) -> list[list[Any]]:
        """Returns the items of the containers that have changed, and the numbers to forget."""
        changed = []
        self.unchecked = list(self.entries)
        # Encoding adds the new containers that it meets to this list.
        for number in self.unchecked:
            entry = self.entries[number]
            items, known = items_of(entry.container), entry.known
            if known is None or len(items) != len(known) or not all(map(operator.is_, items, known)):
                entry.known = items
                changed.append([number, encode(items)])
        unused = []
        for number in self.unchecked:
            if UNUSED and self.entries[number].references() == UNUSED:
                self.forget(number)
                unused.append(number)
        return [changed, unused]

    def apply(self, changed: list[Any], unused: list[int]) -> None:
        """Takes over the other side's `changes`."""
        for their_number, items in changed:
            entry = self.entries[-their_number]
            fill(entry.container, items)
            entry.known = items_of(entry.container)
        for their_number in unused:
            self.forget(-their_number)
