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


class TesterChannel(judge_channel.Channel):
    """The tester's end of the line. The solution may only call and iterate what it was given."""

    def __init__(self) -> None:
        operations = judge_channel.OPERATIONS
        super().__init__({name: operations[name] for name in ("call", "iter", "next")})
        self.last_call: tuple[object, object] | None = None
        self.place = judge_calls.Place()

    def broken(self, reason: str) -> NoReturn:
        if reason == "ended":
            end(SOLUTION_ENDED, f"{self.place.text}it ended before the tests did")
        end(CRASHED, f"{self.place.text}it {reason}")

    def call(self, handle: judge_channel.Handle, arguments: tuple[Any, ...], keywords: dict[str, object]) -> Any:
        self.last_call = None
        result, afterwards = self.ask("show", handle, list(arguments), keywords)
        for old, new in zip(arguments, afterwards):
            if type(old) is type(new) and isinstance(old, (list, dict, set)) and old != new:
                old.clear()
                old.extend(new) if isinstance(old, list) else old.update(new)
        self.last_call = arguments, result
        return result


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
        except judge_calls.BrokenTests as error:
            end(TESTS_BROKEN, f"{place.text}{error}")
        except AssertionError as error:
            # The line of an assert already shows its message.
            reasons = [str(error)] if str(error) not in place.text else []
            if channel.last_call:
                reasons.append(f"got {judge_calls.short(channel.last_call[1])}")
            end(WRONG, place.text + ("; ".join(reasons) or "an assertion failed"))
        except MemoryError:
            end(OUT_OF_MEMORY, f"{place.text}MemoryError")
        except Exception as error:  # noqa: BLE001
            end(CRASHED, f"{place.text}{type(error).__name__}: {error}")
    end(ACCEPTED)
