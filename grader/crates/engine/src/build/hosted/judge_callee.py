"""The role of a solution whose functions the tester calls. No test is ever in this process."""

from __future__ import annotations

import os
import sys

import judge_channel
import judge_solution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

SIGNAL = sys.modules["_signal"]


def call_within(seconds: float, function: Any, arguments: list[object]) -> object:
    """Calls a function. After this much CPU time, a signal that nothing catches ends the process."""
    SIGNAL.setitimer(SIGNAL.ITIMER_PROF, seconds)
    try:
        return function(*arguments)
    finally:
        SIGNAL.setitimer(SIGNAL.ITIMER_PROF, 0)


def call_for_fingerprint(seconds: float, function: Any, arguments: list[object]) -> object:
    return judge_channel.fingerprint(call_within(seconds, function, arguments))


def call_and_show(function: Any, arguments: list[object], keywords: dict[str, object]) -> object:
    """Calls a function, and also returns the arguments that it could have changed in place."""
    result = function(*arguments, **keywords)
    return [result, [it if isinstance(it, (list, dict, set)) else None for it in arguments]]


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

    def take(names: list[str]) -> dict[str, object]:
        return {name: namespace[name] for name in names if name in namespace}

    allowed: dict[str, Any] = {"load": load, "find": find, "take": take}
    allowed.update(within=call_within, show=call_and_show, fingerprint=call_for_fingerprint)
    channel = judge_channel.Channel({**judge_channel.OPERATIONS, **allowed})
    try:
        channel.serve()
    except SystemExit as exit:
        # A thread of the solution must not keep the process, and so the tester, waiting.
        os._exit(exit.code if isinstance(exit.code, int) else int(exit.code is not None))
