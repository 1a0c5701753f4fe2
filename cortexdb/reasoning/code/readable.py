"""The files that sandboxed code may read: the interpreter's libraries, and no more."""

import os
import site
import sys
from contextlib import suppress
from pathlib import Path


def packages() -> list[str]:
    """Not `sys.path`, to which PYTHONPATH and editable installs add projects."""
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return _public([*map(Path, user + site.getsitepackages())])


def libraries() -> list[str]:
    """The standard library and shared objects. No prefix is given whole: it may be a project."""
    version = Path(os.__file__).parent
    compiled = [Path(entry) for entry in sys.path if Path(entry).name == "lib-dynload"]
    mapped = {
        line.split(maxsplit=5)[-1] for line in Path("/proc/self/maps").read_bytes().splitlines()
    }
    files = [Path(os.fsdecode(name).removesuffix(" (deleted)")) for name in mapped]
    system = [
        file.parent for file in files if file.name.startswith(("libc.so", "libc-2", "ld-musl"))
    ]
    # Conda keeps its C libraries beside the interpreter's.
    own = Path(sys.base_prefix, "lib")
    shared = [] if own in system else list(own.glob("*.so*"))
    return _public([version, *compiled, *system, *shared, Path("/etc/ld.so.cache")])


def _public(paths: list[Path]) -> list[str]:
    """Those that can be read, less any that holds the home folder, the project or the store."""
    private = [Path(os.environ.get("CORTEXDB_PATH") or "/"), Path("~"), Path()]
    enclosing: set[Path] = set()
    for path in private:
        with suppress(OSError, RuntimeError):
            real = path.expanduser().resolve()
            enclosing |= {real, *real.parents}
    return [str(p) for p in paths if os.access(p, os.R_OK) and p.resolve() not in enclosing]
