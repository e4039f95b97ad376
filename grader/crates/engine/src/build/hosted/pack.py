"""Compiles the modules of each role of a host into one file, and removes their sources."""

import marshal
import os

# A module comes after those that it imports. The last one has the function `main`.
ROLES = {
    "script": ["judge_solution", "judge_script"],
    "callee": ["judge_solution", "judge_mirror", "judge_channel", "judge_callee"],
    "tester": [
        "judge_solution",
        "judge_mirror",
        "judge_channel",
        "judge_calls",
        "judge_failure",
        "judge_asserts",
        "judge_tester",
    ],
}


def compiled(name: str) -> object:
    with open(f"{name}.py", "rb") as source:
        return compile(source.read(), f"<{name}>", "exec")


for role, names in ROLES.items():
    with open(f"{role}.code", "wb") as file:
        marshal.dump([(name, compiled(name)) for name in names], file)
for name in os.listdir():
    if name.endswith(".py") and name != "host.py":
        os.remove(name)
