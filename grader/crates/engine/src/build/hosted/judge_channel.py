"""The line between the tester and the solution, which are processes in two sandboxes.

Only plain values cross it, as JSON. An instance of a subclass crosses as its base, so it loses any
`__eq__` of its own. Every other object stays where it is, and the other side gets a `Handle`.
For test code, `judge_mirror` keeps the identity of mutable containers. The tester trusts nothing
that it reads.
"""

from __future__ import annotations

import builtins
import json
import os
import sys

import judge_mirror

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

MAX_MESSAGE_BYTES = 256 << 20
SCALARS = {type(None), bool, int, float, str}
# Writing a longer integer in decimal is slow, and Python may refuse it.
MAX_DECIMAL_BITS = 2000

BUILDERS: dict[str, Callable[[Any], object]] = {
    "tuple": tuple,
    "set": set,
    "frozenset": frozenset,
    "dict": dict,
    "keys": lambda keys: dict.fromkeys(keys).keys(),
    "range": lambda bounds: range(*bounds),
    "int": lambda digits: int(digits, 16),
    "complex": lambda parts: complex(*parts),
    "bytes": bytes.fromhex,
    "bytearray": bytearray.fromhex,
    "deque": lambda items: __import__("collections").deque(items),
    "Fraction": lambda parts: __import__("fractions").Fraction(*parts),
    "Decimal": lambda text: __import__("decimal").Decimal(text),
    "datetime": lambda text: __import__("datetime").datetime.fromisoformat(text),
    "date": lambda text: __import__("datetime").date.fromisoformat(text),
    "time": lambda text: __import__("datetime").time.fromisoformat(text),
    "timedelta": lambda parts: __import__("datetime").timedelta(*parts),
}
# What each side does for a handle. `Channel.allowed` says which of them it offers.
OPERATIONS: dict[str, Callable[..., object]] = {
    "call": lambda function, arguments, keywords: function(*arguments, **dict(keywords)),
    "getattr": getattr,
    "setattr": setattr,
    "getitem": lambda thing, key: thing[key],
    "setitem": lambda thing, key, value: thing.__setitem__(key, value),
    "bool": bool,
    "str": str,
    "isinstance": isinstance,
    "len": len,
    "iter": iter,
    "next": next,
}


