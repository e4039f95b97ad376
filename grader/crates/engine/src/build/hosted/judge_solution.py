"""Loads the solution, under the preamble of a data set.

The arguments are the role, the solution's file, the recursion limit, the preamble, and then the
solution's own. Each word of the preamble is an import: `MODULE`, `MODULE=ALIAS`, `MODULE:NAME` or `MODULE:*`.
"""

from __future__ import annotations

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

# hosted/mod.rs knows this exit code and this text.
DOES_NOT_COMPILE = 86, "it does not compile: "
MAX_INTEGER_DIGITS = 50_000


def load(name: str) -> tuple[CodeType, ModuleType]:
    """Returns the solution's code, and the module of this name in which it is to run."""
    _, _, path, recursion_limit, preamble, *arguments = sys.argv
    sys.argv[:] = [path, *arguments]
    imports = preamble.split()
    with open(path, "rb") as file:
        source = file.read()
    try:
        code = compiled(source, path, may_return=name == "__main__" and bool(imports))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        exit_code, start = DOES_NOT_COMPILE
        line = (getattr(error, "text", None) or "").strip().partition("\n")[0][:100]
        message = f"{start}{type(error).__name__}: {error}{': ' if line else ''}{line}"
        os.write(2, message.encode(errors="replace"))
        os._exit(exit_code)
    module = sys.modules[name] = type(sys)(name)
    module.__file__ = path
    if imports:
        bind(imports, names_in(code), vars(module))
    if int(recursion_limit) > 0:
        sys.setrecursionlimit(int(recursion_limit))
        getattr(sys, "set_int_max_str_digits", int)(MAX_INTEGER_DIGITS)
    return code, module


def compiled(source: bytes, path: str, may_return: bool) -> CodeType:
    """Compiles a source. With `may_return`, a `return` outside any function ends the program.

    The harnesses that have a preamble run a program as a function's body, and APPS's own solutions
    rely on that.
    """
    try:
        return compile(source, path, "exec", dont_inherit=True)
    except SyntaxError as error:
        if not may_return or error.msg != "'return' outside function":
            raise
    import ast

    class Exits(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.expr)):
                return node
            if not isinstance(node, ast.Return):
                return self.generic_visit(node)
            choices = ast.List([node.value or ast.Constant(0), ast.Name("SystemExit", ast.Load())], ast.Load())
            return ast.copy_location(ast.Raise(ast.Subscript(choices, ast.Constant(1), ast.Load()), None), node)

    tree: Any = Exits().visit(ast.parse(source, path))
    code: CodeType = compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)
    return code


def names_in(code: CodeType) -> set[str]:
    names = set(code.co_names)
    for constant in code.co_consts:
        if type(constant) is type(code):
            names |= names_in(constant)
    return names


def bind(imports: list[str], names: set[str], namespace: dict[str, Any]) -> None:
    """Gives the namespace what the imports would, but only the names that the code mentions."""
    takes_all = not names.isdisjoint(("eval", "exec", "globals"))
    for word in imports:
        module_name, _, member = word.partition(":")
        module_name, _, alias = module_name.partition("=")
        if not member:
            if (alias or module_name) in names or (takes_all and not alias):
                namespace[alias or module_name] = __import__(module_name)
        elif member != "*":
            if member in names or takes_all:
                namespace[member] = getattr(__import__(module_name), member)
        elif module_name == "builtins":
            # A solution's own `builtins.input = ...` must still take effect.
            for name in namespace.keys() & vars(builtins).keys():
                if not name.startswith("_"):
                    del namespace[name]
        else:
            members = vars(__import__(module_name))
            exported = members.get("__all__")
            for name in list(members) if takes_all else filter(members.__contains__, names):
                if name in exported if exported is not None else not name.startswith("_"):
                    namespace[name] = members[name]
