import pytest
from fakes import START, ids, texts

from cortexdb import InputError


def test_a_revision_supersedes_and_history_keeps_both(cortex, clock):
    old = cortex.protect(cortex.remember("The port is 80.", tags=["ops"], speaker="Ann").id)
    clock.advance(days=2)
    new = cortex.revise(old.id, "The port is 90.")
    assert (new.tags, new.speaker, new.protected, new.conflicts) == (("ops",), "Ann", True, ())
    assert ids(cortex.recall("port")) == ids(cortex.memories()) == [new.id]
    assert [(m.id, m.status, m.valid_until) for m in cortex.history(new.id)] == [
        (old.id, "superseded", clock.now),
        (new.id, "active", None),
    ]
    assert cortex.inspect(old.id).history == tuple(cortex.history(old.id))
    moments = ("2026-03-03", START, "2026-03-05", clock.now)
    assert [ids(cortex.recall("port", as_of=t)) for t in moments] == [
        [],
        [old.id],
        [old.id],
        [new.id],
    ]


def test_a_key_supersedes_unless_nothing_changed(cortex):
    stored = cortex.remember_many(
        {"text": text, "key": "editor"} for text in ("vim", "vim", "emacs", "vim")
    )
    cortex.remember("nano", key="editor", namespace="other")
    assert ids(stored) == [1, 1, 2, 3]
    assert (texts(cortex.history(1)), ids(cortex.memories())) == (["vim", "emacs", "vim"], [3])


def test_a_version_that_arrives_late_takes_its_place_by_time(cortex):
    cortex.remember_many(
        {"text": year, "key": "k", "at": f"{year}-01-01"} for year in ("2020", "2024", "2022")
    )
    assert [(m.text, m.valid_until and m.valid_until.year) for m in cortex.history(1)] == [
        ("2020", 2022),
        ("2022", 2024),
        ("2024", None),
    ]


def test_nothing_revives_a_superseded_fact(cortex):
    old = cortex.remember("one")
    new = cortex.revise(old.id, "two")
    cortex.forget(old.id)
    assert cortex.restore(old.id).status == "superseded"
    cortex.purge(new.id)
    assert (cortex.memories(), texts(cortex.history(old.id))) == ([], ["one"])
    assert cortex.remember("one").id != old.id


def test_only_the_current_version_can_be_revised(cortex):
    new = cortex.revise(cortex.remember("one").id, "two")
    for id, text, changes in (
        (1, "three", {}),
        (new.id, " ", {}),
        (new.id, "three", {"at": "2020-01-01"}),
        (new.id, "three", {"colour": 1}),
    ):
        with pytest.raises(InputError):
            cortex.revise(id, text, **changes)
    assert texts(cortex.history(1)) == ["one", "two"]


def test_a_version_dated_in_the_future_waits_for_its_date(cortex, clock):
    now = cortex.remember("The rent is 900.", key="rent")
    later = cortex.remember("The rent is 950.", key="rent", at="2026-04-01")
    assert ids(cortex.recall("rent")) == ids(cortex.memories()) == [now.id]
    assert cortex.get(now.id).status == "active"
    assert ids(cortex.recall("rent", as_of="2026-04-02")) == [later.id]
    clock.advance(days=30)
    assert (ids(cortex.recall("rent")), cortex.get(now.id).status) == ([later.id], "superseded")


@pytest.mark.parametrize("verb", ["forget", "purge"])
def test_a_waiting_version_can_be_called_off(cortex, clock, verb):
    now = cortex.remember("The rent is 900.", key="rent")
    getattr(cortex, verb)(cortex.remember("The rent is 950.", key="rent", at="2026-04-01").id)
    clock.advance(days=30)
    assert ids(cortex.recall("rent")) == [now.id]
    if verb == "forget":
        assert [cortex.restore(2)] == cortex.memories()


def test_a_waiting_version_can_come_first_and_be_brought_forward(cortex):
    cortex.remember("The rent is 950.", key="rent", at="2026-04-01")
    assert cortex.remember("The rent is 900.", key="rent").at == START
    assert texts(cortex.memories()) == ["The rent is 900."]
    cortex.remember("The rent is 950.", key="rent")
    assert [(m.text, m.at) for m in cortex.memories()] == [("The rent is 950.", START)]
