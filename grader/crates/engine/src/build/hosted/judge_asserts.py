"""Runs test code, in which the solution's functions are handles.

The plan has the `tests`, the names that the solution `must_define`, and a `context`, which is
trusted code that may define helpers. Built-in names and modules are always the tester's own, so a
solution cannot patch `set` or `math.isclose`. If the asserts are judged one by one, `asserts` has
their line numbers, and `only` is the one that counts.
"""

from __future__ import annotations

import builtins
import sys

import judge_calls
import judge_failure
import judge_solution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    import judge_channel

FILE = judge_failure.FILE
FILE_MAKERS = r"(?<![\w.])(?<!def )open\(|\b(tempfile|pathlib|mkdir|makedirs)\b"
USUAL_ALIASES = {"np": "numpy"}


def own_names(plan: dict[str, Any], names: set[str], namespace: dict[str, Any]) -> None:
    """Gives the namespace the helpers and the modules that the tests use without defining them."""
    context, tests = plan["context"], plan["tests"]
    if any(f"def {name}(" in context or f"import {name}" in context for name in names):
        try:
            exec(context, namespace)
        except IndentationError:
            # A prompt may stop right after the line `def f():`.
            exec(f"{context}\n    pass", namespace)
    standard = getattr(sys, "stdlib_module_names", ("collections", "math", "re", "string", "sys"))
    for name in names:
        if (name in standard or name in USUAL_ALIASES) and f"{name}." in tests:
            namespace[name] = __import__(USUAL_ALIASES.get(name, name))


def run(channel: judge_channel.Channel, plan: dict[str, Any], place: judge_calls.Place) -> None:
    namespace = vars(sys.modules.setdefault("tests", type(sys)("__main__")))
    required = set(plan["must_define"])
    with judge_calls.Trusted("the tests cannot start"):
        code = compile(plan["tests"], FILE, "exec", dont_inherit=True)
        others = judge_solution.names_in(code) - required - vars(builtins).keys()
        own_names(plan, others, namespace)
    wanted = required | (others - namespace.keys())
    for name in required:
        namespace.pop(name, None)
    channel.keeps_identity = True
    channel.ask("load", 0)
    taken = take(channel, wanted)
    if not taken and not required:
        # The tested function can only have the name of a built-in one.
        taken = take(channel, {name for name in judge_solution.names_in(code) if name in vars(builtins) and name[0] != "_"})
    namespace.update(taken)
    offer_as_module(channel, taken)
    requests_before = channel.requests
    # `unittest.main` looks for the tests in this module.
    sys.modules["host"], sys.modules["__main__"] = sys.modules["__main__"], sys.modules["tests"]
    sys.argv[1:] = []
    try:
        execute(with_one_assert(plan) if plan["only"] else code, plan["tests"], namespace)
    except Exception as error:
        line, variables = judge_failure.place_of(error, plan["tests"])
        place.text = f"{judge_calls.cut(line)}: " if line else ""
        is_own = not hasattr(error, "is_foreign")
        if is_own and isinstance(error, AssertionError):
            place.evidence = judge_failure.evidence(line, variables, channel.last_result)
        if is_own and isinstance(error, ImportError):
            raise judge_calls.BrokenTests(f"the tests need a module: {error}") from error
        if isinstance(error, FileNotFoundError) and __import__("re").search(FILE_MAKERS, plan["tests"]):
            raise judge_calls.BrokenTests("the tests and the solution cannot share files") from error
        for name in wanted if is_own and isinstance(error, NameError) else ():
            if str(error) == f"name {name!r} is not defined":
                raise NameError(f"the solution does not define `{name}`") from error
        raise
    if channel.requests == requests_before and taken.keys().isdisjoint(code.co_names):
        raise judge_calls.BrokenTests("the tests ended without using the solution")


def with_one_assert(plan: dict[str, Any]) -> CodeType:
    """Compiles the tests up to the assert that counts. Earlier ones run only for their effects."""
    import ast

    tree = ast.parse(plan["tests"], FILE)
    for body in [tree.body, *(it.body for it in tree.body if isinstance(it, ast.FunctionDef))]:
        for at, statement in enumerate(body):
            if not isinstance(statement, ast.Assert) or statement.lineno not in plan["asserts"]:
                continue
            if statement.lineno != plan["only"]:
                ignored = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
                body[at] = ast.copy_location(ast.Try([statement], [ignored], [], []), statement)
            elif plan["only"] != plan["asserts"][-1]:
                body[at + 1 :] = [it for it in body[at + 1 :] if it.lineno == statement.lineno]
    return compile(ast.fix_missing_locations(tree), FILE, "exec", dont_inherit=True)


def take(channel: judge_channel.Channel, names: set[str]) -> dict[str, Any]:
    """Returns those of the names that the solution defines, and no others."""
    offered = dict(channel.ask("take", tuple(names)))
    return {name: offered[name] for name in names if name in offered}


def offer_as_module(channel: judge_channel.Channel, taken: dict[str, Any]) -> None:
    """Lets the tests write `from solution import f`."""

    def member(name: str) -> Any:
        found = {} if name.startswith("__") else take(channel, {name})
        if not found:
            kind = AttributeError if name.startswith("__") else NameError
            raise kind(f"the solution does not define `{name}`")
        return found[name]

    module = sys.modules["solution"] = type(sys)("solution")
    vars(module).update(taken, __getattr__=member)


def execute(code: CodeType, tests: str, namespace: dict[str, Any]) -> None:
    """Runs the tests, and then each function or class of tests that they define and never call."""
    try:
        exec(code, namespace)
    except SystemExit as exit:
        assert not exit.code, "the tests exited with a failure"
    for name, function in list(namespace.items()):
        if name.startswith("test_") and f"def {name}()" in tests and tests.count(f"{name}(") == 1:
            function()
        elif isinstance(function, type) and f"class {name}" in tests and "unittest.main" not in tests:
            run_class(function, is_unused=name.startswith("Test") and tests.count(name) == 1)


def run_class(kind: Any, is_unused: bool) -> None:
    """Runs a class in the style of unittest or pytest."""
    unittest = sys.modules.get("unittest")
    if unittest and issubclass(kind, unittest.TestCase):
        result = unittest.defaultTestLoader.loadTestsFromTestCase(kind).run(unittest.TestResult())
        for test, trace in result.failures + result.errors:
            raise AssertionError(f"{test.id().rpartition('.')[2]}: {trace.strip().splitlines()[-1]}")
    elif is_unused:
        for name in vars(kind):
            if name.startswith("test"):
                getattr(kind(), name)()
