"""Confine this process for good: rlimits, no capabilities, Landlock and seccomp.

The child loads this file on its own, so it imports nothing from cortexdb.
"""

import ctypes
import errno
import os
import struct

# The column of `_ALLOWED` and the AUDIT_ARCH value of each machine.
MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# Numbers on x86_64 and aarch64. Nothing here changes a file, or reaches a socket or a process.
# fmt: off
_ALLOWED = {
    "read": (0, 63), "readv": (19, 65), "pread64": (17, 67), "write": (1, 64), "writev": (20, 66),
    "close": (3, 57), "lseek": (8, 62), "getdents64": (217, 61), "getcwd": (79, 17),
    "stat": (4, None), "lstat": (6, None), "fstat": (5, 80), "newfstatat": (262, 79),
    "statx": (332, 291), "access": (21, None), "faccessat": (269, 48), "faccessat2": (439, 439),
    "readlink": (89, None), "readlinkat": (267, 78),
    "mprotect": (10, 226), "munmap": (11, 215), "mremap": (25, 216),
    "madvise": (28, 233), "brk": (12, 214),
    "rt_sigaction": (13, 134), "rt_sigprocmask": (14, 135), "rt_sigreturn": (15, 139),
    "sigaltstack": (131, 132), "restart_syscall": (219, 128),
    "futex": (202, 98), "sched_yield": (24, 124), "set_robust_list": (273, 99), "rseq": (334, 293),
    "clock_gettime": (228, 113), "clock_getres": (229, 114), "clock_nanosleep": (230, 115),
    "nanosleep": (35, 101), "gettimeofday": (96, 169), "time": (201, None), "times": (100, 153),
    "getrusage": (98, 165), "getrandom": (318, 278), "uname": (63, 160), "sysinfo": (99, 179),
    "getpid": (39, 172), "gettid": (186, 178), "getuid": (102, 174), "geteuid": (107, 175),
    "getgid": (104, 176), "getegid": (108, 177), "exit": (60, 93), "exit_group": (231, 94),
}
# fmt: on
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _ERRNO, _KILL = 0x7FFF0000, 0x00050000, 0x80000000
_REFUSE = _ERRNO | errno.EPERM
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
# Numbers, the argument to look at, bits, and the verdicts with any of those bits and with none.
_CONDITIONAL = (
    # open and openat. Before Linux 6.2, Landlock lets O_TRUNC empty a file that may be read.
    ((2, None), 1, _WRITING, _REFUSE, _ALLOW),
    ((257, 56), 2, _WRITING, _REFUSE, _ALLOW),
    # mmap, without MAP_SHARED. Shared pages outlive their mapping, and so escape RLIMIT_AS.
    ((9, 222), 3, 1, _REFUSE, _ALLOW),
    # fcntl, up to F_GETFL. F_SETOWN would send signals to another process.
    ((72, 25), 1, 0xFFFFFFFC, _REFUSE, _ALLOW),
    # clone, with CLONE_THREAD. Z3 times its own tactics with a thread.
    ((56, 220), 0, 0x10000, _ALLOW, _REFUSE),
    # clone3 hides its flags behind a pointer. On ENOSYS the C library falls back to clone.
    ((435, 435), 0, 0, _REFUSE, _ERRNO | errno.ENOSYS),
)
_CAPSET = (126, 91)
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_READ_FILE, _READ_DIR = 4, 8
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_M_ARENA_MAX = -8


def confine(readable: list[str], memory: int, seconds: float, parent: int) -> None:
    """Raises OSError if any part is refused."""
    import resource  # Windows has none, and the parent imports this file everywhere.

    libc = ctypes.CDLL(None, use_errno=True)
    column, architecture = MACHINES[os.uname().machine]
    if hasattr(libc, "mallopt"):  # Each thread's own arena would reserve 64 MB of the limit.
        libc.mallopt(_M_ARENA_MAX, 1)
    for kind, most in (
        (resource.RLIMIT_AS, memory),
        (resource.RLIMIT_CPU, int(seconds) + 2),  # In case the parent is stopped, and cannot kill.
        (resource.RLIMIT_NOFILE, 64),
        (resource.RLIMIT_FSIZE, 0),
        (resource.RLIMIT_CORE, 0),
    ):
        hard = resource.getrlimit(kind)[1]
        resource.setrlimit(kind, (most if hard < 0 else min(most, hard),) * 2)
    _call(libc, "prctl", _PR_SET_NO_NEW_PRIVS, 1)
    _landlock(libc, readable)
    _call(libc, "syscall", _CAPSET[column], struct.pack("Ii", 0x20080522, 0), bytes(24))
    _call(libc, "prctl", _PR_SET_DUMPABLE, 0)  # A piped core handler ignores RLIMIT_CORE.
    _call(libc, "prctl", _PR_SET_PDEATHSIG, 9)
    if os.getppid() != parent:
        raise OSError("the parent died before its death could be signalled")
    program = seccomp_filter(column, architecture)
    buffer = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    _call(libc, "prctl", _PR_SET_SECCOMP, 2, header)


def seccomp_filter(column: int, architecture: int) -> bytes:
    """Classic BPF. A step is an operation, the jumps if true and if false, and an operand."""
    # Another architecture, such as i386 on x86_64, gives the same numbers to other calls.
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), (_RETURN, 0, 0, _KILL)]
    steps.append((_LOAD, 0, 0, 0))
    for numbers in _ALLOWED.values():
        if (number := numbers[column]) is not None:
            steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _ALLOW)]
    for numbers, argument, bits, with_any, with_none in _CONDITIONAL:
        if (number := numbers[column]) is not None:
            steps += [(_IF_EQUAL, 0, 4, number), (_LOAD, 0, 0, 16 + 8 * argument)]
            steps += [(_IF_ANY_BIT, 0, 1, bits), (_RETURN, 0, 0, with_any)]
            steps.append((_RETURN, 0, 0, with_none))
    steps.append((_RETURN, 0, 0, _REFUSE))
    return b"".join(struct.pack("HBBI", *step) for step in steps)


def _landlock(libc: ctypes.CDLL, readable: list[str]) -> None:
    version = _call(libc, "syscall", _CREATE_RULESET, 0, 0, 1)
    # A right that a ruleset does not name stays granted, so name all that this kernel knows.
    rights = {1: 13, 2: 14, 3: 15, 4: 15}.get(version, 16)
    ruleset = _call(libc, "syscall", _CREATE_RULESET, struct.pack("Q", 2**rights - 1), 8)
    for path in readable:
        descriptor = os.open(path, os.O_RDONLY)
        access = _READ_FILE | (_READ_DIR if os.path.isdir(path) else 0)  # noqa: PTH112
        _call(libc, "syscall", _ADD_RULE, ruleset, 1, struct.pack("=Qi", access, descriptor))
        os.close(descriptor)
    _call(libc, "syscall", _RESTRICT_SELF, ruleset)
    os.close(ruleset)


def _call(libc: ctypes.CDLL, name: str, *given: int | bytes) -> int:
    # Both functions are variadic, and the kernel refuses unused arguments that are not zero.
    words = [ctypes.c_long(each) if isinstance(each, int) else each for each in (*given, 0, 0, 0)]
    result: int = getattr(libc, name)(*words)
    if result < 0:
        raise OSError(f"{name} {given[0]!r} was refused: {os.strerror(ctypes.get_errno())}")
    return result
