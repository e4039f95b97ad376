"""Calls one function of the solution on lists of arguments, and compares what it returns.

In the style `answers`, a test is a pair of arguments and answer. In the style `reference`, it is
only the arguments, and the plan's reference gives the answer.
"""

from __future__ import annotations

import json
import math
import time

import judge_channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any

# A call may take this many times as long as the reference's.
REFERENCE_TIME_FACTOR = 4


class BrokenTests(Exception):
    """The fault lies with the tests, and says nothing of the solution."""


class Trusted:
    """A block of the jury's own code, in which any exception means that the tests are broken."""

    def __init__(self, what: str) -> None:
        self.what = what

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error:
            raise BrokenTests(f"{self.what}: {type(error).__name__}: {error}") from error


class Place:
    """Says which test is running. Its text starts a message."""

    text = ""
    # What the solution gave to an assert that has failed.
    evidence = ""


def cut(text: str) -> str:
    return text if len(text) <= 100 else f"{text[:99]}…"


def short(value: object) -> str:
    return cut(repr(value))


def is_huge(answer: object) -> bool:
    """Returns whether an answer is a list whose text would be too long to cross the line."""
    if not isinstance(answer, list) or len(answer) < 10_000:
        return False
    return len(repr(answer[:100])) * len(answer) // 100 > judge_channel.MAX_MESSAGE_BYTES // 4


def run(channel: judge_channel.Channel, plan: dict[str, Any], lines: Iterable[str], place: Place) -> None:
    read_test = with_answer(plan) if plan["style"] == "answers" else with_reference(plan)
    channel.ask("load", plan["seconds"])
    function = channel.ask("find", plan["function"])
    for number, line in enumerate(lines, plan["first_number"]):
        place.text = f"test {number}: "
        with Trusted("it cannot be used"):
            arguments, answer, seconds, is_right = read_test(line)
        if is_huge(answer):
            is_same = channel.ask("fingerprint", seconds, function, arguments) == judge_channel.fingerprint(answer)
            assert is_same, f"it did not return the right list of {len(answer)} items"
            continue
        result = channel.ask("within", seconds, function, arguments)
        if not is_right(result):
            call = f"{plan['function']}({short(arguments)[1:].removesuffix(']')})"
            raise AssertionError(f"{call} returned {short(result)}, expected {short(answer)}")


if TYPE_CHECKING:
    # A test's arguments, its answer, its time limit, and what decides on a result.
    Test = tuple[list[Any], Any, float, Callable[[Any], bool]]


def with_answer(plan: dict[str, Any]) -> Callable[[str], Test]:
    def read(line: str) -> Test:
        arguments, answer = json.loads(line)
        answers = [answer]
        if plan["is_lenient"]:
            arguments[:1] = map(with_integer_keys, arguments[:1])
            if isinstance(answer, list) and len(answer) == 1:
                answers.append(answer[0])
            answers += map(with_integer_keys, list(answers))
        return arguments, answer, plan["seconds"], lambda result: any(it in answers for it in forms(result))

    def forms(result: Any) -> list[Any]:
        """Returns the result with a tuple as a list. The lenient rule goes one level deeper."""
        result = list(result) if isinstance(result, tuple) else result
        if plan["is_lenient"] and isinstance(result, list):
            return [result, [list(it) if isinstance(it, tuple) else it for it in result]]
        return [result]

    return read


def with_integer_keys(value: Any) -> Any:
    """JSON has only texts for keys, so a dictionary whose keys all read as integers had integers."""
    try:
        return {int(key): item for key, item in value.items()}
    except (AttributeError, ValueError):
        return value


def with_reference(plan: dict[str, Any]) -> Callable[[str], Test]:
    namespace: dict[str, Any] = {}
    with Trusted("the reference cannot be loaded"):
        exec(plan["reference"], namespace)
        reference = namespace[plan["function"]]
    first_shape, other_shape = plan["shapes"]

    def read_arguments(line: str) -> list[Any]:
        return [shaped(it, other_shape if at else first_shape) for at, it in enumerate(json.loads(line))]

    def read(line: str) -> Test:
        # The reference may change its arguments, so it gets a copy of its own.
        own_arguments, arguments = read_arguments(line), read_arguments(line)
        started = time.thread_time()
        answer = reference(*own_arguments)
        seconds = max(plan["seconds"], REFERENCE_TIME_FACTOR * (time.thread_time() - started))
        return arguments, answer, seconds, lambda result: matches(plan, arguments, result, answer)

    return read


def shaped(value: Any, shape: str) -> Any:
    """Gives an argument the types that JSON lacks. Each letter of the shape is for one level."""
    letter, rest = shape[:1], shape[1:]
    if letter == "*" and isinstance(value, list):
        return tuple(shaped(item, shape) for item in value)
    if letter == "T" or (letter == "t" and isinstance(value, list)):
        return tuple(shaped(item, rest) for item in value)
    if letter == "L":
        return [shaped(item, rest) for item in value]
    if letter == "D":
        return {key: shaped(item, rest) for key, item in value.items()}
    if letter == "S":
        return set(value) if isinstance(value, list) and value else {}
    return {"C": complex, "F": float}[letter](value) if letter in ("C", "F") else value


def matches(plan: dict[str, Any], arguments: list[Any], result: Any, answer: Any) -> bool:
    rule, tolerance = plan["rule"], plan["tolerance"]
    try:
        if rule == "set":
            return set(result) == set(answer)
        if rule == "presence":
            return (result if isinstance(result, bool) else result is not None) == (answer is not None)
        if rule == "root":
            value = sum(factor * math.pow(result, power) for power, factor in enumerate(arguments[0]))
            return bool(abs(value) <= tolerance)
        if result == answer or (rule in SECOND_ANSWERS and result == SECOND_ANSWERS[rule](*arguments)):
            return True
        if not tolerance and is_real(answer):
            tolerance = 1e-6
        return tolerance > 0 and type(result) is type(answer) and is_close(result, answer, tolerance)
    except (TypeError, OverflowError, ValueError):
        return False


def is_real(value: Any) -> bool:
    items = value if isinstance(value, (list, tuple)) and value else [value]
    return all(isinstance(item, float) for item in items)


def is_close(result: Any, answer: Any, tolerance: float) -> bool:
    if isinstance(answer, (list, tuple)):
        is_as_long = isinstance(result, (list, tuple)) and len(result) == len(answer)
        return is_as_long and all(is_close(*pair, tolerance) for pair in zip(result, answer))
    if result == answer:
        return True
    return abs(answer) != math.inf and bool(abs(result - answer) <= tolerance + 1e-7 * abs(answer))


def pyramid_area(edge: float, height: float) -> int:
    """The surface of a square pyramid, if the height is that of its apex."""
    return round(edge**2 + 2 * edge * math.sqrt((edge / 2) ** 2 + height**2))


def padded_digit_distance(one: int, other: int) -> int:
    """The sum of the differences of two numbers' digits, if the shorter has leading zeros."""
    width = len(str(max(one, other)))
    return sum(abs(ord(a) - ord(b)) for a, b in zip(f"{one:0{width}}", f"{other:0{width}}"))


# These tasks can be read in a second way, whose answer counts too.
SECOND_ANSWERS: dict[str, Callable[..., int]] = {"pyramid": pyramid_area, "digits": padded_digit_distance}
