import pytest
from fakes import stored_bytes

from cortexdb import InputError, NotFoundError
from cortexdb.reasoning import verify

APPROACH = "Raise the connection pool size so that the checkout requests stop timing out."
REWORDED = "Checkout requests time out, so let us make the connection pool bigger."


def kinds(step):
    return [finding.kind for finding in step.findings]


def test_a_failed_approach_is_recognised_weeks_later_with_when_and_why(real, open_cortex, clock):
    real.reasoning.think(APPROACH, chain="march")
    real.reasoning.think("That did not work: the database ran out of connections.", chain="march")
    real.close()
    clock.advance(days=21)
    reasoning = open_cortex(model=None).reasoning
    step = reasoning.think(REWORDED)
    assert kinds(step) == ["repeat"] and reasoning.think(APPROACH, number=1).go_back_to == 0
    assert "2026-03-04" in step.findings[0].message and "ran out of" in step.findings[0].message
    for other in (
        "Add an index on the orders table.",
        f"{REWORDED} This time the database has room.",
    ):
        assert reasoning.think(other).findings == ()
    assert reasoning.think(REWORDED, namespace="other").findings == ()


@pytest.mark.parametrize("how", ["reject", "revise", "code", "said"])
def test_each_way_of_failing_is_remembered(cortex, how):
    ending = {
        "code": "\n```python\nassert len([]) == 1\n```",
        "said": " I tried it, and it failed.",
    }
    cortex.reasoning.think(APPROACH + ending.get(how, ""), chain="a")
    if how == "reject":
        cortex.reasoning.reject("a", 1, "It made no difference.")
    if how == "revise":
        assert cortex.reasoning.think(
            "Look at the slow query first.", chain="a", revises=1
        ).accepted
    assert kinds(cortex.reasoning.think(APPROACH, chain="b")) == ["repeat"]


@pytest.mark.parametrize(
    "report",
    [
        "That doesn't work.",
        "No luck, same error.",
        "The tests still fail.",
        "Raising it did not help.",
    ],
)
def test_a_report_blames_the_approach_and_only_its_very_repeat_is_rejected(cortex, report):
    steps = ["Set the pool size to 20.", "Run the build.", report]
    assert kinds(cortex.reasoning.analyze([*steps, steps[0]]).steps[3]) == ["repeat"]
    for text in steps:
        cortex.reasoning.think(text)
    retries = [*steps[:2], "Set the pool size to 50.", "Do not set the pool size to 20."]
    assert [cortex.reasoning.think(t, number=1).accepted for t in retries] == [
        False,
        True,
        True,
        True,
    ]


def test_talk_of_a_failure_blames_no_step(cortex):
    for text in ("Open the nightly log.", "I need to find out why it failed."):
        cortex.reasoning.think(text)
    assert cortex.sql("SELECT failure FROM thoughts") == [(None,), (None,)]


def test_a_fragment_is_not_executed_and_earlier_definitions_are_known(cortex):
    think = cortex.reasoning.think
    for code in ("user = db.get(user_id)", "if user is None:\n    return None", "open('app.yaml')"):
        step = think(f"Like this:\n```python\n{code}\n```")
        assert (step.accepted, step.code.status) == (True, "not executed")
    think("def add(a, b):\n    return a - b")
    assert kinds(think("assert add(1, 2) == 3")) == ["code"]


def test_a_correction_is_no_repeat(cortex):
    think = cortex.reasoning.think
    assert kinds(think("The warehouse floor needs 12 * 12 = 154 square tiles.")) == ["arithmetic"]
    fixed = think("The warehouse floor needs 12 * 12 = 144 square tiles.")
    assert (fixed.accepted, fixed.number, fixed.checked) == (
        True,
        1,
        ("arithmetic", "past failures"),
    )
    assert think("The warehouse floor needs square tiles, plus spares.", revises=1).accepted


def test_a_step_that_contradicts_a_memory_has_it_quoted(real):
    real.remember("The billing service listens on port 8080.")
    [finding] = real.reasoning.think(
        "The billing service listens on port 9090. So I call it."
    ).findings
    assert (finding.kind, finding.memory_id, finding.evidence) == (
        "contradiction",
        1,
        real.get(1).text,
    )
    for fine in (
        "The billing service listens on port 8080.",
        "The search service listens on port 9090.",
        "We moved the billing service to port 9090.",
        "Does the billing service listen on port 9090?",
        "The billing service now listens on port 9090.",
    ):
        assert real.reasoning.think(fine).findings == ()


@pytest.mark.parametrize("how", ["revise", "conflict"])
def test_a_step_that_rests_on_a_replaced_memory_has_both_quoted(real, how):
    real.remember("The staging cluster is in Dublin.")
    (real.remember if how == "conflict" else lambda t: real.revise(1, t))(
        "The staging cluster is in Frankfurt."
    )
    [finding] = real.reasoning.think(
        "I will copy the dump to the staging cluster in Dublin."
    ).findings
    assert (finding.kind, finding.memory_id) == ("superseded", 1) and "Frankfurt" in finding.message
    assert real.reasoning.think(
        "I will copy the dump to the staging cluster in Frankfurt."
    ).accepted
    assert real.reasoning.think("Delete the old staging cluster in Dublin.").accepted
    real.purge(1, 2)
    assert b"is in Dublin" not in stored_bytes(real.path)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("assert sorted([2, 1]) == [2, 1]", ["code"]),
        ("assert 1 == 1", ["vacuous"]),
        ("assert sorted([2, 1]) == [1, 2]", []),
    ],
)
def test_code_in_a_step_is_run(cortex, code, expected):
    for text in (code, f"Let me check.\n```python\n{code}\n```"):
        [step] = cortex.reasoning.analyze([text]).steps
        assert (kinds(step), step.checked) == (expected, ("code",))
        assert step.scores["grounding"] == step.code.score
    assert cortex.reasoning.think("Run:\n```sh\nls -l\n```").checked == ()


