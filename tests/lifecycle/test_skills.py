import pytest

from cortexdb import InputError, Skill

SITUATION, STEPS = "The build cache is stale", ("delete the cache folder", "run make again")


def record(cortex, *outcomes, situation=SITUATION, steps=STEPS):
    return [cortex.skills.record(situation, steps, success=bool(each)).id for each in outcomes]


@pytest.mark.parametrize(
    ("outcomes", "rate"),
    [((1, 1), None), ((1, 1, 1), 1), ((1, 1, 0, 1, 1), None), ((1, 1, 0, 1, 1, 1), 5 / 6)],
)
def test_three_runs_with_over_80_percent_compile(cortex, outcomes, rate):
    runs = record(cortex, *outcomes)
    assert cortex.consolidate().compiled == bool(rate)
    expected = [Skill(len(runs) + 1, SITUATION, STEPS, rate, tuple(runs))] if rate else []
    assert cortex.skills.list() == expected


def test_other_situations_and_other_steps_are_not_similar(cortex):
    record(cortex, 1, 1)
    record(cortex, 1, steps=["reboot"])
    record(cortex, 1, situation="Guests want tea", steps=["boil water"])
    assert cortex.skills.compile() == []


def test_recall_finds_the_skill_ahead_of_its_runs(real):
    record(real, 1, 1, 1, 1, 1, 1)
    record(real, 1, situation="The build cache has gone stale again")
    [skill] = real.skills.compile()
    best = real.recall("What do I do about an outdated cache?")[0]
    assert (best.id, best.memory_type, len(best.sources)) == (skill.id, "procedural", 7)
    assert best.metadata["success_rate"] == 1 and real.conflicts() == []


def test_later_runs_change_the_rate_retire_the_skill_and_bring_it_back(cortex):
    record(cortex, 1, 1, 1)
    [skill] = cortex.skills.compile()
    record(cortex, 0)
    assert cortex.skills.compile() == cortex.recall("cache", kind="skill") == []
    record(cortex, 1, 1)
    [again] = cortex.skills.compile()
    assert (again.id, again.success_rate) == (skill.id, pytest.approx(5 / 6))


def test_a_skill_goes_with_any_of_its_runs(cortex):
    record(cortex, 1, 1, 1)
    cortex.skills.compile()
    cortex.forget(2)
    assert cortex.skills.list() == []
    cortex.purge(2)
    assert cortex.sql("SELECT kind FROM node") == [("run",), ("run",)]


def test_the_runs_that_are_left_compile_again_and_a_restore_makes_no_twin(cortex):
    record(cortex, 1, 1, 1, 1, 0)
    assert cortex.skills.compile() == []
    for change in (lambda: cortex.forget(5), lambda: cortex.purge(1)):
        change()
        assert len(cortex.skills.compile()) == 1
    record(cortex, 1)
    cortex.forget(2)
    cortex.skills.compile()
    cortex.restore(2)
    assert (
        [len(skill.sources) for skill in cortex.skills.compile()]
        == [4]
        == [len(s.sources) for s in cortex.skills.list()]
    )


def test_a_skill_in_practice_stays_awake(cortex, clock):
    for _ in range(12):
        record(cortex, 1)
        cortex.consolidate()
        clock.advance(days=30)
    assert cortex.memories(kind="skill")[0].status == "active"


def test_bad_runs_are_refused(cortex):
    with pytest.raises(InputError, match="steps is empty"):
        cortex.skills.record("x", [], success=True)
    with pytest.raises(InputError, match="success must be"):
        cortex.skills.record("x", "y", success="no")
    with pytest.raises(InputError, match="is a run"):
        cortex.revise(*record(cortex, 1), "other")
