"""The role of a solution whose functions the tester calls. No test is ever in this process."""

from __future__ import annotations

import io
import os
import sys
from time import process_time

import judge_channel
import judge_solution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SIGNAL = sys.modules["_signal"]
# The kernel's timer counts sampled ticks, and under heavy load it has fired a fifth early. So it
# only stops a call that goes on and on, and the exact clock decides on the others.
TIMER_FACTOR = 1.5
LOOPS: list[Any] = []


def call_within(seconds: float, function: Any, arguments: list[object]) -> object:
    """Calls a function. Past this much CPU time, unless it is 0, an uncaught signal ends the process."""
    deadline = process_time() + seconds
    SIGNAL.setitimer(SIGNAL.ITIMER_PROF, TIMER_FACTOR * seconds)
    try:
        return function(*arguments)
    finally:
        SIGNAL.setitimer(SIGNAL.ITIMER_PROF, 0)
        if seconds and process_time() > deadline:
            os.kill(os.getpid(), SIGNAL.SIGPROF)


def call_for_fingerprint(seconds: float, function: Any, arguments: list[object]) -> object:
    return judge_channel.fingerprint(call_within(seconds, function, arguments))


def with_output(writers: tuple[tuple[str, Any], ...], operation: Any, *arguments: object) -> object:
    """Does an operation, and gives each writer what was printed to the stream of its name."""
    streams = [(name, write, getattr(sys, name), io.StringIO()) for name, write in writers]
    for name, _, _, buffer in streams:
        setattr(sys, name, buffer)
    try:
        return operation(*arguments)
    finally:
        for name, write, usual, buffer in streams:
            setattr(sys, name, usual)
            write(buffer.getvalue())


def finish(coroutine: Any) -> object:
    """Runs a coroutine to its end. All share one loop, as they would in the tests."""
    if not LOOPS:
        LOOPS.append(__import__("asyncio").new_event_loop())
    return LOOPS[0].run_until_complete(coroutine)


def main() -> None:
    code, module = judge_solution.load("solution")
    namespace = vars(module)

    def load(seconds: float) -> None:
        call_within(seconds, exec, [code, namespace])

    def find(name: str) -> object:
        """Returns the method of `Solution` with this name, or else the function."""
        if hasattr(namespace.get("Solution"), name):
            return getattr(namespace["Solution"](), name)
        if name not in namespace:
            raise NameError(f"the solution does not define `{name}`")
        return namespace[name]

    def take(names: tuple[str, ...]) -> object:
        """Returns pairs of a name and its value. Only test code asks for these."""
        channel.keeps_identity = True
        return tuple((name, namespace[name]) for name in names if name in namespace)

    def printing(writers: tuple[tuple[str, Any], ...], operation: str, *arguments: object) -> object:
        return with_output(writers, channel.allowed[operation], *arguments)

    allowed: dict[str, Any] = {"load": load, "find": find, "take": take, "printing": printing}
    allowed.update(within=call_within, finish=finish, fingerprint=call_for_fingerprint)
    channel = judge_channel.Channel({**judge_channel.OPERATIONS, **allowed})
    try:
        channel.serve()
    except SystemExit as exit:
        # A thread of the solution must not keep the process, and so the tester, waiting.
        os._exit(exit.code if isinstance(exit.code, int) else int(exit.code is not None))
