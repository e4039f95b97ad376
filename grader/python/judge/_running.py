"""Judges one program, or a batch."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

from ._service import JudgeError, service

#: A task of a data set, Python code with asserts, or pairs of input and output.
Tests = Union[Mapping[str, Any], str, Sequence[Union[Sequence[str], Mapping[str, Any]]]]


@dataclasses.dataclass(frozen=True)
class Result:
    """What a program has got. The fields are those of a line of `judge eval --out`."""

    passed: bool
    verdict: str
    message: str
    case: str | None
    cases: int
    passed_cases: int
    cpu_ms: float
    memory_bytes: int
    base_passed: bool | None = None
    #: Only `evaluate` gives this.
    task_id: str | int | None = None

    def __bool__(self) -> bool:
        """Makes `if judge.run(...)` mean what it seems to."""
        return self.passed


def result_of(line: Mapping[str, Any]) -> Result:
    return Result(**{it.name: line[it.name] for it in dataclasses.fields(Result) if it.name in line})


def json_of(row: Mapping[str, Any]) -> str:
    """Returns a row as JSON. One from `datasets` or pandas may have dates and arrays."""
    return json.dumps(dict(row), default=lambda it: it.tolist() if hasattr(it, "tolist") else str(it))


def task_of(tests: Tests) -> str:
    if isinstance(tests, str):
        try:
            tests = json.loads(tests)
        except ValueError:
            return json_of({"test": tests})
    if isinstance(tests, (str, bytes)) or not isinstance(tests, Iterable):
        raise JudgeError(f"the tests must be a task, code with asserts or a list, and not {tests!r:.40}")
    if isinstance(tests, Mapping):
        return json_of(tests)
    items: list[Any] = list(tests)
    if items and all(isinstance(item, str) for item in items):
        if not all("assert" in item for item in items):
            raise JudgeError("each of the tests must be an assert, or a pair of input and output")
        return json_of({"test": "\n".join(items)})
    cases = [dict(it) if isinstance(it, Mapping) else dict(zip(("input", "output"), it)) for it in items]
    return json_of({"cases": cases})


def run_many(
    jobs: Iterable[tuple[str, Tests]],
    *,
    language: str | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    fail_fast: bool = True,
) -> list[Result]:
    """Judges pairs of a program and its tests on all cores, and returns the results in order.

    The options are those of `run`.
    """
    judge = service()
    options = {
        "time_limit": None if time_limit is None else f"{float(time_limit):f}s",
        "memory_limit": None if memory_limit is None else f"{memory_limit}MiB",
        "fail_fast": bool(fail_fast),
    }
    futures = []
    try:
        for program, tests in jobs:
            if not isinstance(program, str):
                raise TypeError(f"a program must be a str, and not {type(program).__name__}")
            # A model may write half of a surrogate pair, which UTF-8 does not have.
            text = program.encode(errors="replace").decode()
            sample = {"text": text, "is_whole": False, "language": None if language is None else str(language)}
            futures.append(judge.submit({"task": task_of(tests), "sample": sample, **options}))
        for number, future in enumerate(futures):
            if len(futures) > 1 and future.exception():
                raise JudgeError(f"the job at index {number}: {future.exception()}")
        return [result_of(future.result()) for future in futures]
    except KeyboardInterrupt:
        judge.abandon(futures)
        raise


def run(
    program: str,
    tests: Tests,
    *,
    language: str | None = None,
    time_limit: float | None = None,
    memory_limit: int | None = None,
    fail_fast: bool = True,
) -> Result:
    """Judges a program, or a model's reply that has one between Markdown fences.

    `language` is a name such as `cpp`; by default the fence or the code tells it. `time_limit` is
    the CPU time of each test in seconds, and `memory_limit` is in MiB. With `fail_fast`, the tests
    after the first failure are skipped. Tests that cannot be read raise `JudgeError`.
    """
    return run_many(
        [(program, tests)],
        language=language,
        time_limit=time_limit,
        memory_limit=memory_limit,
        fail_fast=fail_fast,
    )[0]
