"""Judges programs in judge's sandbox.

    >>> import judge
    >>> judge.run("print(int(input()) * 2)", [("21", "42")]).passed
    True

Every function may be called from any thread, and after a fork.
"""

from ._evaluation import Evaluation, evaluate
from ._rewards import trl_reward, verl_reward
from ._running import Result, Tests, run, run_many
from ._service import JudgeError

__all__ = [
    "Evaluation",
    "JudgeError",
    "Result",
    "Tests",
    "evaluate",
    "run",
    "run_many",
    "trl_reward",
    "verl_reward",
]
