import json
import random

import pytest

from cortexdb import InputError, NotFoundError
from cortexdb.knowledge import disputes


def listed(cortex, is_open=True, offset=0, limit=10):
    page = disputes.listed(cortex._db, "default", is_open=is_open, offset=offset, limit=limit)
    return page.disputes


def excerpts(found):
    return [[rival.excerpt for rival in dispute.rivals] for dispute in found]


@pytest.fixture
def store(open_cortex, clock):
    """Memories with just the conflicts that are given, as a loser, a winner and their spans."""
    cortex = open_cortex(judges=False)

    def fill(texts, *pairs):
        for text in texts:
            clock.advance(hours=1)
            cortex.remember(text)
        with cortex._db.writing():
            for loser, winner, *spans in pairs:
                sides = dict(zip(("loser_spans", "winner_spans"), spans or [None] * 2, strict=True))
                about = {"loser": loser, "winner": winner, "reason": "test", "chance": None}
                cortex._db.run("knowledge/add_conflict", **about, **sides)
        return cortex

    return fill


@pytest.mark.parametrize("kept", [1, 2, 3])
@pytest.mark.parametrize("pairs", [[(1, 2), (2, 3)], [(1, 2), (2, 3), (1, 3)]])
def test_one_choice_leaves_one_of_three_values_and_can_be_undone(store, pairs, kept):
    cortex = store(["Oslo", "Lisbon", "Berlin"], *pairs)
    [dispute] = listed(cortex)
    assert [rival.is_kept for rival in dispute.rivals] == [False, False, True]

    settled = disputes.keep_one(cortex._db, "default", dispute.conflicts, kept)
    assert [(memory.id, memory.outdated_by) for memory in cortex.memories()] == [(kept, None)]
    [closed] = listed(cortex, is_open=False)
    assert [rival.memory.id for rival in closed.rivals if rival.is_kept] == [kept]
    assert (listed(cortex), closed.conflicts) == ([], sorted(settled))

    disputes.reopen(cortex._db, "default", settled)
    assert [rival.is_kept for rival in listed(cortex)[0].rivals] == [False, False, True]
    assert (cortex.count(), listed(cortex, is_open=False), cortex.check().ok) == (3, [], True)


def test_only_the_disputed_sentences_are_grouped_and_lose(store):
    texts = ["Tea. Oslo.", "Rome. Cats.", "Bern. Jazz.", "Dogs."]
    chain = (1, 2, "[[5, 10]]", "[[0, 5]]"), (2, 3, "[[0, 5]]", "[[0, 5]]")
    cortex = store(texts, *chain, (2, 4, "[[6, 11]]", None))
    pets, towns = listed(cortex)
    assert excerpts([pets, towns]) == [["Cats.", "Dogs."], ["Oslo.", "Rome.", "Bern."]]
    disputes.keep_one(cortex._db, "default", towns.conflicts, 1)
    outdated = {memory.id: set(memory.outdated_sentences) for memory in cortex.memories()}
    assert outdated == {1: set(), 2: {"Rome.", "Cats."}, 3: {"Bern."}, 4: set()}


def test_two_facts_that_one_memory_ends_are_chosen_apart_and_paged(store):
    cortex = store(["Corolla", "Carwash", "Sold"], (1, 3), (2, 3))
    assert excerpts(listed(cortex)) == [["Carwash", "Sold"], ["Corolla", "Sold"]]
    assert excerpts(listed(cortex, offset=1, limit=1)) == [["Corolla", "Sold"]]
    disputes.keep_all(cortex._db, "default", [2])
    assert [rival.is_kept for rival in listed(cortex, is_open=False)[0].rivals] == [True, True]


def test_a_choice_is_refused_twice_elsewhere_and_for_a_stranger(store):
    db = store(["Oslo", "Lisbon", "Soup"], (1, 2))._db
    with pytest.raises(InputError, match="not one of the rivals"):
        disputes.keep_one(db, "default", [1], 3)
    with pytest.raises(NotFoundError):
        disputes.keep_one(db, "other", [1], 1)
    disputes.keep_one(db, "default", [1], 1)
    with pytest.raises(NotFoundError, match="changed meanwhile"):
        disputes.keep_one(db, "default", [1], 2)


def test_spans_overlap_exactly_if_they_share_a_character():
    rng = random.Random(0)

    def spans():
        return [[start, start + rng.randint(1, 6)] for start in rng.sample(range(40), 3)]

    def characters(spans):
        return {place for start, stop in spans for place in range(start, stop)}

    for _ in range(500):
        some, others = spans(), spans()
        expected = bool(characters(some) & characters(others))
        assert disputes._overlap(json.dumps(some), json.dumps(others)) == expected, (some, others)
