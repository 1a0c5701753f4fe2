import os
import shutil
import sqlite3
import subprocess
import sys
import threading
import warnings
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from fakes import Clock, StandIn, WordEmbedder
from hypothesis import HealthCheck, settings

from cortexdb import Cortex, CortexWarning
from cortexdb.interfaces.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def away_from_the_users_own_file(tmp_path, monkeypatch):
    monkeypatch.setenv("CORTEXDB_PATH", str(tmp_path / "memory.db"))
    monkeypatch.delenv("CORTEXDB_NAMESPACE", raising=False)
    monkeypatch.delenv("CORTEXDB_MODEL", raising=False)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "memory.db"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def embedder():
    return WordEmbedder()


@pytest.fixture
def open_cortex(path, clock, embedder):
    opened = []

    def open_(at=path, **options):
        opened.append(Cortex(at, **{"model": embedder, "clock": clock, **options}))
        return opened[-1]

    yield open_
    for each in opened:
        each.close()


@pytest.fixture
def cortex(open_cortex):
    return open_cortex()


@pytest.fixture
def real(open_cortex):
    """On the default model."""
    return open_cortex(model=None)


@pytest.fixture
def keywords_only(cortex, embedder):
    embedder.works = False
    with warnings.catch_warnings(action="ignore", category=CortexWarning):
        yield cortex


@pytest.fixture
def stand_in():
    with StandIn() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture
def cli():
    """Run the command in this process, and expect this exit status."""

    def run(*words, status=0, stdin=None):
        result = CliRunner().invoke(main, list(map(str, words)), stdin, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def python():
    """Start a script in another process, where `fakes` can be imported."""

    def start(script, *words, **environment):
        environment = {**os.environ, "PYTHONPATH": str(Path(__file__).parent), **environment}
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-c", script, *map(str, words)]
        return subprocess.Popen(command, env=environment, text=True, **pipes)

    return start


@pytest.fixture
def stock_sqlite():
    """Run SQL in the system's `sqlite3` shell, or else in Python's own SQLite. Neither has ours."""

    def run(file, sql):
        if not shutil.which("sqlite3"):
            with closing(sqlite3.connect(file, isolation_level=None)) as connection:
                return ["|".join(map(str, row)) for row in connection.execute(sql)]
        done = subprocess.run(["sqlite3", file, sql], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return run
