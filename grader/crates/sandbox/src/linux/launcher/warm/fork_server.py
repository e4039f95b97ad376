"""Turns a starting CPython into a warm interpreter, of which each run is a fork.

The launcher starts `python3 SCRIPT`, with a `sitecustomize` that imports this module. CPython
finishes its start-up, and then asks the path hooks whether SCRIPT is an archive. The hook here
never answers in that process: it forks once for each run. A fork sets itself up for its run, and
answers no. So CPython's own code goes on to run the script, with no frame below it.

All three standard streams of the interpreter are one socket to the launcher. This file needs
CPython 3.9 or later.
"""

import _imp
import _socket
import _thread
import _weakref
import atexit
import gc
import io
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

# A script may replace built-in functions, and the code here runs after it.
__builtins__ = dict(__builtins__)  # type: ignore

# CPython has fixed the script's path at its start. This path leads to whatever a fork opens.
SCRIPT_DESCRIPTOR = 9
SCRIPT = f"/proc/self/fd/{SCRIPT_DESCRIPTOR}"
MAX_REQUEST_BYTES = 200 << 10
# The most new blocks of memory that are searched at the end. Freeing more is the script's own work.
MAX_SEARCHED_BLOCKS = 50_000
RETURN_OPCODE = compile("", "", "exec").co_code[-2]
GENERATOR = type(_ for _ in ())
STREAMS: "list[Any]" = [sys.stdin, sys.stdout, sys.stderr]
CAN_END_EARLY = atexit._ncallbacks() == 0
libc: "Any" = None
imports: "set[str]" = set()
script_path = ""
script_frame: "FrameType | None" = None
blocks_at_fork = 0


class ImportRecorder:
    """Notes the name of each module that is looked for."""

    @staticmethod
    def find_spec(name: str, path: object = None, target: object = None) -> None:
        imports.add(name.partition(".")[0])


class EarlyStderr:
    """Stands in for standard error while the script is compiled, so that warnings name it."""

    @staticmethod
    def write(text: str) -> None:
        STREAMS[2].write(text.replace(SCRIPT, script_path))

    @staticmethod
    def flush() -> None:
        STREAMS[2].flush()


def stop() -> None:
    """Lets the launcher measure this process. It takes the signal away."""
    os.kill(os.getpid(), sys.modules["_signal"].SIGSTOP)


def call_libc(name: str, *arguments: object) -> None:
    c_types = libc or sys.modules["_ctypes"]
    function = c_types.dlsym(c_types.dlopen(None), name)
    if c_types.call_function(function, arguments) != 0:
        raise OSError(f"{name} has failed")


def serve(path: str) -> None:
    """The path hook. For SCRIPT it returns only in a fork, which then runs its script."""
    global blocks_at_fork
    if path != SCRIPT:
        raise ImportError
    sys.path_hooks.remove(serve)  # type: ignore[arg-type]
    socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET, 0, 0)
    try:
        sys.meta_path.insert(0, ImportRecorder)
        for module in sys.argv[2:]:
            __import__(module)
        sys.meta_path.remove(ImportRecorder)
        # Whatever the start-up has printed now comes first, and so the launcher refuses it.
        STREAMS[1].flush()
        STREAMS[2].flush()
        socket.send(" ".join(["ready", *imports]).encode())
        # A fork's collector then touches, and so copies, none of the interpreter's objects.
        gc.freeze()
        blocks_at_fork = sys.getallocatedblocks()
        # From here on, the launcher lets the loop go on once for each run.
        stop()
        fork = os.fork
        while fork():
            pass
        request, [(_, _, attached)], _, _ = socket.recvmsg(MAX_REQUEST_BYTES, 64)
        descriptors = memoryview(attached).cast("i").tolist()
        signal_filter, *words = request.split(b"\0")
        confine(descriptors[3:], bytes.fromhex(signal_filter.decode()))
        prepare([os.fsdecode(word) for word in words])
    except BaseException as error:  # noqa: BLE001
        # The launcher must not take this for a failure of the script.
        socket.send(repr(error).encode())
        os._exit(1)
    socket.detach()
    take_streams(descriptors[:3])
    sys.stderr = EarlyStderr
    sys.setprofile(enter_script)


