"""The role of a whole program, which reads standard input."""

import sys

import judge_solution

# CPython would clear the module of the running script if nothing held it.
HOST = sys.modules["__main__"]


def main() -> None:
    code, module = judge_solution.load("__main__")
    exec(code, vars(module))
