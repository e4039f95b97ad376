"""The role of a whole program, which reads standard input."""

from __future__ import annotations

import os
import sys

import judge_solution

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import TracebackType

# CPython would clear the module of the running script if nothing held it.
HOST = sys.modules["__main__"]


def main() -> None:
    code, module = judge_solution.load("__main__")
    sys.path[0] = os.getcwd()

    def show(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        """Prints a traceback without the host's frames."""
        while trace and trace.tb_frame.f_code is not code:
            trace = trace.tb_next
        sys.__excepthook__(kind, error.with_traceback(trace), trace)

    sys.excepthook = show
    exec(code, vars(module))
