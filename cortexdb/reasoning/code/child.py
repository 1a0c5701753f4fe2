"""The sandboxed process: take a job from stdin, confine itself, run the code and report.

It is loaded on its own, so it imports nothing from cortexdb, and little else so as to start fast.
"""

import builtins
import marshal
import os
import sys
from collections.abc import Callable
from types import CodeType, ModuleType

READY = b"confined\n"

# Only for the message: the kernel refuses these whether or not the hook sees them.
_REFUSED = {
    event: action
    for action, events in {
        "open a socket": "socket.__new__ socket.getaddrinfo socket.gethostbyname",
        "start a process": "subprocess.Popen os.system os.fork os.exec os.posix_spawn",
        "signal a process": "os.kill os.killpg",
        "change a file": "os.chmod os.chown os.rename os.remove os.truncate os.mkdir os.rmdir",
    }.items()
    for event in events.split()
}


def main(confine: Callable[..., None]) -> None:
    job = marshal.loads(sys.stdin.buffer.read())
    # The first stderr is kept for the report, so that nothing printed can pass for one.
    report = os.dup(2)
    os.environ.clear()  # Python itself sets LC_CTYPE.
    for name in ("OPENBLAS", "OMP", "MKL"):  # The buffers of each thread count against memory.
        os.putenv(f"{name}_NUM_THREADS", "1")
    sys.path[-1:] = job["packages"]
    os.dup2(1, 2)
    try:
        confine(*job["confinement"])
    except OSError as refusal:
        os.write(report, str(refusal).encode())
        return
    os.write(report, READY)
    passed: dict[int, int] = {}
    vars(builtins).update({job["passed"]: passed, job["depth"]: [0]})
    vars(builtins).update(exit=sys.exit, quit=sys.exit)  # `site` would have added these.
    sys.addaudithook(_audit)
    # The code may replace what `os` holds.
    write, leave = os.write, os._exit
    status, line, error = _execute(job["code"])
    fields = (job["token"], status, str(line), " ".join(map(str, passed)), error)
    write(report, "\n".join(fields).encode(errors="replace"))
    leave(0)


def _execute(code: CodeType) -> tuple[str, int, str]:
    module = sys.modules["__main__"] = ModuleType("__main__")
    try:
        exec(code, vars(module))
    except BaseException as error:
        line, trace = 0, error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename == code.co_filename:
                line = trace.tb_lineno
            trace = trace.tb_next
        if isinstance(error, MemoryError):
            vars(module).clear()  # The report needs a little room.
        # A package that is not installed is no evidence against the code.
        absent = isinstance(error, ModuleNotFoundError) and "." not in (error.name or ".")
        return "not executed" if absent else "failed", line, _described(error)
    return "passed", 0, ""


def _described(error: BaseException) -> str:
    message = str(error)[:2000]
    if isinstance(error, SystemExit):
        message = f"the code exited with {error.code!r} before its end"
    elif isinstance(error, MemoryError):
        message = message or "the code went past the memory limit"
    return type(error).__name__ + (f": {message}" if message else "")


def _audit(event: str, _: object) -> None:
    if event in _REFUSED:
        raise PermissionError(f"checked code may not {_REFUSED[event]}")
