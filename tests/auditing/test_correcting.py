import pytest

from cortexdb import InputError
from cortexdb.agents.session import Grant, Session
from cortexdb.auditing import correcting, preview, searching
from cortexdb.auditing.frame import frame
from cortexdb.interfaces.editors.dialects import answer_remote


@pytest.fixture
def session(cortex):
    return Session(cortex, "default")


def test_an_undone_revision_leaves_the_old_version_as_it_was(cortex, session, clock):
    old = cortex.remember("Ann lives in Oslo.", origin="code", pinned=True)
    clock.advance(days=1)
    new = cortex.revise(old.id, "Ann lives in Rome.")
    with pytest.raises(InputError, match="not the latest"):
        correcting.undo_revision(session, old.id)
    assert old == correcting.undo_revision(session, new.id)
    assert [hit.id for hit in cortex.recall("Where does Ann live?")] == [old.id]
    assert [each.target for each in cortex.graph.neighbours("Ann")] == ["Oslo"]
    assert cortex.check().problems == ()
    cortex.restore(new.id)
    assert [memory.id for memory in cortex.memories()] == [new.id]


def test_an_undone_revision_is_undone_in_a_synced_file(cortex, session, clock, open_cortex, path):
    old = cortex.remember("Ann lives in Oslo.")
    clock.advance(days=1)
    new = cortex.revise(old.id, "Ann lives in Rome.")
    cortex.sync(other := path.with_name("other.db"))
    clock.advance(minutes=1)
    correcting.undo_revision(session, new.id)
    cortex.sync(other)
    for side in (cortex, open_cortex(other)):
        assert [memory.text for memory in side.memories()] == [old.text]


def test_a_repeat_is_not_taken_for_a_new_memory(session):
    assert [correcting.add(session, {"text": "Soup"}).is_new for _ in range(2)] == [True, False]


def test_the_pages_of_a_search_are_one_ranking_with_the_weak_hits_last(cortex, session):
    cortex.remember_many(["The kiln is hot.", *(f"Parcel{n} arrived." for n in range(14))])
    first, second = (searching.search(session, "Is the kiln hot?", at, 10, {}) for at in (0, 10))
    assert [hit.text for hit in first.good] == ["The kiln is hot."] and second.good == []
    ranking = cortex.recall("Is the kiln hot?", limit=20, strengthen=False)
    assert [*first.good, *first.weak, *second.weak] == list(ranking)
    assert (first.has_more, second.has_more) == (True, False)


@pytest.mark.parametrize("prompt", [None, "Where does staging run?"])
def test_the_preview_is_what_the_hook_says_and_leaves_no_trace(cortex, session, prompt):
    memory = cortex.remember("Staging runs in Frankfurt.")
    shown = preview.preview(session, prompt)
    assert (cortex.stats().accesses, cortex.sql("SELECT * FROM journal")) == (0, [])
    event = {"hook_event_name": "UserPromptSubmit" if prompt else "SessionStart", "prompt": prompt}
    said = answer_remote(session, event | {"session_id": "one"}, False)
    assert shown.text == said["hookSpecificOutput"]["additionalContext"]
    assert [choice.memory.id for choice in shown.chosen] == [memory.id]


def test_the_preview_lists_what_the_hooks_own_search_left_out(cortex, session):
    needed, other = cortex.remember_many(["Staging runs in Frankfurt.", "The office printer jams."])
    shown = preview.preview(session, "Where does staging run?")
    [chosen], [left] = shown.chosen, shown.left_out
    assert (chosen.memory.id, left.memory.id) == (needed.id, other.id) and left.chance < shown.bar
    assert preview.preview(session, "/compact").left_out == []  # For which it searches nothing.


def test_the_frame_has_empty_namespaces_and_only_what_a_token_reaches(cortex, path):
    cortex.remember("Soup", namespace="secret")
    whole = frame(Session(cortex, "fresh"), None)
    assert (whole.namespaces, whole.file) == (["fresh", "secret"], str(path))
    limited = frame(Session(cortex, "a", Grant(True, ("a", "b"))), "secret")
    assert (limited.namespaces, limited.may_write) == (["a", "b"], False)
    assert (limited.file, limited.command, limited.mark) == (None, None, "")


def test_a_restored_tagging_takes_the_place_of_the_version_of_the_same_date(cortex, session):
    tagged = cortex.revise(cortex.remember("Lunch is at noon.").id, tags=["food"])
    correcting.undo_revision(session, tagged.id)
    cortex.restore(tagged.id)
    assert [memory.id for memory in cortex.memories()] == [tagged.id]
