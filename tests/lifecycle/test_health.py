import pytest

from cortexdb import Check, InputError


def test_stats_count_the_whole_file(cortex):
    first, second, _ = cortex.remember_many(["a", "b", {"text": "c", "namespace": "other"}])
    cortex.forget(first.id)
    cortex.protect(second.id)
    stats = cortex.stats()
    assert (stats.memories, stats.forgotten, stats.protected, stats.chunks) == (2, 1, 1, 3)
    assert (stats.namespaces, stats.model) == ({"default": 1, "other": 1}, "words")
    assert stats.size_bytes == cortex.path.stat().st_size


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        ("UPDATE node SET text = 'blue van'", "keyword index"),
        ("UPDATE node SET text = 'x'", "do not cover"),
        ("DELETE FROM node", "without a memory"),
        ("DELETE FROM sketch", "missing from the vector index"),
        ("UPDATE chunk SET vector = x'01'", "wrong size"),
        ("UPDATE chunk SET vector = NULL", "without a vector"),
        ("DELETE FROM tag", "tag index"),
        ("UPDATE namespace SET chunks = 7", "wrong count"),
        ("DELETE FROM cell", "missing row"),
    ],
)
def test_check_sees_edits_made_in_the_stock_shell(open_cortex, path, stock_sqlite, edit, problem):
    open_cortex().remember("red boat", tags=["x"])
    reader = open_cortex(readonly=True)
    assert reader.check() == Check(ok=True, problems=())
    stock_sqlite(path, edit)
    assert not reader.check().ok and problem in " ".join(reader.check().problems)


def test_a_backup_is_whole_private_and_overwrites_nothing(cortex, open_cortex, tmp_path):
    memory = cortex.remember("A fact")
    copy = cortex.backup(tmp_path / "new" / "copy.db")
    with pytest.raises(InputError, match="exists"):
        cortex.backup(copy)
    assert copy.stat().st_mode & 0o077 == 0
    assert open_cortex(copy).get(memory.id) == memory and open_cortex(copy).check().ok
