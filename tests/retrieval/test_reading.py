import pytest
from fakes import ids, texts

from cortexdb import InputError, NotFoundError

BY_ID = ["get", "inspect", "forget", "restore", "protect", "unprotect", "purge"]


def test_get_is_a_use_and_inspect_is_not(cortex):
    memory = cortex.remember("A fact")
    before = cortex.inspect(memory.id)
    assert cortex.inspect(memory.id) == before
    assert cortex.get(memory.id) == memory
    assert cortex.inspect(memory.id).base_level > before.base_level


def test_pages_run_from_the_latest(cortex):
    cortex.remember_many({"text": str(day), "at": f"2024-01-0{day}"} for day in (3, 1, 2, 4, 5))
    pages = [texts(cortex.memories(limit=2, offset=offset)) for offset in (0, 2, 4, 6)]
    assert pages == [["5", "4"], ["3", "2"], ["1"], []]


def test_a_conversations_last_turns_come_in_order(cortex):
    cortex.remember_many({"text": str(n), "conversation": "ab"[n % 2]} for n in range(8))
    assert texts(cortex.memories(conversation="a", limit=3)) == ["2", "4", "6"]


def test_a_misspelled_filter_is_refused(cortex):
    with pytest.raises(InputError, match="tagz"):
        cortex.memories(tagz=["x"])


@pytest.mark.parametrize("verb", BY_ID)
def test_an_id_does_not_cross_a_namespace(cortex, verb):
    secret = cortex.remember("A secret", namespace="other")
    with pytest.raises(NotFoundError):
        getattr(cortex, verb)(secret.id)
    assert getattr(cortex, verb)(secret.id, namespace="other")


@pytest.mark.parametrize("verb", BY_ID)
@pytest.mark.parametrize("id", ["1", 1.0, True, None, 2**63])
def test_a_bad_id_is_refused(cortex, verb, id):
    cortex.remember("A fact")
    with pytest.raises(InputError):
        getattr(cortex, verb)(id)


def test_search_crosses_namespaces_only_when_asked(cortex):
    ours, theirs = (cortex.remember("A fact", namespace=name) for name in ("default", "other"))
    assert ids(cortex.recall("fact")) == ids(cortex.memories()) == [ours.id]
    assert sorted(ids(cortex.recall("fact", namespace="*"))) == [ours.id, theirs.id]
    assert cortex.recall("fact", namespace="nowhere") == []
