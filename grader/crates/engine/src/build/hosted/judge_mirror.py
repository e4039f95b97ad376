"""Keeps the two copies of each mutable container alike, as if both processes had the one object.

A container that crosses the line gets a number, and crosses as that number. Each message also has
the items of every container that is new or has changed. When one side no longer refers to a
container, both forget it. Looking at all that both hold has a budget. When that is spent, a message
looks only at the containers that it names, or that the request which it answers has named.
"""

from __future__ import annotations

import builtins
import collections
import itertools
import operator
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# A subclass comes before its base.
KINDS: dict[str, type] = {
    **{name: getattr(builtins, name) for name in ("list", "set", "bytearray")},
    **{name: getattr(collections, name) for name in ("deque", "Counter", "OrderedDict", "defaultdict")},
    "dict": dict,
}
MUTABLE = tuple(KINDS.values())
# The budget is counted in items. A container itself costs as much as some items, and a new one pays
# for some later looks at it.
FIRST_BUDGET, CONTAINER_COST, PAID_LOOKS = 2_000_000, 20, 5


def items_of(container: Any) -> list[Any]:
    """Returns what a container holds. A dictionary gives its factory, its keys and then its values."""
    if not isinstance(container, dict):
        return list(container)
    factory = container.default_factory if isinstance(container, collections.defaultdict) else None
    return [factory, *container, *container.values()]


def fill(container: Any, items: list[Any]) -> None:
    if isinstance(container, dict):
        middle = len(items) // 2 + 1
        # A loop over the dictionary may be under way, which goes on only if its keys stay.
        if list(container) != items[1:middle]:
            container.clear()
        for key, value in zip(items[1:middle], items[middle:]):
            container[key] = value
        if isinstance(container, collections.defaultdict):
            container.default_factory = items[0]
        return
    container.clear()
    if isinstance(container, set):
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
        # The numbers of the containers that the message which is being read or written names.
        self.named: list[int] = []
        self.budget = FIRST_BUDGET

    def add(self, number: int, container: object) -> None:
        self.entries[number] = Entry(container)
        self.numbers[id(container)] = number

    def forget(self, number: int) -> None:
        del self.numbers[id(self.entries.pop(number).container)]

    def name(self, container: object) -> list[object]:
        """Returns the number, the kind and the greatest length by which a container crosses."""
        if id(container) not in self.numbers:
            self.add(next(self.new_numbers), container)
        number = self.numbers[id(container)]
        self.named.append(number)
        kind = next(kind for kind, base in KINDS.items() if isinstance(container, base))
        return [number, kind, container.maxlen] if isinstance(container, collections.deque) else [number, kind]

    def find(self, their_number: int, kind: str, maxlen: int | None = None) -> object:
        """Returns the container that the other side has named. A new one is empty until `apply`."""
        if their_number > 0 and -their_number not in self.entries:
            self.add(-their_number, collections.deque((), maxlen) if kind == "deque" else KINDS[kind]())
        self.named.append(-their_number)
        return self.entries[-their_number].container

    def take_named(self) -> list[int]:
        named, self.named = self.named, []
        return named

    def name_those_in(self, items: Iterable[Any]) -> None:
        for item in items:
            if id(item) in self.numbers:
                self.named.append(self.numbers[id(item)])
            elif type(item) is tuple:
                self.name_those_in(item)

    def changes(self, encode: Callable[[list[Any]], list[Any]], given: list[int]) -> list[list[Any]]:
        """Returns the items of the containers that have changed, and the numbers to forget."""
        looks_at_all = self.budget > 0
        self.named += self.entries if looks_at_all else given
        changed, checked = [], {}
        # The containers that are met on the way are added to this list.
        for number in self.named:
            if number in checked or number not in self.entries:
                continue
            entry, checked[number] = self.entries[number], True
            items, known = items_of(entry.container), entry.known
            cost = len(items) + CONTAINER_COST
            self.budget += PAID_LOOKS * cost if known is None else -cost * looks_at_all
            if known is None or len(items) != len(known) or not all(map(operator.is_, items, known)):
                entry.known = items
                changed.append([number, encode(items)])
            elif not looks_at_all:
                self.name_those_in(items)
        self.named = []
        unused = []
        for number in checked:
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
