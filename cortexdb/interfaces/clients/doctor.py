"""Check the file, the model and the clients' configuration, and change nothing."""

import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from cortexdb.cortex import Cortex
from cortexdb.encoders import cache, catalog
from cortexdb.errors import CortexError
from cortexdb.interfaces.clients.files import CLIENTS, HOOKS_FILE, SERVER, ConfigFile
from cortexdb.interfaces.clients.installing import is_ours
from cortexdb.interfaces.daemon import control


@dataclass(frozen=True)
class Finding:
    what: str
    ok: bool
    detail: str


def examine(path: Path, model: str | None) -> list[Finding]:
    daemon = control.find(path)
    clients = list(_clients()) or [Finding("clients", True, "None. Run `cortexdb install CLIENT`.")]
    running = Finding("daemon", True, f"Running at {daemon.url}" if daemon else "Not running")
    return [*_file_and_model(path, model), *clients, running]


def _file_and_model(path: Path, model: str | None) -> Iterator[Finding]:
    if not path.exists():
        yield Finding("file", True, f"{path} will be made by the first write.")
        name = catalog.ALIASES.get(model or "default", model or "")
        is_there = cache.folder_of(name).exists()
        yield Finding("model", True, name if is_there else f"{name} will be fetched on first use.")
        return
    what = "file"
    try:
        with Cortex(path, model=model, readonly=True) as cortex:
            result, stats = cortex.check(), cortex.stats()
            summary = [f"{path} holds {stats.memories:,} memories.", *stats.suggestions]
            yield Finding(what, result.ok, " ".join(result.problems or summary))
            what = "model"
            yield Finding(what, True, cortex._load_model())
    except CortexError as error:
        yield Finding(what, False, str(error))


def _clients() -> Iterator[Finding]:
    for name, client in CLIENTS.items():
        for path in client.files():
            try:
                if entry := ConfigFile(path).get(client.key, SERVER, "command"):
                    yield _runs(name, str(entry), path)
            except CortexError as error:
                yield Finding(name, False, str(error))
    try:
        path = Path.cwd() / HOOKS_FILE
        for group in ConfigFile(path).get("hooks", "UserPromptSubmit") or ():
            for hook in filter(is_ours, group.get("hooks", ())):
                yield _runs("hooks", shlex.split(hook["command"])[0], path)
    except CortexError as error:
        yield Finding("hooks", False, str(error))


def _runs(what: str, program: str, path: Path) -> Finding:
    if shutil.which(program):
        return Finding(what, True, f"Set up in {path}")
    return Finding(what, False, f"{path} names {program}, which is gone. Run `cortexdb install`.")
