"""The baseline: it judges samples as the usual harnesses do, with no sandbox, on two threads.

For each sample it starts a `multiprocessing` manager for the result, and forks a process that runs
all of the sample's tests. It prints how many samples pass.
"""

import contextlib
import io
import json
import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any


def passes(task: dict[str, Any], program: str) -> bool:
    if "test" in task:
        exec(f"{task['prompt']}{program}\n{task['test']}\ncheck(f)", {})  # noqa: S102
        return True
    code = compile(program, "sample", "exec")
    for test in json.loads(task["public_test_cases"]):
        sys.stdin = io.StringIO(test["input"])
        with contextlib.redirect_stdout(io.StringIO()) as output:
            exec(code, {})  # noqa: S102
        if output.getvalue().strip() != test["output"].strip():
            return False
    return True


def judge(task: dict[str, Any], program: str) -> bool:
    context = multiprocessing.get_context("fork")
    with context.Manager() as manager:
        results = manager.list()
        process = context.Process(target=lambda: results.append(passes(task, program)))
        process.start()
        process.join(10)
        return list(results) == [True]


def records(path: str) -> list[Any]:
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


tasks, samples = records(sys.argv[1]), records(sys.argv[2])
with ThreadPoolExecutor(2) as pool:
    print(sum(pool.map(lambda sample: judge(tasks[sample["task_id"]], sample["completion"]), samples)))
