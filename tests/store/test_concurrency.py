import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import apsw
import pytest
from fakes import texts

from cortexdb import StoreError

WRITER = """
import sys
from fakes import WordEmbedder
from cortexdb import Cortex
print("ready", flush=True)
input()
with Cortex(sys.argv[1], model=WordEmbedder()) as cortex:
    for n in range(int(sys.argv[3])):
        memory = cortex.remember(f"writer {sys.argv[2]} note {n}")
        print(memory.id, memory.text, flush=True)
        cortex.recall("note")
"""


def start_writers(python, path, count, notes):
    writers = [python(WRITER, path, number, notes) for number in range(count)]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * count
    for writer in writers:
        print(file=writer.stdin, flush=True)
    return writers


@pytest.mark.slow
def test_four_processes_create_one_file_and_lose_nothing(python, path, open_cortex):
    results = [writer.communicate() for writer in start_writers(python, path, 4, 75)]
    assert [errors for _, errors in results] == [""] * 4
    acknowledged = {line for output, _ in results for line in output.splitlines()}
    cortex = open_cortex()
    assert {f"{m.id} {m.text}" for m in cortex.memories(limit=1000)} == acknowledged
    assert (len(acknowledged), cortex.check().ok) == (300, True)


@pytest.mark.slow
def test_an_acknowledged_write_is_seen_at_once_and_survives_a_kill(python, path, cortex):
    [writer] = start_writers(python, path, 1, 10**6)
    for _ in range(20):
        id, text = writer.stdout.readline().strip().split(" ", 1)
        assert cortex.recall(text, strengthen=False)[0].id == int(id)
    writer.kill()
    late = [line.split(" ", 1) for line in writer.communicate()[0].splitlines()]
    assert [cortex.get(int(id)).text for id, _ in late] == [text for _, text in late]
    assert cortex.check().ok


@pytest.mark.slow
def test_threads_share_one_cortex(cortex):
    def work(n):
        memory = cortex.remember(f"note {n}")
        return cortex.recall(f"note {n}")[0].id == memory.id

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(work, range(120)))
    assert (cortex.stats().memories, cortex.check().ok) == (120, True)


def test_writes_that_come_together_share_a_checkpoint(open_cortex, path, tmp_path, stock_sqlite):
    cortex = open_cortex(judges=False)
    transactions, runs = cortex._db.transactions, []
    checkpoint = transactions.checkpoint

    def once_all_have_committed():
        while cortex.count() < 8:
            time.sleep(0.01)
        time.sleep(0.2)
        runs.append(checkpoint())

    transactions.checkpoint = once_all_have_committed
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(cortex.remember, (f"note{n}" for n in range(8))))
    assert len(runs) in (1, 2)
    alone = shutil.copy(path, tmp_path / "alone.db")
    assert stock_sqlite(alone, "SELECT count(*) FROM memories") == ["8"]


def test_a_held_lock_fails_a_write_clearly_and_no_read(open_cortex, path):
    cortex = open_cortex(lock_timeout=0.05)
    memory = cortex.remember("A fact")
    holder = apsw.Connection(str(path))
    holder.execute("BEGIN IMMEDIATE")
    with pytest.raises(StoreError, match="locked"):
        cortex.remember("Another")
    assert texts(cortex.recall("fact")) == [cortex.get(memory.id).text]
    holder.execute("COMMIT")
    cortex.close()
    assert [use.kind for use in open_cortex().inspect(memory.id).accesses] == ["recall", "get"]
