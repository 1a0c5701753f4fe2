import pytest
from fakes import ids, texts

from cortexdb import InputError, NotFoundError

UPDATES = [
    ("The review is on June 3rd", "The review is on June 4th"),
    ("guests can comment", "guests cannot comment"),
    ("I live in Berlin.", "I moved to Lisbon last month."),
    ("The request timeout is 30 seconds.", "We raised the request timeout to 60 seconds."),
    ("Use tabs for indentation in this repo.", "Use spaces for indentation in this repo."),
    ("Ticket OPS-7 is open.", "Ticket OPS-7 is closed."),
    ("Maya leads the search team.", "Omar leads the search team."),
    ("Maya leads the search team.", "Omar took over the search team."),
    ("The chair is Ann.", "Bo is the chair."),
    ("The zorblat frobnicates at 40 quux.", "The zorblat frobnicates at 55 quux."),
    ("Der Server ist mit dem Netz verbunden.", "Der Server ist nicht mit dem Netz verbunden."),
    ("El servidor escucha en el puerto 80.", "El servidor escucha en el puerto 90."),
]
COMPATIBLE = [
    ("Ellen mentors Marco.", "Ellen mentors Sofia."),
    ("I have a dog.", "I have a cat."),
    ("The mail relay listens on port 2525.", "The metrics agent listens on port 9100."),
    ("The build does not run on ARM.", "Ann does not drink coffee."),
    ("The cache is enabled in production.", "The cache is disabled in tests."),
    ("The timeout is 30 seconds in staging.", "The timeout is 30 seconds in production."),
    ("I ran 5 km on Monday.", "I ran 8 km on Thursday."),
    ("Ticket OPS-358 is assigned to Dana.", "Ticket OPS-359 is assigned to Lee."),
    ("The demo is on 12 March.", "Could the demo be moved to 19 March?"),
    ("The audit is in June.", "The audit is on 17 June."),
]


@pytest.fixture
def ports(cortex, clock):
    older = cortex.remember("The API listens on port 8080.")
    clock.advance(days=1)
    return older, cortex.remember("The API listens on port 9090.")


@pytest.mark.parametrize(("older", "newer"), UPDATES)
def test_an_update_is_flagged_and_ranks_first(cortex, older, newer):
    old, new = cortex.remember(older), cortex.remember(newer)
    assert [(c.older.id, c.newer.id) for c in new.conflicts] == [(old.id, new.id)]
    assert cortex.conflicts() == list(new.conflicts)
    assert [(h.id, h.outdated_by) for h in cortex.recall(older)] == [
        (new.id, None),
        (old.id, new.id),
    ]


@pytest.mark.parametrize("pair", COMPATIBLE)
def test_what_can_both_be_true_is_not_flagged(cortex, pair):
    cortex.remember_many(pair)
    assert cortex.conflicts() == []


def test_the_update_is_found_through_the_fact_that_it_replaces(keywords_only):
    keywords_only.remember_many(["I live in Berlin.", "I moved to Lisbon."])
    assert keywords_only.context("Where do I live?").splitlines() == [
        "- [2026-03-04, certain] I moved to Lisbon.",
        "- [2026-03-04, certain, outdated] I live in Berlin.",
    ]


def test_an_old_fact_of_common_words_is_found_among_many(cortex):
    cortex.remember("Office dress code: formal.")
    cortex.remember_many(
        f"Remark {n} on office and dress and code with {n + 1000}" for n in range(100)
    )
    assert [c.older.id for c in cortex.remember("Office dress code: casual.").conflicts] == [1]


@pytest.mark.parametrize("at_once", [False, True])
def test_a_value_that_comes_back_is_the_latest(cortex, at_once):
    said = [f"The API listens on port {port}." for port in (8080, 9090, 8080)]
    cortex.remember(said[0])
    stored = cortex.remember_many(said[1:]) if at_once else list(map(cortex.remember, said[1:]))
    hits = cortex.recall("API port")
    assert (hits[0].id, [hit.outdated_by is None for hit in hits]) == (
        stored[1].id,
        [True, False, False],
    )
    assert stored[1].id == 3


def test_order_is_by_time_and_not_by_arrival(cortex):
    current = cortex.remember("I live in Lisbon.", at="2025-01-01")
    assert cortex.remember("I live in Berlin.", at="2020-01-01").outdated_by == current.id
    [then] = cortex.recall("Where do I live?", as_of="2021-01-01")
    assert (then.text, then.outdated_by) == ("I live in Berlin.", None)


def test_an_inference_does_not_outrank_the_user(cortex):
    said = cortex.remember("I live in Berlin.")
    guess = cortex.remember("I live in Lisbon.", origin="inference")
    assert (guess.outdated_by, guess.conflicts[0].newer.id) == (said.id, guess.id)
    assert cortex.recall("Lisbon")[0].id == said.id


@pytest.mark.parametrize("apart", ["speaker", "namespace"])
def test_no_conflict_crosses_speakers_or_namespaces(cortex, apart):
    cortex.remember("I live in Berlin.", **{apart: "ann"})
    assert cortex.remember("I live in Lisbon.", **{apart: "bo"}).conflicts == ()


@pytest.mark.parametrize(("keep", "left"), [("newer", [2]), ("older", [1]), ("both", [1, 2])])
def test_a_resolution_can_be_undone(cortex, ports, keep, left):
    [conflict] = cortex.conflicts()
    assert cortex.resolve(conflict, keep).resolution == keep
    hits = cortex.recall("API port")
    assert (sorted(ids(hits)), {hit.outdated_by for hit in hits}, cortex.conflicts()) == (
        left,
        {None},
        [],
    )
    assert ids(cortex.conflicts(resolved=True)) == [conflict.id]
    assert cortex.resolve(conflict.id, None) == conflict
    assert [(hit.id, hit.outdated_by) for hit in cortex.recall("API port")] == [(2, None), (1, 2)]


@pytest.mark.parametrize("verb", ["forget", "purge"])
def test_a_conflict_goes_with_either_memory(cortex, ports, verb):
    older, newer = ports
    getattr(cortex, verb)(newer.id)
    assert (cortex.conflicts(resolved=True), cortex.get(older.id).outdated_by) == ([], None)
    assert texts(cortex.recall("API port")) == [older.text]


def test_purging_the_kept_memory_frees_the_other(cortex, ports):
    cortex.resolve(1, "newer")
    cortex.purge(2)
    assert ids(cortex.recall("API port")) == [1]


def test_a_superseded_memory_outdates_nothing(cortex, ports):
    cortex.revise(2, ports[0].text)
    assert (cortex.get(1).outdated_by, cortex.conflicts()) == (None, [])


def test_a_bad_resolution_is_refused(cortex, ports):
    with pytest.raises(InputError, match="keep"):
        cortex.resolve(1, "neither")
    with pytest.raises(NotFoundError):
        cortex.resolve(1, namespace="other")
    assert cortex.conflicts(namespace="other") == []


def test_the_shipped_detector_leaves_unrelated_notes_alone(real):
    notes = ["Billing uses Postgres.", "Ann works at Acme.", "I like tea.", "We use Redis now."]
    notes += ["Staging runs in Frankfurt.", "I quit smoking.", "The review was cancelled."]
    real.remember_many([*notes, "I moved to Berlin.", "Guilds hold up to 25 members."])
    assert real.conflicts() == []
