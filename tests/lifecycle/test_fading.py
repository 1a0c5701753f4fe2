import pytest
from fakes import ids, stored_bytes

from cortexdb import InputError

TWINS = [f"we saw a grey heron on the old mill pond near {place}" for place in ("noon", "dusk")]


def state(cortex):
    return cortex.sql("SELECT * FROM activation JOIN memories USING (id)")


def prepare(cortex, clock, way):
    """A store in which this way touches memory 1 alone, and the call that runs it."""
    cortex.remember(TWINS[0])
    clock.advance(days=400 if way == "decay" else 1)
    cortex.remember("quarterly tax return" if way == "strategic" else TWINS[1])
    cortex.get(2)
    given = {"strategic": [["tax return"]], "capacity": [1]}.get(way, [])
    return lambda **options: getattr(cortex.fading, way)(*given, **options)


WAYS = ["decay", "interference", "suppression", "strategic", "capacity"]


@pytest.mark.parametrize("way", WAYS)
def test_each_way_has_a_dry_run_and_a_visible_term_and_deletes_nothing(cortex, clock, way):
    run = prepare(cortex, clock, way)
    before = state(cortex)
    [planned] = run(dry_run=True)
    assert planned.id == 1 and state(cortex) == before
    assert run() == [planned] and state(cortex) != before
    after = cortex.inspect(1)
    assert after.terms["base_level" if way == "decay" else way] == pytest.approx(planned.term)
    assert planned.term < 0 and after.activation <= before[0]["activation"]
    assert after.status == ("dormant" if way in ("decay", "capacity") else "active")
    assert cortex.recall("heron at noon")[0].id == 1
    cortex.get(1)
    assert cortex.inspect(1).activation == cortex.inspect(1).base_level


@pytest.mark.parametrize("way", WAYS)
def test_no_way_touches_a_protected_memory_or_another_namespace(cortex, clock, way):
    run = prepare(cortex, clock, way)
    assert run(namespace="elsewhere") == []
    cortex.protect(1)
    before = cortex.inspect(1)
    assert 1 not in ids(run()) and cortex.inspect(1) == before
    assert cortex.inspect(1).activation == before.activation >= 0


@pytest.mark.parametrize("way", ["decay", "interference", "suppression"])
def test_a_setting_of_zero_switches_a_way_off(cortex, clock, way):
    run = prepare(cortex, clock, way)
    cortex.configure(**{way: 0})
    assert run() == []


def test_a_memory_goes_dormant_on_the_day_it_falls_below_minus_two(open_cortex, clock):
    cortex = open_cortex(salience=0)
    cortex.remember("The door code is 4711.")
    days = []
    for day in range(1, 70):
        clock.advance(days=1)
        days += [day] * len(cortex.fading.decay())
    assert days == [55] and cortex.stats().dormant == 1  # e^4 is 54.6.
    assert cortex.recall("door code")[0].status == "dormant"
    assert cortex.inspect(1).status == "active"


def test_terms_are_capped_and_lower_even_a_negative_activation(cortex, clock):
    cortex.remember(TWINS[0])
    clock.advance(days=30)
    before = cortex.inspect(1).activation
    cortex.remember_many({"text": TWINS[1], "metadata": {"n": n}} for n in range(4))
    cortex.configure(interference=1)
    cortex.fading.interference()
    assert before < 0 and cortex.inspect(1).activation == pytest.approx(before - 1)


def test_weakening_changes_the_order_of_near_ties(open_cortex, clock):
    cortex = open_cortex(salience=0, interference=1)
    cortex.remember("twin", confidence=0.9)
    cortex.remember("twin", confidence=0.85)
    assert ids(cortex.recall("twin", strengthen=False)) == [1, 2]
    cortex.fading.interference()
    assert ids(cortex.recall("twin", strengthen=False)) == [2, 1]
    cortex.forget(2)  # What it took goes with it.
    assert cortex.inspect(1).terms["interference"] == 0


def test_only_a_use_suppresses_and_memories_used_together_are_spared(cortex):
    cortex.remember_many(TWINS)
    cortex.recall("heron", limit=1)
    assert cortex.fading.suppression() == []
    cortex.get(1), cortex.get(2)
    assert cortex.fading.suppression() == []


def test_new_goals_replace_what_the_old_ones_took(cortex):
    cortex.remember_many(["quarterly tax return", "grey heron"])
    with pytest.raises(InputError, match="no goals"):
        cortex.fading.strategic()
    cortex.fading.strategic("tax return")
    cortex.namespaces.set_goals("default", "heron")
    assert ids(cortex.fading.strategic()) == [1]
    assert [cortex.inspect(id).terms["strategic"] < 0 for id in (1, 2)] == [True, False]


def test_capacity_is_off_by_default_and_upkeep_holds_it(cortex, clock):
    for word in ("one", "two", "three", "four"):
        cortex.remember(word)
        clock.advance(days=1)
    assert cortex.consolidate().archived == 0
    cortex.configure(capacity=2)
    assert cortex.consolidate().archived == 2
    assert [m.status for m in cortex.memories()] == ["active", "active", "dormant", "dormant"]


def test_prune_erases_only_what_has_long_been_dormant(cortex, clock, path):
    cortex.remember_many(["stale zebra", "woken", "protected"])
    clock.advance(days=400)
    cortex.fading.decay()
    assert cortex.prune() == []
    clock.advance(days=90)
    cortex.recall("woken", limit=1)
    cortex.protect(3)
    assert ids(cortex.prune(dry_run=True)) == [1] and cortex.stats().memories == 3
    assert ids(cortex.prune()) == [1] and b"zebra" not in stored_bytes(path)
    assert cortex.check().ok