class Handle:
    """Stands for an object of the other side. It equals nothing but itself."""

    _channel: Channel
    _number: int
    _kind: str

    def __init__(self, channel: Channel, number: int, kind: str) -> None:
        vars(self).update(_channel=channel, _number=number, _kind=kind)

    def __call__(self, /, *arguments: object, **keywords: object) -> Any:
        return self._channel.call(self, arguments, keywords)

    def __getattr__(self, name: str) -> Any:
        # Libraries act on special attributes, such as `__array_interface__`.
        if name.startswith("__"):
            raise AttributeError(name)
        return self._channel.ask("getattr", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._channel.ask("setattr", self, name, value)

    def __getitem__(self, key: object) -> Any:
        return self._channel.ask("getitem", self, key)

    def __setitem__(self, key: object, value: object) -> None:
        self._channel.ask("setitem", self, key, value)

    def __bool__(self) -> bool:
        return self._channel.ask("bool", self) is True

    def __str__(self) -> str:
        text = self._channel.ask("str", self)
        return text if isinstance(text, str) else repr(self)

    def __instancecheck__(self, value: object) -> bool:
        return self._channel.ask("isinstance", value, self) is True

    def __len__(self) -> Any:
        return self._channel.ask("len", self)

    def __iter__(self) -> Any:
        return self._channel.ask("iter", self)

    def __next__(self) -> Any:
        return self._channel.ask("next", self)

    def __repr__(self) -> str:
        return f"<{self._kind} object>"


class Channel:
    """One end of the line. While it waits for a reply, it serves the other side's requests."""

    def __init__(self, allowed: dict[str, Callable[..., object]]) -> None:
        """Takes over standard input and output, so that what a program prints is ignored."""
        self.allowed = allowed
        self.reader = open(os.dup(0), "rb")  # noqa: SIM115
        self.writer = open(os.dup(1), "wb")  # noqa: SIM115
        nothing = os.open(os.devnull, os.O_RDWR)
        os.dup2(nothing, 0)
        os.dup2(nothing, 1)
        self.requests = 0
        # What the tests' last call has returned, unless it raised.
        self.last_result: list[object] = []
        self.lent: dict[int, object] = {}
        self.handles: dict[int, Handle] = {}
        self.mirror = judge_mirror.Mirror()
        # Tests that only compare results do without, because it costs time.
        self.keeps_identity = False
        self.decoder = json.JSONDecoder(object_hook=self.decode)
        self.encoder = json.JSONEncoder(check_circular=False, separators=(",", ":"))

    def broken(self, reason: str) -> NoReturn:
        """Ends this process, because the other side has ended or has sent nonsense."""
        os._exit(0)

    def call(self, handle: Handle, arguments: tuple[object, ...], keywords: dict[str, object]) -> Any:
        return self.ask("call", handle, arguments, tuple(keywords.items()))

    def ask(self, operation: str, *arguments: object) -> Any:
        """Has the other side do something, and returns or raises what comes of it."""
        self.requests += 1
        self.send(self.encode_all([operation, *arguments]), [])
        return self.serve()

    def serve(self) -> Any:
        """Serves requests until a reply comes."""
        while True:
            kind, *rest = self.receive()
            given = self.mirror.take_named()
            if kind == "return" and len(rest) == 1:
                return rest[0]
            if kind == "raise" and len(rest) == 4:
                raise rebuilt_error(*(it if isinstance(it, str) else "" for it in rest))
            try:
                result = self.perform(kind, rest)
                reply = ["return", self.encode(result)]
            except Exception as error:  # noqa: BLE001
                reply = ["raise", *described_error(error)]
            self.send(reply, given)

    def perform(self, operation: str, arguments: list[Any]) -> object:
        return self.allowed[operation](*arguments)

    def send(self, message: list[Any], given: list[int]) -> None:
        """Sends a message. `given` has the containers of the request that it answers."""
        line = self.encoder.encode([*self.mirror.changes(self.encode_all, given), *message])
        try:
            self.writer.write(f"{line}\n".encode())
            self.writer.flush()
        except OSError:
            self.broken("ended")

    def receive(self) -> list[Any]:
        line = self.reader.readline(MAX_MESSAGE_BYTES)
        if not line.endswith(b"\n"):
            self.broken("ended" if len(line) < MAX_MESSAGE_BYTES else "returned more than 256 MiB")
        try:
            changed, unused, kind, *rest = self.decoder.decode(line.decode())
            self.mirror.apply(changed, unused)
        except Exception:  # noqa: BLE001
            self.broken("wrote to judge's pipe")
        return [kind if isinstance(kind, str) else "", *rest]

    def encode(self, value: Any) -> Any:
        """Returns a value in a form that JSON has. A dictionary with one key is a tagged value."""
        if isinstance(value, int) and value.bit_length() > MAX_DECIMAL_BITS:
            return {"int": hex(value)}
        if value is None or isinstance(value, (int, float, str)):
            return value
        if self.keeps_identity and isinstance(value, judge_mirror.MUTABLE):
            return {"shared": self.mirror.name(value)}
        if isinstance(value, list):
            return self.encode_all(value)
        if isinstance(value, dict):
            return {"dict": [[self.encode(key), self.encode(item)] for key, item in value.items()]}
        for kind in tuple, set, frozenset:
            if isinstance(value, kind):
                return {kind.__name__: self.encode_all(value)}
        return self.encode_rare(value)

    def encode_all(self, values: Any) -> list[Any]:
        items = list(values)
        kinds = set(map(type, items))
        if kinds == {int} and max(max(items), -min(items)).bit_length() <= MAX_DECIMAL_BITS:
            return items
        if int not in kinds and kinds <= SCALARS:
            return items
        return [self.encode(item) for item in items]

    def encode_rare(self, value: Any) -> Any:
        if isinstance(value, Handle):
            return {"yours": value._number}
        if isinstance(value, (bytes, bytearray)):
            return {"bytes" if isinstance(value, bytes) else "bytearray": value.hex()}
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        if isinstance(value, range):
            return {"range": [value.start, value.stop, value.step]}
        if isinstance(value, type({}.keys())):
            return {"keys": self.encode_all(value)}
        if is_instance(value, "collections", "deque"):
            return {"deque": self.encode_all(value)}
        if is_instance(value, "fractions", "Fraction"):
            return {"Fraction": self.encode_all(value.as_integer_ratio())}
        if is_instance(value, "decimal", "Decimal"):
            return {"Decimal": str(value)}
        for name in "datetime", "date", "time":
            if is_instance(value, "datetime", name) and has_plain_zone(value):
                return {name: value.isoformat()}
        if is_instance(value, "datetime", "timedelta"):
            return {"timedelta": [value.days, value.seconds, value.microseconds]}
        if is_instance(value, "numpy", "generic") and type(value.item()) is not type(value):
            return self.encode(value.item())
        if isinstance(value, type) and getattr(builtins, value.__name__, None) is value:
            return {"type": getattr(value, "__name__", "")}
        self.lent[id(value)] = value
        return {"mine": [id(value), type(value).__name__]}

    def decode(self, tagged: dict[str, Any]) -> object:
        [(tag, content)] = tagged.items()
        if tag == "shared":
            return self.mirror.find(*content)
        if tag == "yours":
            return self.lent[content]
        if tag == "mine":
            number, kind = int(content[0]), "".join(content[1][:100])
            return self.handles.setdefault(number, Handle(self, number, kind))
        if tag == "type":
            return builtin_class(content, object)
        return BUILDERS[tag](content)


def fingerprint(value: object) -> str | None:
    """Returns a hash of a list's text. Only a side that has the right list can know its hash."""
    if not isinstance(value, list):
        return None
    import hashlib

    digest = hashlib.sha256()
    for start in range(0, len(value), 1000):
        digest.update(repr(value[start : start + 1000]).encode())
    return digest.hexdigest()


def is_instance(value: object, module: str, name: str) -> bool:
    """Like `isinstance`, with no import. A module that is not loaded has no instances."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def has_plain_zone(moment: object) -> bool:
    """Returns whether a date or a time has no zone, or a fixed offset. Its text then says it all."""
    zone = getattr(moment, "tzinfo", None)
    return zone is None or is_instance(zone, "datetime", "timezone")


def builtin_class(name: str, base: type) -> type:
    found = getattr(builtins, name, None)
    return found if isinstance(found, type) and issubclass(found, base) else base


def described_error(error: Exception) -> list[str]:
    """Returns an exception's built-in base, its own name, its text, and the line of a failed assert."""
    base = next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
    return [base.__name__, type(error).__name__, str(error)[:1000], failed_assert(error)]


def failed_assert(error: Exception) -> str:
    step = error.__traceback__
    while step and step.tb_next:
        step = step.tb_next
    if not step or not isinstance(error, AssertionError):
        return ""
    import linecache

    return linecache.getline(step.tb_frame.f_code.co_filename, step.tb_lineno).strip()[:1000]


def rebuilt_error(base: str, name: str, text: str, line: str) -> Exception:
    """Returns an exception that the tests can catch by its built-in base."""
    members = {"__init__": BaseException.__init__, "__str__": lambda _: text, "is_foreign": True, "line": line}
    try:
        error: Exception = type(name, (builtin_class(base, Exception),), members)(text)
    except (TypeError, ValueError):
        return rebuilt_error("Exception", "Exception", text, line)
    return error