def confine(rulesets: "list[int]", signal_filter: bytes) -> None:
    """Does for a fork what the launcher does for a new process."""
    os.setpgid(0, 0)
    if signal_filter:
        set_seccomp, filter_mode, instruction_bytes = 22, 2, 8
        # This is a `struct sock_fprog`: the number of instructions, and their address.
        address = id(signal_filter) + bytes.__basicsize__ - 1
        fields = (len(signal_filter) // instruction_bytes, address)
        program = b"".join(field.to_bytes(8, "little") for field in fields)
        call_libc("prctl", set_seccomp, filter_mode, program, None, None)
    for ruleset in rulesets:
        landlock_restrict_self = 446
        call_libc("syscall", landlock_restrict_self, ruleset, 0)
        os.close(ruleset)


def prepare(command: "list[str]") -> None:
    """Gives a fork the arguments, the script and the random numbers of a new process."""
    global script_path
    sys.argv[:] = command[1:]
    getattr(sys, "orig_argv", [])[:] = command
    script_path = command[1] if command[1][0] == "/" else f"{os.getcwd()}/{command[1]}"
    opened = os.open(script_path, os.O_RDONLY)
    os.dup2(opened, SCRIPT_DESCRIPTOR)
    os.close(opened)
    # `os.fork` has reseeded Python's own generator.
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed()
    if "threading" in sys.modules:
        sys.modules["threading"].main_thread()._native_id = _thread.get_native_id()


def buffer_size(block_size: int) -> int:
    """The size of the buffer that `open` gives a file."""
    if sys.version_info < (3, 14):
        return block_size
    return max(min(block_size, 8 << 20), io.DEFAULT_BUFFER_SIZE)


def take_streams(descriptors: "list[int]") -> None:
    """Sets up the standard streams anew. They stay the same objects, which modules may hold."""
    for number, text in enumerate(STREAMS):
        os.dup2(descriptors[number], number)
        os.close(descriptors[number])
        buffered = text.buffer
        # The old file remembers that a socket cannot seek.
        raw = io.FileIO(number, buffered.mode, closefd=False)
        raw.name = buffered.name
        buffered.__init__(raw, buffer_size(raw._blksize))  # type: ignore[attr-defined]
        text.__init__(buffered, text.encoding, text.errors, "\n", text.line_buffering)


def enter_script(frame: "FrameType", event: str, argument: object) -> None:
    """Runs just before the script's first line, and puts its real path in place of SCRIPT."""
    global script_frame
    if frame.f_code.co_filename != SCRIPT:
        return
    sys.setprofile(None)
    script_frame = frame
    sys.stderr = STREAMS[2]
    os.close(SCRIPT_DESCRIPTOR)
    _imp._fix_co_filename(frame.f_code, script_path)  # type: ignore[attr-defined]
    frame.f_globals["__file__"] = frame.f_globals["__loader__"].path = script_path
    sys.path_importer_cache[script_path] = sys.path_importer_cache.pop(SCRIPT)


def acts_when_freed(thing: "Any") -> bool:
    """Whether freeing an object might write anything or change the exit code."""
    kind = type(thing)
    if kind is GENERATOR:
        return thing.gi_frame is not None and thing.gi_code.co_name != "<genexpr>"
    if kind in (io.FileIO, io.BufferedReader, io.BufferedWriter, io.TextIOWrapper):
        is_standard = any(thing is stream.buffer.raw for stream in STREAMS)
        return not (is_standard or thing.closed) and bool(thing.writable())
    if issubclass(kind, _weakref.ReferenceType):
        callback = thing.__callback__
        # The caches of `abc` and the sets of `weakref` only drop an entry.
        origin = (getattr(callback, "__module__", ""), getattr(callback, "__name__", ""))
        return callback is not None and origin not in ((None, "_destroy"), ("_weakrefset", "_remove"))
    if kind in (_weakref.ProxyType, _weakref.CallableProxyType):
        return True
    if issubclass(kind, type):
        return hasattr(thing, "__del__")
    if kind.__name__ == "ExtensionFileLoader":
        return "/lib-dynload/" not in thing.path
    return kind not in (io.BytesIO, io.StringIO) and hasattr(kind, "__del__")


def can_end_now(frame: "FrameType") -> bool:
    """Whether the script has reached its end, and nothing that is left could be noticed."""
    if frame.f_code.co_code[frame.f_lasti] != RETURN_OPCODE or _thread._count() > 0:
        return False
    if sys.stdout is not STREAMS[1] or sys.stderr is not STREAMS[2]:
        return False
    if len(vars(sys.stdout)) > 1 or len(vars(sys.stderr)) > 1:
        return False
    if sys.getallocatedblocks() - blocks_at_fork > MAX_SEARCHED_BLOCKS:
        return False
    new = gc.get_objects()
    doubtful = set(map(type, new)) - PLAIN_TYPES
    return not any(acts_when_freed(thing) for thing in new if type(thing) in doubtful)


def end() -> None:
    """The last handler of `atexit`. It skips the freeing of all objects if that is safe, because
    in a fork it copies each page of the interpreter, and takes longer than most scripts."""
    global script_frame
    try:
        if CAN_END_EARLY and script_frame and can_end_now(script_frame):
            STREAMS[1].flush()
            STREAMS[2].flush()
            if "_ctypes" in sys.modules:
                call_libc("fflush", None)
            EXIT(0)
    except BaseException:  # noqa: BLE001, S110
        # CPython's own ending now meets the same fault, and reports it.
        pass
    script_frame = None
    STREAMS.clear()
    gc.unfreeze()


def install() -> None:
    """Installs the hooks, and takes this module's folder off the path again."""
    global libc
    own_folder, _, others = os.environ["PYTHONPATH"].partition(":")
    if others:
        os.environ["PYTHONPATH"] = others
    else:
        del os.environ["PYTHONPATH"]
    sys.path.remove(own_folder)
    del sys.path_importer_cache[own_folder]
    if sys.argv[1] == "confined":
        libc = __import__("_ctypes")
    atexit.register(end)
    sys.path_hooks.insert(0, serve)  # type: ignore[arg-type]


if sys.implementation.name != "cpython" or sys.version_info < (3, 9):
    os._exit(1)
EXIT = os._exit
PLAIN_TYPES = {dict, list, tuple, set, type(end), type(len)}
install()
stop()
