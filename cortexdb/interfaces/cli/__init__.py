"""The `cortexdb` command. Each verb mirrors the `Cortex` method of the same name."""

from cortexdb.interfaces.cli import (
    areas,
    change,
    demo,
    learning,
    lifecycle,
    memories,
    searching,
    upkeep,
)
from cortexdb.interfaces.cli.app import main

__all__ = [
    "areas",
    "change",
    "demo",
    "learning",
    "lifecycle",
    "main",
    "memories",
    "searching",
    "upkeep",
]
