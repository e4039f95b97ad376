"""The role of the jury's program that tests a solution's functions.

The file `input` has a line of JSON that says how, and then one line for each test. The exit code
is the verdict, and standard error has the message. judging/tested.rs reads both.
"""

from __future__ import annotations

import json
import os
import sys

import judge_asserts
import judge_calls
import judge_channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

ACCEPTED, WRONG, CRASHED, OUT_OF_MEMORY, SOLUTION_ENDED, TESTS_BROKEN = 0, 10, 11, 12, 13, 14
MESSAGES = os.dup(2)


def end(verdict: int, message: str = "") -> NoReturn:
    """Ends the process in a way that no `except` of the tests can stop."""
    os.write(MESSAGES, message[:2000].encode(errors="replace"))
    os._exit(verdict)


def is_of_tests(kind: type) -> bool:
    return kind.__module__ == "__main__" or kind is type(sys.implementation)


def is_open(thing: object, name: str) -> bool:
    """Returns whether the solution may have an attribute: the tests' own code must have made it.

    Any other might lead to a frame or a module, and so to the tests themselves.
    """
    if name.startswith("__") or not is_of_tests(type(thing)):
        return False
    kinds = type(thing).__mro__[:-1]
    owners = [kind for kind in kinds if name in vars(kind)]
    # Any of its classes may have made an attribute of the instance.
    return all(map(is_of_tests, owners[:1] or kinds))


class TesterChannel(judge_channel.Channel):
    """The tester's end of the line. The solution may only use the objects that it was given."""

    def __init__(self) -> None:
        super().__init__(judge_channel.OPERATIONS)
        self.place = judge_calls.Place()
        self.streams = {"stdout": sys.stdout, "stderr": sys.stderr}
        # What judge could not do for the tests. A failure after that may not be the solution's.
        self.limit = ""

    def perform(self, operation: str, arguments: list[Any]) -> object:
        # With a built-in class such as `type`, the solution could make an object of its own here.
        if operation not in self.allowed or id(arguments[0]) not in self.lent:
            raise TypeError("the tests have not given this to the solution")
        if operation in ("getattr", "setattr"):
            self.guard(arguments[0], arguments[1], is_change=operation == "setattr")
        result = super().perform(operation, arguments)
        if type(result).__name__ == "coroutine":
            self.limit = "the solution cannot await a coroutine of the tests"
        return result

    def guard(self, thing: object, name: str, is_change: bool) -> None:
        kind = type(thing)
        if is_open(thing, name):
            if not (is_change and callable(getattr(kind, name, None))):
                return
        elif kind.__module__ != "builtins" and not name.startswith("_") and hasattr(thing, name):
            self.limit = f"the solution cannot use the attributes of a `{kind.__name__}` that the tests made"
        raise AttributeError(f"{kind.__name__!r} object has no attribute {name!r} that the solution may use")

    def broken(self, reason: str) -> NoReturn:
        if reason == "ended":
            end(SOLUTION_ENDED, f"{self.place.text}it ended before the tests did")
        end(CRASHED, f"{self.place.text}it {reason}")

    def call(self, handle: judge_channel.Handle, arguments: tuple[Any, ...], keywords: dict[str, object]) -> Any:
        result = self.run("call", handle, arguments, tuple(keywords.items()))
        is_coroutine = isinstance(result, judge_channel.Handle) and result._kind == "coroutine"
        return self.awaited(result) if is_coroutine else result

    async def awaited(self, coroutine: judge_channel.Handle) -> Any:
        return self.run("finish", coroutine)

    def run(self, *request: Any) -> Any:
        """Runs code of the solution. What it prints goes to the streams that the tests have replaced."""
        replaced = [name for name, usual in self.streams.items() if getattr(sys, name) is not usual]
        if replaced:
            request = ("printing", tuple((name, writer(name)) for name in replaced), *request)
        self.last_result = []
        self.last_result = [self.ask(*request)]
        return self.last_result[0]


def writer(name: str) -> object:
    stream = getattr(sys, name)

    def write(text: str) -> None:
        if text:
            stream.write(text)

    return write


def failure(error: Exception, place: judge_calls.Place) -> tuple[int, str]:
    """Returns the verdict and the message for an exception that has ended the tests."""
    if isinstance(error, judge_calls.BrokenTests):
        return TESTS_BROKEN, str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY, "MemoryError"
    if not isinstance(error, AssertionError):
        return CRASHED, f"{type(error).__name__}: {error}"
    own_line = getattr(error, "line", "")
    if own_line:
        return WRONG, f"the solution's own check failed: {judge_calls.cut(own_line)}"
    # The line of an assert already shows its message.
    reasons = [str(error) if str(error) not in place.text else "", place.evidence]
    return WRONG, "; ".join(filter(None, reasons)) or "an assertion failed"


def main() -> None:
    channel = TesterChannel()
    os.dup2(1, 2)
    sys.setrecursionlimit(10_000)
    getattr(sys, "set_int_max_str_digits", int)(0)
    with open("input", encoding="utf-8", newline="\n") as lines:
        plan = json.loads(lines.readline())
        place = channel.place
        try:
            if plan["style"] == "asserts":
                judge_asserts.run(channel, plan, place)
            else:
                judge_calls.run(channel, plan, lines, place)
        except Exception as error:  # noqa: BLE001
            verdict, message = (TESTS_BROKEN, channel.limit) if channel.limit else failure(error, place)
            end(verdict, place.text + message)
    end(ACCEPTED)
