import pytest
from fakes import stored_bytes, texts

from cortexdb import InputError, NotFoundError

BANKS = ["the bank by the river where anglers fish", "the bank in town where loans get approved"]


def test_seven_items_are_held_and_the_weakest_is_pushed_out(cortex, clock, open_cortex):
    cortex.working.add("first")
    cortex.working.add("trifle", importance=0.1)
    for n in range(5):
        clock.advance(minutes=1)
        cortex.working.add(f"item {n}")
    assert texts(cortex.working.add("eighth").displaced) == ["trifle"]
    cortex.working.add("first")  # Refreshes it.
    assert texts(cortex.working.add("ninth").displaced) == ["item 0"]
    assert texts(open_cortex().working.list())[:3] == ["ninth", "first", "eighth"]
    assert len(cortex.working.list()) == 7
    cortex.configure(working_capacity=2)
    assert texts(cortex.working.list()) == ["ninth", "first"]


@pytest.mark.parametrize("is_held_first", [True, False])
@pytest.mark.parametrize(("item", "first"), [("fish river", 1), ("loans town", 2)])
def test_it_primes_recall_until_it_is_cleared(cortex, clock, item, first, is_held_first):
    steps = [lambda: cortex.working.add(item), lambda: cortex.remember_many(BANKS)]
    for step in steps if is_held_first else steps[::-1]:
        step()
    best = cortex.recall("bank", strengthen=False)[0]
    assert best.id == first and best.signals["priming"] > 0.5
    clock.advance(hours=99)
    assert cortex.inspect(first).terms["spreading"] == pytest.approx(best.terms["spreading"] / 10)
    assert cortex.working.clear() == 1
    assert not any(hit.signals["priming"] for hit in cortex.recall("bank"))


def test_a_held_memory_is_hidden_and_erased_with_it(cortex, path):
    cortex.remember_many(["the zebra code", "a zebra code book"])
    assert cortex.working.add(1).memory_id == 1 and cortex.inspect(2).terms["spreading"] > 0
    cortex.forget(1)
    assert cortex.working.list() == [] and cortex.inspect(2).terms["spreading"] == 0
    with pytest.raises(InputError, match="forgotten"):
        cortex.working.add(1)
    cortex.restore(1)
    assert texts(cortex.working.list()) == ["the zebra code"]
    cortex.purge(1, 2)
    assert cortex.working.list() == [] and b"zebra" not in stored_bytes(path)


def test_it_stays_inside_its_namespace(cortex):
    theirs = cortex.remember("river fish", namespace="other")
    item = cortex.working.add("river fish")
    assert cortex.working.list(namespace="other") == []
    assert cortex.inspect(theirs.id, namespace="other").terms["spreading"] == 0
    with pytest.raises(NotFoundError):
        cortex.working.add(theirs.id)
    with pytest.raises(NotFoundError):
        cortex.working.remove(item.id, namespace="other")
    cortex.working.remove(item.id)
    assert cortex.working.list() == []
