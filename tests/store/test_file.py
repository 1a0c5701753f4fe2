"""The file is the product: other tools read it, and a copy of it is whole."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import fields

import pytest
from fakes import START, ids, stored_bytes, texts

from cortexdb import Cortex, CortexError, InputError, Memory, StoreError
from cortexdb.store import schema


def test_stock_sqlite_reads_a_copy_taken_while_open(cortex, path, tmp_path, stock_sqlite):
    cortex.remember_many(["Exports failed", "合同已经签好了"])
    cortex.get(1)
    cortex.remember("Third")
    copy = shutil.copy(path, tmp_path / "copy.db")
    assert stock_sqlite(copy, "PRAGMA integrity_check") == ["ok"]
    assert stock_sqlite(copy, "SELECT id, at FROM memories LIMIT 1") == ["1|2026-03-04T12:00:00Z"]
    views = stock_sqlite(copy, "SELECT name FROM sqlite_schema WHERE type = 'view'")
    for view in views:
        stock_sqlite(
            copy, f"SELECT quote(x) FROM (SELECT count(*) AS x FROM (SELECT * FROM {view}))"
        )
    assert stock_sqlite(copy, "SELECT count(base_level) FROM activation") == ["3"]
    search = "SELECT rowid / 4096 FROM chunk_fts WHERE chunk_fts MATCH 'fail OR 合同' ORDER BY 1"
    assert stock_sqlite(copy, search) == ["1", "2"]
    assert str(tmp_path).encode() not in stored_bytes(path)


def test_the_memories_view_has_a_memorys_fields(cortex):
    cortex.remember("A fact")
    [row] = cortex.sql("SELECT * FROM memories")
    assert list(row.keys()) == [f.name for f in fields(Memory) if f.name != "outdated_sentences"]


def test_each_files_tables_read_that_file(cortex, open_cortex, tmp_path):
    other = open_cortex(tmp_path / "other.db")
    cortex.remember_many([{"text": "old", "at": "2020-01-01"}, {"text": "new", "tags": ["x"]}])
    other.remember("elsewhere")
    cortex.get(2)
    node, access = cortex.tables.node, cortex.tables.access
    assert texts(other.tables.node.select()) == ["elsewhere"]
    [found] = node.select().where(node.at > "2021-01-01")
    assert (found.text, found.tags, found.at, found.namespace.name) == (
        "new",
        ["x"],
        START,
        "default",
    )
    assert [(use.node.text, use.kind) for use in access.select().join(node)] == [("new", "get")]
    next(node.select().iterator())  # A half-read result pins nothing.
    cortex.remember("newer")
    assert node.select().count() == 3
    with pytest.raises(StoreError, match="read-only"):
        node.delete().execute()


def foreign(path):
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE theirs (a)")


def newer(path):
    Cortex(path).close()
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 99")


def cut_short(path):
    Cortex(path).close()
    path.write_bytes(path.read_bytes()[:9000])


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (foreign, "another program"),
        (newer, "Upgrade"),
        (cut_short, "damaged"),
        (lambda path: path.write_text("Dear diary " * 50), "not a SQLite file"),
    ],
)
def test_the_wrong_file_is_refused_untouched(path, make, cause):
    make(path)
    before = stored_bytes(path)
    with pytest.raises(StoreError, match=cause):
        Cortex(path)
    assert stored_bytes(path) == before


def test_a_later_migration_is_applied_whole_or_not_at_all(open_cortex, monkeypatch):
    with open_cortex() as first:
        first.remember("A fact")
    released = schema.migrations()
    monkeypatch.setattr(schema, "migrations", lambda: [*released, "CREATE TABLE t (a); SELEKT"])
    with pytest.raises(StoreError):
        open_cortex()
    monkeypatch.setattr(schema, "migrations", lambda: [*released, "CREATE TABLE t (a)"])
    upgraded = open_cortex()
    assert (upgraded.stats().format_version, texts(upgraded.memories())) == (
        len(released) + 1,
        ["A fact"],
    )


@pytest.mark.parametrize(
    "bad",
    [
        {"path": ":memory:"},
        {"path": 3},
        {"clock": 5},
        {"colour": "red"},
        {"fusion": "x"},
        {"model": 3},
    ],
)
def test_bad_options_create_no_file(path, bad):
    with pytest.raises(InputError):
        Cortex(**{"path": path, **bad})
    assert not path.exists()


def test_unusable_paths_and_a_closed_store_are_clear_errors(cortex, path, tmp_path):
    cortex.close()
    cortex.close()
    for attempt in (
        lambda: Cortex(tmp_path),
        lambda: Cortex(path / "below-a-file.db"),
        lambda: Cortex(tmp_path / "missing.db", readonly=True),
        lambda: cortex.recall("x"),
        lambda: cortex.sql("SELECT 1"),
    ):
        with pytest.raises(CortexError):
            attempt()


def test_a_new_file_is_private_and_a_closed_one_stands_alone(cortex, path):
    cortex.remember("A fact")
    cortex.sql("SELECT * FROM memories")
    assert cortex.tables.node.select().count() == 1
    cortex.close()
    assert [(file, file.stat().st_mode & 0o777) for file in path.parent.iterdir()] == [
        (path, 0o600)
    ]


def test_a_read_only_store_searches_and_changes_nothing(open_cortex, path):
    with open_cortex() as writer:
        memory = writer.remember("A fact")
    before, reader = path.read_bytes(), open_cortex(readonly=True)
    assert ids(reader.recall("fact")) == [reader.get(memory.id).id]
    with pytest.raises(StoreError, match="read-only"):
        reader.remember("Another")
    reader.close()
    assert path.read_bytes() == before


def test_reading_a_write_protected_file_leaves_nothing_beside_it(open_cortex, path):
    with open_cortex() as writer:
        writer.remember("A fact")
    path.chmod(0o444)
    with open_cortex(readonly=True) as reader:
        assert texts(reader.recall("fact")) == ["A fact"]
    assert list(path.parent.iterdir()) == [path]
