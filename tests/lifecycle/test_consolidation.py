import threading
import time

import pytest
from fakes import ids, stored_bytes, texts

from cortexdb import Consolidation, Cortex, CortexWarning, InputError, StoreError
from cortexdb.lifecycle import consolidation
from cortexdb.store.transactions import Transactions
from cortexdb.upkeep import schedule

CENTRAL = "the nightly export job failed on emoji in customer names"
EPISODES = [f"{CENTRAL} {tail}" for tail in ("once more", "yet another time")] + [CENTRAL]


def dump(cortex):
    tables = ("node", "access", "weakening", "derivation", "chunk", "setting")
    return [cortex.sql(f"SELECT * FROM {table}") for table in tables]


@pytest.fixture
def distilled(cortex):
    cortex.remember_many([*EPISODES, "the soup needs salt"])
    cortex.consolidate()
    return cortex.inspect(5)


def test_similar_episodes_are_distilled_and_downscaled(cortex, distilled):
    assert (distilled.text, distilled.sources) == (f"{CENTRAL} (×3)", (1, 2, 3))
    assert (distilled.memory_type, distilled.origin) == ("semantic", "inference")
    assert [cortex.inspect(id).terms["downscaling"] for id in (1, 4)] == [-0.3, 0]
    cortex.remember(f"{CENTRAL} today")
    assert (cortex.conflicts(), cortex.consolidate().distilled) == ([], 0)


def test_a_claim_that_unlike_episodes_repeat_is_distilled(cortex):
    rest = ("Rain fell all week long.", "We cooked pasta and watched films.", "Trains were late.")
    cortex.remember_many(f"{other} Maria lives in Lisbon." for other in rest)
    assert cortex.consolidate().distilled == 1
    assert texts(cortex.memories(memory_type="semantic")) == ["Maria lives in Lisbon. (×3)"]


def test_distilled_text_neither_outranks_its_sources_nor_is_evidence(real):
    real.remember_many(EPISODES)
    real.consolidate()
    for _ in range(5):
        real.get(4)
    for options in ({}, {"rerank": True}, {"prefer": {"memory_type": "semantic"}}):
        assert ids(real.recall(CENTRAL, **options))[3] == 4
    assert ids(real.recall(CENTRAL, memory_type="semantic")) == [4]
    assert real.verify(CENTRAL).verdict == "supported"
    assert real.verify(CENTRAL, memory_type="semantic").verdict == "unknown"
    assert real.inspect(4).claims == real.inspect(4).entities == ()


def test_it_is_hidden_restored_and_erased_with_a_source(cortex, distilled, path):
    cortex.forget(1)
    assert set(ids(cortex.recall(CENTRAL))) == {2, 3, 4}
    with pytest.raises(InputError, match="derived from memory 1"):
        cortex.restore(5)
    cortex.restore(1)
    assert cortex.inspect(5).status == "active"
    cortex.forget(5), cortex.forget(2), cortex.restore(2)
    assert cortex.inspect(5).status == "forgotten"  # The user's own mark stays.
    cortex.purge(3)
    assert cortex.sql("SELECT id FROM node ORDER BY id") == [(1,), (2,), (4,)] and cortex.check().ok


@pytest.mark.parametrize("change", ["revise", "contradict"])
def test_it_is_withdrawn_when_a_source_is_out_of_date(cortex, change):
    cortex.remember_many({"text": "The API listens on port 80.", "tags": [t]} for t in "abc")
    assert cortex.consolidate().distilled == 1
    if change == "revise":
        cortex.revise(1, "Nothing is listening.")
    else:
        cortex.remember("The API listens on port 90.")
    assert cortex.memories(memory_type="semantic") == []


def test_speakers_stay_apart_and_the_latest_figure_stands(cortex):
    cortex.remember_many({"text": CENTRAL, "speaker": name} for name in ("Ann", "Bo", "Cy"))
    cortex.remember_many(
        {
            "text": f"took {dose} of the blood pressure tablets after dinner again",
            "conversation": "log",
        }
        for dose in (20, 20, 40)
    )
    cortex.consolidate()
    assert [text[:7] for text in texts(cortex.memories(memory_type="semantic"))] == ["took 40"]


