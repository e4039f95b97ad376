"""Uses the Python module as a trainer would. `.ci/run` runs this against the installed wheel."""

import datetime
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import judge

DOUBLE = "print(int(input()) * 2)"
PAIRS = [("1", "2"), ("21", "42")]
ROW = {
    "task_id": "t/0",
    "prompt": "def double(n):\n",
    "entry_point": "double",
    "test": "def check(f):\n    assert f(2) == 4\n",
    "date": datetime.date(2024, 1, 1),
}


def verdict_for(number):
    return judge.run(f"print({number})", [("", str(number - number % 2))]).verdict


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for task in tasks for child in task.read_text().split()]


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ")[-1].startswith("Z")
    except (FileNotFoundError, ProcessLookupError):
        return True


def ends_soon(pid):
    return any(has_ended(pid) or time.sleep(0.05) for _ in range(400))


class Running(unittest.TestCase):
    def test_every_form_of_tests(self):
        self.assertTrue(judge.run(DOUBLE, PAIRS))
        self.assertTrue(judge.run(DOUBLE, [{"input": "1", "output": "2"}]))
        self.assertTrue(judge.run("def f(): return 1", "assert f() == 1"))
        self.assertTrue(judge.run("def f(): return 1", ["assert f()", "assert f() < 2"]))
        self.assertTrue(judge.run("    return 2 * n", ROW))
        self.assertTrue(judge.run('#include <stdio.h>\nint main() { puts("2"); }', PAIRS[:1], language="c"))

    def test_no_form_of_tests_passes_a_wrong_program(self):
        for tests in [
            '["assert max() == 1"]',
            "from solution import max\ndef test_it():\n    assert max() == 1",
            "class TestIt:\n    def test_it(self):\n        assert max() == 1",
            "import unittest\nclass It(unittest.TestCase):\n    def test_it(self):\n        self.assertEqual(max(), 1)",
        ]:
            results = judge.run_many((f"def max(): return {n}", tests) for n in (1, 0))
            self.assertEqual([it.verdict for it in results], ["AC", "WA"], tests)
        self.assertEqual(judge.run("print(0)", '[{"input": "1", "output": "2"}]').verdict, "WA")
        for tests in "", "def check(candidate):\n    assert candidate()", "async def test_f():\n    assert f()":
            self.assertEqual(judge.run("def f(): return 0", tests).verdict, "JE", tests)
        self.assertRaises(judge.JudgeError, judge.run, "", "42")

    def test_a_failure_says_where(self):
        result = judge.run("print(2)", [*PAIRS, ("1", "2")], fail_fast=False)
        self.assertFalse(result)
        self.assertEqual((result.verdict, result.case, result.cases, result.passed_cases), ("WA", "2", 3, 2))
        self.assertIn("42", result.message)

    def test_each_assert_of_a_list_counts(self):
        result = judge.run("f = abs", ["assert f(1) == 1", "assert f(2) == 0", "assert f(3) == 3"], fail_fast=False)
        self.assertEqual((result.cases, result.passed_cases), (3, 2))

    def test_programs_run_in_this_interpreter(self):
        result = judge.run("import sys\ndef f(): return sys.prefix", f"assert f() == {sys.prefix!r}")
        self.assertTrue(result, result.message)

    def test_limits(self):
        self.assertEqual(judge.run("for _ in range(10**10): pass", PAIRS, time_limit=0.1).verdict, "TLE")
        self.assertEqual(judge.run("x = b'1' * (200 << 20)", PAIRS, memory_limit=64).verdict, "MLE")

    def test_bad_input_is_an_error_and_the_next_call_works(self):
        for tests, options in [({"x": 1}, {}), (("1", "2"), {}), (PAIRS, {"language": "x"}), (PAIRS, {"time_limit": -1})]:
            with self.assertRaises(judge.JudgeError):
                judge.run(DOUBLE, tests, **options)
        self.assertTrue(judge.run(DOUBLE + " # \ud800", PAIRS))
        self.assertEqual(judge.run(DOUBLE, []).verdict, "SKIP")

    def test_a_batch_longer_than_the_queue_keeps_its_order(self):
        results = judge.run_many((f"print({n % 3})", [("", "0")]) for n in range(600))
        self.assertEqual([it.passed for it in results], [True, False, False] * 200)

    def test_evaluate_takes_rows(self):
        samples = [{"task_id": "t/0", "completion": f"    return n * {n}"} for n in (2, 3)]
        evaluation = judge.evaluate([ROW], samples, k=[1, 2])
        self.assertEqual(evaluation.pass_at_k, {1: 0.5, 2: 1.0})
        self.assertEqual([it.verdict for it in evaluation.results], ["AC", "WA"])
        by_id = judge.evaluate({"t/0": ROW}, samples, k=1)
        self.assertEqual((by_id.pass_at_k, by_id.results[1].task_id), ({1: 0.5}, "t/0"))
        with self.assertWarnsRegex(UserWarning, "own `canonical_solution`"):
            judge.evaluate([ROW], [{**ROW, "canonical_solution": "", "prediction": ""}])
        with self.assertRaisesRegex(judge.JudgeError, "^samples:1: .*`other`"):
            judge.evaluate([ROW], [{"task_id": "other", "completion": ""}])


