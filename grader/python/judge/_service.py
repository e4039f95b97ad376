"""Keeps one judge process for this Python process, and exchanges lines of JSON with it.

judge ends when its input does. Only this process holds that pipe, so nothing outlives it.
"""

from __future__ import annotations

import atexit
import functools
import importlib.metadata
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import Future
from typing import Any

# The environment variables that stand for judge's flags.
FLAGS = {"JUDGE_JOBS": "--jobs", "JUDGE_SANDBOX": "--sandbox"}


class JudgeError(Exception):
    """The tests cannot be used, or judge cannot work. This says nothing of the program."""


@functools.cache
def executable() -> str:
    """Returns the judge that came in the wheel. Outside a wheel, it is the one on the PATH."""
    for wheel in importlib.metadata.distributions(name="judge"):
        # `pip install --target` moves the executable without changing the record of it.
        recorded = [str(file) for file in wheel.files or [] if file.name == "judge"]
        for path in map(str, map(wheel.locate_file, ["bin/judge", *recorded])):
            if os.path.isfile(path):
                return path
    found = shutil.which("judge")
    if not found:
        raise JudgeError("the executable `judge` is missing; install the wheel again")
    return found


def command(*arguments: str) -> list[str]:
    flags = [f"{flag}={os.environ[name]}" for name, flag in FLAGS.items() if os.environ.get(name)]
    return [executable(), *arguments, *flags]


def environment() -> dict[str, str]:
    """Returns judge's variables. Programs run in this interpreter, unless it is embedded in another."""
    is_python = os.path.basename(sys.executable or "").startswith("python")
    return {**os.environ, **({"JUDGE_INTERNAL_PYTHON": sys.executable} if is_python else {})}


def failure(stderr: bytes, exit_code: int) -> JudgeError:
    message = stderr.decode(errors="replace").strip().removeprefix("error: ")
    return JudgeError(message or f"judge ended with status {exit_code}")


class Service:
    """One judge process. Its pipes are bare descriptors, which have no lock for a fork to copy."""

    def __init__(self) -> None:
        arguments = command("--internal-service")
        self.errors = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        judge_in, self.requests = os.pipe()
        self.replies, judge_out = os.pipe()
        self.open_pipes = {self.requests, self.replies}
        try:
            # In a session of its own, judge does not get the Ctrl-C that a notebook survives.
            self.process = subprocess.Popen(
                arguments, stdin=judge_in, stdout=judge_out, stderr=self.errors, env=environment(), start_new_session=True
            )
        except OSError as error:
            self.close_pipes(self.requests, self.replies)
            raise JudgeError(f"judge cannot be started: {error}") from error
        finally:
            os.close(judge_in)
            os.close(judge_out)
        self.writing = threading.Lock()
        self.ids = itertools.count()
        self.pending: dict[int, Future[Any]] = {}
        self.end: JudgeError | None = None
        self.reader = threading.Thread(target=self.read, name="judge", daemon=True)
        self.reader.start()

    def submit(self, request: dict[str, object]) -> Future[Any]:
        """Sends a request. It waits while judge has enough to do."""
        future: Future[Any] = Future()
        with self.writing:
            if self.requests not in self.open_pipes:
                raise self.end or JudgeError("judge has been stopped")
            number = next(self.ids)
            rest = memoryview(f"{json.dumps({**request, 'id': number})}\n".encode())
            self.pending[number] = future
            try:
                while rest:
                    rest = rest[os.write(self.requests, rest) :]
            except BrokenPipeError:
                pass  # The reader gives the future the reason.
            except BaseException:
                # Nothing can follow half a line.
                self.close_pipes(self.requests)
                raise
        return future

    def read(self) -> None:
        unfinished = b""
        while chunk := os.read(self.replies, 1 << 16):
            *lines, unfinished = (unfinished + chunk).split(b"\n")
            for reply in map(json.loads, lines):
                future = self.pending.pop(reply["id"])
                if "error" in reply:
                    future.set_exception(JudgeError(reply["error"]))
                else:
                    future.set_result(reply["result"])
        exit_code = self.process.wait()
        with self.writing, self.errors:
            self.errors.seek(0)
            self.end = failure(self.errors.read(), exit_code)
            self.close_pipes(self.requests, self.replies)
            for future in self.pending.values():
                future.set_exception(self.end)

    def close_pipes(self, *pipes: int) -> None:
        for pipe in self.open_pipes.intersection(pipes):
            self.open_pipes.remove(pipe)
            os.close(pipe)

    def abandon(self, futures: list[Future[Any]]) -> None:
        """Stops judge, unless another caller is waiting for it too."""
        if set(self.pending.copy().values()) <= set(futures):
            self.stop()

    def stop(self) -> None:
        """Ends judge and all that it runs, and waits for that."""
        self.process.terminate()
        with self.writing:
            self.close_pipes(self.requests)
        self.reader.join()


_lock = threading.Lock()
_current: Service | None = None


def service() -> Service:
    """Returns this process's judge, which is started if there is none or it has ended."""
    global _current
    with _lock:
        if not _current or _current.requests not in _current.open_pipes:
            _current = Service()
        return _current


@atexit.register
def _stop() -> None:
    if _current:
        _current.stop()


def _leave_to_parent() -> None:
    global _current
    if _current:
        _current.close_pipes(*_current.open_pipes)
        _current.errors.close()
        # Otherwise Python would warn of a running child, which is not this process's.
        _current.process.returncode = 0
    _current = None
    _lock.release()


os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_leave_to_parent)