def test_purging_a_source_of_something_protected_needs_force(cortex, distilled):
    cortex.protect(5)
    with pytest.raises(InputError, match="Memory 5 is protected"):
        cortex.purge(1)


def test_prune_spares_the_sources_of_what_is_awake(cortex, distilled, clock):
    clock.advance(days=999)
    cortex.get(5)
    cortex.consolidate()
    assert ids(cortex.prune(days=0)) == [4]


def test_a_function_or_an_endpoint_can_word_it(cortex, stand_in):
    for space in "abc":
        cortex.remember_many({"text": text, "namespace": space} for text in EPISODES)
    stand_in.reply = "Emoji break the export."
    assert cortex.consolidate(distiller=stand_in.model).distilled == 0  # It has a wall.
    cortex.consolidate(namespace="a", distiller=lambda found: f"{len(found)} failures")
    cortex.consolidate(namespace="b", distiller=stand_in.model)
    with pytest.warns(CortexWarning, match="distiller failed"):
        cortex.consolidate(distiller=lambda _: None, namespace="*")
    made = cortex.memories(namespace="*", memory_type="semantic")
    assert texts(made) == [f"{CENTRAL} (×3)", "Emoji break the export.", "3 failures"]
    assert EPISODES[0] in stand_in.chats[0][-1]["content"]
    assert stand_in.base_url.encode() not in stored_bytes(cortex.path)
    with pytest.raises(InputError, match="distiller must be"):
        cortex.consolidate(distiller="gpt")


def test_a_source_that_goes_meanwhile_stops_only_its_own_gist(cortex):
    others = [
        text.replace(CENTRAL, "our printer jams with thick glossy paper when both trays are full")
        for text in EPISODES
    ]
    cortex.remember_many([*EPISODES, *others])

    def forgets_the_first(_):
        cortex.forget(1)
        return "It happened again."

    done = cortex.consolidate(distiller=forgets_the_first)
    assert (done.distilled, done.downscaled) == (1, 3)
    assert [made.sources for made in cortex.memories(memory_type="semantic")] == [(4, 5, 6)]


def test_recent_salient_memories_are_replayed_once_and_that_is_no_use(cortex, clock):
    cortex.remember("old and vivid", valence=1)
    clock.advance(days=8)
    cortex.remember_many([{"text": "vivid", "valence": 1}, "dull"])
    clock.advance(days=1)
    before = cortex.inspect(2)
    assert [cortex.consolidate().replayed for _ in "12"] == [1, 0]
    assert cortex.sql("SELECT memory_id, kind FROM accesses") == [(2, "replay")]
    after = cortex.inspect(2)
    assert after.base_level > before.base_level
    assert after.current_confidence == before.current_confidence


def test_long_logs_are_compacted_without_a_change_in_activation(cortex, clock):
    cortex.remember("A fact")
    for _ in range(130):
        clock.advance(minutes=7)
        cortex.recall("fact")
    before = cortex.inspect(1).activation
    assert cortex.consolidate().compacted == 30
    assert (cortex.inspect(1).activation, cortex.stats().accesses) == (before, 100)


def test_what_was_stored_without_a_model_is_consolidated_when_one_comes(keywords_only, embedder):
    keywords_only.remember_many(EPISODES)
    assert keywords_only.consolidate().distilled == 0
    embedder.works = True
    with Cortex(keywords_only.path, model=embedder) as later:
        report = later.consolidate()
    assert (report.indexed, report.distilled) == (3, 1)


def busy_day(cortex, clock):
    cortex.remember("long ago")
    clock.advance(days=400)
    cortex.remember_many([*EPISODES, {"text": "vivid", "valence": 1}])
    for _ in range(3):
        cortex.skills.record("stale cache", ["delete it"], success=True)
    cortex.get(2)