class Rewards(unittest.TestCase):
    def test_verl(self):
        truth = json.dumps({"inputs": ["1\n", "2\n"], "outputs": ["2\n", "4\n"]})
        reply = f"First:\n```python\nprint(2)\n```\nBetter:\n```python\n{DOUBLE}\n```"
        self.assertEqual(judge.verl_reward(data_source="apps", solution_str=reply, ground_truth=truth), 1.0)
        self.assertEqual(judge.verl_reward("apps", "print(2)", truth, {}), 0.0)
        with self.assertRaisesRegex(judge.JudgeError, "no tests"):
            judge.verl_reward("apps", DOUBLE, {"inputs": [], "outputs": []})

    def test_trl(self):
        chat = [[{"role": "assistant", "content": text}] for text in (DOUBLE, "no idea", DOUBLE)]
        with self.assertWarnsRegex(UserWarning, "no tests"):
            rewards = judge.trl_reward(prompts=["p"] * 3, completions=chat, tests=[PAIRS, PAIRS, []], trainer_state=object())
        self.assertEqual(rewards, [1.0, 0.0, None])
        self.assertEqual(judge.trl_reward(["f = abs"], test_list=[["assert f(-1) == 1"]]), [1.0])
        row = {"entry_point": ["double"], "test": [ROW["test"]]}
        self.assertEqual(judge.trl_reward(["    return 2 * n"], prompts=[ROW["prompt"]], **row), [1.0])
        self.assertEqual(judge.trl_reward(["double = lambda n: 4"], prompts=["Write def double."], **row), [1.0])


class Processes(unittest.TestCase):
    def test_threads_share_one_judge(self):
        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(verdict_for, range(40))), ["AC", "WA"] * 20)
        self.assertEqual(len(children_of(os.getpid())), 1)

    def test_forks_get_their_own(self):
        with ThreadPoolExecutor(1) as threads:
            busy = threads.map(verdict_for, range(40))
            with multiprocessing.get_context("fork").Pool(2) as pool:
                self.assertEqual(pool.map_async(verdict_for, range(8)).get(120), ["AC", "WA"] * 4)
            self.assertEqual(list(busy), ["AC", "WA"] * 20)

    def test_a_killed_judge_is_replaced(self):
        judge.run(DOUBLE, PAIRS)
        old = judge._service.service()
        os.kill(old.process.pid, signal.SIGKILL)
        old.reader.join(60)
        self.assertTrue(judge.run(DOUBLE, PAIRS))

    def test_an_interrupted_batch_stops(self):
        def jobs():
            yield "import time; time.sleep(5)", PAIRS
            raise KeyboardInterrupt

        self.assertRaises(KeyboardInterrupt, judge.run_many, jobs())
        self.assertEqual(children_of(os.getpid()), [])
        self.assertTrue(judge.run(DOUBLE, PAIRS))

    def test_nothing_outlives_python(self):
        script = "import judge; judge.run('', [('', '')]); print(flush=True); input()"
        for is_killed in False, True:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            with subprocess.Popen([sys.executable, "-c", script], **pipes) as python:
                python.stdout.readline()
                [service] = children_of(python.pid)
                family = [service, *children_of(service)]
                python.kill() if is_killed else python.communicate(b"\n", 60)
            self.assertTrue(all(map(ends_soon, family)))


if __name__ == "__main__":
    unittest.main()
