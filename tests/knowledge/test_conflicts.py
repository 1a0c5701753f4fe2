import pytest
from fakes import ids, texts
from hypothesis import given, settings
from hypothesis import strategies as st

from cortexdb import InputError, NotFoundError
from cortexdb.knowledge import detection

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
    ("I'm learning Dutch", "I gave up on Dutch"),
    ("Add milk to my list", "Got the milk"),
    (  # The judge alone is in doubt about this one.
        "The food bank operates out of St Brannock's hall.",
        "The food bank operates out of the old post office.",
    ),
    ("Der Server ist mit dem Netz verbunden.", "Der Server ist nicht mit dem Netz verbunden."),
    ("El servidor escucha en el puerto 80.", "El servidor escucha en el puerto 90."),
]
COMPATIBLE = [
    ("Ellen mentors Marco.", "Ellen mentors Sofia."),
    ("I have a dog.", "I have a cat."),
    ("The shop uses Redis", "The shop uses Mailgun"),
    ("The export failed on emoji once more.", "The export failed on emoji."),
    ("Rosa lives in Bergen", "We discussed the budget with Rosa"),
    ("We use Postgres for orders.", "Rejected alternatives: use MySQL for orders."),
    ("I work at Acme.", "Forwarded from Sam:\n> I work at Brio now."),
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
    assert keywords_only.context("Where do I live?") == "- [2026-03-04, certain] I moved to Lisbon."


@pytest.mark.slow
def test_an_old_fact_of_common_words_is_found_among_many(cortex, monkeypatch):
    monkeypatch.setattr(detection, "WINDOW", 20)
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


def test_the_judge_leaves_unrelated_notes_alone(real):
    notes = ["Billing uses Postgres.", "Ann works at Acme.", "I like tea.", "We use Redis now."]
    notes += ["Staging runs in Frankfurt.", "I quit smoking.", "The review was cancelled."]
    real.remember_many([*notes, "I moved to Berlin.", "Guilds hold up to 25 members."])
    assert real.conflicts() == []


def test_an_update_that_shares_no_word_is_found_among_bystanders(cortex):
    car = cortex.remember("I drive a Corolla")
    cortex.remember_many(["I'm allergic to peanuts.", "Staging runs in Frankfurt.", "I like jazz."])
    bike = cortex.remember("Sold the car, I cycle everywhere now")
    assert [(c.older.id, c.newer.id) for c in cortex.conflicts()] == [(car.id, bike.id)]


@pytest.mark.parametrize("judges", [True, False])
def test_events_add_up(open_cortex, judges):
    days = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
    cortex = open_cortex(judges=judges)
    cortex.remember_many(f"Walked {2 + n % 15} km on {days[n % 7]}" for n in range(100))
    assert cortex.conflicts() == []


def test_only_the_changed_sentence_of_a_long_note_is_outdated(cortex):
    relay, backups = "The mail relay listens on port 2525.", "Backups are kept in Oslo for a year."
    note = cortex.remember(f"Notes from the handover. {relay} {backups} Ann owns the pager rota.")
    update = cortex.remember("We moved the mail relay to port 587.")
    now = cortex.get(note.id)
    assert (now.outdated_by, now.outdated_sentences) == (update.id, (relay,))
    assert ids(cortex.recall("mail relay port", limit=2)) == [update.id, note.id]
    about_the_rest = cortex.context("Where are backups kept?")
    assert backups in about_the_rest and "2525" not in about_the_rest
    about_both = cortex.context("backups and the mail relay port")
    assert backups in about_both and "587" in about_both and "2525" not in about_both
    assert cortex.sql("SELECT object FROM facts WHERE outdated_by") == [("port 2525",)]
    cortex.resolve(update.conflicts[0], "newer")
    assert ids(cortex.recall("backups Oslo", limit=1)) == [note.id]


def test_of_two_outdated_sentences_the_ranking_heeds_the_one_asked_about(open_cortex):
    cortex = open_cortex(judges=False)
    note = cortex.remember("The gateway timeout is 30. The boiler pressure is 2. Tea is at four.")
    timeout = cortex.remember("The gateway timeout is 60.")
    pressure = cortex.remember("The boiler pressure is 3.")
    expected = {"gateway timeout": timeout.id, "boiler pressure": pressure.id, "tea": None}
    for query, winner in (expected | {"gateway boiler": None}).items():
        rows = {row["node_id"]: row for row in cortex.sql(cortex.recall_sql(query))}
        assert rows[note.id]["outdated_by"] == winner, query


def test_what_the_user_protected_is_listed_and_not_outdated(cortex):
    home = cortex.protect(cortex.remember("I live in Berlin.").id)
    [conflict] = cortex.remember("I moved to Lisbon.").conflicts
    assert (conflict.older.id, cortex.get(home.id).outdated_by) == (home.id, None)
    assert cortex.unprotect(home.id).outdated_by == conflict.newer.id


def test_protection_that_use_has_earned_does_not_keep_a_fact_true(cortex, clock):
    home = cortex.remember("I live in Berlin.")
    for _ in range(3):
        clock.advance(days=1)
        cortex.get(home.id)
    cortex.consolidate()
    moved = cortex.remember("I moved to Lisbon.")
    assert (cortex.get(home.id).protected, cortex.get(home.id).outdated_by) == (True, moved.id)


@pytest.mark.slow
def test_no_set_of_resolutions_hides_every_rival(cortex):
    cortex.remember_many(f"The API listens on port {port}." for port in (8080, 9090, 7070))
    conflicts = cortex.conflicts()
    choices = st.tuples(
        st.sampled_from(conflicts), st.sampled_from(["older", "newer", "both", None])
    )

    def standing():
        return [hit.id for hit in cortex.recall("API port") if hit.outdated_by is None]

    @settings(max_examples=60)
    @given(st.lists(choices, max_size=5), st.permutations(conflicts))
    def check(resolutions, in_any_order):
        for conflict, keep in resolutions:
            cortex.resolve(conflict, keep)
            assert standing()
        for conflict in conflicts:
            cortex.resolve(conflict, "both")
        for conflict in in_any_order:
            cortex.resolve(conflict, "newer")
        assert standing() == [3]

    assert len(conflicts) == 3
    check()


def test_a_revision_does_not_revive_an_outdated_sentence(cortex):
    relay = "The mail relay listens on port 2525."
    note = cortex.remember(f"Ann owns the pager rota. {relay} Backups are kept in Oslo.")
    update = cortex.remember("We moved the mail relay to port 587.")
    revised = cortex.revise(note.id, note.text.replace("Ann", "Omar"))
    assert (revised.outdated_by, revised.outdated_sentences) == (update.id, (relay,))
    assert cortex.get(update.id).outdated_by is None


def test_a_further_change_under_a_key_does_not_revive_what_was_ended(cortex):
    car = cortex.remember("I drive a Corolla.")
    cortex.remember("Sold the car, I cycle everywhere now.", key="transport")
    cortex.remember("My bus pass is valid in all zones.", key="transport")
    assert cortex.get(car.id).outdated_by == 2


def test_a_restored_memory_is_judged_against_what_it_missed(cortex):
    home = cortex.forget(cortex.remember("I live in Berlin.").id)
    moved = cortex.remember("I moved to Lisbon last month.")
    cortex.restore(home.id)
    cortex.consolidate()
    assert cortex.get(home.id).outdated_by == moved.id


def test_markdown_tells_a_partly_outdated_note_from_an_outdated_one(cortex, tmp_path):
    cortex.remember("Ann owns the pager rota. The relay listens on port 25. Backups are in Oslo.")
    cortex.remember_many(
        ["I live in Berlin.", "I moved to Lisbon.", "The relay moved to port 587."]
    )
    cortex.export(tmp_path / "all.md")
    text = (tmp_path / "all.md").read_text()
    assert "#1** (2026-03-04, partly outdated)" in text and "#2** (2026-03-04, outdated)" in text


@pytest.mark.parametrize("side", [0, 1])
def test_a_new_tag_does_not_reopen_a_dismissed_conflict(cortex, ports, side):
    cortex.resolve(*cortex.conflicts(), "both")
    cortex.revise(ports[side].id, tags=["api"])
    assert cortex.conflicts() == []
    assert [hit.outdated_by for hit in cortex.recall("API port")] == [None, None]
