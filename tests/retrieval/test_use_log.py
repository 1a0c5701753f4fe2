"""In a small file a recall's accesses are written after it returns, yet no later call can tell."""

import gc
import threading
import time

import pytest

from cortexdb import Cortex
from cortexdb.retrieval import feedback
from cortexdb.store.transactions import errands

FORKS_AFTER_EACH_RECALL = """
import os, sys
from fakes import WordEmbedder
from cortexdb import Cortex
cortex = Cortex(sys.argv[1], model=WordEmbedder(), judges=False)
cortex.remember("The kettle is broken.")
for _ in range(10):
    cortex.recall("kettle")
    if not os.fork():
        os._exit(len(cortex.recall("kettle", strengthen=False)) - 1)
    print(os.wait()[1])
"""
RECALLS_TO_THE_END = """
import atexit, sys
from fakes import WordEmbedder
from cortexdb import Cortex
cortex = Cortex(sys.argv[1], model=WordEmbedder(), judges=False)
cortex.remember("The kettle is broken.")
atexit.register(cortex.recall, "kettle")
for _ in range(3):
    cortex.recall("kettle")
"""


IS_COPIED_OVER = """
import shutil, sys
from fakes import WordEmbedder
from cortexdb import Cortex
for number in range(40):
    cortex = Cortex(f"{sys.argv[1]}{number}", model=WordEmbedder(), judges=False)
    cortex.remember_many(f"Kettle {n} is broken." for n in range(20))
    backup = cortex.backup(f"{cortex.path}.backup")
    for _ in range(3):
        cortex.recall("kettle")
    shutil.copyfile(backup, cortex.path)
    cortex.close()
print("alive")
"""
STARTS_AT_EXIT = """
import atexit, logging, sys
@atexit.register
def last_words():
    from fakes import WordEmbedder
    from cortexdb import Cortex
    with Cortex(sys.argv[1], model=WordEmbedder(), judges=False) as cortex:
        cortex.remember("The kettle is broken.")
        cortex.recall("kettle"), cortex.recall("kettle")
"""


@pytest.fixture
def held_up():
    """Errands wait until this is set."""
    go = threading.Event()
    yield go
    go.set()


@pytest.fixture
def kettle(cortex):
    memory = cortex.remember("The kettle is broken.")
    cortex.recall("kettle")  # The first of a round is logged at once.
    return memory


def accesses(stock_sqlite, path):
    return int(*stock_sqlite(path, "SELECT count(*) FROM accesses"))


def test_a_recall_returns_before_its_log_is_written(
    cortex, kettle, held_up, monkeypatch, path, stock_sqlite
):
    write = feedback.write_accesses
    monkeypatch.setattr(
        feedback, "write_accesses", lambda *given: held_up.wait(30) and write(*given)
    )
    assert cortex.recall("kettle")[0].id == kettle.id
    assert accesses(stock_sqlite, path) == 1
    held_up.set()
    errands.finish()
    assert accesses(stock_sqlite, path) == 2


def test_in_a_large_file_the_searching_connection_writes_the_log(cortex, kettle):
    cortex.remember_many({"text": f"pad{n}", "metadata": {"x": "x" * 50_000}} for n in range(170))
    others_writes = cortex._db.connection().pragma("data_version")
    cortex.recall("kettle")
    assert len(cortex.inspect(kettle.id).accesses) == 2
    assert cortex._db.connection().pragma("data_version") == others_writes


def test_each_recall_sees_the_one_before_even_through_another_object(cortex, kettle, open_cortex):
    both = [cortex, open_cortex()]
    levels = [both[turn % 2].recall("kettle")[0].terms["base_level"] for turn in range(12)]
    assert levels == sorted(set(levels))


def test_an_errand_leaves_the_db_still_and_the_log_stays_short(cortex, kettle, path):
    wal, sizes = path.with_name(f"{path.name}-wal"), []
    for _ in range(600):
        cortex.recall("kettle")
        returned = path.stat().st_mtime_ns
        errands.finish()
        assert path.stat().st_mtime_ns == returned
        sizes.append(wal.stat().st_size)
    assert max(sizes) < 1.5 * sizes[299]


def test_a_child_that_is_forked_right_after_a_recall_can_use_the_file(python, path):
    assert python(FORKS_AFTER_EACH_RECALL, path).communicate()[0].split() == ["0"] * 10


def test_a_program_that_ends_without_closing_loses_no_access(python, path, stock_sqlite):
    python(RECALLS_TO_THE_END, path).communicate()
    assert accesses(stock_sqlite, path) == 4


def test_a_cortex_may_be_collected_during_its_own_errand(
    path, embedder, held_up, monkeypatch, stock_sqlite
):
    cortex = Cortex(path, model=embedder)
    cortex.remember("The kettle is broken.")
    cortex.recall("kettle")
    write, closed = feedback.write_accesses, threading.Event()

    def collect_and_write(*given):
        held_up.wait(30)
        gc.collect()
        write(*given)

    monkeypatch.setattr(feedback, "write_accesses", collect_and_write)
    monkeypatch.setattr(cortex._db, "shut", closed.set)
    cortex.itself = cortex
    cortex.recall("kettle")
    del cortex
    held_up.set()
    assert closed.wait(30)
    assert accesses(stock_sqlite, path) == 2


def test_a_program_may_start_to_use_cortexdb_as_it_ends(python, path, stock_sqlite):
    python(STARTS_AT_EXIT, path).communicate()
    assert accesses(stock_sqlite, path) == 2


@pytest.mark.slow
def test_a_copy_over_the_file_right_after_a_recall_does_not_kill_the_process(python, path):
    assert python(IS_COPIED_OVER, path).communicate()[0] == "alive\n"


def test_the_peewee_models_see_the_latest_recall(cortex, kettle):
    for count in range(2, 22):
        cortex.recall("kettle")
        assert cortex.tables.access.select().count() == count


def test_an_errand_waits_for_its_turn_at_the_log(cortex, kettle, open_cortex):
    other = open_cortex()
    with cortex._log._lock:  # As while another thread logs a `get`.
        hits = cortex.recall("kettle")
        time.sleep(0.02)
    other.feedback(hits.recall_id, used=[kettle.id])
    assert [use.kind for use in other.inspect(kettle.id).accesses] == ["recall", "recall", "used"]
