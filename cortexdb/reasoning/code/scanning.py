"""What the source shows that code reaches for. This informs the score and confines nothing."""

import ast

from cortexdb.reasoning.code import limits
from cortexdb.reasoning.code.asserts import called

_UNSAFE_MODULES = {
    *("os", "posix", "shutil", "pathlib", "tempfile", "glob", "mmap", "sqlite3", "apsw"),
    *("subprocess", "multiprocessing", "pty", "signal", "resource", "webbrowser"),
    *("socket", "ssl", "http", "urllib", "ftplib", "smtplib", "requests", "httpx"),
    *("ctypes", "cffi", "importlib", "builtins", "pickle", "marshal", "shelve"),
}
_UNSAFE_BUILTINS = {"__import__", "eval", "exec", "compile", "open"}
_CHANCE_MODULES = {"random", "secrets", "time", "uuid"}
_CHANCE_CALLS = {"now", "utcnow", "today", "urandom"}


def hazards(tree: ast.Module) -> list[str]:
    """Each as a phrase that follows "the code"."""
    found = {f"imports {name}" for name in _imports(tree, whole=False) & _UNSAFE_MODULES}
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name(id=name)) if name in _UNSAFE_BUILTINS:
                found.add(f"calls {name}")
            case ast.Call(
                func=ast.Attribute(value=ast.Name(id="re")), args=[ast.Constant(str(pattern)), *_]
            ) if len(pattern) > limits.REGEX_CHARACTERS:
                found.add(f"has a regular expression of over {limits.REGEX_CHARACTERS} characters")
    return sorted(found)


def uses_chance_or_time(tree: ast.Module) -> bool:
    return bool(_imports(tree, whole=True) & _CHANCE_MODULES) or any(
        called(node) in _CHANCE_CALLS or (isinstance(node, ast.Attribute) and node.attr == "random")
        for node in ast.walk(tree)
    )


def _imports(tree: ast.Module, *, whole: bool) -> set[str]:
    """The first part of each imported name, or with `whole` every part, as in `numpy.random`."""
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names += [package + alias.name for alias in node.names]
    return {part for name in names for part in name.split(".")[: None if whole else 1]}