def test_a_second_run_changes_nothing(cortex, clock):
    busy_day(cortex, clock)
    assert cortex.consolidate() == Consolidation(
        replayed=1, distilled=1, downscaled=3, interfered=2, suppressed=2, archived=1, compiled=1
    )
    before = dump(cortex)
    assert cortex.consolidate() == Consolidation() and dump(cortex) == before


def test_an_interruption_at_any_commit_is_made_good(open_cortex, clock, tmp_path, monkeypatch):
    original = open_cortex()
    busy_day(original, clock)
    start = original.backup(tmp_path / "start.db").read_bytes()
    original.consolidate()
    outcome = "SELECT text, status, sources, strength FROM memories JOIN activation USING (id)"
    checkpoint = Transactions.checkpoint
    for commits in range(99):
        (copy := tmp_path / f"{commits}.db").write_bytes(start)
        cortex, left = open_cortex(copy), iter(range(commits))
        with monkeypatch.context() as patch:
            patch.setattr(
                Transactions, "checkpoint", lambda db, left=left: (next(left), checkpoint(db))
            )
            try:
                cortex.consolidate()
                break
            except (StopIteration, RuntimeError):
                pass
        cortex.consolidate()
        assert cortex.sql(outcome) == original.sql(outcome) and cortex.check().ok
    assert 5 < commits < 98


@pytest.mark.slow
def test_a_year_of_daily_upkeep_loses_nothing(cortex, clock):
    cortex.remember_many(["The door code is 4711.", "Never deploy on Fridays.", *EPISODES])
    cortex.protect(2)
    for day in range(365):
        clock.advance(days=1)
        if day % 7 == 0:
            cortex.remember(f"standup number {day} covered the code review")
        cortex.consolidate()
    assert cortex.sql("SELECT count(*) FROM memories WHERE sources = '[]'") == [(5 + 53,)]
    best = cortex.recall("What is the door code?")[0]
    assert (best.id, best.status) == (1, "dormant")
    assert (cortex.get(2).status, cortex.get(2).protected) == ("active", True)


def test_upkeep_keeps_one_schedule_for_all_who_open_the_file(cortex, open_cortex, clock):
    other = open_cortex()
    assert cortex.run_upkeep() == ["decay", "consolidation"]
    clock.advance(minutes=29)
    assert other.run_upkeep() == []
    clock.advance(minutes=1)
    assert (other.run_upkeep(), cortex.run_upkeep()) == (["decay"], [])
    cortex.configure(decay_minutes=0)
    clock.advance(hours=6)
    assert other.run_upkeep() == ["consolidation"]


def test_one_process_at_a_time_takes_a_run(cortex, open_cortex, monkeypatch):
    other, seen = open_cortex(), []

    def consolidate(*given):
        seen.append(other.run_upkeep())
        return consolidation.consolidate(*given)

    monkeypatch.setattr(schedule, "consolidate", consolidate)
    assert cortex.run_upkeep() and seen == [[]]


def upkeep_threads():
    return [each for each in threading.enumerate() if each.name == "cortexdb upkeep"]


def test_only_a_long_lived_process_starts_a_thread(open_cortex, monkeypatch):
    cortex = open_cortex(clock=None, dormancy_threshold=50, decay_minutes=0.001)
    cortex.remember("A fact")
    assert upkeep_threads() == []
    monotonic = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + 301)
    cortex.remember("Another")
    for _ in range(3000):
        if cortex.stats().dormant == 2:
            break
        time.sleep(0.01)
    assert cortex.stats().dormant == 2
    cortex.close()
    assert upkeep_threads() == []


def test_a_read_only_file_has_dry_runs_and_no_upkeep(cortex, open_cortex, clock):
    cortex.remember("A fact")
    clock.advance(days=400)
    reader = open_cortex(readonly=True, upkeep=True)
    assert ids(reader.fading.decay(dry_run=True)) == [1] and upkeep_threads() == []
    with pytest.raises(StoreError, match="read-only"):
        reader.consolidate()
