"""Reward functions, in the forms that trainers take. A program gets 1 if it passes all its tests."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from ._running import Result, Tests, run, run_many
from ._service import JudgeError

# The columns that may hold a row's tests. The first that is there counts.
TEST_COLUMNS = ("ground_truth", "test_cases", "tests")
# TRL passes these beside the columns of the data set.
TRAINER_LISTS = ("prompts", "completion_ids", "completions_ids")


def reward_of(result: Result) -> float | None:
    return None if result.verdict in ("JE", "SKIP") else float(result.passed)


def is_code(prompt: object) -> bool:
    """Returns whether a prompt is the start of a function, and not a chat or an instruction."""
    try:
        return isinstance(prompt, str) and "def " in prompt and bool(ast.parse(f"{prompt}\n    pass"))
    except (SyntaxError, ValueError):
        return False


def verl_reward(
    data_source: object, solution_str: str, ground_truth: Tests, extra_info: object = None, **_: object
) -> float:
    """Takes the place of verl's `compute_score`. It raises `JudgeError` if judge cannot decide."""
    result = run(solution_str, ground_truth, language="python")
    reward = reward_of(result)
    if reward is None:
        raise JudgeError(result.message)
    return reward


def trl_reward(completions: Sequence[str | Sequence[Mapping[str, Any]]], **columns: Any) -> list[float | None]:
    """Is one of the `reward_funcs` of a TRL trainer. Where judge cannot decide, it warns and gives None.

    The tests are in the column `ground_truth`, `test_cases` or `tests`, or else the row is a task.
    """
    lists = {
        name: values
        for name, values in columns.items()
        if isinstance(values, (list, tuple)) and len(values) == len(completions) and name not in TRAINER_LISTS
    }
    if not lists:
        raise JudgeError(f"the data set needs its tests in one of the columns {', '.join(TEST_COLUMNS)}")
    if "entry_point" in lists and "prompts" in columns:
        lists["prompt"] = [prompt if is_code(prompt) else "" for prompt in columns["prompts"]]
    column = next((name for name in TEST_COLUMNS if name in lists), None)
    jobs = [
        (
            completion if isinstance(completion, str) else completion[-1].get("content") or "",
            lists[column][row] if column else {name: values[row] for name, values in lists.items()},
        )
        for row, completion in enumerate(completions)
    ]
    results = run_many(jobs, language="python")
    for reason in sorted({it.message for it in results if reward_of(it) is None}):
        warnings.warn(f"judge gives no reward: {reason}", stacklevel=2)
    return [reward_of(result) for result in results]
