import apsw
import pytest
from fakes import stored_bytes

from cortexdb import InputError, NotFoundError
from cortexdb.learning import examples


def labels(cortex):
    sql = "SELECT node_id, label FROM example_item JOIN example ON id = example_id"
    return sorted(cortex.sql(f"{sql} WHERE label AND label_number"))


@pytest.fixture
def hits(cortex):
    cortex.remember_many(["red apples", "green apples", "pears"])
    return cortex.recall("apples")


def test_feedback_labels_and_strengthens_once(cortex, hits):
    for _ in "12":
        cortex.feedback(hits.recall_id, used=[1], wrong=[3])
    assert labels(cortex) == [(1, 1), (3, -1)]
    assert [use.kind for use in cortex.inspect(1).accesses] == ["recall", "used"]


def test_feedback_on_separate_days_graduates(cortex, hits, clock):
    for _ in range(3):
        clock.advance(days=1)
        cortex.feedback(cortex.recall("apples").recall_id, used=[2])
    assert cortex.inspect(2).protected and cortex.networks()[0].examples == 1  # One distinct query.


@pytest.mark.parametrize("act", ["get", "protect", "revise"])
@pytest.mark.parametrize(("minutes", "expected"), [(5, [(2, 1)]), (11, [])])
def test_acting_on_a_hit_soon_after_is_a_label(
    cortex, hits, clock, open_cortex, act, minutes, expected
):
    clock.advance(minutes=minutes)
    getattr(open_cortex(), act)(2, *["ripe apples"] * (act == "revise"))
    assert labels(cortex) == expected


def test_feedback_replaces_what_was_inferred_and_a_retyped_query_counts_once(cortex, hits):
    cortex.get(2)
    cortex.feedback(hits.recall_id, used=[1])
    assert labels(cortex) == [(1, 1)]
    cortex.feedback(cortex.recall("The APPLES?").recall_id, used=[1])
    assert cortex.networks()[0].examples == 1


def test_being_returned_and_upkeep_are_no_labels(cortex, hits):
    cortex.inspect(1), cortex.context("apples"), cortex.consolidate()
    assert labels(cortex) == [] and cortex.stats().examples_waiting == 0


def test_a_recall_that_left_no_trace_can_still_have_feedback(cortex, hits):
    quiet = cortex.recall("pears", strengthen=False)
    assert cortex.sql("SELECT count(*) FROM example WHERE source = 'recall'") == [(1,)]
    cortex.feedback(quiet.recall_id, used=3)
    assert labels(cortex) == [(3, 1)]


def test_a_recall_under_a_held_lock_is_logged_before_its_feedback(cortex, hits, path):
    holder = apsw.Connection(str(path))
    holder.execute("BEGIN IMMEDIATE")
    held = cortex.recall("pears")
    holder.close()
    cortex.feedback(held.recall_id, used=[3])
    assert labels(cortex) == [(3, 1)]


def test_an_interrupted_write_of_the_log_is_made_later(cortex, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    cortex.remember("pears")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(examples, "add", interrupt)
        cortex.recall("pears")
    cortex.get(1)
    assert [use.kind for use in cortex.inspect(1).accesses] == ["recall", "get"]


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"recall_id": "nope"}, NotFoundError, "No recall 'nope'"),
        ({"used": [9]}, InputError, "9 was not a hit"),
        ({"used": [1], "wrong": [1]}, InputError, "both used and wrong"),
        ({"used": "1"}, InputError, "whole number"),
    ],
)
def test_bad_feedback_is_refused_whole(cortex, hits, given, error, message):
    with pytest.raises(error, match=message):
        cortex.feedback(**{"recall_id": hits.recall_id, **given})
    assert labels(cortex) == []


def test_undoing_a_resolution_takes_its_label_back(cortex):
    _, newer = cortex.remember_many(["The API listens on port 80.", "The API listens on port 90."])
    cortex.resolve(newer.conflicts[0], "both")
    assert labels(cortex) == [(1, -1), (2, -1)]
    cortex.resolve(newer.conflicts[0], None)
    assert labels(cortex) == []


def test_the_log_is_bounded_holds_no_text_and_is_purged(cortex, hits, monkeypatch, path):
    monkeypatch.setattr(examples, "MOST_WAITING", 4)
    monkeypatch.setattr(examples, "MOST_LABELLED", 3)
    for n in range(20):
        found = cortex.recall(f"apples zebra{n}")
        if n % 2:
            cortex.feedback(found.recall_id, used=[1])
    count = "SELECT count(*) FROM example WHERE source = 'recall'"
    assert cortex.sql(count)[0][0] <= 7 and b"zebra" not in stored_bytes(path)
    cortex.purge(1)
    assert cortex.sql(count) == [(0,)] and cortex.check().ok
