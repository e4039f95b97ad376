"""Says where test code has failed, and what it had got from the solution."""

from __future__ import annotations

import re

import judge_calls
import judge_channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FILE = "<tests>"
# With this flag, `compile` gives a tree. Importing `ast` would take longer than most samples do.
ONLY_AST = 0x400


def place_of(error: BaseException, tests: str) -> tuple[str, dict[str, Any]]:
    """Returns the innermost line of the tests that an exception has passed, and its variables."""
    line, variables, step = "", {}, error.__traceback__
    while step:
        frame = step.tb_frame
        if frame.f_code.co_filename == FILE:
            line, variables = tests.split("\n")[step.tb_lineno - 1], {**frame.f_globals, **frame.f_locals}
        step = step.tb_next
    return line.strip(), variables


def evidence(line: str, variables: dict[str, Any], last_result: list[object]) -> str:
    """Returns `got` with the left side of a failed assert, or else what the last call returned."""
    try:
        tree: Any = compile(line, FILE, "exec", ONLY_AST)
        test = tree.body[0].test
    except (SyntaxError, AttributeError, IndexError):
        test = None
    left: Any = getattr(test, "left", test) if hasattr(test, "comparators") else test
    if getattr(left, "id", None) in variables:
        return f"got {judge_calls.short(variables[left.id])}"
    if not last_result:
        return ""
    function: Any = getattr(left, "func", None)
    owner = variables.get(getattr(getattr(function, "value", function), "id", ""))
    # Only a call of the solution is known, and only if no other call has followed it.
    is_left = isinstance(owner, judge_channel.Handle) and not re.search(rb"\w\(", line.encode()[left.end_col_offset :])
    return f"{'got' if is_left else 'the last call returned'} {judge_calls.short(last_result[0])}"
