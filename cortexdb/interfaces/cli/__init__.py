"""The `cortexdb` command. Each verb mirrors the `Cortex` method of the same name."""

from importlib import import_module
from pkgutil import iter_modules

from cortexdb.interfaces.cli.app import main

__all__ = ["main"]

for _module in iter_modules(__path__):  # Each adds its verbs to `main`.
    import_module(f"{__name__}.{_module.name}")