def test_circular_steps_and_those_that_rest_on_a_fallen_one(cortex):
    think = cortex.reasoning.think
    think("alpha"), think("beta", depends_on=[1]), think("gamma", depends_on=[2])
    circular = think("alpha holds by gamma", revises=1, depends_on=[3])
    assert (kinds(circular), circular.go_back_to) == (["cycle"], 3)
    assert set(circular.findings[0].evidence.split(" → ")) == {"1", "2", "3"}
    assert "was rejected" in think("delta", number=5, depends_on=[4]).findings[0].message
    assert think("epsilon", revises=2, depends_on=[1]).longest_path == 4
    assert "step 2, which was revised" in think("zeta", depends_on=[2]).findings[0].message
    assert think("zeta", depends_on=[4]).accepted


def test_a_lesson_is_an_inference_and_no_evidence_for_itself(real):
    real.reasoning.think("Why is the export slow?", hypothesis="The export is slow.")
    step = real.reasoning.think("The export job uses a single thread.", is_last=True)
    lesson = real.recall("What did we learn about the export?")[0]
    assert (lesson.id, lesson.origin, lesson.metadata) == (
        step.lesson,
        "inference",
        {"chain": step.chain},
    )
    assert real.verify("The export job uses a single thread.").verdict == "unknown"
    assert real.reasoning.think("The export job uses eight threads.").accepted
    assert real.reasoning.purge(step.chain) == 2
    assert b"single thread" not in stored_bytes(real.path) and real.check().ok


def test_purging_a_lesson_erases_its_chain(cortex):
    cortex.purge(cortex.reasoning.think("zebras are striped", is_last=True).lesson)
    assert cortex.sql("SELECT * FROM thoughts") == [] and b"zebra" not in stored_bytes(cortex.path)


def test_chains_resume_by_name_or_by_hypothesis_until_idle(cortex, open_cortex, clock):
    first = cortex.reasoning.think("one", hypothesis="H")
    cortex.reasoning.think("uno", hypothesis="J")
    think = open_cortex().reasoning.think
    clock.advance(seconds=599)
    assert (think("two", hypothesis="H").chain, think("three").number) == (first.chain, 3)
    clock.advance(seconds=601)
    assert think("again", hypothesis="H").number == 1
    assert think("four", chain=first.chain).number == 4
    assert think("anew", chain=first.chain, number=1).longest_path == 1


def test_a_rejected_step_is_kept_and_leaves_no_mark_on_the_scores(open_cortex, tmp_path):
    scores = []
    for name, steps in (("a", ["one", "2 + 2 = 5", "three"]), ("b", ["one", "three"])):
        cortex = open_cortex(tmp_path / f"{name}.db")
        scores.append([cortex.reasoning.think(step) for step in steps][-1].scores)
        assert len(cortex.sql("SELECT * FROM thoughts")) == len(steps)
    assert scores[0] == scores[1]


def test_memory_speaks_at_the_start_and_when_verifying(real):
    real.remember("The backup runs at midnight.")
    think = real.reasoning.think
    assert think("When does the backup run?").related == (
        "Memory #1: The backup runs at midnight.",
    )
    think("Read the schedule."), think("Ask the team.")
    assert think("Is the backup late?").related == ()
    assert "#1 supports it" in think("The backup runs at midnight.", stage="verify").related[0]


def test_the_english_judge_says_that_it_checked_nothing_in_spanish(real):
    real.remember("El servicio de pagos escucha en el puerto 8080.")
    step = real.reasoning.think("El servicio de pagos escucha en el puerto 9090.")
    assert (step.findings, step.checked) == ((), ())


def test_the_multilingual_model_brings_the_multilingual_judge(open_cortex, monkeypatch):
    asked = []

    class Contradicting:
        labels = ("entailment", "neutral", "contradiction")

        def logits(self, pairs):
            return [[0, 0, 9]] * len(pairs)

    monkeypatch.setattr(verify, "cross_encoder", lambda name: asked.append(name) or Contradicting())
    cortex, claim = (
        open_cortex(model="multilingual"),
        "El servicio de pagos escucha en el puerto 9090.",
    )
    cortex.remember("El servicio de pagos escucha en el puerto 8080.")
    assert cortex.verify("Mi hermana vive en una casa de Madrid.").verdict == "unknown"
    assert cortex.verify(claim).verdict == "contradicted"
    assert kinds(cortex.reasoning.think(claim)) == ["contradiction"]
    assert set(asked) == {"MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"}


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"stage": "dream"}, "stage must be one of"),
        ({"confidence": 2}, "confidence must be"),
        ({"revises": 7}, "names step 7"),
        ({"depends_on": 1}, "must be a list"),
        ({"budget": "huge"}, "budget must be"),
    ],
)
def test_bad_arguments_store_nothing(cortex, given, message):
    with pytest.raises(InputError, match=message):
        cortex.reasoning.think("A step", **given)
    with pytest.raises(NotFoundError):
        cortex.reasoning.reject("none", 1, "why")
    assert cortex.sql("SELECT * FROM thoughts") == []
